"""The Statistic stage: a fit and candidates, on a block of rows → signed sums, which add across blocks.

For a score s and a direction d made of a candidate's partial residuals, the sum is U = Σ s·d, with variance
V = Σ d² where the candidate does not matter. A *view* takes some of a candidate's sums, and its statistic is
Σ U² / V, a χ² with one degree of freedom for each. Every view has a share of alpha, and a candidate gets the
least of its views' p-values, each divided by its share (the weighted Bonferroni test of Genovese, Roeder and
Wasserman, "False discovery control with p-value weighting").
"""

from typing import Protocol

import numpy as np
from attrs import evolve, frozen

from stopping.arrays import Array, Indices, Mask, compiled
from stopping.conditional.fit import Candidates
from stopping.regression.basis import KINDS

EMPTY = 1e-3  # a cell with a smaller variance, in rows, holds nothing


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
