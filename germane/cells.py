"""What the cells of one column mean: numbers, times or categories."""

from datetime import date, time, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from germane import spelling
from germane.problem import Name

Kind = Literal["number", "time", "category"]
Values = NDArray[np.float64]

R_INTEGER_NA = np.iinfo(np.int32).min  # reticulate hands R's integer NA over as this value


def interpret(name: Name, column: Any, *, categorical: bool = False) -> tuple[Values, Kind]:
    """A column as numbers, with NaN for gaps. Times are in seconds, and categories are level codes."""
    kind = column.dtype.kind
    if kind == "c":
        raise ValueError(f"Column {name!r} holds complex numbers, which have no order.")
    if kind == "i" and isinstance(column, np.ndarray) and (column == R_INTEGER_NA).any():
        column = np.where(column == R_INTEGER_NA, np.nan, column)
    if kind in "fiu" and not categorical:
        return column if isinstance(column, np.ndarray) else column.to_numpy(float, na_value=np.nan), "number"
    if kind in "mM" and not categorical:
        return _seconds(column), "time"
    return _from_levels(name, column, categorical or kind == "b")


def _seconds(column: Any) -> Values:
    if not isinstance(column, np.ndarray):  # a pandas series with a time zone, or held by Arrow
        local = column.dt.tz_convert(None) if getattr(column.dt, "tz", None) else column
        column = local.astype(f"{column.dtype.kind}8[us]").to_numpy()
    return spelling.seconds(column)


def _from_levels(name: Name, column: Any, categorical: bool) -> tuple[Values, Kind]:
    """Read each distinct cell once, and spread the readings over the rows."""
    import pandas as pd

    try:
        codes, levels = pd.factorize(column)
    except (TypeError, NotImplementedError):
        raise TypeError(
            f"Column {name!r} holds compound values; a cell of this argument must be a string, "
            "a number or a date."
        ) from None
    if column.dtype.name == "category":
        return np.where(codes < 0, np.nan, codes), "category"
    texts = np.array([_as_text(level) for level in levels] + [""], dtype=object)  # code -1 is a gap
    gaps = np.array([text in spelling.GAPS for text in texts])
    if not categorical and (reading := _as_quantities(name, texts, codes)):
        return reading
    merged = pd.factorize(texts)[0]  # cells that differ only by spaces around them are one level
    return np.where(gaps, np.nan, merged)[codes], "category"


def _as_text(cell: Any) -> str:
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace").strip()
    if isinstance(cell, timedelta):
        return repr(cell.total_seconds())
    if isinstance(cell, date | time):
        return cell.isoformat()
    if isinstance(cell, Real | Decimal) and not isinstance(cell, bool | int | np.integer):
        return repr(float(cell))
    return str(cell).strip()


def _as_quantities(name: Name, texts: NDArray[Any], codes: NDArray[np.intp]) -> tuple[Values, Kind] | None:
    """The column as numbers or times, if at least half of its cells are that. The rest must then be gaps."""
    filled = np.array([text.casefold() not in spelling.NUMBER_GAPS for text in texts])
    readers: list[tuple[Any, Kind, str]] = [
        (spelling.numbers, "number", "numbers"),
        (spelling.times, "time", "dates"),
    ]
    for read, kind, plural in readers:
        readings = np.full(len(texts), np.nan)
        readings[filled] = read(name, texts[filled].tolist())
        values = readings[codes]
        stray = filled[codes] & np.isnan(values)
        understood = np.count_nonzero(~np.isnan(values))
        if understood and not stray.any():
            return values, kind
        if understood and understood >= stray.sum():
            row = int(stray.argmax())
            raise ValueError(
                f"Column {name!r} holds {plural}, but data row {row + 1} has {texts[codes[row]]!r}: "
                "correct that cell, or declare the column categorical."
            )
    spelling.refuse_units(name, texts[filled].tolist())
    return None
