"""What an outcome is to the default test.

An outcome is cut into *parts*, which share alpha. A part holds one or more *responses*, which are independent
of each other given the features, so that their χ² statistics add. A response is fitted to a base, and gives
*scores*: residuals with mean 0, along which a candidate is tested (Rao, "Large sample tests of statistical
hypotheses concerning several parameters").
"""

from collections.abc import Callable, Mapping
from typing import Protocol, Self, runtime_checkable

import numpy as np
from attrs import frozen

from stopping.arrays import Array, Indices, mean_square
from stopping.regression.basis import Basis
from stopping.regression.model import Metric, Model

LOCATION, SPREAD, SKEW, TAILS = range(1, 5)  # what a score is sensitive to, by the order of the moment
ATOMS = 48  # of the histogram that stands for a score's distribution

Cumulant = Callable[[Array], Array]


@frozen(eq=False)
class Score:
    """A working residual with variance 1.

    Attributes:
        values: One for each row.
        known: Whether the model implies that variance; if not, it was estimated.
        cumulant: For x with one entry a row, the sum over rows of log E exp(x · value). None for normal
            values.
    """

    values: Array
    known: bool = False
    cumulant: Cumulant | None = None

    @classmethod
    def estimated(cls, working: Array, model: Model) -> "Score":
        """What `model` leaves of a working vector, with its variance and distribution taken from the data."""
        values = model.span.residual(working)
        if (size := float(mean_square(values))) < 1e-12 or model.spare < 3:
            return cls(np.zeros_like(values))
        unit = values / np.sqrt(size)
        squares = unit**2
        normal = abs(squares @ unit) < 0.1 * len(unit) and mean_square(squares) < 3.3
        return cls(unit * np.sqrt(model.spare / len(unit)), False, None if normal else _Empirical(unit))


@frozen(eq=False)
class _Empirical:
    """The cumulant function of values drawn with replacement."""

    values: Array

    def __call__(self, x: Array) -> Array:
        bins = ((self.values - self.values.min()) * (ATOMS / np.ptp(self.values))).astype(np.intp)
        counts = np.bincount(bins)
        atoms, shares = np.bincount(bins, self.values)[counts > 0] / counts[counts > 0], counts[counts > 0]
        shares = shares / shares.sum()
        atoms -= shares @ atoms
        grid = np.sinh(np.linspace(-1, 1, 64) * np.arcsinh(np.abs(x).max() + 1e-2))
        powers = grid[:, None] * atoms
        top = powers.max(axis=1)
        ratios = (top + np.log(np.exp(powers - top[:, None]) @ shares)) / grid**2  # smooth, unlike the sum
        return np.vecdot(np.interp(x, grid, ratios), x**2)


@frozen(eq=False)
class Setting:
    """What a response is given to fit itself to a base.

    Attributes:
        design: The terms that every model holds: the constant, and the base's linear functions.
        basis: All basis functions of the base.
        metric: How the rows count.
        adjust: The Adjustment stage, which adds to a model whatever else it needs of the base.
    """

    design: Array
    basis: Basis
    metric: Metric
    adjust: Callable[[Model], Model]


class Response(Protocol):
    """One number for each row, with a model for it.

    It may have an attribute `may_be_filtered`. If that is false, only the variance allows for tied rows.
    """

    @property
    def values(self) -> Array:
        """Numbers whose linear regression resembles the model. The rows' ties are judged from them."""

    def take(self, rows: Indices) -> "Response":
        """The same on some rows."""

    def fitted(self, setting: Setting) -> tuple[Model, Mapping[int, Score]]:
        """Its model on a base, and its scores by order; none if the base explains all."""


@frozen(eq=False)
class Part:
    """Independent responses, their share of alpha, and the number of the target that they come from."""

    responses: tuple[Response, ...]
    share: float = 1.0
    target: int = 0


@runtime_checkable
class Outcome(Protocol):
    """What is to be explained."""

    @property
    def values(self) -> Array:
        """One number for each row."""

    def __len__(self) -> int: ...

    def take(self, rows: Indices) -> Self:
        """The same on some rows."""

    def parts(self) -> tuple[Part, ...]:
        """The hypotheses to test, with shares that sum to 1."""


def least_variance(model: Model, variances: Array) -> float:
    """A floor for a row's variance in a cumulant function, since a filter mixes the scores of rows."""
    return 0.0 if model.metric.whiten is None else float(variances.mean()) / 4


def finite_column(values: object) -> Array:
    column = np.asarray(values, float)
    if column.ndim != 1 or not np.isfinite(column).all():
        raise ValueError("An outcome needs one finite value for each row.")
    return column
