"""What the benchmarks of recovery share: seeds, worker processes, Markdown tables and the command line."""

import argparse
import os
import runpy
import time
from collections.abc import Callable, Collection
from concurrent.futures import ProcessPoolExecutor
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from threadpoolctl import threadpool_limits

import germane

FIRST_SEED = 1000  # the method was tuned on lower ones
REPEAT_SECONDS = 30  # a timed job is not run again once it has had this long


def seeds(count):
    return range(FIRST_SEED, FIRST_SEED + count)


def each(function, cases):
    with ProcessPoolExecutor(initializer=threadpool_limits, initargs=(1,)) as pool:
        return list(pool.map(function, *zip(*cases, strict=True)))


def select(X, y, **arguments):
    """The default selection on one thread, as the workers take a core each."""
    return germane.select(X, y, threads=1, progress=False, **arguments)


def verdict(X, y, must, may, arguments):
    """How the selection did on a problem with a known answer."""
    chosen = set(select(X, y, **arguments).features)
    false, found = bool(chosen - must - may), must <= chosen
    return {"false runs": false, "found": found, "exact": found and not false}


def best_of_three(job):
    """The shortest wall-clock time of up to three runs."""
    times = []
    while len(times) < 3 and sum(times) < REPEAT_SECONDS:
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


@cache
def checks(name):
    """What a script of the folder `checks`, beside GERMANE_DATA, defines; nothing if it is not there."""
    if "GERMANE_DATA" not in os.environ:
        return {}
    path = Path(os.environ["GERMANE_DATA"]).resolve().parent / "checks" / f"{name}.py"
    return runpy.run_path(str(path)) if path.exists() else {}


def show(title, table, digits=2):
    cells = table.map(lambda value: f"{value:.{digits}f}" if isinstance(value, float) else str(value))
    lines = [[table.index.name or "", *map(str, table.columns)], ["---"] * (table.shape[1] + 1)]
    lines += [[str(name), *row] for name, row in zip(cells.index, cells.to_numpy(), strict=True)]
    print(f"\n### {title}\n", *("| " + " | ".join(line) + " |" for line in lines), sep="\n", flush=True)


def with_mean(table):
    return pd.concat([table, table.mean().to_frame("**mean**").T])


def means(runs, by):
    """The mean of each figure of the runs for each value of `by`, and the mean of those."""
    return with_mean(runs.groupby(by, sort=False).mean(numeric_only=True)).rename_axis(by)


class Section(NamedTuple):
    """`run(names, count)` prints the tables for some of `names`, from `count` seeds."""

    run: Callable
    names: Collection[str]


def command_line(description, sections):
    """Run the sections and problems that the command line names; all if it names none."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*", help=f"problems, patterns with *, or of {', '.join(sections)}")
    parser.add_argument("--seeds", type=int, default=40, metavar="N", help="runs of each problem (40)")
    options = parser.parse_args()
    if options.seeds < 1:
        parser.error("--seeds must be at least 1")
    patterns = options.names or list(sections)
    known = [*sections, *(name for section in sections.values() for name in section.names)]
    for pattern in patterns:
        if not any(fnmatchcase(name, pattern) for name in known):
            parser.error(f"there is no section or problem {pattern!r}")

    def wanted(name):
        return any(fnmatchcase(name, pattern) for pattern in patterns)

    for title, section in sections.items():
        if names := [name for name in section.names if wanted(title) or wanted(name)]:
            print(f"\n## {title}", flush=True)
            section.run(names, options.seeds)
        elif wanted(title):
            print(f"\n## {title}\n\nSkipped: it needs the folder `checks`, beside that in GERMANE_DATA.")
