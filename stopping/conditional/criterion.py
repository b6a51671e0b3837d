"""A criterion as a statistic: how much y has in common with the base and the candidate's residual *together*.

Neighbour estimates of mutual information need no model of y, so they find what no regression follows: ratios,
powers and heavy tails in few rows. The residual is independent of the base, so shuffling it gives the null
distribution (Berrett, Wang, Barber and Samworth, "The conditional permutation test for independence while
controlling for confounders"). As normal scores, all residuals hold the same values, and one null serves them
all.
"""

import numpy as np
from attrs import field, frozen

from stopping.arrays import Array, Indices, Subset, normal_scores, standardised
from stopping.conditional.misfit import Guarded
from stopping.conditional.tails import Pearson
from stopping.dependence.spatial import moran, nearest
from stopping.regression.columns import CHUNK_CELLS, Features
from stopping.regression.span import Span
from stopping.trial import Bind

SHARE = 0.08  # of alpha, where it applies
MOST_COLUMNS = 3  # in the base. In more dimensions neighbours are too far apart to tell anything.
FEWEST_ROWS, MOST_ROWS = 40, 500  # that it sees; with four times as many, the regressions find more
FEWEST_VALUES = 20  # of y
STRONG = -25.0  # a log p-value from the regressions that needs no second opinion
ROUGH_SHUFFLES, FINE_SHUFFLES = 48, 1500
CLOSE_CALL = 2.5, 9.0  # normal scores by the rough null, between which the fine one is needed
MOST_EXPLAINED = 0.7  # of a candidate's variance, beyond which its residual may be mostly misfit
NEIGHBOURS, RESEMBLES = 6, 2.0
UNEVEN = 14.0  # the squared t statistic at which the size of a residual counts as following the base


@frozen(eq=False)
class JointCriterion:
    """The criterion on a sample of independent rows."""

    bind: Bind
    features: Features
    y: Array
    rows: Indices
    seed: int
    _nulls: dict[tuple[Subset, int], Pearson] = field(factory=dict)

    @classmethod
    def of(cls, bind: Bind, features: Features, y: Array, seed: int) -> "JointCriterion | None":
        """None where there are too few values, or too few or many rows."""
        if not FEWEST_ROWS <= len(y) <= 4 * MOST_ROWS or len(np.unique(y)) < FEWEST_VALUES:
            return None
        rows = np.argsort(y, kind="stable")[np.random.default_rng([seed, 2]).permutation(len(y))[:MOST_ROWS]]
        return cls(bind, features, normal_scores(y[rows]), rows, seed)

    def applies(self, base: Subset, additions: list[Subset]) -> Indices:
        """The places of the additions that are one number without gaps, if the base is small.

        The residual of a number with many ties would keep a trace of the base in its shape.
        """
        groups, columns = self.features.groups, self.features.columns
        if not 0 < len(self._columns(base)) <= MOST_COLUMNS:
            return np.empty(0, np.intp)
        plain = (
            ~columns.category & ~columns.gapped & (columns.distinct > 0.8 * min(self.features.rows, 100))
        ).tolist()
        return np.flatnonzero(
            [len(a) == 1 and len(groups[a[0]]) == 1 and plain[groups[a[0]][0]] for a in additions]
        )

    def screen(self, base: Subset, features: list[int]) -> Array:
        """The gain and the log p-value of each, taking its relation to the base to be linear."""
        columns, size = self._columns(tuple(features)), CHUNK_CELLS // len(self.y)
        span = Span.of(np.vstack([np.ones(len(self.y)), self._inputs(base)]))
        chunks = (self.features.columns.line[columns[j : j + size]] for j in range(0, len(columns), size))
        residuals = (span.residual(lines[:, self.rows].astype(float)) for lines in chunks)
        scores = np.concatenate([self._scores(base, each) for each in residuals])
        null = self._null(base, ROUGH_SHUFFLES, margin=0)
        return np.stack([np.maximum(scores - null.mean, 0), -(np.maximum(null.z(scores), 0) ** 2) / 2 - 1])

    def examine(self, base: Subset, feature: int, guarded: Guarded) -> tuple[float, float]:
        """The same for one, if what the base leaves of it seems independent of the base."""
        (column,), fit = self._columns((feature,)), guarded.candidate.fit
        line = self.features.columns.line[column].astype(float)
        if guarded.prediction is None:
            residual = fit.model.span.head(len(fit.base.design)).residual(line)
        else:
            residual = fit.model.span.residual(line)
            unevenness = (fit.base.basis.values @ standardised(np.abs(residual))) ** 2 / len(line)
            uneven = unevenness.max() > UNEVEN or fit.model.metric.used is not None
            if uneven or residual.var() < 1 - MOST_EXPLAINED:
                return 0.0, 0.0
        if self._follows(base, residual[self.rows]):
            return 0.0, 0.0
        score, null = self._scores(base, residual[None, self.rows]), self._null(base, ROUGH_SHUFFLES)
        if CLOSE_CALL[0] < null.z(score)[0] < CLOSE_CALL[1]:
            null = self._null(base, FINE_SHUFFLES)
        return max(float(score[0] - null.mean), 0.0), float(null.log_p(score)[0])

    def _follows(self, base: Subset, residual: Array) -> bool:
        """Whether rows near in the base have like residuals (Moran's I), as when both drift or repeat."""
        jitter = 1e-6 * np.random.default_rng(0).random(len(self.y))
        neighbours = nearest((self._inputs(base) + jitter).T, NEIGHBOURS)
        return bool(moran(standardised(residual), neighbours) > RESEMBLES)

    def _columns(self, features: Subset) -> list[int]:
        return [column for feature in features for column in self.features.groups[feature]]

    def _inputs(self, base: Subset) -> Array:
        return np.nan_to_num(self.features.columns.line[self._columns(base)][:, self.rows].astype(float))

    def _scores(self, base: Subset, values: Array) -> Array:
        """Of the base with the normal scores of each of `values`."""
        ranks, inputs = np.empty(values.shape), self._inputs(base)
        np.put_along_axis(
            ranks, np.argsort(values, kind="stable"), normal_scores(np.arange(len(self.y), dtype=float)), 1
        )
        coded = np.flatnonzero(self.features.columns.category[self._columns(base)]).tolist()
        score = self.bind(np.vstack([inputs, ranks]).T, self.y, categorical=coded)
        return np.asarray(
            score(tuple(range(len(inputs))), list(zip(range(len(inputs), len(inputs) + len(ranks)))))
        )

    def _null(self, base: Subset, shuffles: int, margin: float = 1.5) -> Pearson:
        if (base, shuffles) not in self._nulls:
            draws = np.random.default_rng([self.seed, 3, shuffles]).random((shuffles, len(self.y)))
            self._nulls[base, shuffles] = Pearson.fitted(self._scores(base, draws))
        return self._nulls[base, shuffles].cautious(margin / np.sqrt(shuffles))
