"""The work on one block of rows, cut into tasks that can run anywhere."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from attrs import frozen

from stopping.conditional.curves import Array, Columns, Terms, curves_of, orthonormal
from stopping.conditional.noise import Noise
from stopping.conditional.remainder import Remainder, remainder
from stopping.conditional.shapes import shape_scores
from stopping.conditional.views import evidence
from stopping.trial import Bind, Subset

SETTLED = -50  # a log p-value below this needs no further view


def cut(items: Sequence[int], size: int) -> list[Subset]:
    return [tuple(items[start : start + size]) for start in range(0, len(items), size)]


@frozen(eq=False)
class Features:
    """Some features, with their own columns only."""

    columns: Columns
    groups: tuple[Subset, ...]

    def take(self, features: Subset) -> "Features":
        groups = [self.groups[f] for f in features]
        ends = np.cumsum([len(group) for group in groups]).tolist()
        places = tuple(tuple(range(end - len(group), end)) for group, end in zip(groups, ends, strict=True))
        return Features(self.columns.take([j for group in groups for j in group]), places)

    def joined(self, additions: Sequence[Subset]) -> "Features":
        """Each addition as one feature."""
        return Features(self.columns, tuple(sum((self.groups[f] for f in added), ()) for added in additions))


@frozen(eq=False)
class Given:
    """A base and y. The fit is made on first use and is not pickled, so a task travels light."""

    base: Features
    y: Array
    noise: Noise

    @cached_property
    def left(self) -> Remainder:
        count = int(np.clip(len(self.y) ** 0.4, 8, 24))
        return remainder(self.y, Terms.of(self.base.columns, self.base.groups, count), self.noise.whiten)

    def residual_curves(self, curves: Array) -> Array:
        return orthonormal(self.left.smoother.residual(self.noise.whiten(curves)))


@frozen(eq=False)
class Batch:
    """Some candidates on one base. `bind` is None where shuffling gives no fair null."""

    given: Given
    candidates: Features
    bind: Bind | None
    seed: int

    def run(self) -> Array:
        """Three rows: the gain and log p-value by the regression views, and the score by the criterion."""
        given, columns, groups = self.given, self.candidates.columns, self.candidates.groups
        answer = np.full((3, len(groups)), -np.inf)
        for batch in curves_of(columns, groups):
            curves = given.residual_curves(batch.values)
            answer[:2, batch.features] = evidence(curves, batch.grades, given.left, given.noise)
        alone = {f: group[0] for f, group in enumerate(groups) if len(group) == 1 and answer[1, f] > SETTLED}
        if self.bind and alone:
            own = columns.take(list(alone.values()))
            answer[2, list(alone)] = shape_scores(self.bind, own, given.y, given.left, self.seed)
        return answer


@frozen(eq=False)
class Batches:
    """Batches that share a fit, which is freed with the last of them."""

    waiting: list[Batch]

    def run(self) -> Array:
        return np.hstack([self.waiting.pop(0).run() for _ in range(len(self.waiting))])
