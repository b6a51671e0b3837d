"""`select`: from a table to a result."""

import os
from collections.abc import Iterator
from concurrent.futures import Executor
from typing import Any

import relevance
from germane import classic
from germane.journal import Journal, digest
from germane.problem import Problem
from germane.procedure import Ending, Move, Procedure
from germane.record import plain
from germane.result import Result, conclude, in_words, named
from germane.runtime import Runtime
from germane.settings import Settings, is_ours
from germane.table.reading import read
from germane.wording import counted

_QUICK_CELLS = 20_000  # in a smaller table, no single call into compiled code takes long


def select(
    X: Any,
    y: Any,
    *,
    alpha: float = 0.05,
    seed: int = 0,
    max_features: int | None = None,
    min_gain: float = 0.0,
    keep: Any = (),
    criterion: Any = None,
    search: Any = None,
    stop: Any = None,
    rows: Any = "auto",
    missing: str = "fill",
    categorical: Any = (),
    groups: Any = None,
    exclude: Any = (),
    threads: int | None = None,
    executor: Executor | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    progress: bool | None = None,
) -> Result:
    """Find the columns of `X` that matter for `y`.

    Columns are given by name, or by position from 0. If the run is interrupted or fails, the exception
    holds the finished steps as its attribute `result`.

    Args:
        X: An array, a list of rows, a dict of columns, or a pandas, polars or Arrow frame.
        y: The numeric target, or the name of the column of `X` that holds it.
        alpha: The accepted chance of adding any column that tells nothing more.
        seed: Fixes every random draw.
        max_features: The most features to select, those in `keep` included.
        min_gain: The least gain, in nats, for which the default procedure adds a feature.
        keep: Columns that are selected from the start, and never leave.
        criterion: A criterion of `relevance`, its name, or a function `(X, y) -> float`.
        search: A search of `search`, or its name.
        stop: A rule of `stopping`, or its name.
        rows: "auto", "independent", "series", a group label for each row, or the column that holds those.
        missing: For gaps in features: "fill" with draws from the same column, "drop" the rows, or "refuse".
        categorical: Columns whose numbers are codes without an order.
        groups: Columns that enter and leave together: lists of columns, or a dict of them by name.
        exclude: Columns to ignore.
        threads: The most threads to use; by default, all cores.
        executor: A `concurrent.futures.Executor` to spread the work over.
        checkpoint: A file that records the work done, from which the same call resumes.
        progress: Whether to show progress; by default, for long runs in a terminal or notebook.

    Examples:
        >>> import numpy as np
        >>> X = np.random.default_rng(0).normal(size=(300, 6))
        >>> sorted(select(X, X[:, 1] + X[:, 4] ** 2).features)
        [1, 4]
    """
    layout = {"categorical": categorical, "groups": groups, "exclude": exclude, "keep": keep}
    reading = {**layout, "rows": rows, "missing": missing, "seed": seed}
    method = {"criterion": criterion, "search": search, "stop": stop}
    settings = Settings(alpha=alpha, max_features=max_features, min_gain=min_gain, **method, **reading)

    problem, dependence = read(X, y, **reading)
    procedure = _procedure(problem, dependence, settings, method)
    journal = None if checkpoint is None else Journal(checkpoint, _identity(problem, settings, criterion))
    with Runtime(threads=threads, executor=executor, journal=journal, progress=progress) as runtime:
        runtime.progress.say(f"Searching {counted(len(problem.names), 'feature')}")
        events = procedure(problem, runtime, keep=problem.keep, seed=settings.seed)
        if problem.X.size > _QUICK_CELLS and all(map(is_ours, method.values())):
            events = runtime.interruptible(events)
        return _follow(events, problem, settings, runtime)


def _procedure(problem: Problem, rows: Any, settings: Settings, method: dict[str, Any]) -> Procedure:
    if not problem.names:
        return _nothing_to_search
    limits: dict[str, Any] = {
        "alpha": settings.alpha,
        "max_features": settings.max_features,
        "min_gain": settings.min_gain,
    }
    return classic.procedure(problem, rows=rows, **method, **limits)


def _nothing_to_search(problem: Problem, runtime: Any, *, keep: Any, seed: int) -> Iterator[Ending]:
    yield Ending((), "Every column was left out, for the reasons in the notes.")


def _identity(problem: Problem, settings: Settings, criterion: Any) -> dict[str, Any]:
    """What a checkpoint must share with a run to be of use to it."""
    data = digest(problem.X, problem.y, problem.labels, problem.groups, problem.categorical, problem.names)
    identity = {"data": data, **plain(settings)}
    if problem.names and not is_ours(criterion):  # two functions may share a name, but hardly their scores
        sample = problem.take(slice(200))
        score = relevance.scorer(
            criterion, sample.X, sample.y, groups=sample.groups, categorical=sample.categorical
        )
        identity["criterion's scores"] = [
            f"{s:.9g}" for s in score((), [(j,) for j in range(len(sample.names))][:3])
        ]
    return identity


def _follow(
    events: Iterator[Move | Ending], problem: Problem, settings: Settings, runtime: Runtime
) -> Result:
    """Collect a procedure's moves. Whatever ends it early takes the finished ones along."""
    moves: list[Move] = []
    try:
        while isinstance(event := next(events), Move):
            moves.append(event)
            runtime.progress.say(f"Step {len(moves)}: {in_words(named(event, problem))}")
    except BaseException as error:
        cause = (
            "Interrupted" if isinstance(error, KeyboardInterrupt) else f"Failed with {type(error).__name__}"
        )
        ending = Ending(moves[-1].subset if moves else problem.keep, f"{cause} before the search had ended.")
        error.result = conclude(problem, moves, ending, settings, complete=False)  # type: ignore[attr-defined]
        if moves:
            error.add_note(f"This exception's `result` holds {counted(len(moves), 'finished step')}.")
        raise
    return conclude(problem, moves, event, settings)
