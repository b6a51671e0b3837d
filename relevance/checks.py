"""Checks on what callers hand in, apart from the arithmetic."""

from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


def whole(value: Any, name: str, least: int) -> int:
    """An integer, which R and JSON may hand over as a double."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a whole number, not {value!r}.")
    if not float(value).is_integer() or float(value) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    return int(float(value))


def indices(values: Any, name: str, count: int) -> tuple[int, ...]:
    """Positions among `count`. R hands over a vector of one as a scalar, and an empty one as None."""
    if type(values) is tuple and all(type(value) is int and 0 <= value < count for value in values):
        return values
    listed = [] if values is None else [values] if isinstance(values, Real) else values
    positions = tuple(whole(value, f"A {name} index", 0) for value in listed)
    if positions and max(positions) >= count:
        raise ValueError(f"There is no {name} {max(positions)}: there are {count}, counted from 0.")
    return positions


def known_scale(scale: Any) -> str | None:
    if scale not in ("ranks", "standard", None):
        raise ValueError(f"scale must be 'ranks', 'standard' or None, not {scale!r}.")
    return scale


def enough_rows(rows: int, k: int) -> None:
    if k >= rows:
        raise ValueError(f"{k} neighbours need at least {k + 1} rows, but there are {rows}.")


def finite_table(values: ArrayLike, name: str) -> NDArray[np.float64]:
    """Rows by columns of finite doubles. A flat array is one column."""
    try:
        if np.iscomplexobj(values):
            raise TypeError
        table = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError):
        raise TypeError(f"{name} must be a dense table of real numbers.") from None
    if table.ndim not in (1, 2):
        raise ValueError(f"{name} must have one or two dimensions, not {table.ndim}.")
    if len(table) < 2:
        raise ValueError(f"{name} must have at least 2 rows, not {len(table)}.")
    table = table[:, None] if table.ndim == 1 else table
    if not np.isfinite(table).all():
        row, column = np.argwhere(~np.isfinite(table))[0]
        label = repr(values.columns[column]) if hasattr(values, "columns") else column
        raise ValueError(f"Column {label} of {name} is not finite: row {row} holds {table[row, column]}.")
    return table
