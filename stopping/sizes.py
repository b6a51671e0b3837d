"""How many features to keep, from held-out residuals. An error of 1 is that of predicting from none.

The constants were set on the first half of benchmarks/goals_tables.py, and on sparse simulated tables.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from stopping.arrays import Array

# For each size, the residuals of the same held-out rows, whose squares sum to the error. The largest size is
# that of all features.
Curve = Mapping[int, Array]

PRICE = 0.001  # the error that a feature must remove to be worth keeping
SMALL_ERROR = 0.05  # below it the price falls in proportion, so that a precise fit stays precise
MOST_EXCESS = 0.01  # over the least error, beyond the noise, however many features that would save
MOST_SHIFT = 1.2  # standard errors by which an estimate may differ from the observed error
PRECISE = 0.015  # the standard error at which that shift is halved: a precise observation needs none
CLEAR = 2.0  # standard errors of a difference that is beyond the noise
MOST_BY_CHANCE = 0.05  # a larger gain over no feature counts, whatever its standard error
STACKING_PENALTY = 4.0  # rows' worth of error on the squared weights, so that near ties are averaged
GROWTH = 1.25  # from one size to the next, once that is more than one feature
SHORTEST_PATHS = 8, 48  # features: as a rule, and for a thorough path
FEWEST_COMPARED = 7  # sizes of a curve, before it can be given up
BEHIND = 0.03  # the error by which a curve must trail the best, at every size, to be given up
_SUM_TO_ONE = 100.0  # the weight of that constraint, as a row of the least squares


class Choice(NamedTuple):
    """One of some curves, and a size on it."""

    curve: int
    size: int


def standard_error(errors: Array) -> float:
    """That of the mean over folds."""
    return float(errors.std() / np.sqrt(max(len(errors) - 1, 1)))


def choose_size(curves: Sequence[Curve], rows: float, most: int | None = None) -> Choice:
    """Of the sizes up to `most` that predict nearly as well as any, that with the least error + price · size.

    On few `rows` a curve's dips are mostly chance. But the distance between two predictions holds none of the
    outcome's noise. So with e the error of a good reference, and d a model's squared distance from it, the
    model's error is estimated as e + d. The observed error differs from that by a cross term, whose mean is 0
    if the reference is right, and whose standard error is 2 √(e d / rows). In case it is not right, the
    estimate stays near the observed error.

    >>> noise, first, second = np.eye(3) * [0.6, 0.8, 0.01]
    >>> choose_size([{0: noise + first + second, 1: noise + second, 2: noise, 20: noise}], rows=1000)
    Choice(curve=0, size=1)
    """
    reference = _reference(curves, rows)
    floor = _error(reference)

    def noise(first: Array, second: Array) -> float:
        return 2 * (floor * _error(first - second) / rows) ** 0.5

    def estimate(residuals: Array) -> float:
        observed, spread = _error(residuals), noise(residuals, reference)
        shift = MOST_SHIFT * spread * spread**2 / (spread**2 + PRECISE**2)
        return min(max(floor + _error(residuals - reference), observed - shift), observed + shift)

    def beats(first: Array, second: Array, most_by_chance: float = np.inf) -> bool:
        return _error(second) - _error(first) > min(CLEAR * noise(first, second), most_by_chance)

    tried = {
        Choice(place, size): residuals
        for place, curve in enumerate(curves)
        for size, residuals in curve.items()
        if most is None or size <= most
    }
    errors = {choice: estimate(residuals) for choice, residuals in tried.items()}
    least = min(errors, key=errors.__getitem__)
    price = PRICE * np.clip(errors[least] / SMALL_ERROR, 1e-3, 1)
    best = next(
        each
        for each in sorted(errors, key=lambda each: errors[each] + price * each.size)
        if errors[each] - errors[least] <= MOST_EXCESS + CLEAR * noise(tried[each], tried[least])
    )
    # Where selecting clearly beats all features, few of them matter, and a further one must prove itself.
    whole = min((curve[max(curve)] for curve in curves), key=_error)
    as_good = (each for each in tried if errors[each] - errors[best] <= noise(tried[each], tried[best]))
    best = min([best, *(each for each in as_good if beats(tried[each], whole))], key=lambda each: each.size)
    start = Choice(best.curve, min(curves[best.curve]))
    return best if beats(tried[best], tried[start], MOST_BY_CHANCE) else start


def _error(residuals: Array) -> float:
    return float(residuals @ residuals)


def _reference(curves: Sequence[Curve], rows: float) -> Array:
    """The residuals of a weighted mean of models, as in Breiman's "Stacked regressions".

    Each curve gives three: its smallest, its largest, and the mean of its larger half. Any single size would
    bring its luck along.
    """
    from scipy.optimize import nnls

    members = []
    for curve in curves:
        path = [curve[size] for size in sorted(curve)]
        members += [path[0], path[-1], np.mean(path[len(path) // 2 : -1] or path[-1:], axis=0)]
    stacked = np.array(members)
    products, count = stacked @ stacked.T, len(members)
    penalty = STACKING_PENALTY * products.diagonal().min() / rows + 1e-9 * products.max() + 1e-300
    root = np.linalg.cholesky(products + penalty * np.eye(count)).T
    weights = nnls(np.vstack([root, np.full(count, _SUM_TO_ONE)]), np.r_[np.zeros(count), _SUM_TO_ONE])[0]
    return weights @ stacked / weights.sum()


def next_size(
    curves: Sequence[Curve], rows: float, size: int, most: int, *, thorough: bool = False
) -> int | None:
    """The size to try after `size`; None at `most`, or once the path reaches well beyond the choice.

    A curve holds the sizes up to `size`, and last that of all features.
    """
    start = min(curves[0])
    if size >= most:
        return None
    if size - start >= SHORTEST_PATHS[thorough] and size - start >= 2 * (
        choose_size(curves, rows).size - start
    ):
        return None
    return min(max(size + 1, round(GROWTH * size)), most)


def contenders(curves: Sequence[Curve]) -> list[int]:
    """The curves that are worth following further: those that may still do best."""
    least = [min(map(_error, curve.values())) for curve in curves]
    return [
        place
        for place, curve in enumerate(curves)
        if len(curve) < FEWEST_COMPARED or least[place] < min(least) + BEHIND
    ]
