"""Telling copied rows from rows that are equal by chance."""

from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from stopping.arrays import Indices

Array = NDArray[Any]

COARSE = 0.005  # the chance that two rows have one target, above which that is no sign of a copy
VARYING = 0.02  # the share of pairs with equal inputs that must differ in the target to count as natural


def equal_pairs(keys: Array) -> float:
    counts = np.unique(keys, return_counts=True)[1].astype(float)
    return counts @ (counts - 1) / 2


def hashed(values: Array, column: int) -> Array:
    """A row's key is the sum of these, so that one column can be taken out of it again."""
    bits = (
        np.where(np.isnan(values), np.nan, values + 0.0).view(np.uint64) ^ np.uint64(column + 1)
    ) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(32))) * np.uint64(0xBF58476D1CE4E5B9 + 2 * column)
    return bits ^ (bits >> np.uint64(29))


def _natural(columns: list[Array], keys: Array) -> bool:
    """Whether equal rows are to be expected, since the table has few values to choose from."""
    distinct, first, counts = np.unique(keys, return_index=True, return_counts=True)
    pairs, ties = len(keys) * (len(keys) - 1) / 2, np.array([equal_pairs(column) for column in columns])
    equal_inputs = equal_pairs(keys - hashed(columns[-1], len(columns) - 1))
    if ties[-1] > COARSE * pairs and equal_pairs(keys) < (1 - VARYING) * equal_inputs:
        return True  # the same inputs recur with other targets, and the target has few values to take
    if ties.min() < 1.05 * equal_pairs(keys) and len(distinct) > max(len(keys) / 8, 9):
        return False  # some column is too fine to repeat, except in a copy
    if pairs * np.prod(ties[:-1] / pairs) > equal_inputs / 2:
        return True  # inputs repeat about as often as their columns' ties predict
    near = np.zeros(len(distinct), bool)
    for j, column in enumerate(columns):
        _, inverse, alike = np.unique(
            distinct - hashed(column[first], j), return_inverse=True, return_counts=True
        )
        near |= alike[inverse] > 1
    return bool(near[counts > 1].mean() > 2 / 3)  # repeated rows have neighbours that differ in one cell


def original_rows(X: ArrayLike, y: ArrayLike) -> Indices:
    """The rows that are not copies of earlier ones.

    A copy repeats its row's noise, and would pass for evidence. In a table of few distinct values equal rows
    are natural, and all stay, unless every row comes the same multiple of times.

    >>> original_rows([[1, 5], [7, 2], [1, 5], [4, 8], [9, 3]], [1.5, 2.5, 1.5, 0.3, 0.8])
    array([0, 1, 3, 4])
    """
    columns = [*np.asarray(X, float).T, np.asarray(y, float)]
    keys = reduce(np.add, (hashed(column, j) for j, column in enumerate(columns)))
    _, first, inverse, counts = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    if len(first) == len(keys):
        return np.arange(len(keys))
    if not _natural(columns, keys):
        return np.sort(first)
    # A small design with equal replicates is not a table saved several times over.
    telling = len(counts) >= 30 or (len(counts) >= 6 and len(np.unique(counts)) > 2)
    copies = np.gcd.reduce(counts) if telling else 1
    return np.sort(np.argsort(inverse, kind="stable")[::copies])
