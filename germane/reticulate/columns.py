"""The vectors that conversions.R has packed, as columns, frames and arrays."""

from collections.abc import Sequence
from typing import NotRequired, TypedDict

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from germane.arguments import several

_NA_INTEGER = np.iinfo(np.int32).min
_NA_INTEGER64 = np.iinfo(np.int64).min
_MICROSECONDS = 1e6  # unlike nanoseconds, they reach the years 1 and 9999


class Packed(TypedDict):
    """An R vector: the bytes of its cells, and for text and factors the labels that these count from 1.

    A sparse vector has only its non-zero cells, with their `rows` from 1, and its `size`.
    """

    kind: str
    cells: bytearray
    labels: NotRequired[str | list[str]]
    rows: NotRequired[bytearray]
    size: NotRequired[int]


def column(packed: Packed) -> NDArray | pd.api.extensions.ExtensionArray:
    """The cells in the type that means the same in pandas, with NA as a gap."""
    kind, cells = packed["kind"], packed["cells"]
    if kind == "sparse":
        dense = np.zeros(packed["size"])
        dense[np.frombuffer(packed["rows"], np.int32) - 1] = np.frombuffer(cells, np.float64)
        return pd.arrays.SparseArray(dense, fill_value=0.0)
    if kind == "integer64":
        whole = np.frombuffer(cells, np.int64)
        return pd.arrays.IntegerArray(whole, whole == _NA_INTEGER64)
    if kind in ("double", "instant", "duration"):
        numbers = np.frombuffer(cells, np.float64)
        if kind == "double":
            return numbers
        ticks = np.where(np.isfinite(numbers), np.round(numbers * _MICROSECONDS), np.nan)
        return ticks.astype("datetime64[us]" if kind == "instant" else "timedelta64[us]")
    whole = np.frombuffer(cells, np.int32)
    gaps = whole == _NA_INTEGER
    if kind == "integer":
        return np.where(gaps, np.nan, whole) if gaps.any() else whole.astype(np.int64)
    if kind == "logical":
        return np.where(gaps, np.array(None), whole != 0) if gaps.any() else whole != 0
    codes, labels = np.where(gaps, 0, whole) - 1, several(packed["labels"])
    if kind == "character":
        return np.array([*labels, None], object)[codes]
    return pd.Categorical.from_codes(codes, list(labels), ordered=kind == "ordered")


def frame(names: Sequence[str], columns: Sequence[Packed]) -> pd.DataFrame:
    """A data frame. Names may repeat, as in R."""
    return pd.DataFrame(dict(enumerate(map(column, columns)))).set_axis(list(names), axis=1)


def matrix(packed: Packed, shape: Sequence[int]) -> NDArray:
    """A matrix, whose cells R lists column by column."""
    return np.asarray(column(packed)).reshape(shape, order="F")
