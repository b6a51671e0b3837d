"""Temporary files that have no name: no other user can open them, and they go however the process ends."""

import pickle
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any

from attrs import frozen

import stopping

_ADVICE = "Set TMPDIR to a folder on a larger disk."


def require_space(size: float) -> None:
    """Refuse at once what would not fit."""
    if size > (free := shutil.disk_usage(folder := tempfile.gettempdir()).free):
        raise OSError(
            f"Reading this table in blocks needs about {size / 1e9:.1f} GB in {folder!r}, "
            f"which has {free / 1e9:.1f} GB free. {_ADVICE}"
        )


class Shelf:
    """A file that only grows. Threads may share it."""

    def __init__(self) -> None:
        self._file, self._lock = tempfile.TemporaryFile(prefix="germane-"), Lock()  # noqa: SIM115

    def add(self, pieces: Iterable[Any]) -> "Stored":
        """Write some bytes or arrays, one after the other."""
        with self._lock, _naming_the_folder():
            start = self._file.seek(0, 2)
            self._file.writelines(pieces)
            self._file.flush()
            return Stored(self, start, self._file.tell() - start)

    def read(self, start: int, size: int) -> bytes:
        with self._lock:
            self._file.seek(start)
            return self._file.read(size)

    def close(self) -> None:
        with self._lock, _naming_the_folder():
            self._file.close()


@contextmanager
def _naming_the_folder() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OSError(f"Cannot write to {tempfile.gettempdir()!r}: {error.strerror}. {_ADVICE}") from None


@frozen(eq=False)
class Stored:
    """Some bytes on a shelf. If they are a pickled block, this is its source, and travels as that block."""

    shelf: Shelf
    start: int
    nbytes: int

    def read(self) -> bytes:
        return self.shelf.read(self.start, self.nbytes)

    def load(self) -> stopping.Block:
        return pickle.loads(self.read())

    def __reduce__(self) -> tuple[Any, ...]:
        return pickle.loads, (self.read(),)
