"""Threads for the kernels.

The kernels release the GIL and run on Python threads that end with the call. No pool outlives it, so
calls from several threads and after a fork are safe. Work comes in slices, between which Ctrl-C is heard.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from threading import Thread
from typing import TypeVar

from attrs import define, field

Task = TypeVar("Task")
Answer = TypeVar("Answer")

WORTH_A_THREAD = 5e-4  # seconds of work for each thread; starting one takes a fifth of that
MOSTLY_PYTHON = 2e-4  # seconds; threads on shorter tasks would only queue for the GIL
SLICE = 0.01  # seconds


@define
class Workers:
    """The threads that one call may use. Costs are rough seconds: they never affect a result."""

    threads: int
    busy: bool = field(default=False, init=False)
    cancelled: bool = field(default=False, init=False)

    def map(self, function: Callable[[Task], Answer], tasks: Sequence[Task], cost: float) -> list[Answer]:
        """`function` of each task, in order. Inside one of their own tasks, this is a plain loop."""
        threads = min(self.threads, len(tasks), int(cost / WORTH_A_THREAD))
        if self.busy or threads < 2:
            return [function(task) for task in self._until_cancelled(tasks)]
        self.busy = True
        answers = self._on_threads(function, tasks, threads)
        self.busy = False
        return answers

    def each(self, function: Callable[[Task], Answer], tasks: Sequence[Task], cost: float) -> list[Answer]:
        """`map` for tasks that can use the workers themselves, which a few large ones are left to do."""
        worthwhile = len(tasks) >= 4 * self.threads and cost > MOSTLY_PYTHON * len(tasks)
        return self.map(function, tasks, cost if worthwhile else 0)

    def over(
        self, function: Callable[[slice], Answer], count: int, cost: float, most: int | None = None
    ) -> list[Answer]:
        """`function` of slices of `range(count)`, none longer than `most`. Threads do not move the cuts."""
        pieces = max(int(cost / SLICE), min(4, int(cost / WORTH_A_THREAD) // 2 * 2), 1)
        size = max(1, min(-(-count // pieces), most or count))
        return self.map(function, [slice(i, min(i + size, count)) for i in range(0, count, size)], cost)

    def _on_threads(
        self, function: Callable[[Task], Answer], tasks: Sequence[Task], count: int
    ) -> list[Answer]:
        """Plain threads, since the standard library's pool refuses work once the main script has ended."""
        waiting = iter(range(len(tasks)))
        answers: dict[int, Answer] = {}
        errors: list[BaseException] = []

        def work() -> None:
            try:
                for place in self._until_cancelled(waiting):
                    answers[place] = function(tasks[place])
            except BaseException as error:
                errors.append(error)
                self.cancelled = True

        threads = [Thread(target=work, name="relevance") for _ in range(count)]
        try:
            for thread in threads:
                thread.start()
            for thread in threads:
                thread.join()
        except BaseException:
            self.cancelled = True
            raise
        if errors:
            raise errors[0]
        return [answers[place] for place in range(len(tasks))]

    def _until_cancelled(self, tasks: Iterable[Task]) -> Iterator[Task]:
        for task in tasks:
            if self.cancelled:
                raise CancelledError
            yield task
