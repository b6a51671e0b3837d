"""The statistic for an effect that depends on the base."""

from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
from attrs import frozen

from stopping.arrays import Array, Mask, Singles, standardised
from stopping.conditional.fit import Candidates, Fit
from stopping.conditional.sums import Sums, Views
from stopping.outcomes.protocol import LOCATION
from stopping.regression.basis import CURVED, LINEAR, QUADRATIC
from stopping.regression.products import inner

MOST_FACTORS = 12  # of a member, as factors of interactions
FEWEST_CARRIERS = 16  # rows of a level, for it to take part in interactions
MOST_IN_TRIPLES = 12  # members; the products of two of them grow as the square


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
        spikes = _is_spike(squares) & (basis.kinds[smooth] == LINEAR)
        squares[spikes] = curves[spikes] = 0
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
        spikes = _is_spike(squares[:size]) & (kinds == LINEAR)
        squares[:size][spikes] = values[:size][spikes] = 0
        return _Factors(values, squares, views)


def _is_spike(squares: Singles) -> Mask:
    """Whether a function d lies on few rows, (Σ d²)² / Σ d⁴. All its products then say the same.

    Its sums U are dropped with their variances, since in another block it may be no spike.
    """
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
