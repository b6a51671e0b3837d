"""Logarithms of p-values that hold far out in the tail."""

import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike
from scipy.special import betainc, betaln, gammaincc, gammaln, xlog1py, xlogy

from stopping.conditional.curves import Array

SMALLEST = 1e-290  # below this, the leading term of a tail stands in for it


def log_beta_tail(share: Array, df: ArrayLike, room: ArrayLike) -> Array:
    """The F test: the chance that `df` of `room` directions explain this share of pure noise."""
    share = np.clip(share, 1e-300, 1 - 1e-14)
    a, b = np.maximum(df, 1) / 2, np.maximum(np.subtract(room, df), 1e-3) / 2
    tail = betainc(b, a, 1 - share)
    leading = xlogy(a - 1, share) + xlog1py(b, -share) - np.log(b) - betaln(a, b)
    log_p = np.where(tail > SMALLEST, np.log(np.maximum(tail, SMALLEST)), leading)
    return np.where(np.greater(df, 0) & (b >= 1), log_p, 0.0)


def log_gamma_tail(value: Array, shape: float) -> Array:
    value = np.maximum(value, 1e-300)
    tail = gammaincc(shape, value)
    leading = xlogy(shape - 1, value) - value - gammaln(shape)
    return np.where(
        tail > SMALLEST, np.log(np.maximum(tail, SMALLEST)), np.minimum(leading, np.log(SMALLEST))
    )


def unskewed(z: Array, skew: Array) -> Array:
    """The normal score whose tail matches that of a Poisson variable of this skewness at `z`.

    Two sparse columns meet in a few rows only, and their correlation is then a count, not a normal sum.
    """
    step = np.maximum(z * skew, 1e-4)
    return z * np.sqrt(2 * ((1 + step) * np.log1p(step) - step)) / step


@frozen
class Null:
    """A Pearson III distribution for a criterion on unrelated columns."""

    mean: float
    deviation: float
    skew: float

    @classmethod
    def fitted(cls, draws: Array, margin: float = 1.5) -> "Null":
        """Match three moments, each moved `margin` standard errors to the safe side."""
        z = (draws - draws.mean()) / (deviation := draws.std(ddof=1) + 1e-300)
        error = margin / np.sqrt(len(draws))
        skew = max(np.mean(z**3), 0.1) + error * np.sqrt(6)
        return cls(draws.mean() + error * deviation, deviation * (1 + error / np.sqrt(2)), skew)

    def z(self, scores: Array) -> Array:
        return (scores - self.mean) / self.deviation

    def log_p(self, scores: Array) -> Array:
        shape = 4 / self.skew**2
        return log_gamma_tail(shape + self.z(scores) * np.sqrt(shape), shape)
