"""What a test has answered during a search, kept so that the explanation need not ask again."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from attrs import define, field
from numpy.typing import ArrayLike

from germane.table.data import Subset

Question = Callable[[Subset, list[Subset]], Sequence[ArrayLike]]
Answer = tuple[float, float]  # a gain, and a log p-value


@define(eq=False)
class Recorded:
    """A question that keeps its answers.

    Attributes:
        glance: For a test, its screen on some of the rows, if it has one. Those answers are not kept.
    """

    _question: Question
    glance: Question | None = None
    _batches: dict[frozenset[int], list[tuple[list[Subset], Sequence[ArrayLike]]]] = field(
        factory=lambda: defaultdict(list)
    )

    def __call__(self, base: Subset, additions: Iterable[Subset]) -> Sequence[ArrayLike]:
        asked = list(additions)
        answers = self._question(base, asked)
        self._batches[frozenset(base)].append((asked, answers))
        return answers

    def expect(self, questions: Iterable[tuple[Subset, list[Subset]]]) -> None:
        """Pass on what is likely to be asked next, to a question that can work ahead."""
        if expect := getattr(self._question, "expect", None):
            expect(questions)

    def known(self, base: Subset) -> dict[int, Answer]:
        """The answers so far for single features on a base."""
        return {
            added[0]: (gain, log_p)
            for additions, answers in self._batches.get(frozenset(base), ())
            for added, (gain, log_p) in zip(additions, np.array(answers, float).T.tolist(), strict=True)
            if len(added) == 1
        }


@define(eq=False)
class Answers:
    """A test and its quicker screen. A test without one is its own."""

    test: Recorded
    screen: Recorded

    @classmethod
    def of(cls, test: Question, screen: Question | None, glance: Question | None = None) -> "Answers":
        recorded = Recorded(test, glance)
        return cls(recorded, recorded if screen is None else Recorded(screen))

    def best(self, base: Subset, features: Iterable[int]) -> dict[int, Answer]:
        """For these features at least: the test's answer where it was asked, and otherwise the screen's."""
        known = self.screen.known(base) | self.test.known(base)
        if new := [(feature,) for feature in features if feature not in known]:
            self.screen(base, new)
            known = self.screen.known(base) | known
        return known

    def glanced(self, base: Subset, features: Sequence[int]) -> dict[int, Answer]:
        """The screen's answers on a long table's sample; none if the table is short."""
        if self.test.glance is None or not features:
            return {}
        answers = np.array(self.test.glance(base, [(j,) for j in features]), float).T.tolist()
        return {j: (gain, log_p) for j, (gain, log_p) in zip(features, answers, strict=True)}
