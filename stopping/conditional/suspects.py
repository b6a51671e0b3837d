"""Scans for features that matter only together. They name suspects; the test confirms them."""

from collections.abc import Iterator
from itertools import combinations_with_replacement

import numpy as np
from attrs import frozen

from stopping.arrays import Array, Singles, Subset, strongest
from stopping.conditional.fit import Fit
from stopping.outcomes.protocol import LOCATION
from stopping.regression.basis import Basis, orthonormalised
from stopping.regression.columns import Features
from stopping.regression.products import inner
from stopping.regression.span import Span, Terms

Suspect = tuple[
    float, Subset
]  # by how much its χ² passes what chance gives the best of its scan; its features

FUNCTIONS = 4
BATCH_CELLS = 100_000  # rows times features, whose functions are made at once
TILE = 256  # features on each side of a task
PAIR_BUDGET = 2e10  # multiplications in the scan for pairs: about a second
TRIPLE_BUDGET = 5e8  # and in each of the two scans for triples
MARGIN = 3.0  # of χ² beyond chance, short of which a suspect would not be confirmed
MOST_SUSPECTS = 3
MOST_JOINT = 1000  # candidates in one regression


@frozen
class Scan:
    """The reach of the scans.

    Attributes:
        rows: The rows that they see.
        features: The candidates among which all pairs are tried.
        functions: The basis functions of each that a pair is tried with.
        triples: The candidates among which all triples are tried.
    """

    rows: int
    features: int
    functions: int
    triples: int

    @property
    def simplified(self) -> bool:
        """Whether the rougher functions were given up."""
        return self.functions < FUNCTIONS

    @classmethod
    def within_budget(cls, features: int, rows: int) -> "Scan":
        """Give up the rougher functions first, and features last."""
        cost = max(rows, 500)  # under so many rows, a pair's overhead is the cost
        width = int(np.sqrt(2 * PAIR_BUDGET / cost))
        functions = next((count for count in (FUNCTIONS, 2) if count * features <= width), 1)
        triples = min(features, int(np.cbrt(3 * TRIPLE_BUDGET / cost)), TILE)
        return cls(rows, min(features, width), functions, triples)


@frozen(eq=False)
class Residual:
    """What a scan needs of a fit.

    Attributes:
        span: The base's linear terms, filtered but not weighted.
        score: One of its scores, times the scale of the rows.
        plain: The same of the model's own residual.
        members: The first function of each member.
    """

    fit: Fit
    span: Span
    score: Array
    plain: Array
    members: Singles

    @classmethod
    def of(cls, fit: Fit, order: int) -> "Residual":
        model = fit.model
        span = model.span if model.scale is None else Span.of(model.metric.working(fit.base.design, None))
        pulls = np.stack([fit.scores[order].values, model.residual]) * (
            1 if model.scale is None else model.scale
        )
        score, plain = pulls / np.sqrt(np.mean(pulls**2, axis=1, keepdims=True) + 1e-300)
        return cls(fit, span, score, plain, fit.base.basis.values[fit.base.basis.starts])

    def functions(self, features: Features, count: int) -> Singles:
        """Partial residuals as [function, feature, row]. A category gives its commonest levels."""
        size, step = len(features.groups), max(BATCH_CELLS // features.rows, 4)
        stack = np.zeros((count, size, features.rows), np.float32)
        for start in range(0, size, step):
            basis = Basis.of(features.joined(zip(range(size)[start : start + step])), count)
            ranks = np.arange(len(basis.kinds)) - basis.starts[basis.owners]
            basis, ranks = basis.take(ranks < count), ranks[ranks < count]
            residuals = self.span.residual(self.fit.model.metric.working(basis.values, None), rough=True)
            stack[ranks, start + basis.owners] = orthonormalised(residuals, basis.owners)
        return stack


def _as_one(chi2: Singles, df: int) -> Singles:
    """A χ² as if it had one degree of freedom: its root is nearly normal."""
    return np.maximum(np.sqrt(chi2) - np.float32(np.sqrt(df - 0.5) - np.sqrt(0.5)), 0) ** 2


def _best(chi2: Singles, left: Subset, right: Subset, tried: float, *also: int) -> list[Suspect]:
    excess = (np.triu(chi2, 1) if left is right else chi2) - 2 * np.log(tried + 1) - MARGIN
    places = zip(*np.unravel_index(strongest(excess, MOST_SUSPECTS), excess.shape), strict=True)
    return [(float(excess[i, j]), (*also, left[i], right[j])) for i, j in places if excess[i, j] > 0]


@frozen(eq=False)
class _Side:
    names: Subset
    features: Features

    def __reduce__(self) -> tuple[object, ...]:
        """It travels with its own columns alone."""
        return _Side, (self.names, self.features.compact())


@frozen(eq=False)
class _Pairs:
    """All pairs of a feature on the left and one on the right, for a product or a difference that matters."""

    residual: Residual
    left: _Side
    right: _Side | None  # None for the pairs within the left
    scan: Scan

    def run(self) -> list[Suspect]:
        left = self.residual.functions(self.left.features, self.scan.functions)
        right = self.residual.functions(self.right.features, self.scan.functions) if self.right else left
        (count, size, n), score = left.shape, self.residual.score.astype(np.float32)
        sums = np.stack([(each * score) @ right.reshape(-1, n).T for each in left]).reshape(
            count, size, count, -1
        )
        variances = np.maximum(
            left[0] ** 2 @ (right[0] ** 2).T, n
        )  # products of correlated features vary more
        products = [
            _as_one((sums[:k, :, :k] ** 2).sum(axis=(0, 2)) / variances, k**2)
            for k in (1, 2, 4)
            if k <= count
        ]
        chi2 = np.max([*products, self._differences(left[0], right[0])], axis=0)
        found = _best(chi2, self.left.names, (self.right or self.left).names, self.scan.features**2 / 2)
        if found or self.right:
            return found
        return self._switched(left[0], sums[0, :, 0], variances) or self._triples(left[0], variances)

    def _differences(self, left: Singles, right: Singles) -> Singles:
        """How far the residual follows the part of one line that the other lacks."""
        plain = self.residual.plain
        overlap = inner(left, right) / len(plain)
        beyond = inner(plain, right) - overlap * inner(plain, left)[:, None]
        return (beyond**2 / np.maximum(1 - overlap**2, 1e-6) / len(plain)).astype(np.float32)

    def _switched(self, lines: Singles, plain: Singles, variances: Singles) -> list[Suspect]:
        """Pairs whose product matters to an extent that depends on a member, as in part of the rows."""
        (size, n), names, found = lines.shape, self.left.names, []
        members = self.residual.members[: max(int(TRIPLE_BUDGET / (size**2 * n)), 1)]
        for member in members:
            sums = (lines * (member * self.residual.score).astype(np.float32)) @ lines.T
            chi2 = np.maximum(sums**2 / variances, _as_one((sums**2 + plain**2) / variances, 2))
            found += _best(chi2, names, names, size**2 / 2)
        return found

    def _triples(self, lines: Singles, variances: Singles) -> list[Suspect]:
        size, names, found = min(self.scan.triples, len(lines)), self.left.names, []
        weighted = lines[:size] * self.residual.score.astype(np.float32)
        for last in range(2, size):
            sums = (weighted[:last] * lines[last]) @ lines[:last].T
            chi2 = sums**2 / variances[:last, :last]
            if chi2.max() > 2 * np.log(size**3 / 6):
                chi2 *= lines.shape[1] / np.maximum.outer(variances[last, :last], variances[last, :last])
                found += _best(chi2, before := names[:last], before, size**3 / 6, names[last])
        return found


@frozen(eq=False)
class _Joint:
    """One regression on the lines of all candidates, in which many small effects stop hiding each other."""

    residual: Residual
    side: _Side

    def run(self) -> list[Suspect]:
        lines, plain = self.residual.functions(self.side.features, 1)[0], self.residual.plain
        count, n = lines.shape
        if (spare := self.residual.fit.model.spare - count) < count / 2 + 3:
            return []
        inverse = np.linalg.inv(inner(lines, lines) + 1e-9 * n * np.eye(count))
        slopes = inverse @ inner(plain, lines)
        noise = max(np.sum((plain - Terms.of(lines).combined(slopes)) ** 2) / spare, 1e-12)
        squares = slopes**2 / inverse.diagonal() / noise
        team = [self.side.names[k] for k in np.argsort(squares) if squares[k] > 2 * np.log(count) + 4]
        return [(np.inf, tuple(team))] if len(team) > 1 else []


def scans(
    fit: Fit, order: int, features: Features, candidates: Subset, scan: Scan
) -> Iterator[_Pairs | _Joint]:
    """The tasks of one scan. Each returns its suspects."""
    residual = Residual.of(fit, order)

    def side(names: Subset) -> _Side:
        return _Side(names, features.joined(zip(names)))

    if order == LOCATION and 2 < len(candidates) <= min(MOST_JOINT, features.rows / 1.5):
        yield _Joint(residual, side(candidates))
    sides = [
        side(candidates[start : min(start + TILE, scan.features)]) for start in range(0, scan.features, TILE)
    ]
    for left, right in combinations_with_replacement(sides, 2):
        yield _Pairs(residual, left, None if right is left else right, scan)


def best_of(found: list[list[Suspect]]) -> list[Subset]:
    """The best few suspects of all tasks."""
    ranked = sorted((suspect for suspects in found for suspect in suspects), reverse=True)
    return list(dict.fromkeys(features for _, features in ranked))[:MOST_SUSPECTS]
