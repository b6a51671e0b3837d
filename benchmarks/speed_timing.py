"""The clock, the memory gauge and the tables of the speed benchmark."""

import threading
import time
from contextlib import suppress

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
    """Bytes held by this process and its children."""
    process, total = psutil.Process(), 0
    for member in [process, *process.children(recursive=True)]:
        with suppress(psutil.Error):  # it has just ended
            total += member.memory_info().rss
    return total


@frozen
class Timing:
    seconds: float
    peak: int


def measure(job):
    """Time a job. Memory is sampled during a first run, which stands as the time only if the job is long."""
    samples, done = [_resident()], threading.Event()

    def watch():
        while not done.wait(0.05):
            samples.append(_resident())

    watcher = threading.Thread(target=watch)
    watcher.start()
    start = time.perf_counter()
    try:
        job()
    finally:
        first = time.perf_counter() - start
        done.set()
        watcher.join()
    return Timing(first if first > 5 * PATIENCE else min(first, seconds(job)), max(*samples, _resident()))


@frozen
class Row:
    """One job. Its targets: `factor` times the peer's speed, under `limit` seconds, under `memory` GB."""

    job: str
    ours: Timing
    peer: str = ""
    theirs: float | None = None
    factor: float | None = None
    limit: float | None = None
    memory: float | None = None

    def cells(self):
        ratio = self.theirs and self.theirs / self.ours.seconds
        compared = (
            [_duration(self.theirs), f"{ratio:.0f}×" if ratio >= 20 else f"{ratio:.2f}×"]
            if ratio
            else ["", ""]
        )
        peak = f"{self.ours.peak / 1e9:.2f} GB"
        return [self.job, _duration(self.ours.seconds), peak, self.peer, *compared, self._verdict(ratio)]

    def _verdict(self, ratio):
        targets = {}
        if self.factor and ratio:
            targets[f"{self.factor:.3g}×"] = ratio >= self.factor
        if self.limit:
            targets[_duration(self.limit)] = self.ours.seconds < self.limit
        if self.memory:
            targets[f"{self.memory:g} GB"] = self.ours.peak < self.memory * 1e9
        return ", ".join(f"{target} {'met' if met else '**missed**'}" for target, met in targets.items())


def _duration(value):
    return (
        f"{value * 1e3:.3g} ms" if value < 0.9995 else f"{value:.3g} s" if value < 999 else f"{value:.0f} s"
    )


def print_table(title, rows):
    """Rows are printed as they are measured. A string among them says what was left out."""
    print(f"### {title.rstrip('.')}\n")
    print(
        "| Job | germane | Peak memory | Against | Its time | Ratio | Target |\n|---|--:|--:|---|--:|--:|---|"
    )
    for row in rows:
        print("|", " | ".join([row, *[""] * 6] if isinstance(row, str) else row.cells()), "|", flush=True)
    print(flush=True)
