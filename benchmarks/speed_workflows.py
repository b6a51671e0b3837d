"""Whole selections, the workflows built on them, and the ways to call them."""

import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib.util import find_spec
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import outcomes_problems
import pandas as pd
import peers
from problems import PROBLEMS
from scipy.sparse import random_array
from speed_criteria import CORES, kraskov
from speed_timing import Row, measure, seconds

import germane
from germane.methods.names import RULES, SEARCHES

ONE_SECOND = 5000, 100  # rows and columns of a selection that takes about that long
SIZES, COLUMNS = (1000, 20_000), 20
SPARSE_SIZES = (5000, 5000), (20_000, 50_000)
FROM_R = "invisible(germane::germane(y ~ ., read.csv(commandArgs(TRUE)[1])))"


def problem(n, p, name="friedman"):
    X, y, _ = PROBLEMS[name](n, p, np.random.default_rng(0))
    return X, y


def frame(n, p):
    X, y = problem(n, p)
    return pd.DataFrame(X).add_prefix("x").assign(y=y)


def run(*command, **environment):
    done = subprocess.run(
        list(map(str, command)), env=os.environ | environment, check=True, capture_output=True
    )
    return done.stdout


python = partial(run, sys.executable)
command_line = partial(python, "-m", "germane")


def select():
    """The default selection."""
    has_foci = "GERMANE_FOCI_PYTHON" in os.environ or find_spec("pyFOCI")
    sizes = [(500, 30), (500, 100), (5000, 30), (5000, 100)]
    for name, n, p in [("friedman", *size) for size in sizes] + [
        (name, 500, 30) for name in ("correlated", "heavy", "ties")
    ]:
        X, y = problem(n, p, name)
        job, ours = f"{name}, n = {n:,}, p = {p}", measure(partial(germane.select, X, y))
        yield Row(job, ours, "Boruta", peers.boruta(X, y)[1])
        yield (Row(job, ours, "pyFOCI", peers.foci(X, y)[1]) if has_foci else "pyFOCI is not installed")


def classic():
    """Each search and rule with mutual information, at n = 300 and p = 8, up to 3 features."""
    X, y = problem(300, 8)
    searches = [(search, "size") for search in SEARCHES if search != "stepwise"]
    for search, stop in searches + [
        ("forward", stop) for stop in RULES if stop not in ("size", "conditional")
    ]:
        job = partial(germane.select, X, y, search=search, stop=stop, max_features=3)
        ours, theirs = measure(partial(job, criterion="mi")), seconds(partial(job, criterion=kraskov))
        yield Row(f"{search}, {stop}", ours, "the same on a k-d tree", theirs)


def _at_both_sizes(jobs):
    """A row for each job that `jobs(n)` names. The small table has warmed it up for the large one."""
    for n in SIZES:
        for name, job in jobs(n):
            yield job if isinstance(job, str) else Row(f"{name}, n = {n:,}", measure(job, once=n > SIZES[0]))


def outcomes():
    """Each kind of outcome, with 30 correlated columns."""

    def jobs(n):
        for name, kind in ({"number": outcomes_problems.number} | outcomes_problems.KINDS).items():
            X, y, _, _, arguments = outcomes_problems.problem(
                kind, "curved", "plain", np.random.default_rng(0), n
            )
            yield name, partial(germane.select, X, y, **arguments)

    return _at_both_sizes(jobs)


def goals():
    """Each goal, with 20 columns."""

    def jobs(n):
        select = partial(germane.select, *problem(n, COLUMNS))
        yield from ((goal, partial(select, goal=goal)) for goal in ("needed", "related", "predict"))
        yield "needed, `fdr=0.1`", partial(select, fdr=0.1)

    return _at_both_sizes(jobs)


def workflows():
    """The papers' workflows, with 10 columns."""

    def jobs(n):
        X, y = problem(n, 10)
        yield "`ifsmir`", partial(germane.ifsmir, X, y)
        yield "`frequencies`", partial(germane.frequencies, X, y)
        yield "`reading_grid`", partial(germane.reading_grid, X, y)
        yield (
            "`validate`",
            partial(germane.validate, X, y, {"selected": lambda X, y: germane.select(X, y).features}),
        )

    return _at_both_sizes(jobs)


def interfaces():
    """Each interface, with 20 columns. The command line and R start Python, and read a CSV file."""

    def jobs(n):
        table = frame(n, COLUMNS)
        X, y = table.drop(columns="y"), table.y
        yield "`select`", partial(germane.select, X, y)
        yield "`Selector().fit_transform`", partial(germane.Selector().fit_transform, X, y)
        yield "`score_func`", partial(germane.score_func("mi"), X, y)
        table.to_csv(path := Path(folder, "table.csv"), index=False)
        yield "`germane select`", partial(command_line, "select", path, "--target", "y")
        yield "`germane score`", partial(command_line, "score", path, "--target", "y")
        from_r = partial(
            run, "Rscript", "-e", FROM_R, path, R_LIBS=libraries, RETICULATE_PYTHON=sys.executable
        )
        yield "R", from_r if has_r else "R is not installed"

    with tempfile.TemporaryDirectory() as folder:
        libraries = os.pathsep.join(filter(None, [folder, os.environ.get("R_LIBS")]))
        if has_r := shutil.which("Rscript"):
            run("R", "CMD", "INSTALL", "-l", folder, Path(__file__).parents[1] / "r")
        yield from _at_both_sizes(jobs)


def sparse():
    """Sparse matrices with 0.2% of non-zeros, of whose columns 10 matter."""
    for n, p in SPARSE_SIZES:
        rng, found = np.random.default_rng(0), []
        X = random_array((n, p), density=0.002, format="csr", random_state=rng)
        y = X[:, :10] @ np.full(10, 3.0) + rng.normal(size=n)
        ours = measure(lambda: found.append(germane.select(X, y).features), once=n > SPARSE_SIZES[0][0])  # noqa: B023
        true = sum(feature < 10 for feature in found[0])
        yield Row(f"n = {n:,}, p = {p:,}: {true} true and {len(found[0]) - true} false features", ours)


def real():
    """The command line on real tables."""
    if "GERMANE_DATA" not in os.environ:
        yield "GERMANE_DATA is not set"
        return
    data = Path(os.environ["GERMANE_DATA"])
    communities = pd.read_csv(data / "communities.csv", na_values="?").iloc[:, 5:].dropna(axis=1)
    jobs = [
        ("select", "Concrete", pd.read_csv(data / "concrete.csv")),
        ("ifsmir", "the 99 complete columns of Communities", communities),
        (
            "grid",
            "3 columns of Anthrokids",
            pd.read_csv(data / "anthrokids.csv")[["x1", "x11", "x19", "x21"]],
        ),
    ]
    with tempfile.TemporaryDirectory() as folder:
        for name, title, table in jobs:
            table.to_csv(path := Path(folder, "table.csv"), index=False)
            job = partial(command_line, name, path, "--target", table.columns[-1])
            yield Row(f"`germane {name}` on {title}", measure(job))


def executors():
    """One selection with a checkpoint, and on other processes."""
    from distributed import Client

    table = frame(*ONE_SECOND)
    job = partial(germane.select, table.drop(columns="y"), table.y)
    plain = measure(job)
    beside = partial(Row, peer="`select`", theirs=plain.seconds)
    yield Row("`select`, n = {:,}, p = {}".format(*ONE_SECOND), plain)
    with tempfile.TemporaryDirectory() as folder:
        yield beside(
            "With a checkpoint", measure(lambda: job(checkpoint=Path(tempfile.mkdtemp(dir=folder), "run")))
        )
    with ProcessPoolExecutor(CORES, get_context("spawn")) as pool:
        job(executor=pool)
        yield beside("A process pool", measure(partial(job, executor=pool)))
    with Client(n_workers=CORES, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        job(executor=client.get_executor())
        yield beside("Dask on this machine", measure(partial(job, executor=client.get_executor())))


def startup():
    """Starting up."""

    def first_run():
        with tempfile.TemporaryDirectory() as cache:
            command_line("demo", NUMBA_CACHE_DIR=cache)

    yield Row("`germane --help`", measure(partial(command_line, "--help")))
    imports = "import relevance, search, stopping"
    yield Row(f"`{imports}`", measure(partial(python, "-c", imports)))
    yield Row("`germane demo`", measure(partial(command_line, "demo")))
    yield Row("`germane demo`, the first run ever", measure(first_run))


SECTIONS = {
    section.__name__: section
    for section in (
        select,
        classic,
        outcomes,
        goals,
        workflows,
        interfaces,
        sparse,
        real,
        executors,
        startup,
    )
}
