"""The name and the size of an effect."""

from typing import Literal

import numpy as np
from attrs import frozen

from stopping.arrays import Array
from stopping.effects.profiles import Profile
from stopping.effects.terms import FEW_VALUES

Shape = Literal["rises", "falls", "bends", "levels", "spread", "joint"]

CLEAR = 3.3  # standard errors between the extremes of a curve, which chance gives in about 1 run of 500
FAINT = 2.0  # with fewer, not even its direction is known
REVERSAL = 2.8  # standard errors of the smaller of a curve's rise and fall, for a bend
BEND = 0.12  # and its least share of the larger
EVEN = 0.5  # a share from which neither direction describes the curve
RINGING = 0.3  # a share that the ringing of a spline after a step may reach
WINDOW = 5  # points of a running mean, which takes that out


@frozen
class Reading:
    """A profile in words: its shape, its range, and that range in standard errors."""

    shape: Shape
    size: float
    z: float


def read(profile: Profile, values: Array, category: bool) -> Reading:
    """A number's gap, which comes last in `values`, decides the shape only if the rest shows none."""

    if category:
        return _extremes(profile)
    means = profile.means[~np.isnan(values)]
    changes = np.triu(means - means[:, None])
    (rise, rise_z), (fall, fall_z) = (
        (abs(changes.flat[place]), abs(profile.z(*divmod(int(place), len(means)))))
        for place in (changes.argmax(), changes.argmin())
    )
    (_, smaller_z), (larger, larger_z) = sorted([(rise, rise_z), (fall, fall_z)])
    if len(means) < len(values) and larger_z < CLEAR and (gap := _gap(profile)).z > max(larger_z, FAINT):
        return gap
    reversal = _reversal(means)
    if BEND < reversal < RINGING and len(means) > FEW_VALUES:
        reversal = _reversal(_smoothed(means))
    if reversal > EVEN or (reversal > BEND and smaller_z > REVERSAL):
        return Reading("bends", float(larger), larger_z)
    return Reading("rises" if rise >= fall else "falls", _rise(means if rise >= fall else -means), larger_z)


def _reversal(means: Array) -> float:
    """The smaller of a curve's largest rise and largest fall, as a share of the other."""
    rise, fall = (means - np.minimum.accumulate(means)).max(), (np.maximum.accumulate(means) - means).max()
    return float(min(rise, fall) / max(rise, fall, 1e-300))


def _smoothed(means: Array) -> Array:
    ends = WINDOW // 2
    return np.convolve([*[means[0]] * ends, *means, *[means[-1]] * ends], np.ones(WINDOW), "valid")


def _rise(means: Array) -> float:
    """The range of the isotonic regression, which does not count wiggles: the ends of its min-max formula."""
    counts = np.arange(1, len(means) + 1)
    return float((np.cumsum(means[::-1]) / counts).max() - (np.cumsum(means) / counts).min())


def _extremes(profile: Profile) -> Reading:
    low, high = int(profile.means.argmin()), int(profile.means.argmax())
    return Reading("levels", float(profile.means[high] - profile.means[low]), profile.z(low, high))


def _gap(profile: Profile) -> Reading:
    """A gap against the middle of the values."""
    middle = len(profile.means) // 2 - 1
    return Reading(
        "levels", float(abs(profile.means[-1] - profile.means[middle])), abs(profile.z(middle, -1))
    )
