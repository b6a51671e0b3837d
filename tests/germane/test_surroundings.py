"""Faults of the machine or the folder that germane runs in get one sentence, with the cure."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import germane

ONE_KERNEL = "from relevance.kernels.terms import digammas; digammas(5)"


def last_words(folder, *arguments, **variables):
    home = str(Path(germane.__file__).parents[1])
    environment = {**os.environ, "PYTHONPATH": home, **variables}
    done = subprocess.run(
        [sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True
    )
    return done.stderr.splitlines()


@pytest.mark.parametrize("file", ["search.py", "relevance.py", "stopping/__init__.py"])
def test_a_file_that_hides_one_of_our_packages_is_named(tmp_path, file):
    (tmp_path / file).parent.mkdir(exist_ok=True)
    (tmp_path / file).touch()
    assert f"{file} hides the package" in last_words(tmp_path, "-c", "from germane import select")[-1]
    (sentence,) = last_words(tmp_path, "-m", "germane", "demo")
    assert sentence.endswith("rename or move it.")


def test_compiling_cannot_be_switched_off(tmp_path):
    (tmp_path / "t.csv").write_text("a,y\n" + "".join(f"{i % 7},{i}\n" for i in range(30)))
    (sentence,) = last_words(tmp_path, "-m", "germane", "score", "t.csv", "-t", "y", NUMBA_DISABLE_JIT="1")
    assert "NUMBA_DISABLE_JIT is set" in sentence


def test_a_damaged_cache_of_any_loop_in_a_run_is_named(tmp_path):
    loop = "import numba\n@numba.njit(cache=True)\ndef one(): return 1\n"
    (tmp_path / "run.py").write_text(loop + "from germane.run import Runtime\nwith Runtime(): one()")
    assert last_words(tmp_path, "run.py", NUMBA_CACHE_DIR=str(tmp_path)) == []
    next(tmp_path.rglob("*.nbc")).write_bytes(b"")
    assert "is damaged" in last_words(tmp_path, "run.py", NUMBA_CACHE_DIR=str(tmp_path))[-1]


def test_a_cache_that_is_damaged_or_cannot_be_written_is_named(tmp_path):
    def run():
        return "".join(last_words(tmp_path, "-c", ONE_KERNEL, NUMBA_CACHE_DIR=str(tmp_path))[-1:])

    assert run() == ""
    (index,) = tmp_path.rglob("*.nbi")
    index.write_bytes(index.read_bytes()[:40])
    assert f"{index.parent} is damaged" in run()
    index.unlink()
    index.mkdir()
    assert "cannot be used" in run()
    index.rmdir()
    assert run() == ""
