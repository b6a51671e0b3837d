"""Threads, and what may run on them."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import CancelledError, Executor, Future, wait
from contextvars import copy_context
from functools import partial
from itertools import islice
from numbers import Number
from queue import SimpleQueue
from threading import Lock, Thread
from typing import ParamSpec, TypeVar

import attrs
import numpy as np

P = ParamSpec("P")
T = TypeVar("T")
Task = TypeVar("Task")

_PACKAGES = ("relevance", "search", "stopping", "germane")
_POLL = 0.1  # seconds; on Windows, a wait without an end does not notice Ctrl-C


def is_ours(part: object) -> bool:
    """Whether a method, or a part of one, holds no function or object of the user's, however deep.

    A user's own may come from R, or keep state, and so must not leave the calling thread.
    """
    if part is None or isinstance(part, str | Number | range | np.ndarray | np.generic):
        return True
    if isinstance(part, partial):
        return is_ours((part.func, part.args, part.keywords))
    if isinstance(part, tuple | list | Mapping):
        return all(map(is_ours, part.values() if isinstance(part, Mapping) else part))
    if str(getattr(part, "__module__", "")).partition(".")[0] not in _PACKAGES:
        return False
    return not attrs.has(type(part)) or is_ours(attrs.astuple(part, recurse=False))  # type: ignore[arg-type]


class Threads(Executor):
    """A pool that starts up to `count` threads as work arrives.

    The standard library's refuses work once the main script has ended, though other threads still run, and a
    process forked from one of its threads cannot exit.
    """

    def __init__(self, count: int) -> None:
        self._count, self._lock = count, Lock()
        self._started: list[Thread] = []
        self._jobs: SimpleQueue[Callable[[], None] | None] = SimpleQueue()

    def submit(self, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        future: Future[T] = Future()
        with self._lock:
            if not self._count:
                raise CancelledError  # ends an interrupted run, which would otherwise wait for ever
            self._jobs.put(partial(copy_context().run, _settle, future, partial(function, *args, **kwargs)))
            if len(self._started) < self._count:
                self._started.append(thread := Thread(target=self._serve, name="germane", daemon=True))
                thread.start()
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """End the threads once they have done the work that was not cancelled."""
        with self._lock:
            self._count, threads, self._started = 0, self._started, []
        for _ in threads:
            self._jobs.put(None)
        for thread in threads if wait else ():
            thread.join()

    def _serve(self) -> None:
        while job := self._jobs.get():
            job()
            del job  # an idle thread must not keep a task's arrays alive


def _settle(future: Future[T], work: Callable[[], T]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)


def awaited(future: Future[T]) -> T:
    """The result of a future, in a wait that Ctrl-C can end."""
    while not future.done():
        wait([future], timeout=_POLL)
    return future.result()


def spread(
    executor: Executor, function: Callable[[Task], T], tasks: Iterator[Task], ahead: int
) -> Iterator[T]:
    """`function` of each task, in order, with at most `ahead` of them handed to the executor at a time."""
    pending: deque[Future[T]] = deque()
    try:
        while True:
            pending.extend(executor.submit(function, task) for task in islice(tasks, ahead - len(pending)))
            if not pending:
                return
            yield awaited(pending[0])
            pending.popleft()
    finally:
        for future in pending:
            future.cancel()
