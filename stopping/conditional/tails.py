"""The Tail stage: a statistic → the logarithm of its p-value, which holds far out in the tail."""

from typing import Protocol

import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike
from scipy.special import betainc, betaln, gammaincc, gammaln, xlog1py, xlogy

from stopping.arrays import Array

SMALLEST = 1e-290  # below this, the leading term of a tail stands in for it
KNOWN = 1e8  # the degrees of freedom of a variance that is not estimated
TILTS = np.r_[1e-6, np.geomspace(1e-3, 4, 12)]  # where a sum's cumulant function is evaluated
SATURATED = 0.01  # of its largest second derivative
_FINE_TILTS = np.geomspace(TILTS[1], TILTS[-1], 300)


@frozen
class Observed:
    """A sum U along a direction that was chosen in `df` dimensions.

    Attributes:
        z: U over its standard error.
        df: Those dimensions.
        dof: The degrees of freedom of that standard error.
        cumulants: K(t) = log E exp(t · U) at `TILTS`, if the candidate does not matter; None if U is normal.
    """

    z: float
    df: float
    dof: float
    cumulants: Array | None = None


class Tail(Protocol):
    """The null distribution of a sum."""

    def __call__(self, observed: Observed) -> float:
        """The logarithm of the p-value."""


@frozen
class Saddlepoint:
    """The F test of z² / df, with z lowered to the saddlepoint's signed root where that is less.

    A sum over a few rare events is far from normal. Its tail is that of r = √(2 max[t·U − K(t)]) (Daniels,
    "Saddlepoint approximations in statistics"; Dey and others, "A fast and accurate algorithm to test for
    binary phenotypes and its application to PheWAS").
    """

    def __call__(self, observed: Observed) -> float:
        room = observed.dof + observed.df
        z = observed.z * np.sqrt(room / (observed.dof + observed.z**2))  # as a correlation, times √room
        if observed.cumulants is not None:
            z = min(z, signed_root(z, observed.cumulants))
        return float(log_beta_tail(np.asarray(z**2 / room), observed.df, room))


def signed_root(z: float, cumulants: Array) -> float:
    """√(2 max[t·U − K(t)]), for the U that lies z standard deviations above its mean.

    Where K has become straight, U is at the largest value that it can take, and a larger t would gain only by
    rounding. So the search for the maximum ends there.
    """
    curvature = np.maximum(
        2 * cumulants / TILTS**2, 1e-300
    )  # constant if U is normal, so easy to interpolate
    second = np.diff(np.diff(cumulants) / np.diff(TILTS)) / (TILTS[2:] - TILTS[:-2])
    straight = second < SATURATED * np.maximum.accumulate(second)
    tilts = _FINE_TILTS[TILTS[straight.argmax() + 1] >= _FINE_TILTS] if straight.any() else _FINE_TILTS
    fine = np.exp(np.interp(np.log(tilts), np.log(TILTS), np.log(curvature))) * tilts**2 / 2
    gains = tilts * z * np.sqrt(curvature[0]) - fine
    beyond = gains.argmax() == len(_FINE_TILTS) - 1
    return z if beyond else float(np.sqrt(2 * max(gains.max(initial=0), 0)))


def log_beta_tail(share: Array, df: ArrayLike, room: ArrayLike) -> Array:
    """The F test: the chance that `df` of `room` directions explain this share of pure noise."""
    share = np.clip(share, 1e-300, 1 - 1e-14)
    a, b = np.maximum(df, 1) / 2, np.maximum(np.subtract(room, df), 1e-3) / 2
    tail = betainc(b, a, 1 - share)
    leading = xlogy(a - 1, share) + xlog1py(b, -share) - np.log(b) - betaln(a, b)
    log_p = np.where(tail > SMALLEST, np.log(np.maximum(tail, SMALLEST)), leading)
    return np.where(np.greater(df, 0) & (b >= 1), log_p, 0.0)


def rough_log_tail(chi2: Array, df: Array, room: Array | float) -> Array:
    """Nearly `log_beta_tail(chi2 / room, df, room)`, at a fraction of the cost: enough to choose among views.

    Bartlett's correction turns the share into a χ², and the signed root of its deviance into a normal score.
    A view that fills much of the room comes out too weak, and so is not favoured.
    """
    k = np.maximum(df, 1)
    x = np.maximum(k / 2 + 1 - room, k - room) * np.log1p(-np.clip(chi2 / room, 1e-12, 1 - 1e-14))
    x = np.maximum(x, k)
    z = np.sqrt(np.maximum(x - k - k * np.log(x / k), 0)) + np.sqrt(2 / k) / 3
    return np.where((df > 0) & (df < room - 2), -(z**2) / 2 - np.log(1.25 * (z + np.sqrt(z**2 + 2.5))), 0.0)


def log_gamma_tail(value: Array, shape: float) -> Array:
    """The upper tail of the gamma distribution with scale 1."""
    value = np.maximum(value, 1e-300)
    tail = gammaincc(shape, value)
    leading = xlogy(shape - 1, value) - value - gammaln(shape)
    return np.where(
        tail > SMALLEST, np.log(np.maximum(tail, SMALLEST)), np.minimum(leading, np.log(SMALLEST))
    )


@frozen
class Pearson:
    """A shifted gamma distribution (Pearson's type III), for a criterion of shuffled columns."""

    mean: float
    deviation: float
    skew: float

    @classmethod
    def fitted(cls, draws: Array) -> "Pearson":
        """By three moments, with a skewness of at least 0.1."""
        z = (draws - draws.mean()) / (deviation := draws.std(ddof=1) + 1e-12)
        return cls(draws.mean(), deviation, max(np.mean(z**3), 0.1))

    def cautious(self, error: float) -> "Pearson":
        """With each moment moved to the safe side, by as many standard errors as `error` is of the mean's."""
        mean, deviation = self.mean + error * self.deviation, self.deviation * (1 + error / np.sqrt(2))
        return Pearson(mean, deviation, self.skew + error * np.sqrt(6))

    def z(self, scores: Array) -> Array:
        return (scores - self.mean) / self.deviation

    def log_p(self, scores: Array) -> Array:
        shape = 4 / self.skew**2
        return log_gamma_tail(shape + self.z(scores) * np.sqrt(shape), shape)
