"""The name and the size of an effect."""

from typing import Literal

import numpy as np
from attrs import frozen

from stopping.arrays import Array
from stopping.effects.profiles import Profile

Shape = Literal["rises", "falls", "bends", "levels", "spread", "joint"]

CLEAR = 3.3  # standard errors between the extremes of a curve, which chance gives in about 1 run of 500
FAINT = 2.0  # with fewer, not even its direction is known
REVERSAL = 2.8  # standard errors of the smaller of a curve's rise and fall, for a bend
BEND = 0.2  # and its least share of the larger: a spline rings after a step by up to a seventh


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
    (smaller, smaller_z), (larger, larger_z) = sorted([(rise, rise_z), (fall, fall_z)])
    if len(means) < len(values) and larger_z < CLEAR and (gap := _gap(profile)).z > max(larger_z, FAINT):
        return gap
    if (smaller > BEND * larger and smaller_z > REVERSAL) or smaller > 0.5 * larger:
        return Reading("bends", float(larger), larger_z)
    return Reading("rises" if rise >= fall else "falls", float(larger), larger_z)


def _extremes(profile: Profile) -> Reading:
    low, high = int(profile.means.argmin()), int(profile.means.argmax())
    return Reading("levels", float(profile.means[high] - profile.means[low]), profile.z(low, high))


def _gap(profile: Profile) -> Reading:
    """A gap against the middle of the values."""
    middle = len(profile.means) // 2 - 1
    return Reading(
        "levels", float(abs(profile.means[-1] - profile.means[middle])), abs(profile.z(middle, -1))
    )
