"""Where the work of a procedure runs: here, on threads, or on an executor. It never changes a result."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from contextvars import copy_context
from functools import partial
from itertools import chain, islice
from threading import Thread
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

import relevance
from germane.blas import one_blas_thread
from germane.journal import Journal, digest
from germane.procedure import Subset
from germane.progress import progress_for
from germane.settings import label
from stopping.checks import whole

T = TypeVar("T")
Values = NDArray[np.float64]

_BATCH = 32  # additions in a task for an executor
_IN_FLIGHT = 64  # tasks handed to an executor ahead of the one awaited; this bounds memory
_POLL = 0.1  # seconds; on Windows, a wait without an end does not notice Ctrl-C


class Runtime:
    """The runtime of `germane.procedure`. Use it in a `with` block, inside which BLAS has one thread.

    Args:
        threads: The most threads to use; None for all cores.
        executor: Where to send tasks instead.
        journal: Where to keep answers.
        progress: Whether to show progress; None for long runs in a terminal or notebook.
    """

    def __init__(
        self,
        *,
        threads: int | None = None,
        executor: Executor | None = None,
        journal: Journal | None = None,
        progress: bool | None = False,
    ) -> None:
        if executor is not None and not isinstance(executor, Executor):
            raise TypeError(
                "executor must be a concurrent.futures.Executor; with Dask, client.get_executor()."
            )
        self.threads = _cores() if threads is None else whole(threads, "threads", least=1)
        self.progress = progress_for(progress)
        self._executor, self._journal = executor, journal
        self._pool = ThreadPoolExecutor(self.threads, "germane")  # it starts threads only when given work
        self._exit = ExitStack()
        self._closed = False

    def __enter__(self) -> Self:
        self._exit.enter_context(one_blas_thread())
        self._exit.callback(self._pool.shutdown, wait=False, cancel_futures=True)
        self._exit.callback(self.progress.close)
        return self

    def __exit__(self, *error: object) -> None:
        self._closed = True
        self._exit.close()

    def map(self, function: Callable[[Any], T], tasks: Iterable[Any]) -> Iterator[T]:
        """`function` of each task, in order. Tasks are drawn only a little ahead of their results."""
        tasks = iter(tasks)
        first = list(islice(tasks, 2))
        tasks = chain(first, tasks)
        if self._executor is not None:
            results = _spread(self._executor, partial(_in_worker, function), tasks, _IN_FLIGHT)
        elif self.threads > 1 and len(first) > 1:
            results = _spread(self._pool, partial(_in_worker, function), tasks, 2 * self.threads)
        else:
            results = (function(task) for task in tasks)
        for result in results:
            self._tick()
            yield result

    def bind(self, criterion: Any) -> Callable[..., Any]:
        """`partial(relevance.scorer, criterion)`, with its batches spread, remembered and reported."""
        return partial(self._scorer, criterion)

    def remember(self, name: str, function: Callable[..., T]) -> Callable[..., T]:
        """`function`, which maps indices to a tuple of arrays, with its answers kept in the checkpoint."""

        def remembered(*indices: Any) -> T:
            self._tick()
            if self._journal is None:
                return function(*indices)
            return self._journal.answer(digest(name, indices), partial(function, *indices))  # type: ignore[arg-type]

        return remembered

    def interruptible(self, items: Iterator[T]) -> Iterator[T]:
        """`items`, computed on a second thread: Ctrl-C cannot reach a thread that is in compiled code."""
        end: Any = object()
        while (item := _awaited(_started(partial(next, items, end)))) is not end:
            yield item

    def _tick(self) -> None:
        if self._closed:
            raise CancelledError  # ends the work that an interrupted run left on its second thread
        self.progress.advance()

    def _scorer(
        self, criterion: Any, X: Values, y: Values, *, groups: Any = None, categorical: Any = ()
    ) -> Callable[[Subset, Iterable[Subset]], Values]:
        score: Callable[..., Values]
        if self._executor is None:
            score = relevance.scorer(
                criterion, X, y, groups=groups, categorical=categorical, threads=self.threads
            )
        else:
            groups = [(column,) for column in range(X.shape[1])] if groups is None else groups
            score = partial(
                self._score_elsewhere, partial(_cut_out, criterion, X, y, groups, set(categorical))
            )
        name = "" if self._journal is None else digest(label(criterion), X, y, groups, categorical)
        remembered = self.remember(name, lambda base, additions: (score(base, additions),))
        return lambda base, additions: remembered(base, list(additions))[0]

    def _score_elsewhere(self, cut_out: Callable[..., Any], base: Subset, additions: list[Subset]) -> Values:
        tasks = (
            cut_out(base, additions[start : start + _BATCH]) for start in range(0, len(additions), _BATCH)
        )
        return np.concatenate([np.empty(0), *self.map(_score_batch, tasks)])


def _cores() -> int:
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return int(os.environ.get("NUMBA_NUM_THREADS") or allowed)


def _spread(
    executor: Executor, function: Callable[[Any], T], tasks: Iterator[Any], ahead: int
) -> Iterator[T]:
    pending: deque[Future[T]] = deque()
    try:
        while True:
            pending.extend(executor.submit(function, task) for task in islice(tasks, ahead - len(pending)))
            if not pending:
                return
            yield _awaited(pending[0])
            pending.popleft()
    finally:
        for future in pending:
            future.cancel()


def _started(work: Callable[[], T]) -> Future[T]:
    """`work` on a thread of its own. A pool's thread would not do: a process forked from one cannot exit."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            with one_blas_thread():
                result = work()
            future.set_result(result)
        except BaseException as error:
            future.set_exception(error)

    Thread(target=copy_context().run, args=(run,), name="germane", daemon=True).start()
    return future


def _awaited(future: Future[T]) -> T:
    while not future.done():
        wait([future], timeout=_POLL)
    return future.result()


def _in_worker(function: Callable[[Any], T], task: Any) -> T:
    with one_blas_thread():
        return function(task)


def _cut_out(
    criterion: Any,
    X: Values,
    y: Values,
    groups: Sequence[Subset],
    categorical: set[int],
    base: Subset,
    additions: list[Subset],
) -> tuple[Any, ...]:
    """A batch that carries only y and the columns that it names, numbered afresh in the same order."""
    features = {old: new for new, old in enumerate(sorted({*base, *chain.from_iterable(additions)}))}
    columns = {old: new for new, old in enumerate(sorted({c for j in features for c in groups[j]} or {0}))}
    layout: dict[str, Any] = {
        "groups": [tuple(columns[c] for c in groups[j]) for j in features] or None,
        "categorical": [new for old, new in columns.items() if old in categorical],
    }
    base, *additions = (tuple(features[j] for j in subset) for subset in (base, *additions))
    return partial(relevance.scorer, criterion, X[:, list(columns)], y, threads=1, **layout), base, additions


def _score_batch(task: tuple[Any, ...]) -> Values:
    bind, base, additions = task
    return bind()(base, additions)
