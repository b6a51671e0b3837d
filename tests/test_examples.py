"""Run the shell and R examples of the README and the docs. The Python ones are doctests.

The examples of a page run in order, in one scratch folder. In a `console` block, commands start with "$ ";
in an `r` block, output starts with "#> ". Output that is shown must match, with "..." for any text. A block
under the line `<!-- not run -->` is skipped.
"""

import doctest
import os
import re
import subprocess
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCE = re.compile(r"^(<!-- not run -->\n+)?```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def blocks(page, language):
    found = FENCE.findall(page.read_text(encoding="utf-8"))
    return [code for skipped, kind, code in found if kind == language and not skipped]


def pages_with(language):
    return [pytest.param(page, id=page.name) for page in PAGES if blocks(page, language)]


def matches(shown, printed):
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    return not shown.strip() or doctest.OutputChecker().check_output(shown, printed, flags)


@pytest.mark.skipif(os.name != "posix", reason="the examples are for a POSIX shell")
@pytest.mark.parametrize("page", pages_with("console"))
def test_shell_examples(page, tmp_path):
    environment = {**os.environ, "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]}
    for block in blocks(page, "console"):
        assert block.startswith("$ "), f"a command must start with '$ ': {block}"
        for command, shown in COMMAND.findall(block):
            options = {
                "cwd": tmp_path,
                "env": environment,
                "stdout": subprocess.PIPE,
                "stderr": subprocess.STDOUT,
            }
            done = subprocess.run(command, shell=True, text=True, **options)
            printed = re.sub(r"First run: compiling.*\n", "", done.stdout)
            assert done.returncode == (2 if shown.startswith("germane: ") else 0), printed
            assert matches(shown, printed), f"$ {command}\n{printed}"


@pytest.mark.parametrize("page", pages_with("r"))
def test_r_examples(page, rscript):
    code = "".join(blocks(page, "r"))
    printed = rscript(code)
    assert matches("".join(re.findall(r"^#> ?(.*\n)", code, re.MULTILINE)), printed), printed
