"""A sparse fit to all columns at once, whose residual shows the noise of a response.

The fit and the estimate of the noise take turns, as in iterated feasible generalised least squares.
"""

from functools import cached_property

import numpy as np
from attrs import frozen

from stopping.arrays import Array, standardised
from stopping.dependence.noise import Noise, White
from stopping.dependence.rows import Rows
from stopping.dependence.serial import Serial
from stopping.dependence.shared import filter_of, groupings
from stopping.regression.basis import Basis
from stopping.regression.columns import Columns, Features
from stopping.regression.greedy import Dictionary
from stopping.regression.model import Metric, Model

CELLS = 20_000_000  # of the basis; a wider table gets linear terms only
TURNS = 2
UNSEARCHED = 0.75  # of its penalty, that a term is spared when it was not picked for its fit


@frozen(eq=False)
class Reading:
    """Some noise, the unfiltered residual of a fit under it, and the penalised deviance of both."""

    noise: Noise
    residual: Array
    cost: float


@frozen(eq=False)
class Pilot:
    """The smoothest basis functions of every column."""

    columns: Columns

    @cached_property
    def basis(self) -> Basis:
        size = 4 if 4 * self.columns.line.size < CELLS else 1
        return Basis.of(Features.each(self.columns), size).orthonormal()

    @property
    def penalty(self) -> float:
        return 2 * np.log(len(self.basis.values) + 1) + 2

    def fit(self, y: Array, noise: Noise, trends: Array | None = None) -> Model:
        """The columns that pay their penalty under this noise, beside `trends`."""
        n = len(y)
        design = np.ones((1, n)) if trends is None else np.vstack([np.ones(n), trends])
        metric = Metric(noise.dimensions(n), whiten=filter_of(noise))
        return Dictionary(self.basis, metric, penalty=self.penalty)(Model.linear(y, design, metric))

    def settled(self, y: Array, noise: Noise, trends: Array | None = None) -> Reading:
        """Starting from this noise."""
        n, forced = len(y), np.empty((0, len(y))) if trends is None else trends
        for _ in range(TURNS):
            model = self.fit(y, noise, forced)
            before, noise = noise, noise.refitted(residual := y - model.index)
            if isinstance(noise, Serial) and lags_of(noise) == lags_of(before):
                break
        lags = lags_of(noise)
        size = len(model.design) - UNSEARCHED * len(forced) + (1 if np.isclose(sum(lags), 1) else len(lags))
        cost = n * np.log(noise.whiten(residual - residual.mean()).var() + 1e-12) + self.penalty * size
        cost += sum(np.log1p(each.groups.sizes * each.ratio).sum() for each in groupings(noise))
        return Reading(noise, residual, cost)

    def drifting(self, y: Array, rows: Rows) -> Reading:
        """Starting from the guess that all of y is noise."""
        n, trends = len(y), rows.trends(len(y))
        detrended = Model.linear(y, np.vstack([np.ones(n), trends]), Metric(n)).residual
        return self.settled(y, rows.noise(y).refitted(detrended), trends)

    def noise(self, y: Array, rows: Rows) -> Noise:
        """The noise of a response whose rows are tied in this way."""
        y = standardised(y)
        start = rows.noise(y)
        if isinstance(start, White) or (isinstance(start, Serial) and start.fixed):
            return start
        return self.drifting(y, rows).noise


def lags_of(noise: Noise) -> tuple[float, ...]:
    """The autoregression that is left under any offsets of groups."""
    innermost = groupings(noise)[-1].within if groupings(noise) else noise
    return innermost.ar if isinstance(innermost, Serial) else ()
