"""What the searches share: a score that is asked about no subset twice, and the best single move."""

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from search.step import Step, Subset

Score = Callable[[Subset, Sequence[Subset]], Iterable[float]]


def checked(features: Iterable[int], keep: Iterable[int]) -> tuple[Subset, Subset]:
    """The features that a search may move, and those that it must keep, each once and in the order given."""
    kept = _indices(keep)
    return tuple(feature for feature in _indices(features) if feature not in kept), kept


def _indices(features: Iterable[int]) -> Subset:
    return tuple(dict.fromkeys(map(whole, several(features))))


def several(numbers: Iterable[float] | float) -> Iterable[Any]:
    """R hands a vector of one over as a scalar."""
    return numbers if isinstance(numbers, Iterable) else [numbers]


def whole(number: float) -> int:
    """An integer, which R hands over as a double."""
    return int(number) if isinstance(number, float) and number.is_integer() else operator.index(number)  # type: ignore[arg-type]


def ask(score: Score, base: Subset, additions: Sequence[Subset]) -> list[float]:
    """One batch of scores, checked: a NaN would make every comparison after it arbitrary."""
    values = [float(value) for value in several(score(base, additions))]
    if len(values) != len(additions) or any(map(math.isnan, values)):
        raise ValueError("The score must return one number for each addition, and never NaN.")
    return values


def step_to(held: Subset, subset: Subset, score: float) -> Step:
    """The step from `held` to `subset`, with the features in order of entry."""
    before, after = set(held), set(subset)
    added = tuple(feature for feature in subset if feature not in before)
    removed = tuple(feature for feature in held if feature not in after)
    return Step(tuple(feature for feature in held if feature in after) + added, score, added, removed)


class Moves:
    """The moves open to one run of a search. Of equal scores, the first in the order given wins."""

    def __init__(self, score: Score, features: Iterable[int], keep: Iterable[int]) -> None:
        self.free, self.keep = checked(features, keep)
        self._score = score
        self._bits = {feature: 1 << place for place, feature in enumerate(self.free + self.keep)}
        self._known = {0: 0.0}  # by bit mask, which is small however large the subset

    def scores(self, base: Subset, additions: Sequence[Subset]) -> list[float]:
        """The score of `base` with each addition; those not yet known are asked for in one batch."""
        shared = self._mask(base)
        masks = [shared | self._mask(addition) for addition in additions]
        new = {mask: each for mask, each in zip(masks, additions, strict=True) if mask not in self._known}
        if new:
            self._known.update(zip(new, ask(self._score, base, list(new.values())), strict=True))
        return [self._known[mask] for mask in masks]

    def stay(self, subset: Subset) -> Step:
        """The step that starts a search at `subset`."""
        return Step(subset, self.scores((), [subset])[0])

    def best_addition(self, held: Subset) -> Step | None:
        """The best subset with one feature more, if any is left."""
        inside = set(held)
        return self._best(held, held, [(feature,) for feature in self.free if feature not in inside])

    def best_removal(self, held: Subset) -> Step | None:
        """The best subset with one feature fewer, if any may leave."""
        loose = tuple(feature for feature in held if feature not in self.keep)
        return self._best(held, self.keep, [loose[:i] + loose[i + 1 :] for i in range(len(loose))])

    def _best(self, held: Subset, base: Subset, additions: Sequence[Subset]) -> Step | None:
        if not additions:
            return None
        addition, score = max(zip(additions, self.scores(base, additions), strict=True), key=lambda x: x[1])
        return step_to(held, base + addition, score)

    def _mask(self, subset: Subset) -> int:
        return sum(self._bits[feature] for feature in subset)
