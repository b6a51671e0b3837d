"""Answering a search's next questions on spare threads."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from functools import partial

from attrs import define, field
from numpy.typing import ArrayLike

from germane.run.threads import awaited
from germane.table.data import Subset

Answer = Sequence[ArrayLike]
Asked = tuple[Subset, list[Subset]]

MOST_KEPT = 256  # answers that were made ready, but not asked for


@define(eq=False)
class Ahead:
    """A question that can be told what to expect. An answer is the same, whether it was expected or not."""

    _question: Callable[[Subset, list[Subset]], Answer]
    _start: Callable[[Callable[[], Answer]], Future[Answer]]
    _expected: dict[object, Future[Answer]] = field(factory=dict)

    def __call__(self, base: Subset, additions: list[Subset]) -> Answer:
        future = self._expected.pop(_key(base, additions), None)
        return self._question(base, additions) if future is None else awaited(future)

    def expect(self, questions: Iterable[Asked]) -> None:
        """Start on these, in order, in place of any earlier ones that have not been started."""
        begun = [(key, future) for key, future in self._expected.items() if not future.cancel()]
        self._expected = dict(begun[-MOST_KEPT:])
        for asked in questions:
            if (key := _key(*asked)) not in self._expected:
                self._expected[key] = self._start(partial(self._question, *asked))


def _key(base: Subset, additions: list[Subset]) -> object:
    return frozenset(base), tuple(additions)
