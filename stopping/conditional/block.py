"""The work on one block of rows, cut into tasks that can run anywhere."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from attrs import frozen

from stopping.conditional.curves import Array, Columns, Terms, curves_of, orthonormal
from stopping.conditional.noise import Noise
from stopping.conditional.remainder import Remainder, remainder
from stopping.conditional.views import evidence

Groups = tuple[tuple[int, ...], ...]
Bind = Callable[..., Any]

NEIGHBOUR_ROWS = 3000  # the criterion sees no more rows of a block than this


@frozen(eq=False)
class Features:
    """Some features with their own columns only."""

    columns: Columns
    groups: Groups

    def take(self, features: tuple[int, ...]) -> "Features":
        groups = [self.groups[f] for f in features]
        ends = np.cumsum([len(group) for group in groups]).tolist()
        places = tuple(tuple(range(end - len(group), end)) for group, end in zip(groups, ends, strict=True))
        return Features(self.columns.take([j for group in groups for j in group]), places)


@frozen(eq=False)
class Given:
    """A base and y. The fit is made on first use and is not pickled, so a task travels light."""

    base: Features
    y: Array
    noise: Noise
    seed: int

    @cached_property
    def left(self) -> Remainder:
        count = int(np.clip(len(self.y) ** 0.4, 8, 24))
        return remainder(self.y, Terms.of(self.base.columns, self.base.groups, count), self.noise.whiten)

    def residual_curves(self, curves: Array) -> Array:
        return orthonormal(self.left.smoother.residual(self.noise.whiten(curves)))


def ranks(values: Array) -> Array:
    return np.argsort(np.argsort(values, axis=-1), axis=-1).astype(float)


def scores_alone(bind: Bind, columns: Array, y: Array) -> Array:
    """The criterion of each column by itself."""
    return bind(columns.T, y)((), [(j,) for j in range(len(columns))])


@frozen(eq=False)
class Task:
    """Some candidates on one base. `bind` is None where the criterion has no null to go by."""

    given: Given
    candidates: Features
    bind: Bind | None

    def run(self) -> Array:
        """Three rows: the gain and log p-value by the regression views, and the score by the criterion."""
        answer = np.full((3, len(self.candidates.groups)), -np.inf)
        for batch in curves_of(self.candidates.columns, self.candidates.groups):
            curves = self.given.residual_curves(batch.values)
            answer[:2, batch.features] = evidence(curves, batch.grades, self.given.left, self.given.noise)
        if self.bind is not None and self.given.left.shift.any():
            self._score(self.bind, answer[2])
        return answer

    def _score(self, bind: Bind, scores: Array) -> None:
        """Ranked residuals hold the same values for every candidate, so one null serves them all."""
        left, rng = self.given.left, np.random.default_rng([self.given.seed, 2])
        alone = {f: group[0] for f, group in enumerate(self.candidates.groups) if len(group) == 1}
        residuals = left.smoother.residual(self.candidates.columns.score[list(alone.values())])
        rows = rng.permutation(len(left.shift))[:NEIGHBOUR_ROWS]
        target = ranks(left.shift[rows] + 1e-6 * rng.random(len(rows)))
        scores[list(alone)] = scores_alone(bind, ranks(left.smoother.levelled(residuals)[:, rows]), target)
