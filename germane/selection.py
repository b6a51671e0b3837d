"""`select`: from a table to a result."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from functools import partial
from typing import Unpack

import numpy as np
from attrs import astuple, evolve

from germane.arguments import Columns, Groups, Name
from germane.explain import Explanation, explanation, with_teams
from germane.files.memory import tasks_within
from germane.large.opening import for_the_whole, opened
from germane.methods import Ending, Method, method_for
from germane.methods.names import Criterion, Search, Stop
from germane.result import Feature, Result, Step
from germane.result.record import plain
from germane.result.settings import Settings
from germane.result.step import in_words
from germane.run import Checkpoint, Runtime, digest, is_ours, salvaging
from germane.table.data import Data
from germane.table.options import TableOptions
from germane.wording import counted
from stopping import Rows

_QUICK_CELLS = 20_000  # in a smaller table, no single call into compiled code takes long
_PROBE_ROWS = 200
_BUSY_ROWS = 500_000  # a pass over so many keeps every thread busy, and one made in vain costs seconds
_MOST_READERS = (
    4  # threads that read a large table. Each holds a few batches, and the disk limits them anyway.
)


def select(
    X: object,
    y: object,
    *,
    event: object = None,
    weights: object = None,
    goal: str | None = None,
    alpha: float | None = None,
    fdr: float | None = None,
    model: object = None,
    seed: int = 0,
    max_features: int | None = None,
    min_gain: float | None = None,
    keep: Columns = (),
    method: Method | None = None,
    criterion: str | Criterion | None = None,
    search: str | Search | None = None,
    stop: Stop | None = None,
    rows: object = "auto",
    missing: str = "fill",
    na: object = "auto",
    categorical: Columns = (),
    groups: Groups = None,
    exclude: Columns = (),
    coordinates: Columns = (),
    threads: int | None = None,
    executor: Executor | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    progress: bool | None = None,
) -> Result:
    """Find the columns of `X` that matter for `y`.

    Columns are given by name, or by position from 0. If the run is interrupted or fails, the exception
    holds the finished steps as its attribute `result`.

    Args:
        X: An array, a sparse matrix, a list of rows, a dict of columns, or a pandas, polars, Arrow or Dask
            frame; or the path of a file, or of a folder of Parquet files. Large Parquet data and lazy frames
            are read in blocks, and need not fit in memory.
        y: The target, or the name of its column in `X`: numbers, or classes as text, a factor or
            booleans. For several targets, a list of names, a frame or a 2-D array.
        event: Makes `y` a time to an event. True where that was seen, and false where the row was
            censored: values, or the name of their column.
        weights: Sampling weights, or their column's name. Their scale means nothing; 0 leaves a row out.
        goal: The question. "needed", the default: the columns that tell something which no others do.
            "related": every column that tells something, alone or with others, copies included.
            "predict": the fewest columns that predict as well as any.
        alpha: The accepted chance of adding any column that tells nothing more; by default, 0.05.
        fdr: In place of `alpha`, the accepted share of false features. It finds more of many weak effects.
        model: For `goal="predict"`, your own estimator to judge by, in place of a linear model and trees.
        seed: Fixes every random draw.
        max_features: The most features to select, those in `keep` included.
        min_gain: The least gain, in nats, for which the default method adds a feature.
        keep: Columns that are selected from the start, and never leave.
        method: A recipe such as `Stepwise()`, the default, or `Scored(...)`. `goal`, `model` and the next
            three arguments are shorthand for one. `alpha`, `fdr`, `max_features` and `min_gain` replace its
            own.
        criterion: A criterion of `relevance`, its name, or a function `(X, y) -> float`.
        search: A search of `search`, or its name.
        stop: A rule of `stopping`, or its name. For the stepwise search, a test.
        rows: "auto", "independent", "series", a group label for each row, or the column that holds those.
        missing: For gaps in features: "fill" keeps their rows, "drop" leaves those out, "refuse" stops.
        na: Numbers or texts that stand for a gap. Codes such as -999 are found unless "none" is among them.
        categorical: Columns whose numbers are codes without an order.
        groups: Columns that enter and leave together: lists of columns, or a dict of them by name.
        exclude: Columns to ignore.
        coordinates: Two or three columns that place a row on a map.
        threads: The most threads to use; by default, all cores.
        executor: A `concurrent.futures.Executor`, or a Dask client, to spread the work over.
        checkpoint: A file that records the work done, from which the same call resumes.
        progress: Whether to show progress; by default, for long runs in a terminal or notebook.

    Examples:
        >>> import numpy as np
        >>> X = np.random.default_rng(0).normal(size=(300, 6))
        >>> sorted(select(X, X[:, 1] + X[:, 4] ** 2).features)
        [1, 4]
    """
    options, method = TableOptions.among(locals()), method_for(locals())
    settings = Settings.of_run(options, seed, method.parts())
    threads = Runtime(threads=threads, executor=executor).threads  # which refuses bad ones before any work
    reader = Runtime(threads=min(threads, _MOST_READERS), progress=progress)
    with opened(X, y, options, method, settings.seed, reader) as (data, rows):
        if data.whole:
            threads = min(threads, tasks_within(max(block.nbytes for block in data.whole.blocks)))
        runtime = partial(Runtime, method, threads=threads, executor=executor, progress=progress)
        return _select(method, data, rows, options, settings, checkpoint, runtime)


def _select(
    method: Method,
    as_read: Data,
    dependence: Rows,
    options: TableOptions,
    settings: Settings,
    checkpoint: str | os.PathLike[str] | None,
    runtime_with: Callable[..., Runtime],
) -> Result:
    data = method.ready(as_read, settings.seed)
    steps: list[Step] = []

    def result(ending: Ending, *, complete: bool = True, **explained: Unpack[Explanation]) -> Result:
        return Result(
            target=data.target,
            n_rows=data.n_rows,
            n_candidates=len(data.names),
            selected=with_teams(ending.selected, steps if ending.answers else ()),
            steps=tuple(steps),
            rejected=ending.rejected,
            reason=ending.reason,
            complete=complete,
            remarks=(*data.notes, *ending.notes),
            settings=Settings.of_run(options, settings.seed, ending.parts) if ending.parts else settings,
            dependence=type(dependence).__name__.lower(),
            targets=data.targets,
            path=ending.path,
            **explained,
        )

    def salvage(error: BaseException) -> tuple[Result, str]:
        finished = counted(len(steps), "finished step") if steps else ""
        return result(_cut_short(data, steps, error), complete=False), finished

    record = None if checkpoint is None else Checkpoint(checkpoint, _identity(data, method, settings))
    with runtime_with(checkpoint=record, looks_ahead=data.n_rows < _BUSY_ROWS) as runtime, salvaging(salvage):
        ending = Ending((), "Every column was left out, for the reasons in the notes.")
        if data.names:
            ending = _follow(method.run(data, dependence, runtime, settings.seed), data, steps, runtime)
        rerun = partial(_select_again, method, data, runtime.threads, settings.seed)
        inferred = rerun if options.row_kind == "auto" and not data.whole else None
        explained = explanation(ending, as_read, dependence, runtime, settings, inferred)
        return method.finished(for_the_whole(result(ending, **explained), data), data)


def _select_again(method: Method, data: Data, threads: int, seed: int, rows: Rows) -> list[Name]:
    """The selection with the rows read another way. Its answers must stay out of the checkpoint."""
    with Runtime(method, threads=threads) as runtime:
        return [
            each.name for each in _follow(method.run(data, rows, runtime, seed), data, [], runtime).selected
        ]


def _follow(events: Iterator[Step | Ending], data: Data, steps: list[Step], runtime: Runtime) -> Ending:
    """Run a method to its end, and add each step to `steps` as it is taken."""
    runtime.progress.say(f"Searching {counted(len(data.names), 'feature')}")
    if data.X.size > _QUICK_CELLS:
        events = runtime.interruptible(events)
    while isinstance(event := next(events), Step):
        steps.append(event)
        runtime.progress.say(f"Step {len(steps)}: {in_words(event)}")
    return event


def _cut_short(data: Data, steps: list[Step], error: BaseException) -> Ending:
    """The features held after the last finished step, each with the figures of its entry."""
    entries = {name: (step.gain, step.p_value) for step in steps for name in step.added}
    held = steps[-1].subset if steps else data.named(data.keep)
    cause = "Interrupted" if isinstance(error, KeyboardInterrupt) else f"Failed with {type(error).__name__}"
    selected = tuple(
        Feature.of(data, data.names.index(name), *entries.get(name, (None, None))) for name in held
    )
    return Ending(selected, f"{cause} before the search had ended.")


def _identity(data: Data, method: Method, settings: Settings) -> dict[str, object]:
    """What a checkpoint must share with a run to be of use to it."""
    outcomes = [part for each in data.outcomes for part in astuple(each, recurse=False)]  # type: ignore[arg-type]
    layout = data.groups, data.categorical, data.times, data.names, [each.kind for each in data.targets]
    arrays = digest(data.X, *data.sparse_arrays, *outcomes, data.weights, data.labels, layout)
    arrays = digest(arrays, data.whole.checksum) if data.whole else arrays
    identity = {"data": arrays, **plain(settings)}
    if data.names and not is_ours(method):
        sample = data.take(np.arange(0, len(data), max(1, len(data) // _PROBE_ROWS)))
        identity["what your criterion or test answers"] = [
            f"{answer:.9g}" for answer in method.probe(evolve(sample, whole=None))
        ]
    return identity
