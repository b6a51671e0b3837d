"""`reading_grid`: from a table and some criteria to a grid."""

import operator
from collections.abc import Iterator, Mapping
from concurrent.futures import Executor
from itertools import chain
from typing import Any

import numpy as np

from germane.arguments import several
from germane.classic import CRITERIA, criterion_named, require_features
from germane.grid.experiments import FEWEST_ROWS, Study, bound
from germane.grid.ratings import summary
from germane.grid.result import Grid, Point
from germane.problem import Name, Problem
from germane.runtime import Runtime
from germane.settings import Reading, is_ours, label
from germane.table.reading import read
from germane.wording import listed
from stopping import Trial
from stopping.checks import whole
from stopping.rows import Rows

_PAPER = ("mi", "delta", "nlr2")


def reading_grid(
    X: Any,
    y: Any,
    criteria: Any = None,
    *,
    repeats: int = 10,
    max_features: int = 6,
    max_rows: int = 2000,
    seed: int = 0,
    rows: Any = "auto",
    missing: str = "fill",
    categorical: Any = (),
    groups: Any = None,
    exclude: Any = (),
    threads: int | None = None,
    executor: Executor | None = None,
    progress: bool | None = None,
) -> Grid:
    """Measure and rate six properties of each criterion, to help choose one for this table.

    The arguments not listed are those of `select`. The timings of P4 differ from run to run; the seed fixes
    everything else.

    Args:
        criteria: Criteria, their names or functions `(X, y) -> float`, as a list or as a dict by label.
            By default, mutual information, the delta test and the nonlinear R².
        repeats: How many draws each measurement averages; half as many under noise.
        max_features: Of a wider table, so many features are used: those that the first criterion scores best.
        max_rows: Of a longer table, a subsample of so many rows is used.
    """
    criteria, repeats = _labelled(_PAPER if criteria is None else criteria), whole(repeats, "repeats", 2)
    limits = whole(max_features, "max_features", 1), whole(max_rows, "max_rows", 2 * FEWEST_ROWS)
    reading = {"seed": seed, "rows": rows, "missing": missing}
    reading |= {"categorical": categorical, "groups": groups, "exclude": exclude}
    settings = Reading(**reading)
    problem, dependence = read(X, y, **reading)
    trial, names, notes = _sample(problem, dependence, next(iter(criteria.values())), settings.seed, *limits)
    studies = [Study.of(name, criterion, trial, names, repeats) for name, criterion in criteria.items()]
    # A user's own function stays on the calling thread, the only one from which R may be called.
    threads = threads if all(map(is_ours, criteria.values())) else 1
    with Runtime(threads=threads, executor=executor, progress=progress) as runtime:
        points = {study: _measured(study, runtime) for study in studies}
    return Grid(
        target=problem.target,
        n_rows=len(trial.y),
        repeats=repeats,
        measured=names,
        criteria=tuple(criteria),
        summary=tuple(chain.from_iterable(summary(study, own) for study, own in points.items())),
        points=tuple(chain.from_iterable(points.values())),
        notes=(*problem.notes, *notes, *_doubts(studies)),
        settings=settings,
    )


def _labelled(criteria: Any) -> dict[str, Any]:
    if isinstance(criteria, Mapping):
        pairs = [(str(name), criterion) for name, criterion in criteria.items()]
    else:
        pairs = [(_label(criterion), criterion) for criterion in several(criteria)]
    if not pairs:
        raise ValueError("criteria is empty; give at least one, or leave it out.")
    if len(dict(pairs)) < len(pairs):
        raise ValueError("Two criteria have the same name; pass a dict that gives each a label.")
    return {name: criterion_named(criterion) for name, criterion in pairs}


def _label(criterion: Any) -> str:
    names = (name for name, known in CRITERIA.items() if known == criterion)
    return next(names, None) or getattr(criterion, "__name__", None) or str(label(criterion))


def _sample(
    problem: Problem, rows: Rows, criterion: Any, seed: int, max_features: int, max_rows: int
) -> tuple[Trial, tuple[Name, ...], list[str]]:
    """The part of the table to measure on, the names of its features, and notes on what was cut."""
    require_features(problem)
    n, notes = len(problem.y), []
    if n < 2 * FEWEST_ROWS:
        raise ValueError(f"The reading grid needs at least {2 * FEWEST_ROWS} rows, but the table has {n}.")
    layout: dict[str, Any] = {"groups": problem.groups, "categorical": problem.categorical}
    trial = Trial(bound(criterion), problem.X, problem.y, rows=rows, seed=seed, **layout)
    if n > max_rows:
        trial = trial.subsample(max_rows / n, np.random.default_rng(seed))
        notes.append(f"Measured on {len(trial.y):,} of the {n:,} rows.")
    features = list(range(len(problem.names)))
    if len(features) > max_features:
        features = sorted(np.argsort(-trial.alone(), kind="stable")[:max_features].tolist())
        best = listed([problem.names[j] for j in features], most=10)
        notes.append(
            f"Measured on the {max_features} of {len(problem.names)} features that score best: {best}."
        )
    return trial.only(features), tuple(problem.names[j] for j in features), notes


def _measured(study: Study, runtime: Runtime) -> list[Point]:
    runtime.progress.say(f"Measuring {study.label}")
    points = list(chain.from_iterable(runtime.map(operator.call, study.experiments())))
    return points + study.timing()  # last, when nothing else is running


def _doubts(studies: list[Study]) -> Iterator[str]:
    if blind := [study.label for study in studies if study.clean.max() <= study.chance.max()]:
        yield f"No feature alone scores above chance by {listed(blind)}, so P3, P5 and P6 say little there."
