"""Telling copied rows from rows that are equal by chance."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from stopping.rows import Indices

Array = NDArray[Any]


def _equal_pairs(keys: Array) -> float:
    counts = np.unique(keys, return_counts=True)[1].astype(float)
    return counts @ (counts - 1) / 2


def _hashed(values: Array, column: int) -> Array:
    """A row's key is the sum of these, so that one column can be taken out of it again."""
    bits = ((values + 0.0).view(np.uint64) ^ np.uint64(column + 1)) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(32))) * np.uint64(0xBF58476D1CE4E5B9 + 2 * column)
    return bits ^ (bits >> np.uint64(29))


def _natural(columns: list[Array], keys: Array) -> bool:
    """Whether equal rows are expected: from the ties within the inputs, or as nearly equal rows abound."""
    equal, pairs = _equal_pairs(keys), len(keys) * (len(keys) - 1) / 2
    but_for = [_equal_pairs(keys - _hashed(column, j)) for j, column in enumerate(columns)]
    by_chance = pairs * np.prod([_equal_pairs(column) / pairs for column in columns[:-1]])
    if _equal_pairs(columns[-1]) < 2 * equal < but_for[-1]:
        return False  # the target is too fine to repeat but in a copy
    return bool(by_chance > but_for[-1] / 2 or sum(but_for) - len(columns) * equal > 2 * equal)


def original_rows(X: ArrayLike, y: ArrayLike) -> Indices:
    """The rows that are not copies of earlier ones.

    A copy repeats its row's noise, and would pass for evidence. In a table of few distinct values equal rows
    are natural, and all stay, unless every row comes the same multiple of times.

    >>> original_rows([[0.1], [0.7], [0.1], [0.4], [0.9]], [1.5, 2.5, 1.5, 0.3, 0.8])
    array([0, 1, 3, 4])
    """
    columns = [*np.asarray(X, float).T, np.asarray(y, float)]
    keys = sum(_hashed(column, j) for j, column in enumerate(columns))
    _, first, inverse, counts = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    if len(first) == len(keys):
        return np.arange(len(keys))
    if not _natural(columns, keys):
        return np.sort(first)
    uneven = len(counts) >= 4 and len(np.unique(counts)) > 2
    copies = np.gcd.reduce(counts) if uneven else 1
    return np.sort(np.argsort(inverse, kind="stable")[::copies])
