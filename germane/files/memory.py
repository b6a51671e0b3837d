"""How much memory this process may take, and how its allocators treat that."""

import ctypes
import mmap
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from types import ModuleType

BYTES_PER_CELL = 32  # that a selection in memory takes at most, with the table itself
_RESERVED = 1.4e9  # bytes of address space that the libraries and a sample take
_TASK_PER_BLOCK = 12  # bytes that fitting ten features takes, for each of a block of thirty columns
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_ARROW_GRAB = 2**30  # what Arrow's allocator reserves when it runs short, if it can
_ARROW_NEEDS = 5, 2**25  # pieces, and their bytes: enough to read a batch
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # of glibc's mallopt
_MMAP_DEFAULT, _MMAP_MOST = 2**17, 2**25


def require_room(rows: int, columns: int, advice: str) -> None:
    """Refuse at once to load a table that a selection would not fit beside."""
    needed, limit = rows * columns * BYTES_PER_CELL, _limit()
    if needed > limit:
        raise ValueError(
            f"In memory, {rows:,} rows of {columns:,} columns need about {needed / 1e9:.1f} GB, "
            f"and there is {limit / 1e9:.1f} GB. {advice}"
        )


def tasks_within(block_bytes: int) -> int:
    """How many blocks of this size may be worked on at once."""
    return int(min(max((_limit() - _RESERVED) / (_TASK_PER_BLOCK * block_bytes), 1), 2**16))


def _limit() -> float:
    limits = [_address_space()]
    with suppress(AttributeError, ValueError):  # Windows has no sysconf
        limits.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(path).read_text()))
    return min(limits)


def _address_space() -> float:
    if sys.platform != "linux":
        return float("inf")
    import resource

    limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    return float("inf") if limit == resource.RLIM_INFINITY else limit


@cache
def spare_address_space(arrow: ModuleType) -> None:
    """Under `ulimit -v`, keep the allocators from reserving what they will never use.

    glibc reserves 64 MB for each thread. Arrow's mimalloc reserves 1 GB, or else just what it needs; so it is
    made to take its share while less than that is free.
    """
    if (limit := _address_space()) > 4 * _ARROW_GRAB:
        return
    _mallopt(_M_ARENA_MAX, 1)
    free = int(limit) - int(Path("/proc/self/statm").read_text().split()[0]) * mmap.PAGESIZE
    if free > _ARROW_GRAB:
        pieces, size = _ARROW_NEEDS
        with mmap.mmap(-1, free - _ARROW_GRAB // 2, prot=0):
            held = [arrow.allocate_buffer(size) for _ in range(pieces)]
        del held


@contextmanager
def reusing_memory() -> Iterator[None]:
    """Dask tells its workers to give freed memory back at once, which halves the speed of work on arrays."""
    trim = os.environ.get("MALLOC_TRIM_THRESHOLD_", "")
    if not trim.isdecimal():
        yield
        return
    _mallopt(_M_MMAP_THRESHOLD, _MMAP_MOST)
    _mallopt(_M_TRIM_THRESHOLD, 4 * _MMAP_MOST)
    try:
        yield
    finally:
        _mallopt(_M_MMAP_THRESHOLD, int(os.environ.get("MALLOC_MMAP_THRESHOLD_", _MMAP_DEFAULT)))
        _mallopt(_M_TRIM_THRESHOLD, int(trim))


def _mallopt(option: int, value: int) -> None:
    if sys.platform == "linux":
        with suppress(AttributeError):  # only glibc has it
            ctypes.CDLL(None).mallopt(option, value)
