"""How many features to keep, from cross-validated errors. An error of 1 is that of predicting from none.

The constants were set on the first half of benchmarks/goals_tables.py.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from stopping.arrays import Array

Curve = Mapping[int, Array]  # for each size, the error in each fold

# The error that a feature must remove to be worth keeping, where errors are precise and where they are noisy.
PRICES = 0.0015, 0.001
NOISY = 0.02  # the standard error of a curve's shape at which the price is halfway
SMALL_ERROR = 0.05  # below it the price falls in proportion, so that a precise fit stays precise
MOST_EXCESS = 0.005  # over the least error, beyond the noise, however many features that would save
MOST_BY_CHANCE = 0.05  # a larger gain counts, whatever its standard error
SHARED_NOISE = 4.0  # folds share their rows, so their spread shows about a quarter of a curve's variance
CAUTION = 4.0  # times the noise, by which b is raised: too few features cost far more than too many
RUINED = 0.25  # a rise in error after the least that is no noise, but a fit thrown by an outlier
FEWEST_SMOOTHED = 4  # sizes
GROWTH = 1.25  # from one size to the next, once that is more than one feature
SHORTEST_PATH = 8
BEHIND = 0.03  # the error by which a curve must trail the best, at every size, to be given up


class Choice(NamedTuple):
    """One of some curves, and a size on it."""

    curve: int
    size: int


def standard_error(errors: Array) -> float:
    """That of the mean over folds."""
    return float(errors.std() / np.sqrt(max(len(errors) - 1, 1)))


def choose_size(curves: Sequence[Curve], most: int | None = None) -> Choice:
    """Of the sizes up to `most` that predict nearly as well as any, that with the least error + price · size.

    On few rows a curve's dips are mostly chance, and the lowest would be a poor choice. So the first curve is
    smoothed as far as it is noisy. Any other loses its dips if either is noisy, and must win by the standard
    error of its difference from the first.

    >>> curve = {0: 1.0, 1: 0.5, 2: 0.301, 3: 0.3, 20: 0.298}
    >>> choose_size([{size: np.full(5, error) for size, error in curve.items()}])
    Choice(curve=0, size=2)
    """
    smoothed, noises = zip(*map(_smoothed, curves), strict=True)

    def estimate(place: int, size: int) -> float:
        observed, smooth = float(curves[place][size].mean()), smoothed[place][size]
        if not place:
            return smooth
        return max(smooth, observed) if max(noises[0], noises[place]) > NOISY else observed

    errors = {
        Choice(place, size): estimate(place, size)
        for place, curve in enumerate(smoothed)
        for size in curve
        if most is None or size <= most
    }
    least = min(errors.values())
    precision = 1 / (1 + (noises[0] / NOISY) ** 2)
    price = (precision * PRICES[0] + (1 - precision) * PRICES[1]) * np.clip(least / SMALL_ERROR, 1e-3, 1)
    costs = {choice: error + price * choice.size for choice, error in errors.items()}

    def of(choice: Choice) -> Array:
        return curves[choice.curve][choice.size]

    first = min((choice for choice in costs if not choice.curve), key=costs.__getitem__)
    allowed = [least + MOST_EXCESS + 2 * noise for noise in noises]
    good = sorted((c for c in costs if errors[c] <= allowed[c.curve]), key=costs.__getitem__)
    bests = {choice.curve: choice for choice in reversed(good)}.values()
    handicaps = {c: min(standard_error(of(c) - of(first)), MOST_BY_CHANCE) if c.curve else 0 for c in bests}
    best = min(handicaps, key=lambda c: (costs[c] + handicaps[c], c.curve))
    start = Choice(0, min(curves[0]))
    gain = of(start) - of(best)
    return start if gain.mean() <= min(2 * standard_error(gain), MOST_BY_CHANCE) else best


def _smoothed(curve: Curve) -> tuple[dict[int, float], float]:
    """The mean errors, shrunk towards a + b / size; and the noise of their shape.

    The shrinkage is the square of James and Stein's, so that a sharp elbow survives. The last size, which
    holds all features, was not selected and keeps its own error.
    """
    means = {size: float(errors.mean()) for size, errors in curve.items()}
    best = min(means, key=means.__getitem__)
    sound = (size for size in sorted(curve)[:-1] if size <= best or means[size] < means[best] + RUINED)
    sizes = np.array([size for size in sound if size])
    if len(sizes) < FEWEST_SMOOTHED:
        return means, 0.0
    table, design = (
        np.array([curve[size] for size in sizes]),
        np.column_stack([np.ones(len(sizes)), 1 / sizes]),
    )
    misfit = table - design @ np.linalg.lstsq(design, table)[0]
    variance = float(np.mean([standard_error(folds) ** 2 for folds in misfit]))
    shrinkage = min(SHARED_NOISE * variance / (np.mean(misfit.mean(axis=1) ** 2) + 1e-300), 1) ** 2
    shrunk = (table - shrinkage * misfit).mean(axis=1) + shrinkage * CAUTION * variance**0.5 / sizes
    return means | dict(zip(sizes.tolist(), shrunk.tolist(), strict=True)), variance**0.5


def next_size(curves: Sequence[Curve], size: int, most: int) -> int | None:
    """The size to try after `size`; None at `most`, or once the path reaches twice as far as the choice.

    A curve holds the sizes up to `size`, and last that of all features.
    """
    start = min(curves[0])
    if size >= most or size - start >= max(SHORTEST_PATH, 2 * (choose_size(curves).size - start)):
        return None
    return min(max(size + 1, round(GROWTH * size)), most)


def contenders(curves: Sequence[Curve]) -> list[int]:
    """The curves that are worth following further: the first, and those that may still do best."""
    least = [min(errors.mean() for errors in curve.values()) for curve in curves]
    return [
        place
        for place, curve in enumerate(curves)
        if not place or len(curve) <= FEWEST_SMOOTHED + 2 or least[place] < min(least) + BEHIND
    ]
