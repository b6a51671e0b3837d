"""`validate`: split the rows, resolve each subset on the training part, and fit the models."""

import inspect
import operator
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Executor
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from germane.arguments import Columns, Groups, Name
from germane.extras import require
from germane.methods.names import as_estimator
from germane.methods.rows import read
from germane.models.inputs import Inputs
from germane.notes import Note
from germane.result.settings import Reading
from germane.run import Runtime
from germane.table.data import Data, Indices, Subset
from germane.table.inputs import Table, as_table, take_rows
from germane.table.options import TableOptions
from germane.table.target import names_of_targets
from germane.validation.parts import Parts
from germane.validation.result import EVERYTHING, Candidate, Validation
from germane.validation.splitting import split_rows
from germane.wording import listed

if TYPE_CHECKING:
    from germane.validation.fitting import Learner, Task


def validate(
    X: object,
    y: object,
    subsets: Mapping[str, object],
    *,
    model: object = None,
    event: object = None,
    weights: object = None,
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
) -> Validation:
    """How well a few models predict test rows from each subset of the columns, and from all of them.

    Numbers are judged by their RMSE, two classes by AUC, more by log loss, and survival by concordance.

    The rows are split 3:1:1 for training, validation and test: at random, by whole groups, in order for
    `rows="series"`, or in whole stretches if they only look like a series. Scales, levels and the values for
    gaps come from the training rows alone. It needs scikit-learn.

    The arguments not listed are those of `select`.

    Args:
        subsets: For each name, some columns, or a function `(X, y)` that returns columns or a result, as
            `select` does. A function is given only the training rows, with their `event` and `weights` if it
            takes these. Columns that were chosen with all the rows in view will look better than they are.
        model: Your own estimator, or a dict of them by name, in place of the built-in models. It is given
            standardised numbers without gaps. A classifier makes the target's numbers classes.
    """
    require("sklearn", "sklearn")
    from germane.models.estimators import suited  # here, since scikit-learn takes long to import
    from germane.validation.fitting import Task

    _check(subsets)
    options, own = TableOptions.among(locals()), _named(model)
    settings = Reading.of(options, seed)
    data, dependence = read(X, y, options, seed)
    if len(data.targets) > 1:
        raise ValueError(f"validate takes one target at a time, not {len(data.targets)}.")
    data = suited(data, own.values())
    split, manner = split_rows(data, dependence, settings.seed, in_order=settings.rows == "series")
    task = Task.of(data, split, settings.seed)
    learners = task.models(own)
    chosen, notes = _resolved(subsets, X, y, options, data, split[0])
    with Runtime(model, threads=threads, executor=executor, progress=progress) as runtime:
        candidates = tuple(_candidates(chosen, data, split, task, learners, runtime))
    sizes, remarks = tuple(map(len, split)), (*data.notes, *manner, *notes)
    return Validation(data.target, sizes, task.baseline(), candidates, remarks, settings)


def _check(subsets: object) -> None:
    if not isinstance(subsets, Mapping):
        raise TypeError("subsets must map a name to columns or to a function, as in {'mine': ['a', 'b']}.")
    if EVERYTHING in subsets:
        raise ValueError(f"The name {EVERYTHING!r} is taken: that subset is always included.")


def _named(model: object) -> dict[str, object]:
    models = (
        dict(model) if isinstance(model, Mapping) else {} if model is None else {type(model).__name__: model}
    )
    return {str(name): as_estimator(each) for name, each in models.items()}


def _resolved(
    subsets: Mapping[str, object], X: object, y: object, options: TableOptions, data: Data, train: Indices
) -> tuple[dict[str, Subset], list[Note]]:
    """Each subset as columns of `data.X`, and a note on any that the data lack."""
    table, source = as_table(X), data.source_rows[train]
    places = _places(data)
    chosen, notes = {}, []
    for label, subset in subsets.items():
        if callable(subset):
            subset = _on_rows(subset, X, y, options, table, source)
        names = [table.names[j] for j in table.locate_all(getattr(subset, "features", subset))]
        chosen[str(label)] = tuple(dict.fromkeys(places[name] for name in names if name in places))
        if absent := [name for name in names if name not in places]:
            text = f"Subset {label!r} was fitted without {listed(absent)}, which cannot be a feature."
            notes.append(Note("subset", text, absent))
    return chosen | {EVERYTHING: tuple(range(data.X.shape[1]))}, notes


def _on_rows(
    choose: Callable[..., object], X: object, y: object, options: TableOptions, table: Table, rows: Indices
) -> object:
    """What a function chooses on some rows. Without the event, `select` would take a time for a number."""

    def part(column: object) -> object:
        return column if table.is_name(column) else take_rows(column, rows)

    given = {"event": options.event, "weights": options.weights}
    given = {role: part(column) for role, column in given.items() if column is not None}
    takes = inspect.signature(choose).parameters if given else {}
    keywords = {role: column for role, column in given.items() if role in takes}
    return choose(take_rows(X, rows), y if names_of_targets(y, table) else part(y), **keywords)


def _places(data: Data) -> dict[Name, int]:
    """Where each of the user's columns is in `data.X`. An exact copy is where its twin is."""
    places = {name: place for place, name in enumerate(data.column_names)}
    return places | {copy: places[name] for name, copies in data.twins.items() for copy in copies}


def _candidates(
    chosen: dict[str, Subset],
    data: Data,
    split: list[Indices],
    task: "Task",
    learners: Mapping[str, "Learner"],
    runtime: Runtime,
) -> Iterator[Candidate]:
    inputs = Inputs.of(data, split[0])
    tables = (Parts.of(inputs.of_columns(columns), split) for columns in chosen.values())
    jobs = (partial(task.fit, name, learner, table) for table in tables for name, learner in learners.items())
    fits, names = runtime.interruptible(runtime.map(operator.call, jobs)), data.column_names
    for label, columns in chosen.items():
        runtime.progress.say(f"Fitting models to {label}")
        yield Candidate(label, tuple(names[j] for j in columns), tuple(islice(fits, len(learners))))
