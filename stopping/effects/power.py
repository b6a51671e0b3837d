"""How large an effect has to be for the default test to find it."""

from scipy.special import ndtri

POWER = 0.8
LINEAR_SHARE = 0.2  # about the share of its level that the test spends on a straight line
CENTRAL_RANGE = 2 * 1.645  # standard deviations across the central 90% of a normal column


def detectable_z(level: float) -> float:
    """The standard errors at which a slope is found four times in five: z(1 − level/2) + z(0.8).

    >>> round(detectable_z(0.005), 1)
    4.1
    """
    return float(ndtri(POWER) - ndtri(max(LINEAR_SHARE * level, 1e-300) / 2))
