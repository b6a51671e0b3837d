"""Columns that nearly determine the outcome, in the ways that a column made from it does.

A strong cause and a leak can look alike, so these rules ask for more than strength: nearly no scatter, the
outcome's own units, or groups that meet at a sharp cut with no gap between them.
"""

from typing import Literal

import numpy as np
from attrs import frozen

from stopping.arrays import Array, Indices, Mask, quantiles, standardised
from stopping.outcomes.classes import Classes
from stopping.outcomes.protocol import Outcome
from stopping.outcomes.survival import Survival

# The shares of variation that a leak may leave. benchmarks/explanations.py has sound tables close to them.
COPY = 0.02
SAME_UNITS = 0.15  # if it is the outcome plus noise, with no change of scale
CLASSES = 0.1
GAPS = 0.2  # a pattern of gaps is seldom an honest predictor

EXACT = 1e-4
FORMULA = (
    0.7  # if the selection leaves less than this share of what a column does, the others have a real part
)
MISPLACED = 0.02  # the share of rows, outside the largest band, that may lie on the wrong side of a cut
ABUTTING = (
    0.22  # the gap between two bands over their widths: 0.08 in a normal, 0.28 for two that are 4σ apart
)
FAR_APART = 8  # standard deviations between the means of classes; iris has one species 5 from the others
NOISY_CODES = 0.3  # the most scatter about class means that are whole numbers in a row
MOST_BANDS = 50
FEWEST_ROWS = 5  # on each side of a pattern, and on average in a level
SMOOTH = 0.5  # the autocorrelation from which a table runs in time
MOST_ROWS = 20_000
GLANCE = 300  # rows that rule most columns out
SCATTERED = 0.6  # a correlation
GOLDEN = (5**0.5 - 1) / 2  # its multiples scatter evenly


@frozen
class Leak:
    """How a column gives the outcome away.

    Attributes:
        kind: "copy" if it is the outcome, with noise or in other units; "bands" if one is the other cut into
            ranges; "levels" if its values name the class; "gaps" if its missing cells do.
        event: Of a time to an event, whether it is the event that is given away.
    """

    kind: Literal["copy", "bands", "levels", "gaps"]
    event: bool = False


def find_leak(x: Array, y: Outcome, *, category: bool = False, explained: float = 0.0) -> Leak | None:
    """Whether, and how, a column with NaN for gaps nearly determines an outcome of one target.

    `explained` is the share of a numeric outcome that all selected columns explain together. The largest
    term of an exact formula is no leak.

    >>> from stopping import Number
    >>> celsius = np.random.default_rng(0).normal(size=100)
    >>> find_leak(32 + 1.8 * celsius, Number(celsius))
    Leak(kind='copy', event=False)
    """
    step = -(-len(x) // MOST_ROWS)
    x, values = x[::step], y.values[::step]
    if isinstance(y, Survival):
        if leak := _of_classes(x, y.event[::step], category):
            return Leak(leak.kind, event=True)
        return _of_number(x, values, category, 0.0)
    return (
        _of_classes(x, values, category)
        if isinstance(y, Classes)
        else _of_number(x, values, category, explained)
    )


def _of_classes(x: Array, y: Array, category: bool) -> Leak | None:
    gaps = np.isnan(x)
    if not (category or gaps.any()) and _two_classes_overlap(x, y):
        return None
    classes = _codes(y)
    if not classes.any():
        return None
    if (
        _is_pattern(gaps) and _impurity(classes, gaps.astype(np.intp)) < GAPS
    ):  # a class says whether it is missing
        return Leak("gaps")
    x, classes = x[~gaps], _codes(y[~gaps])
    if gaps.mean() > 0.8 or not classes.any():
        return None
    levels = _codes(x)
    few = levels.max() < len(x) / FEWEST_ROWS
    if few and (category or levels.max() <= 2 * classes.max() + 1):
        return Leak("levels") if _impurity(levels, classes) < CLASSES else None
    if category:
        return None
    if (
        _is_pattern(usual := levels == np.bincount(levels).argmax())
        and _impurity(1 * usual, classes) < CLASSES
    ):
        return Leak("levels")  # such as an amount that is 0 unless the event happened
    if _are_bands(classes, x):
        return Leak("bands")
    means = np.sort(np.bincount(classes, x) / np.bincount(classes))
    scatter = np.sqrt(max(_within(classes, standardised(x)), 0)) * x.std()
    coded = np.abs(means - np.round(means[0]) - np.arange(len(means))).max() < scatter / 3 < NOISY_CODES / 3
    return Leak("copy") if coded or FAR_APART * scatter < np.diff(means).min() else None


def _of_number(x: Array, y: Array, category: bool, explained: float) -> Leak | None:
    gaps = np.isnan(x)
    if not (category or gaps.any()) and _plainly_scattered(x, y):
        return None
    if _is_pattern(gaps) and _are_bands(gaps.astype(np.intp), y, of_gaps=True):
        return Leak("gaps")
    x, y = x[~gaps], y[~gaps]
    if gaps.mean() > 0.8 or len(x) < 2 * FEWEST_ROWS or not np.ptp(y) or not np.ptp(x):
        return None
    levels, ranks = _codes(x), standardised(quantiles(y))
    if levels.max() < min(MOST_BANDS, len(x) / FEWEST_ROWS) and _are_bands(levels, y):
        return Leak("bands")
    if category:
        left = _within(levels, ranks) if levels.max() < len(x) / FEWEST_ROWS else 1.0
        return Leak("levels") if left < EXACT or (left < COPY and 1 - explained > FORMULA * left) else None
    left, residual = min(
        (_regressed(standardised(quantiles(x)), ranks), _regressed(*map(_winsorised, (x, y)))),
        key=lambda fit: fit[0],
    )
    if left < EXACT * min(1, 100 * (1 - explained)) or left < 1e-9:
        return Leak("copy")
    spread, error = y.var(), np.mean((x - y) ** 2)
    noisy = error < SAME_UNITS * spread and x.var() > spread and 1 - explained > 0.1 * left
    if not (noisy or (left < COPY and 1 - explained > FORMULA * left)):
        return None
    return None if _shares_a_drift(residual, ranks) else Leak("copy")


def _two_classes_overlap(x: Array, y: Array) -> bool:
    """A quick way out: whether a column of many values has the central 80% of both classes in one place."""
    first = y == y[0]
    if first.all() or np.ptp(y[~first]) or len(np.unique(x[:GLANCE])) < GLANCE / 4:
        return False
    ends = [np.sort(each[:: len(each) // GLANCE + 1]) for each in (x[first], x[~first])]
    return bool(
        max(each[len(each) // 10] for each in ends) < min(each[-1 - len(each) // 10] for each in ends)
    )


def _plainly_scattered(x: Array, y: Array) -> bool:
    """A quick way out: whether a column of many values correlates little with y, as values and as ranks."""
    some = np.array([x[:: len(x) // GLANCE + 1], y[:: len(x) // GLANCE + 1]])
    if len(np.unique(some[0])) <= MOST_BANDS:
        return False
    forms = standardised(some), standardised(some.argsort().argsort().astype(float))
    return all(abs(first @ second) < SCATTERED * len(first) for first, second in forms)


def _codes(values: Array) -> Indices:
    return np.unique(values, return_inverse=True)[1]


def _is_pattern(rows: Mask) -> bool:
    return FEWEST_ROWS <= int(np.count_nonzero(rows)) <= len(rows) - FEWEST_ROWS


def _impurity(levels: Indices, classes: Indices) -> float:
    """1 − Goodman and Kruskal's τ: the share of the classes' Gini index that is left within levels."""
    count, n = int(classes.max()) + 1, len(levels)
    cells, sizes = np.unique(levels * count + classes, return_counts=True)
    agreeing = (sizes**2 / np.bincount(levels)[cells // count]).sum()
    within = (n - agreeing) / max(n - len(np.unique(cells // count)), 1)
    return float(within / ((n - (np.bincount(classes) ** 2).sum() / n) / (n - 1)))


def _within(levels: Indices, standard: Array) -> float:
    """The variance within levels of a value whose variance is 1."""
    between = (np.bincount(levels, standard) ** 2 / np.bincount(levels)).sum()
    return float((len(levels) - between) / max(len(levels) - levels.max() - 1, 1))


def _are_bands(levels: Indices, values: Array, *, of_gaps: bool = False) -> bool:
    """Whether the levels are ranges of the values. Those cut from one scale abut; natural kinds do not."""
    n, sizes = len(levels), np.bincount(levels)
    order = np.lexsort((np.arange(n) * GOLDEN % 1, values))  # the file's order must not settle ties
    rising = np.argsort(np.bincount(levels, quantiles(values)) / sizes)
    ideal, ordered, sizes = np.repeat(rising, sizes[rising]), values[order], sizes[rising]
    swaps, others = np.count_nonzero(levels[order] != ideal) / 2, n - sizes.max()
    if others < FEWEST_ROWS or swaps > (GAPS / 2 if of_gaps else MISPLACED) * others:
        return False
    if of_gaps or np.count_nonzero(np.diff(ordered)) < min(n / FEWEST_ROWS, FEWEST_ROWS * len(sizes)):
        return True  # so few values have no gaps to show
    starts = np.cumsum(sizes) - sizes
    low, high = (ordered[starts + np.rint(share * (sizes - 1)).astype(np.intp)] for share in (0.1, 0.9))
    widths = (high - low)[1:] + (high - low)[:-1]
    return bool(np.median((low[1:] - high[:-1]) / (widths + 1e-300)) < ABUTTING)


def _winsorised(values: Array) -> Array:
    """So that a few giants cannot make the correlation."""
    ordered, cut = np.sort(values), max(len(values) // 50, 1)
    return standardised(values.clip(ordered[cut], ordered[-1 - cut]))


def _regressed(x: Array, y: Array) -> tuple[float, Array]:
    """1 − r², and the residual, of standardised values."""
    correlation = float(x @ y) / len(x)
    return 1 - correlation**2, y - correlation * x


def _shares_a_drift(residual: Array, y: Array) -> bool:
    """Whether y runs in time, and the column is its past or has its trend, unlike a noisy copy."""
    changes = np.diff(y)
    if y[1:] @ y[:-1] < SMOOTH * len(y) or (changes >= 0).all() or (changes <= 0).all():
        return False
    errors = standardised(residual)
    return bool(
        errors[1:] @ errors[:-1] > SMOOTH * len(y) or errors[1:] @ standardised(changes) > SMOOTH * len(y)
    )
