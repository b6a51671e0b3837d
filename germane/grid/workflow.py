"""`reading_grid`: from a table and some criteria to a grid."""

import operator
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Executor
from itertools import chain

import numpy as np

from germane.arguments import Columns, Groups, Name, several
from germane.grid.experiments import FEWEST_ROWS, Study, bound
from germane.grid.ratings import summary
from germane.grid.result import Grid, Point
from germane.methods.gaps import filled
from germane.methods.names import Criterion, as_criterion, label
from germane.methods.outcomes import numbers
from germane.methods.rows import read
from germane.notes import Note
from germane.result.settings import Reading
from germane.run import Runtime
from germane.table.data import Data
from germane.table.options import TableOptions
from germane.wording import listed
from stopping import Rows, Trial, whole

Criteria = str | Criterion | Iterable[str | Criterion] | Mapping[str, str | Criterion]

_PAPER = ("mi", "delta", "nlr2")


def reading_grid(
    X: object,
    y: object,
    criteria: Criteria | None = None,
    *,
    event: object = None,
    weights: object = None,
    repeats: int = 10,
    max_features: int = 6,
    max_rows: int = 2000,
    seed: int = 0,
    rows: object = "auto",
    missing: str = "fill",
    na: object = "auto",
    categorical: Columns = (),
    groups: Groups = None,
    exclude: Columns = (),
    coordinates: Columns = (),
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
    options = TableOptions.among(locals())
    criteria, repeats = _labelled(_PAPER if criteria is None else criteria), whole(repeats, "repeats", 2)
    limits = whole(max_features, "max_features", 1), whole(max_rows, "max_rows", 2 * FEWEST_ROWS)
    settings = Reading.of(options, seed)
    data, dependence = read(X, y, options, seed)
    data = filled(data, settings.seed)
    trial, names, notes = _sample(data, dependence, next(iter(criteria.values())), settings.seed, *limits)
    studies = [Study.of(name, criterion, trial, names, repeats) for name, criterion in criteria.items()]
    with Runtime(criteria, threads=threads, executor=executor, progress=progress) as runtime:
        points = {study: _measured(study, runtime) for study in studies}
    return Grid(
        target=data.target,
        n_rows=len(trial.y),
        repeats=repeats,
        measured=names,
        criteria=tuple(criteria),
        summary=tuple(chain.from_iterable(summary(study, own) for study, own in points.items())),
        points=tuple(chain.from_iterable(points.values())),
        remarks=(*data.notes, *notes, *_doubts(studies)),
        settings=settings,
    )


def _labelled(criteria: Criteria) -> dict[str, Criterion]:
    if isinstance(criteria, Mapping):
        pairs = [(str(name), criterion) for name, criterion in criteria.items()]
    else:
        pairs = [(_label(criterion), criterion) for criterion in several(criteria)]
    if not pairs:
        raise ValueError("criteria is empty; give at least one, or leave it out.")
    if len(dict(pairs)) < len(pairs):
        raise ValueError("Two criteria have the same name; pass a dict that gives each a label.")
    return {name: as_criterion(criterion) for name, criterion in pairs}


def _label(criterion: object) -> str:
    return getattr(criterion, "__name__", None) or label(criterion)


def _sample(
    data: Data, rows: Rows, criterion: Criterion, seed: int, max_features: int, max_rows: int
) -> tuple[Trial, tuple[Name, ...], list[Note]]:
    """The part of the table to measure on, the names of its features, and notes on what was cut."""
    data.require_features()
    n, notes = len(data), []
    if n < 2 * FEWEST_ROWS:
        raise ValueError(f"The reading grid needs at least {2 * FEWEST_ROWS} rows, but the table has {n}.")
    trial = Trial(
        bound(criterion), data.X, numbers(data, "The reading grid"), rows=rows, seed=seed, **data.layout
    )
    if n > max_rows:
        trial = trial.subsample(max_rows / n, np.random.default_rng(seed))
        notes.append(Note("sample", f"Measured on {len(trial.y):,} of the {n:,} rows."))
    features = list(range(len(data.names)))
    if len(features) > max_features:
        features = sorted(np.argsort(-trial.alone(), kind="stable")[:max_features].tolist())
        best = listed(data.named(features), most=10)
        text = f"Measured on the {max_features} of {len(data.names)} features that score best: {best}."
        notes.append(Note("sample", text, data.columns(features)))
    return trial.only(features), data.named(features), notes


def _measured(study: Study, runtime: Runtime) -> list[Point]:
    runtime.progress.say(f"Measuring {study.label}")
    points = list(chain.from_iterable(runtime.map(operator.call, study.experiments())))
    return points + study.timing()  # last, when nothing else is running


def _doubts(studies: list[Study]) -> Iterator[Note]:
    if blind := [study.label for study in studies if study.clean.max() <= study.chance.max()]:
        text = f"No feature alone scores above chance by {listed(blind)}, so P3, P5 and P6 say little there."
        yield Note("chance", text)
