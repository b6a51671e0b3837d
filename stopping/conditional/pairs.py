"""A screen for pairs that matter only together."""

import numpy as np
from attrs import frozen

from stopping.conditional.block import Features, Given
from stopping.conditional.curves import Array, curves_of, mean_square

CURVES = 4
TILE = 256  # features on each side of a task
BUDGET = 1e11  # multiplications in a scan


@frozen
class Scan:
    """The reach of a scan: how many rows, how many of the features, and how many curves of each."""

    rows: int
    features: int
    curves: int

    @classmethod
    def within_budget(cls, features: int, rows: int) -> "Scan":
        """Give up the rougher curves first, and features last."""
        width = int(np.sqrt(2 * BUDGET / max(rows, 1000)))  # under 1000 rows, a pair's overhead is the cost
        curves = next((count for count in (CURVES, 2) if count * features <= width), 1)
        return cls(rows, min(features, width), curves)


@frozen(eq=False)
class Tile:
    """All pairs of a feature on the left and one on the right."""

    given: Given
    left: Features
    right: Features
    count: int

    def _curves(self, side: Features) -> Array:
        """`count` residual curves for each feature; for a category, its commonest levels."""
        stack = np.zeros((self.count, len(side.groups), len(self.given.y)), np.float32)
        for batch in curves_of(side.columns, side.groups, self.count):
            curves = self.given.residual_curves(batch.values[:, : self.count])
            stack[: curves.shape[1], batch.features] = curves.transpose(1, 0, 2)
        return stack

    def run(self) -> Array:
        """For each pair, how far the products of its curves follow the residual, beyond chance."""
        left, right = self._curves(self.left), self._curves(self.right)
        shift, n = self.given.left.shift.astype(np.float32), len(self.given.y)
        sums = (left * shift).reshape(-1, n) @ right.reshape(-1, n).T
        # Products of correlated features vary more, and would crowd out the rest.
        variances = np.maximum(left[0] ** 2 @ (right[0] ** 2).T, n * np.sqrt(mean_square(shift)) + 1e-9)
        squares = sums.reshape(self.count, left.shape[1], self.count, -1) ** 2 / variances[:, None, :]
        sizes = [size for size in (1, 2, 4) if size <= self.count]
        # The root of a chi-square is nearly normal, which puts the nested sums on one scale.
        return np.max(
            [np.sqrt(squares[:k, :, :k].sum(axis=(0, 2))) - np.sqrt(k**2 - 0.5) for k in sizes], axis=0
        )
