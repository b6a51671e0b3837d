"""Columns that cannot help, and columns that help suspiciously well. Gaps are NaN here."""

from collections.abc import Iterable
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from germane.arguments import Name

Values = NDArray[np.float64]

MAX_VALUE = 1e150  # sums of squares must stay finite
IDENTIFIER_SHARE = 0.8  # with more levels than this share of its cells, a category names rows
_GLANCE = 64  # rows that rule nearly every column out as the target in disguise


def is_identifier(codes: Values) -> bool:
    """Whether nearly every row has a level of its own."""
    seen = codes[~np.isnan(codes)]
    return len(np.unique(seen)) > IDENTIFIER_SHARE * len(seen)


def copies(X: Values, columns: Iterable[int]) -> dict[int, int]:
    """For each of `columns` that equals an earlier one, the first that it equals. `X` is column-major."""
    originals: dict[int, int] = {}
    found = {}
    for column in columns:
        first = originals.setdefault(crc32(X[:, column].data), column)
        if first != column and np.array_equal(X[:, first], X[:, column], equal_nan=True):
            found[column] = first
    return found


def disguises(X: Values, y: Values) -> list[int]:
    """The columns that put the rows in the very order of `y`, or in the reverse."""
    rows = slice(None, None, max(1, len(y) // _GLANCE))
    suspects = np.flatnonzero(_same_order(X[rows], y[rows])).tolist()
    return [column for column in suspects if _same_order(X[:, [column]], y)[0]]


def _same_order(X: Values, y: Values) -> NDArray[np.bool_]:
    order = np.argsort(y)
    rises, target_rises = np.sign(np.diff(X[order], axis=0)), np.sign(np.diff(y[order]))[:, None]
    return (rises == target_rises).all(axis=0) | (rises == -target_rises).all(axis=0)


def check_magnitude(name: Name, values: Values) -> None:
    """Refuse a column that is not finite, or too large to compute with."""
    if (huge := np.abs(values) > MAX_VALUE).any():
        raise ValueError(
            f"Column {name!r} has {values[huge.argmax()]:g} in data row {huge.argmax() + 1}: "
            f"values must be finite, and at most {MAX_VALUE:g} in size."
        )
