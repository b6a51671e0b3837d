"""The noise of dependent rows: a filter that whitens it, and the variance of a sum along a direction.

The filter gives a test its power, as in generalised least squares. The variance is measured on what the
filter leaves, and keeps the test valid where the filter is wrong, as in Liang and Zeger's "Longitudinal data
analysis using generalized linear models".
"""

from typing import NamedTuple, Protocol

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from stopping.arrays import Array, Indices, Mask, compiled
from stopping.regression.span import Span

Neighbours = NDArray[
    np.int32
]  # ranks by rows: each row's first, second, ... neighbour; itself if it has none

FEWEST_DOF = 5
CLEAR_EXCESS = 1.5  # standard errors by which clusters must vary too much before they alone are the evidence


@frozen(eq=False)
class Sum:
    """The sum Σ score · direction of a test, in working form.

    Attributes:
        errors: The scores, less their fit along the direction.
        direction: What they are summed along.
        span: The model of the base.
        df: The dimensions in which the direction was chosen.
        spare: The degrees of freedom of the errors.
        used: The rows that count, or None for all. In the others, errors and direction are 0.
    """

    errors: Array
    direction: Array
    span: Span
    df: float
    spare: float
    used: Mask | None = None


class Inflation(NamedTuple):
    """The variance of a sum over that for independent rows, and the degrees of freedom of its estimate."""

    factor: float
    dof: float


class Noise(Protocol):
    """How the unexplained part of a response is tied from row to row."""

    def whiten(self, values: Array) -> Array:
        """A linear filter, along the last axis."""

    def dimensions(self, rows: int) -> int:
        """The rank of that filter."""

    def inflation(self, total: Sum) -> Inflation:
        """What dependence that the filter left does to a sum."""

    def refitted(self, residual: Array) -> "Noise":
        """The same kind of noise, estimated from an unfiltered residual."""


@frozen
class White:
    """The noise of independent rows."""

    def whiten(self, values: Array) -> Array:
        return values

    def dimensions(self, rows: int) -> int:
        return rows

    def inflation(self, total: Sum) -> Inflation:
        return Inflation(1.0, total.spare)

    def refitted(self, residual: Array) -> "White":
        return self


@compiled
def _autocorrelations(values: Array, neighbours: Neighbours) -> Array:
    out = np.zeros((len(values), len(neighbours)))
    for t in range(len(values)):
        size = 1e-300
        for value in values[t]:
            size += value**2
        for k in range(len(neighbours)):
            total = 0.0
            for i in range(values.shape[1]):
                total += values[t, i] * values[t, neighbours[k, i]] * (neighbours[k, i] != i)
            out[t, k] = total / size
    return out


def autocorrelations(values: Array, neighbours: Neighbours) -> Array:
    """Σ vᵢ v_neighbour(i) / Σ vᵢ², for each rank of neighbour, of values with mean 0."""
    flat = np.ascontiguousarray(values, float).reshape(-1, values.shape[-1])
    return _autocorrelations(flat, np.ascontiguousarray(neighbours)).reshape(*values.shape[:-1], -1)


def autocorrelated(total: Sum, neighbours: Neighbours, sides: int) -> Inflation:
    """The larger of two estimates, and at least 1. A neighbour has 2 `sides` in time, and 1 in space.

    One is 1 + sides · Σₖ ρₖ(errors) ρₖ(direction), tapered: Bartlett's formula for the correlation of two
    series. It is steady, and reaches far. The other is that of Newey and West, 1 + sides · Σₖ (1 − k / L)
    ρₖ(errors · direction). It sees when both are disturbed at the same places, and has about 2n / L degrees
    of freedom. There are fewer where the direction is so smooth that it has few independent pieces.
    """
    count, n = neighbours.shape
    of_errors, of_direction = autocorrelations(np.stack([total.errors, total.direction]), neighbours)
    products = of_errors * of_direction
    bartlett = sides * products @ np.linspace(1, 0.5, count)
    taper = np.linspace(1, 0, min(count, int(2 * n ** (1 / 3))) + 2)[1:-1]
    near = autocorrelations(total.errors * total.direction, neighbours[: len(taper)])
    newey_west = sides * near @ taper
    dof = min(total.spare, 2 * n / len(taper), n / (1 + sides * of_direction @ of_direction) / 2 + FEWEST_DOF)
    return Inflation(1 + max(float(bartlett), float(newey_west), 0.0), dof)


def clustered(total: Sum, clusters: Indices, modelled: Inflation) -> Inflation:
    """The sandwich variance Σ u² / (1 − h) where it exceeds the modelled one, as when slopes differ.

    Here u is a cluster's part of the sum and h its leverage (Bell and McCaffrey, "Bias reduction in standard
    errors for linear regression with multi-stage samples"). There are 1 / Σ h² − 1 degrees of freedom.
    """
    information = np.bincount(clusters, total.direction**2)
    leverage = information / (information.sum() + 1e-300)
    if (dof := 1 / (leverage @ leverage + 1e-300) - 1) < 1 or not total.errors.any():
        return modelled
    parts = np.bincount(clusters, total.errors * total.direction)
    # Row by row, since uneven rows are no matter of clusters.
    independent = total.errors**2 @ total.direction**2 * len(clusters) / total.spare
    ratio, error = (
        np.sum(parts**2 / (1 - leverage)) / (independent * modelled.factor + 1e-300),
        np.sqrt(2 / dof),
    )
    if ratio > 1 + CLEAR_EXCESS * error:
        return Inflation(ratio * modelled.factor, min(dof, modelled.dof))
    return Inflation(max(ratio - error / 2, 1) * modelled.factor, modelled.dof)
