"""The clock, the memory gauge and the tables of the speed benchmark."""

import ctypes
import gc
import os
import re
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil
from attrs import frozen

PATIENCE = 1.5  # seconds: a job is repeated until it has had this long, and its best time counts


def seconds(job):
    """The best wall-clock time of up to 30 runs."""
    times = []
    while len(times) < 30 and sum(times) < PATIENCE:
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def _resident():
    """Bytes held by this process and by each of its children."""
    process, sizes = psutil.Process(), {}
    for member in [process, *process.children(recursive=True)]:
        with suppress(psutil.Error):  # it has just ended
            sizes[member.pid] = member.memory_info().rss
    return sizes


def _forget_earlier_jobs():
    """Hand back what they freed, which a job could use unseen. Say if the peak's record was reset too."""
    gc.collect()
    with suppress(OSError, AttributeError, TypeError):
        ctypes.CDLL(None).malloc_trim(0)
    with suppress(OSError):
        Path("/proc/self/clear_refs").write_text("5")
        return True
    return False


def _own_peak():
    return 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])


@frozen
class Timing:
    seconds: float
    peak: int


def measure(job, once=False):
    """Time a job, and find the most memory that it adds. A first run is the time if it is long, or `once`."""
    has_peak, before = _forget_earlier_jobs(), _resident()
    samples, done = [0], threading.Event()

    def watch():
        while not done.wait(0.05):
            samples.append(sum(max(size - before.get(pid, 0), 0) for pid, size in _resident().items()))

    watcher = threading.Thread(target=watch)
    watcher.start()
    start = time.perf_counter()
    try:
        job()
    finally:
        first = time.perf_counter() - start
        done.set()
        watcher.join()
    peak = max(*samples, _own_peak() - before[os.getpid()] if has_peak else 0)
    return Timing(first if once or first > 5 * PATIENCE else min(first, seconds(job)), peak)


@frozen
class Row:
    """One job, and the time of a peer at it."""

    job: str
    ours: Timing
    peer: str = ""
    theirs: float | None = None

    def cells(self):
        ratio = self.theirs and self.theirs / self.ours.seconds
        compared = (
            [_duration(self.theirs), f"{ratio:.0f}×" if ratio >= 20 else f"{ratio:.2f}×"]
            if ratio
            else ["", ""]
        )
        peak = f"{self.ours.peak / 1e6:,.0f} MB"
        return [self.job, _duration(self.ours.seconds), peak, self.peer, *compared]


def _duration(value):
    return (
        f"{value * 1e3:.3g} ms" if value < 0.9995 else f"{value:.3g} s" if value < 999 else f"{value:.0f} s"
    )


def print_table(title, rows):
    """Rows are printed as they are measured. A string among them says what was left out."""
    print(f"### {title.rstrip('.')}\n")
    print("| Job | germane | Memory | Against | Its time | Ratio |\n|---|--:|--:|---|--:|--:|")
    for row in rows:
        print("|", " | ".join([row, *[""] * 5] if isinstance(row, str) else row.cells()), "|", flush=True)
    print(flush=True)
