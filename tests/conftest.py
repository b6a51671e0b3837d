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


@pytest.fixture(scope="session")
def r_environment(tmp_path_factory):
    """The variables under which R finds this Python, and the R package as it is in this clone."""
    environment = {**os.environ, "RETICULATE_PYTHON": sys.executable}
    probe = ["Rscript", "-e", 'loadNamespace("survival"); reticulate::py_eval("1")']
    if not shutil.which("Rscript") or subprocess.run(probe, env=environment, capture_output=True).returncode:
        pytest.skip("needs R, with survival and a version of reticulate that can start this Python")
    library, package = tmp_path_factory.mktemp("library"), Path(__file__).parents[1] / "r"
    done = subprocess.run(["R", "CMD", "INSTALL", "-l", library, package], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return environment | {"R_LIBS": os.pathsep.join(filter(None, [str(library), os.environ.get("R_LIBS")]))}


@pytest.fixture
def rscript(r_environment, tmp_path):
    """Runs R code, with any further variables, and returns what it prints."""

    def run(code, **variables):
        (tmp_path / "script.R").write_text(code, encoding="utf-8")
        done = subprocess.run(
            ["Rscript", "script.R"],
            cwd=tmp_path,
            env=r_environment | variables,
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
