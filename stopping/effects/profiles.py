"""Adjusted effects: the mean prediction over the rows, were some variables set to given values.

This is Friedman's partial dependence ("Greedy function approximation"), or the standardised mean of
epidemiology. Its covariance comes from the delta method.
"""

from functools import cached_property

import numpy as np
from attrs import frozen
from scipy.special import expit

from stopping.arrays import Array, Indices
from stopping.effects.additive import Additive
from stopping.effects.likelihoods import Logistic
from stopping.effects.terms import CENTRAL, FEW_VALUES, Variable

AVERAGED_ROWS = 600  # for a probability; spread evenly over the index, they give it to about 0.001
FEWEST_ROWS = 3  # of a level whose effect is reported; the mean of fewer is as good as a row of the table


@frozen(eq=False)
class Profile:
    """Mean predictions at some points.

    Attributes:
        points: Their places in the variable's grid.
        means: The predictions.
        covariance: Theirs, given the rows.
        sampling: The further covariance that comes from the partners' values being a sample.
    """

    points: Indices
    means: Array
    covariance: Array
    sampling: Array

    def z(self, first: int, second: int) -> float:
        """The difference between two points, in standard errors."""
        both = self.covariance + self.sampling
        variance = both[first, first] + both[second, second] - 2 * both[first, second]
        return float((self.means[second] - self.means[first]) / np.sqrt(max(variance, 1e-24)))


@frozen(eq=False)
class Profiles:
    """The adjusted effects of one model, whose coefficients have this `covariance`."""

    model: Additive
    variables: list[Variable]
    covariance: Array

    @cached_property
    def _is_probability(self) -> bool:
        return isinstance(self.model.likelihood, Logistic)

    @cached_property
    def _rows(self) -> Indices | slice:
        n = len(self.model.index)
        if not self._is_probability or n <= AVERAGED_ROWS:
            return slice(n)
        return np.argsort(self.model.index)[
            ((np.arange(AVERAGED_ROWS) + 0.5) * n / AVERAGED_ROWS).astype(np.intp)
        ]

    @cached_property
    def _shares(self) -> Array:
        weights = self.model.likelihood.weights[self._rows]
        return weights / weights.sum()

    @cached_property
    def _terms(self) -> Array:
        return self.model.terms[:, self._rows]

    @cached_property
    def _means(self) -> Array:
        return self._terms @ self._shares

    def of(self, variable: int) -> Profile:
        """Along a variable's grid."""
        counts = self.variables[variable].counts
        points = np.arange(len(self.variables[variable].grid))
        if counts is not None and np.count_nonzero(counts >= FEWEST_ROWS) > 1:
            points = points[counts >= FEWEST_ROWS]
        if counts is not None and variable in self.model.levels:
            return self._of_levels(variable, points, counts)
        places, own, partners = self._split({variable: points})
        means, slopes = self._predicted(places, own, partners)
        if slopes is None:
            gradient = np.repeat(self._means[:, None], len(points), axis=1)
            gradient[places] = own * (partners @ self._shares)[:, None]
        else:
            gradient = self._terms @ slopes.T
            gradient[places] = own * (partners @ slopes.T)
        sampling = np.zeros((len(points), len(points)))
        if (varying := partners[:, 0] != 1).any():
            scale = 1.0 if slopes is None else slopes.sum(axis=1)
            loadings = (own * self.model.coefficients[places, None] * scale)[varying]
            spread = partners[varying] - (partners[varying] @ self._shares)[:, None]
            sampling = loadings.T @ ((spread * self._shares**2) @ spread.T) @ loadings
        return Profile(points, means, gradient.T @ self.covariance @ gradient, sampling)

    def at(self, points: dict[int, Indices]) -> Array:
        """With several variables set together, each to a sequence of places in its grid."""
        return self._predicted(*self._split(points))[0]

    def _of_levels(self, variable: int, points: Indices, counts: Indices) -> Profile:
        """Of a wide category: levels at even steps through the central 90% of the rows, from low to high."""
        levels = self.model.levels[variable]
        ranked = points[np.argsort(levels.effects[points])]
        reached = np.cumsum(counts[ranked]) / counts[ranked].sum()
        points = ranked[np.unique(np.searchsorted(reached, np.linspace(*CENTRAL, FEW_VALUES)))]
        index = (self.model.index - levels.effects[levels.codes])[self._rows] + levels.effects[points, None]
        predicted = expit(index) if self._is_probability else index
        slopes = (predicted * (1 - predicted)) @ self._shares if self._is_probability else 1.0
        variances = slopes**2 * self.model.dispersion / (levels.information[points] + levels.penalty)
        return Profile(points, predicted @ self._shares, np.diag(variances), np.zeros((len(points),) * 2))

    def _split(self, points: dict[int, Indices]) -> tuple[Indices, Array, Array]:
        """The terms that hold a set variable, each as a factor at the points times a factor in the rows."""
        n, count, start = len(self.model.index), len(next(iter(points.values()))), 0
        places: list[int] = []
        own, partners = [np.empty((0, count))], [np.empty((0, len(self._shares)))]
        for block in self.model.blocks:
            size = len(block.values)
            if not points.keys().isdisjoint(block.variables):
                places += range(start, start + size)
                own.append(np.ones((size, count)))
                partners.append(np.ones((size, len(self._shares))))
                for variable, functions in zip(block.variables, block.functions, strict=True):
                    if variable in points:
                        own[-1] *= functions[:, n + points[variable]]
                    else:
                        partners[-1] *= functions[:, self._rows]
            start += size
        return np.array(places, np.intp), np.concatenate(own), np.concatenate(partners)

    def _predicted(self, places: Indices, own: Array, partners: Array) -> tuple[Array, Array | None]:
        """The mean at each point; and for a probability, its derivative in the index of each row."""
        coefficients, index = self.model.coefficients[places], self.model.index[self._rows]
        if not self._is_probability:
            others = index @ self._shares - coefficients @ self._means[places]
            return others + (coefficients * (partners @ self._shares)) @ own, None
        predicted = expit(index - coefficients @ self._terms[places] + (own.T * coefficients) @ partners)
        return predicted @ self._shares, predicted * (1 - predicted) * self._shares
