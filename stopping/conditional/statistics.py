"""The statistics of a candidate by itself, and the default set of statistics.

The shares decide only which effects are found soonest, never the level. The straight line has over half,
since it then keeps 90% of the power of a t test; the others were set on benchmarks/problems.py.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np
from attrs import frozen

from stopping.arrays import Array, Indices
from stopping.conditional.fit import Candidates
from stopping.conditional.interaction import Interaction
from stopping.conditional.sums import Statistic, Sums, Views
from stopping.outcomes.protocol import LOCATION, SKEW, SPREAD, TAILS
from stopping.regression.basis import CYCLES, GAPS
from stopping.regression.columns import BINS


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
