"""Hold BLAS to one thread, so that it does not fight ours for cores, and its sums are reproducible."""

import os
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import lru_cache
from threading import Lock

from threadpoolctl import ThreadpoolController

from germane.run.threads import Threads


@lru_cache(maxsize=1)
def _libraries(modules_loaded: int) -> ThreadpoolController:
    """Finding the libraries takes milliseconds, and only an import can bring a new one."""
    return ThreadpoolController().select(user_api="blas")


def _limit() -> AbstractContextManager[object]:
    return _libraries(len(sys.modules)).limit(limits=1)


class _Hold:
    """Some libraries have one limit for the process, and others one for each thread. This sets both.

    The first caller to come sets the former and the last to go lifts it. Both do so through one keeper
    thread, since threadpoolctl lets only the thread that set such a limit change it.
    """

    def __init__(self) -> None:
        self._reset()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._reset)

    def _reset(self) -> None:
        self._lock, self._holders, self._keeper = Lock(), 0, Threads(1)

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._holders:
                self._shared = self._keeper.submit(_limit).result()
            self._holders += 1
        try:
            with _limit():
                yield
        finally:
            with self._lock:
                self._holders -= 1
                if not self._holders:
                    self._keeper.submit(self._shared.__exit__, None, None, None).result()
                    self._keeper.shutdown()
                    self._keeper = Threads(1)


one_blas_thread = _Hold()
