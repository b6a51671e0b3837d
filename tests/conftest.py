import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    """The folder of real tables, which are not part of the repository."""
    folder = os.environ.get("GERMANE_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set GERMANE_DATA to the folder of real tables")
    return Path(folder).resolve()


@pytest.fixture
def rscript(tmp_path):
    """Runs R code with this Python behind reticulate, and returns what it prints."""
    environment = {**os.environ, "RETICULATE_PYTHON": sys.executable}
    probe = ["Rscript", "-e", 'reticulate::py_eval("1")']
    if not shutil.which("Rscript") or subprocess.run(probe, env=environment, capture_output=True).returncode:
        pytest.skip("needs R, with a version of reticulate that can start this Python")

    def run(code):
        (tmp_path / "script.R").write_text(code, encoding="utf-8")
        done = subprocess.run(
            ["Rscript", "script.R"], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
