"""`validate`: split the rows, resolve each subset on the training part, and fit the models."""

from collections.abc import Iterator, Mapping
from concurrent.futures import Executor
from itertools import islice

import numpy as np

from germane.arguments import Columns, Groups, Name
from germane.extras import require
from germane.methods.rows import read
from germane.notes import Note
from germane.result.settings import Reading
from germane.run import Runtime
from germane.table.data import Data, Indices, Subset
from germane.table.inputs import as_table, take_rows
from germane.table.options import TableOptions
from germane.validation.parts import Parts, inputs, rmse
from germane.validation.result import EVERYTHING, Candidate, Validation
from germane.wording import listed
from stopping import Grouped, Rows, Series

_SHARES = (3, 1, 1)
_STRETCHES = 25


def validate(
    X: object,
    y: object,
    subsets: Mapping[str, object],
    *,
    seed: int = 0,
    rows: object = "auto",
    missing: str = "fill",
    categorical: Columns = (),
    groups: Groups = None,
    exclude: Columns = (),
    threads: int | None = None,
    executor: Executor | None = None,
    progress: bool | None = None,
) -> Validation:
    """The test error of three models on each subset of the columns, and on all of them.

    The rows are split 3:1:1 for training, validation and test: at random, by whole groups, in order for
    `rows="series"`, or in whole stretches if they only look like a series. Scales, levels and the values for
    gaps come from the training rows alone. It needs scikit-learn.

    The arguments not listed are those of `select`.

    Args:
        subsets: For each name, some columns, or a function `(X, y)` that returns columns or a result, as
            `select` does. A function is given only the training rows. Columns that were chosen with all the
            rows in view will look better than they are.
    """
    require("sklearn", "sklearn")
    _check(subsets)
    options = TableOptions.among(locals())
    settings = Reading.of(options, seed)
    data, dependence = read(X, y, options, seed)
    dependence, manner = _for_splitting(dependence, len(data), stated=settings.rows == "series")
    split = dependence.split(len(data), _SHARES, np.random.default_rng(settings.seed))
    chosen, notes = _resolved(subsets, X, y, data, split[0])
    with Runtime(threads=threads, executor=executor, progress=progress) as runtime:
        candidates = tuple(_candidates(chosen, data, split, settings.seed, runtime))
    baseline = rmse(data.y[split[0]].mean(), data.y[split[-1]])
    sizes, remarks = tuple(map(len, split)), (*data.notes, *manner, *notes)
    return Validation(data.target, sizes, baseline, candidates, remarks, settings)


def _check(subsets: object) -> None:
    if not isinstance(subsets, Mapping):
        raise TypeError("subsets must map a name to columns or to a function, as in {'mine': ['a', 'b']}.")
    if EVERYTHING in subsets:
        raise ValueError(f"The name {EVERYTHING!r} is taken: that subset is always included.")


def _for_splitting(rows: Rows, n: int, *, stated: bool) -> tuple[Rows, list[Note]]:
    """How to split, and a note on it unless that is at random."""
    if isinstance(rows, Grouped):
        return rows, [Note("split", "The rows were split by whole groups.")]
    if not isinstance(rows, Series):
        return rows, []
    if stated:
        return rows, [Note("split", "The rows were split in order, so the test rows are the last fifth.")]
    # Rows that merely look like a series are often batches, and the last batch is not a future to foretell.
    note = 'The rows were split in whole stretches. To test on the last fifth, set rows="series".'
    return Grouped(np.arange(n) * _STRETCHES // n), [Note("split", note)]


def _resolved(
    subsets: Mapping[str, object], X: object, y: object, data: Data, train: Indices
) -> tuple[dict[str, Subset], list[Note]]:
    """Each subset as columns of `data.X`, and a note on any that the data lack."""
    table, source = as_table(X), data.source_rows[train]
    places = _places(data)
    chosen, notes = {}, []
    for label, subset in subsets.items():
        if callable(subset):
            subset = subset(take_rows(X, source), y if isinstance(y, str) else take_rows(y, source))
        names = [table.names[j] for j in table.locate_all(getattr(subset, "features", subset))]
        chosen[str(label)] = tuple(dict.fromkeys(places[name] for name in names if name in places))
        if absent := [name for name in names if name not in places]:
            text = f"Subset {label!r} was fitted without {listed(absent)}, which cannot be a feature."
            notes.append(Note("subset", text, absent))
    return chosen | {EVERYTHING: tuple(range(data.X.shape[1]))}, notes


def _places(data: Data) -> dict[Name, int]:
    """Where each of the user's columns is in `data.X`. An exact copy is where its twin is."""
    places = {name: place for place, name in enumerate(data.column_names)}
    return places | {copy: places[name] for name, copies in data.twins.items() for copy in copies}


def _candidates(
    chosen: dict[str, Subset], data: Data, split: list[Indices], seed: int, runtime: Runtime
) -> Iterator[Candidate]:
    from germane.validation.models import MODELS, fit  # here, since scikit-learn is an extra

    names, target = data.column_names, Parts(*(data.y[part] for part in split))
    tables = (inputs(data, columns, split) for columns in chosen.values())
    tasks = ((model, table, target, seed) for table in tables for model in MODELS)
    fits = runtime.interruptible(runtime.map(fit, tasks))
    for label, columns in chosen.items():
        runtime.progress.say(f"Fitting models to {label}")
        yield Candidate(label, tuple(names[j] for j in columns), tuple(islice(fits, len(MODELS))))
