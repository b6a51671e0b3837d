"""One procedure, run on many subsamples side by side."""

from collections.abc import Callable, Iterator
from functools import partial
from threading import Event
from typing import Any, TypeVar

import numpy as np
from attrs import evolve

from germane.problem import Problem
from germane.procedure import Subset
from germane.runtime import Runtime

T = TypeVar("T")
Run = tuple[Problem, Any, int]  # some rows, the procedure for them, and its seed


def subsamples(problem: Problem, procedure: Any, size: int, seed: int, count: int) -> Iterator[Run]:
    """So many runs, each on about `size` rows, drawn as the procedure's `rows` allow."""
    for number in range(count):
        rng = np.random.default_rng([seed, number])
        rows = procedure.rows.subsample(len(problem.y), size, rng)
        yield problem.take(rows), evolve(procedure, rows=procedure.rows.take(rows)), int(rng.integers(2**32))


def repeat(
    runs: Iterator[Run],
    count: int,
    conclude: Callable[[list[Subset]], T],
    runtime: Runtime,
    *,
    local: bool,
    ours: bool,
) -> T:
    """What `conclude` makes of the runs' selections. Whatever ends them early takes the finished ones along.

    Args:
        local: Whether the runs stay in this process, where they can be told to give up.
        ours: Whether the procedure is free of users' functions, which must stay on the calling thread for R.
    """
    subsets: list[Subset] = []
    abandoned = Event()
    selections = runtime.map(partial(_select, abandoned if local else None), runs)
    selections = runtime.interruptible(selections) if ours else selections
    try:
        while len(subsets) < count:
            runtime.progress.say(f"Run {len(subsets) + 1} of {count}")
            subsets.append(next(selections))
    except BaseException as error:
        abandoned.set()
        if subsets:
            error.result = conclude(subsets)  # type: ignore[attr-defined]
            error.add_note(f"This exception's `result` holds {len(subsets)} of {count} runs.")
        raise
    return conclude(subsets)


def _select(abandoned: Event | None, run: Run) -> Subset:
    problem, procedure, seed = run
    held = problem.keep
    if np.ptp(problem.y) == 0:  # a rare event may miss a subsample, which then tells nothing
        return held
    with Runtime(threads=1) as runtime:
        for event in procedure(problem, runtime, keep=problem.keep, seed=seed):
            held = event.subset
            if abandoned and abandoned.is_set():
                break
    return held
