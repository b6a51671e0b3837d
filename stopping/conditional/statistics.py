"""The Statistic stage: a fit and candidates, on a block of rows → signed sums, which add across blocks.

For a score s and a direction d made of a candidate's partial residuals, the sum is U = Σ s·d, with variance
V = Σ d² where the candidate does not matter. A *view* takes some of a candidate's sums, and its statistic is
Σ U² / V, a χ² with one degree of freedom for each. Every view has a share of alpha, and a candidate gets the
least of its views' p-values, each divided by its share (the weighted Bonferroni test of Genovese, Roeder and
Wasserman, "False discovery control with p-value weighting").

The shares decide only which effects are found soonest, never the level. The straight line has over half,
since it then keeps 90% of the power of a t test; the others were set on benchmarks/problems.py.
"""

from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import combinations
from typing import NamedTuple, Protocol

import numpy as np
from attrs import evolve, frozen

from stopping.arrays import Array, Indices, Mask, Singles, compiled, standardised
from stopping.conditional.fit import Candidates, Fit
from stopping.outcomes.protocol import LOCATION, SKEW, SPREAD, TAILS
from stopping.regression.basis import CURVED, CYCLES, GAPS, KINDS, LINEAR, QUADRATIC
from stopping.regression.columns import BINS
from stopping.regression.products import inner

EMPTY = 1e-3  # a cell with a smaller variance, in rows, holds nothing
MOST_FACTORS = 12  # of a member, as factors of interactions
FEWEST_CARRIERS = 16  # rows of a level, for it to take part in interactions
MOST_IN_TRIPLES = 12  # members; the products of two of them grow as the square


@frozen(eq=False)
class Views:
    """Which sums each view takes.

    Attributes:
        kinds: Kinds of basis function by views.
        factors: Factors by views.
        shares: Each view's weight. A candidate's weights are scaled to sum to 1 over the views that apply to
            it.
        nested: Whether a view holds the one before it, and so applies only where it holds more.
    """

    kinds: Array
    factors: Array
    shares: Array
    nested: Mask

    @classmethod
    def of(cls, rows: list[tuple[range, list[int], float]], factors: int) -> "Views":
        """From the kinds, the factors and the share of each view."""
        kinds, uses = np.zeros((KINDS, len(rows))), np.zeros((factors, len(rows)))
        for view, (own, others, _) in enumerate(rows):
            kinds[own.start : own.stop, view] = 1
            for factor in others:
                uses[factor, view] = 1
        holds = (np.diff(kinds) >= 0).all(axis=0) & (np.diff(uses) >= 0).all(axis=0)
        return cls(kinds, uses, np.array([share for *_, share in rows]), np.r_[False, holds])


@frozen(eq=False)
class Sums:
    """U and V for some candidates, as cells by factors. Each candidate has one or more cells in a row.

    Attributes:
        scores: U.
        variances: V.
        kinds: The kind of each cell.
        starts: Each candidate's first cell.
        views: Which cells and factors go together.
        constraints: Degrees of freedom that a view lacks, as the levels of a category lack one.
    """

    scores: Array
    variances: Array
    kinds: Indices
    starts: Indices
    views: Views
    constraints: int = 0

    def __add__(self, other: "Sums") -> "Sums":
        return evolve(self, scores=self.scores + other.scores, variances=self.variances + other.variances)

    def totals(self) -> Array:
        """χ² and its degrees of freedom, each as candidates by views."""
        views = self.views
        return _totals(
            self.scores, self.variances, self.kinds, self.starts, views.kinds, views.factors, self.constraints
        )

    def slopes(self, view: int) -> Array:
        """U / V in the cells of one view, and 0 in the others."""
        inside = self.views.kinds[self.kinds, view, None] * self.views.factors[:, view]
        return self.scores / np.maximum(self.variances, EMPTY) * (self.variances > EMPTY) * inside


@compiled
def _totals(
    scores: Array, variances: Array, kinds: Indices, starts: Indices, own: Array, factors: Array, lacking: int
) -> Array:
    totals, candidate = np.zeros((2, len(starts), own.shape[1])), 0
    for cell in range(len(scores)):
        candidate += candidate + 1 < len(starts) and starts[candidate + 1] == cell
        chi2, df, taken = totals[0, candidate], totals[1, candidate], own[kinds[cell]]
        for factor in range(scores.shape[1]):
            if variances[cell, factor] > EMPTY:
                square, uses = scores[cell, factor] ** 2 / variances[cell, factor], factors[factor]
                for view in range(len(uses)):
                    chi2[view] += square * uses[view] * taken[view]
                    df[view] += uses[view] * taken[view]
    for df in totals[1]:
        for view in range(len(df)):
            df[view] = max(df[view] - lacking, 0)
    return totals


class Statistic(Protocol):
    """A way in which a candidate can follow what a base leaves of the outcome."""

    @property
    def order(self) -> int:
        """The score that it is summed against. It is left out for an outcome that has no such score."""

    def sums(self, candidates: Candidates) -> Sums | None:
        """The sums on one block of rows, or None if the statistic does not apply to this base."""

    def direction(self, candidate: Candidates, slopes: Array) -> Array:
        """For one candidate, the working vector that these multiples of its cells' directions add up to."""


@frozen
class Marginal:
    """A score follows the candidate's basis functions.

    Attributes:
        order: The score.
        shares: The weights of the views of its first 1, 2, 4 and 8 functions.
        extra: The weight of the view of its gaps, and that of its cycles.
    """

    order: int
    shares: tuple[float, ...]
    extra: tuple[float, float] = (0.0, 0.0)

    def sums(self, candidates: Candidates) -> Sums:
        scores = candidates.residuals @ candidates.score(self.order)
        kinds, views = candidates.basis.kinds, _marginal_views(self)
        return Sums(
            scores[:, None].astype(float),
            candidates.live[:, None].astype(float),
            kinds,
            candidates.starts,
            views,
        )

    def direction(self, candidate: Candidates, slopes: Array) -> Array:
        return slopes[:, 0] @ candidate.residuals


@cache
def _marginal_views(statistic: Marginal) -> Views:
    smooth = [(range(grade + 1), [0], share) for grade, share in enumerate(statistic.shares)]
    extra = [
        (range(kind, kind + 1), [0], share)
        for kind, share in zip((GAPS, CYCLES), statistic.extra, strict=True)
    ]
    return Views.of([view for view in smooth + extra if view[2]], 1)


@frozen
class Levels:
    """The outcome's location differs among the levels of a wide category, or the bins of a number.

    Attributes:
        categories: The weight for a category, of which no other view sees more than the commonest levels.
        numbers: The weight for a number, where it finds ripples, and codes without an order.
    """

    categories: float = 0.5
    numbers: float = 0.02
    order: int = LOCATION

    def sums(self, candidates: Candidates) -> Sums:
        model, score = candidates.fit.model, candidates.fit.scores[self.order].values
        scale = np.ones(len(score)) if model.scale is None else model.scale
        scale = scale if model.metric.used is None else scale * model.metric.used
        pull, information, cells, kinds = score * scale, scale**2, [], []
        for codes, count, kind in _levels(candidates):
            if codes is None:
                cells.append(np.zeros((2, 1)))
            else:
                cells.append(
                    np.stack([np.bincount(codes, pull, count), np.bincount(codes, information, count)])
                )
            kinds.append(kind)
        sizes = np.array([each.shape[1] for each in cells])
        scores, variances = np.concatenate(cells, axis=1).reshape(2, -1, 1)
        return Sums(
            scores, variances, np.repeat(kinds, sizes), np.cumsum(sizes) - sizes, _level_views(self), 1
        )

    def direction(self, candidate: Candidates, slopes: Array) -> Array:
        codes, *_ = next(_levels(candidate))
        return candidate.fit.model.working(slopes[codes, 0])


def _levels(candidates: Candidates) -> Iterator[tuple[Indices | None, int, int]]:
    """For each candidate: each row's level, the number of levels, and which of the two views applies."""
    columns = candidates.features.columns
    wide, fine = columns.wide.tolist(), (~columns.category & (columns.distinct > 9)).tolist()
    for group in candidates.features.groups:
        if (column := next((j for j in group if wide[j]), None)) is not None:
            yield columns.codes(column), int(columns.distinct[column]), 0
        else:
            yield columns.codes(group[0]) if len(group) == 1 and fine[group[0]] else None, 2 * BINS + 1, 1


@cache
def _level_views(statistic: Levels) -> Views:
    return Views.of([(range(1), [0], statistic.categories), (range(1, 2), [0], statistic.numbers)], 1)


class _Factors(NamedTuple):
    values: Singles
    squares: Singles
    views: Views


@frozen
class Interaction:
    """The candidate's effect on a score depends on the base.

    Attributes:
        members: The weights for products with a member, of 1, 2 and 4 functions on each side. The members
            split them.
        index: The same for products with the fitted index, as where effects multiply.
        triples: The weight for products with two members, alone or beside the product with one of them.
    """

    members: tuple[float, ...] = (0.07, 0.025, 0.02)
    index: tuple[float, ...] = (0.02, 0.005)
    triples: float = 0.025
    order: int = LOCATION

    def sums(self, candidates: Candidates) -> Sums | None:
        if not candidates.fit.base.features.groups:
            return None
        factors, basis = self._factors(candidates.fit), candidates.basis
        smooth = np.flatnonzero(basis.kinds < max(len(self.members), len(self.index), 1))
        curves = candidates.residuals[smooth].astype(np.float32, copy=False)
        scores, variances = np.zeros((2, len(basis.kinds), len(factors.values)))
        squares = curves**2
        squares[_is_spike(squares) & (basis.kinds[smooth] == LINEAR)] = 0
        variances[smooth] = inner(squares, factors.squares, rough=True)
        curves *= candidates.score(self.order)
        scores[smooth] = inner(curves, factors.values, rough=True)
        return Sums(scores, variances, basis.kinds, candidates.starts, factors.views)

    def direction(self, candidate: Candidates, slopes: Array) -> Array:
        used = slopes.any(axis=0)
        return np.sum(
            slopes[:, used].T @ candidate.residuals * self._factors(candidate.fit).values[used], axis=0
        )

    def _factors(self, fit: Fit) -> _Factors:
        if self not in fit.memo:
            fit.memo[self] = self._made(fit)
        return fit.memo[self]

    def _made(self, fit: Fit) -> _Factors:
        basis, count = fit.base.basis, len(fit.base.features.groups)
        ranks = np.arange(len(basis.kinds)) - basis.starts[basis.owners]
        chosen = np.flatnonzero((basis.kinds < max(len(self.members), 1)) & (ranks < MOST_FACTORS))
        owners, kinds, size = basis.owners[chosen], basis.kinds[chosen], len(chosen)
        lines = np.flatnonzero(ranks[chosen] == 0).tolist()
        pairs = tuple(combinations(lines, 2)) if self.triples and count <= MOST_IN_TRIPLES else ()
        values = np.empty((size + 1 + len(pairs), len(fit.index)), np.float32)
        values[:size], values[size] = basis.values[chosen], standardised(fit.index)
        for (first, second), product in zip(pairs, values[size + 1 :], strict=True):
            np.multiply(values[first], values[second], out=product)
        values[size + 1 :] -= values[size + 1 :].mean(axis=1, keepdims=True)
        views = _interaction_views(
            self, count, tuple(zip(owners.tolist(), kinds.tolist(), strict=True)), pairs
        )
        squares = values**2
        squares[:size][_is_spike(squares[:size]) & (kinds == LINEAR)] = 0
        return _Factors(values, squares, views)


def _is_spike(squares: Singles) -> Mask:
    """Whether a function d lies on few rows, (Σ d²)² / Σ d⁴. All its products then say the same."""
    rows = squares.shape[1]
    return rows**2 < min(FEWEST_CARRIERS, rows / 12) * np.vecdot(squares, squares)


@lru_cache(maxsize=64)
def _interaction_views(
    statistic: Interaction,
    count: int,
    factors: tuple[tuple[int, int], ...],
    pairs: tuple[tuple[int, int], ...],
) -> Views:
    """For `count` members, from the member and kind of each factor. The index and the pairs follow those."""
    own: list[list[tuple[int, int]]] = [[] for _ in range(count)]
    for place, (member, kind) in enumerate(factors):
        own[member].append((place, kind))
    views = [
        (range(grade + 1), [place for place, kind in each if kind <= grade], share / count)
        for each in own
        for grade, share in zip((LINEAR, QUADRATIC, CURVED), statistic.members, strict=False)
    ]
    views += [(range(grade + 1), [len(factors)], share) for grade, share in enumerate(statistic.index)]
    for place, pair in enumerate(pairs, len(factors) + 1):
        share = statistic.triples / len(pairs) / 3
        views += [(range(1), [place, *also], share) for also in (pair[:1], pair[1:], ())]
    return Views.of(views, len(factors) + 1 + len(pairs))


SHIFT = Marginal(LOCATION, (0.55, 0.085, 0.04, 0.02), extra=(0.1, 0.4))
STATISTICS: tuple[Statistic, ...] = (
    SHIFT,
    Levels(),
    Interaction(),
    Marginal(SPREAD, (0.04, 0.03, 0.01)),
    Interaction((0.02,), (), 0.0, SPREAD),
    Marginal(SKEW, (0.005, 0.005)),
    Marginal(TAILS, (0.015, 0.005)),
)
