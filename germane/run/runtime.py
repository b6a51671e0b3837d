"""Where the work of a method runs: here, on threads, or on an executor."""

import operator
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Executor
from contextlib import ExitStack
from functools import partial
from itertools import chain, groupby, islice
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike

import relevance
import stopping
from germane.run.ahead import Ahead
from germane.run.blas import one_blas_thread
from germane.run.checkpoint import Checkpoint, digest
from germane.run.cluster import cluster_behind
from germane.run.progress import progress_for
from germane.run.threads import Threads, awaited, is_ours, spread
from germane.table.data import Subset, Values

T = TypeVar("T")
Task = TypeVar("Task")
Criterion = Callable[..., float]
Score = Callable[[Subset, Sequence[Subset]], Values]
Question = Callable[..., Sequence[ArrayLike]]  # from indices to some arrays

_BATCH = 32  # additions in a task for an executor
_IN_FLIGHT = 64  # tasks handed to an executor ahead of the one awaited; this bounds memory


class Runtime:
    """Runs the work of one call. Use it in a `with` block, inside which BLAS has one thread.

    Args:
        method: What will run. If any part of it is the user's own, tasks stay on the calling thread, unless
            the user has given an executor.
        threads: The most threads to use; None for all cores.
        executor: Where to send tasks instead. It may be a Dask client.
        checkpoint: Where to keep answers.
        progress: Whether to show progress; None for long runs in a terminal or notebook.
        looks_ahead: Whether spare threads may answer questions that might never be asked.
    """

    def __init__(
        self,
        method: object = None,
        *,
        threads: int | None = None,
        executor: Executor | None = None,
        checkpoint: Checkpoint | None = None,
        progress: bool | None = False,
        looks_ahead: bool = True,
    ) -> None:
        self._cluster = cluster_behind(executor)
        if executor is not None and not self._cluster and not isinstance(executor, Executor):
            raise TypeError("executor must be a concurrent.futures.Executor, or a Dask client.")
        self.threads = _cores() if threads is None else stopping.whole(threads, "threads", least=1)
        self.progress = progress_for(progress)
        self._executor, self._checkpoint = executor, checkpoint
        self._may_change_thread, self._looks_ahead = is_ours(method), looks_ahead
        self._pool, self._ahead, self._second = Threads(self.threads), Threads(self.threads), Threads(1)
        self._exit = ExitStack()
        self._closed = False

    def __enter__(self) -> Self:
        self._exit.enter_context(relevance.naming_cache_faults())
        self._exit.enter_context(one_blas_thread())
        for threads in (self._pool, self._ahead, self._second):
            self._exit.callback(threads.shutdown, wait=False)
        self._exit.callback(self.progress.close)
        if self._cluster:
            self._exit.callback(self._cluster.close)
        return self

    def __exit__(self, *error: Any) -> None:
        self._closed = True
        self._exit.__exit__(*error)

    def map(self, function: Callable[[Task], T], tasks: Iterable[Task]) -> Iterator[T]:
        """`function` of each task, in order. Tasks are drawn only a little ahead of their results."""
        tasks = iter(tasks)
        first = list(islice(tasks, 2))
        tasks = chain(first, tasks)
        if self._cluster:
            results = self._cluster.map(partial(_in_worker, function), tasks)
        elif self._executor is not None:
            bundles = _sharing_a_block(tasks, self.threads)
            results = chain.from_iterable(
                spread(self._executor, partial(_each, function), bundles, _IN_FLIGHT)
            )
        elif self._may_change_thread and self.threads > 1 and len(first) > 1:
            results = spread(self._pool, partial(self._on_pool, function), tasks, 2 * self.threads)
        else:
            results = (function(task) for task in tasks)
        for result in results:
            self._tick()
            yield result

    def repeat(self, run: "Callable[[Task, Runtime], T]", tasks: Iterable[Task]) -> Iterator[T]:
        """Whole runs side by side, each with a runtime of one thread. Those in this process end with it."""
        parent = self if self._executor is None else None
        return self.interruptible(self.map(partial(_run_alone, run, parent), tasks))

    def interruptible(self, items: Iterator[T]) -> Iterator[T]:
        """`items`, computed on a second thread: Ctrl-C cannot reach a thread that is in compiled code."""
        if not self._may_change_thread:
            yield from items
            return
        while taken := awaited(self._second.submit(_in_worker, _take_one, items)):
            yield taken[0]

    def bind(self, criterion: Criterion) -> Callable[..., Score]:
        """`partial(relevance.scorer, criterion)`, with its batches spread, remembered and reported."""
        return partial(self._scorer, criterion)

    def remember(self, name: str, question: Question) -> Question:
        """`question`, with its answers kept in the checkpoint."""

        def remembered(*indices: object) -> Sequence[ArrayLike]:
            self._tick()
            if self._checkpoint is None:
                return question(*indices)
            return self._checkpoint.answer(digest(name, indices), partial(question, *indices))

        return remembered

    def ahead(self, question: Question) -> Question:
        """`question`, which works on spare threads at what it is told to expect."""
        if self.threads == 1 or not (self._may_change_thread and self._looks_ahead):
            return question
        return Ahead(question, lambda work: self._ahead.submit(self._on_pool, operator.call, work))  # type: ignore[arg-type]

    def _tick(self) -> None:
        self._require_open()
        self.progress.advance()

    def _require_open(self) -> None:
        if self._closed:
            raise CancelledError  # ends the work that an interrupted run left on its other threads

    def _on_pool(self, function: Callable[[Task], T], task: Task) -> T:
        self._require_open()
        return _in_worker(function, task)

    def _scorer(
        self,
        criterion: Criterion,
        X: Values,
        y: Values,
        *,
        groups: tuple[Subset, ...] | None = None,
        categorical: Subset = (),
    ) -> Score:
        score: Score
        if self._executor is None:
            score = relevance.scorer(
                criterion, X, y, groups=groups, categorical=categorical, threads=self.threads
            )
        else:
            bind = partial(relevance.scorer, criterion, threads=1)
            trial = stopping.Trial(bind, X, y, groups=groups, categorical=categorical)
            score = partial(self._score_elsewhere, trial)
        name = "" if self._checkpoint is None else digest(X, y, groups, categorical)
        remembered = self.remember(name, lambda base, additions: (score(base, additions),))
        return lambda base, additions: np.asarray(remembered(base, list(additions))[0])

    def _score_elsewhere(self, trial: stopping.Trial, base: Subset, additions: Sequence[Subset]) -> Values:
        batches = (additions[start : start + _BATCH] for start in range(0, len(additions), _BATCH))
        if self._cluster:  # whose workers keep the table
            scores = self.map(partial(_cut_and_score, trial, base), batches)
        else:
            scores = self.map(_score_batch, (_cut_out(trial, base, batch) for batch in batches))
        return np.concatenate([np.empty(0), *scores])


class _Nested(Runtime):
    """The runtime of one run among several."""

    def __init__(self, parent: Runtime | None) -> None:
        super().__init__(threads=1)
        self._parent = parent

    def _require_open(self) -> None:
        if self._parent is not None:
            self._parent._require_open()


def _run_alone(run: Callable[[Task, Runtime], T], parent: Runtime | None, task: Task) -> T:
    with _Nested(parent) as runtime:
        return run(task, runtime)


def _cores() -> int:
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return int(os.environ.get("NUMBA_NUM_THREADS") or allowed)


def _take_one(items: Iterator[T]) -> list[T]:
    return list(islice(items, 1))


def _in_worker(function: Callable[[Task], T], task: Task) -> T:
    with one_blas_thread():
        return function(task)


def _each(function: Callable[[Task], T], tasks: list[Task]) -> list[T]:
    return [_in_worker(function, task) for task in tasks]


def _sharing_a_block(tasks: Iterator[Task], parts: int) -> Iterator[list[Task]]:
    """Successive tasks on one fit of one block in a few bundles, since each bundle carries the block."""
    for _, alike in groupby(tasks, key=lambda task: getattr(task, "site", None) or object()):
        size = -(-len(same := list(alike)) // parts)
        yield from (same[start : start + size] for start in range(0, len(same), size))


_Batch = tuple[stopping.Trial, Subset, list[Subset]]


def _cut_out(trial: stopping.Trial, base: Subset, additions: Sequence[Subset]) -> _Batch:
    """A batch that carries only y and the features that it names."""
    features = sorted({*base, *chain.from_iterable(additions)} or {0})
    places = {feature: place for place, feature in enumerate(features)}
    base, *additions = (tuple(places[j] for j in subset) for subset in (base, *additions))
    return trial.only(features), base, additions


def _score_batch(batch: _Batch) -> Values:
    trial, base, additions = batch
    return trial.bind(trial.X, trial.y, groups=trial.groups, categorical=trial.categorical)(base, additions)


def _cut_and_score(trial: stopping.Trial, base: Subset, additions: Sequence[Subset]) -> Values:
    return _score_batch(_cut_out(trial, base, additions))
