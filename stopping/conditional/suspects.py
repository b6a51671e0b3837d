"""Screens for features that matter only together. They name suspects; the test confirms them."""

from collections.abc import Iterator
from itertools import combinations_with_replacement

import numpy as np
from attrs import frozen

from stopping.conditional.curves import Array, curves_of, orthonormal
from stopping.conditional.regression import outside, strongest
from stopping.conditional.tasks import Features, Given, Subset, cut

Suspect = tuple[float, Subset]

CURVES = 4
TILE = 256  # features on each side of a task
BUDGET = 1e11  # multiplications in a scan
MOST_PAIRS = 3
MOST_JOINT = 1000


@frozen
class Scan:
    """The reach of a scan for pairs: how many rows, how many features, and how many curves of each."""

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
class _Side:
    names: Subset
    features: Features

    def curves(self, given: Given, count: int) -> Array:
        """Curves as [curve, feature, row], less the terms that y needed. A category gives a few levels.

        One projection for all keeps the linear relations among them, which the smoother would not.
        """
        stack = np.zeros((count, len(self.names), len(given.y)))
        for batch in curves_of(self.features.columns, self.features.groups, count):
            curves = orthonormal(outside(given.noise.whiten(batch.values[:, :count]), given.left.model))
            stack[: curves.shape[1], batch.features] = curves.transpose(1, 0, 2)
        return stack


def _excess(squares: Array, df: int) -> Array:
    """The root of a chi-square is nearly normal, which puts sums of different sizes on one scale."""
    return np.sqrt(np.maximum(squares, 0)) - np.sqrt(df - 0.5)


def _by_products(left: Array, right: Array, shift: Array) -> Array:
    """For each pair, how far the products of its curves follow the residual."""
    count, size, n = left.shape
    sums = (left * shift).astype(np.float32).reshape(-1, n) @ right.astype(np.float32).reshape(-1, n).T
    # Products of correlated features vary more, and would crowd out the rest.
    variances = np.maximum(left[0] ** 2 @ (right[0] ** 2).T, n)
    squares = sums.reshape(count, size, count, -1) ** 2
    sizes = [k for k in (1, 2, 4) if k <= count]
    return np.max([_excess(squares[:k, :, :k].sum(axis=(0, 2)) / variances, k**2) for k in sizes], axis=0)


def _by_differences(left: Array, right: Array, residual: Array) -> Array:
    """For each pair, how far the residual follows the part of one line that the other lacks."""
    overlap = left @ right.T / len(residual)
    beyond = right @ residual - overlap * (left @ residual)[:, None]
    return _excess(beyond**2 / np.maximum(1 - overlap**2, 1e-9) / len(residual), 1)


@frozen(eq=False)
class _Tile:
    """All pairs of a feature on the left and one on the right, which is None for pairs within the left."""

    given: Given
    left: _Side
    right: _Side | None
    count: int

    def run(self) -> list[Suspect]:
        left, shift = self.left.curves(self.given, self.count), self.given.left.shift
        right = self.right.curves(self.given, self.count) if self.right else left
        scores = np.maximum(
            _by_products(left, right, shift), _by_differences(left[0], right[0], self.given.left.residual)
        )
        i, j = np.indices(scores.shape).reshape(2, -1) if self.right else np.triu_indices(len(scores), 1)
        names, others = self.left.names, (self.right or self.left).names
        return [
            (scores[i[k], j[k]], (names[i[k]], others[j[k]])) for k in strongest(scores[i, j], MOST_PAIRS)
        ]


@frozen(eq=False)
class _Joint:
    """One regression on the lines of all candidates, in which many small effects stop hiding each other."""

    given: Given
    side: _Side

    def run(self) -> list[Suspect]:
        lines, left = self.side.curves(self.given, 1)[0], self.given.left
        count, n = lines.shape
        if (spare := n - len(left.model) - count) < count / 2 + 3:
            return []
        inverse = np.linalg.inv(lines @ lines.T + 1e-9 * n * np.eye(count))
        slopes = inverse @ (lines @ left.residual)
        noise = max(np.sum((left.residual - slopes @ lines) ** 2) / spare, 1e-12)
        squares = slopes**2 / inverse.diagonal() / noise
        team = [self.side.names[k] for k in np.argsort(squares) if squares[k] > 2 * np.log(count) + 4]
        return [(np.inf, tuple(team))] if len(team) > 1 else []


def screens(given: Given, features: Features, candidates: Subset) -> Iterator[_Tile | _Joint]:
    """The tasks of one scan. Each returns its suspects with their scores."""
    scan = Scan.within_budget(len(candidates), len(given.y))
    if 2 < len(candidates) <= min(MOST_JOINT, len(given.y)):
        yield _Joint(given, _Side(candidates, features.take(candidates)))
    sides = [_Side(names, features.take(names)) for names in cut(candidates[: scan.features], TILE)]
    for left, right in combinations_with_replacement(sides, 2):
        yield _Tile(given, left, None if right is left else right, scan.curves)


def best_of(found: list[list[Suspect]], candidates: int) -> list[Subset]:
    """The best few suspects, of those that score above what chance gives the best of all pairs."""
    chance = np.sqrt(2 * np.log(max(candidates * (candidates - 1) / 2, 1)))
    ranked = sorted((suspect for suspects in found for suspect in suspects), reverse=True)
    return [features for score, features in ranked[:MOST_PAIRS] if score > chance]
