"""Hold BLAS to one thread, so that it does not fight ours for cores, and its sums are reproducible."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from threading import Lock
from typing import Any

from threadpoolctl import ThreadpoolController


@lru_cache(maxsize=1)
def _libraries(modules_loaded: int) -> Any:
    """Finding the libraries takes milliseconds, and only an import can bring a new one."""
    return ThreadpoolController().select(user_api="blas")


class _Hold:
    """The limit is one for the whole process: the first to come sets it, and the last to go lifts it."""

    def __init__(self) -> None:
        self._reset()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._reset)

    def _reset(self) -> None:
        self._lock, self._holders = Lock(), 0

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._holders:
                self._limit = _libraries(len(sys.modules)).limit(limits=1)
            self._holders += 1
        try:
            yield
        finally:
            with self._lock:
                self._holders -= 1
                if not self._holders:
                    self._limit.restore_original_limits()


one_blas_thread = _Hold()
