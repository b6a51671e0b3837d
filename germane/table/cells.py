"""What the cells of one column mean: numbers, times or categories."""

import re
from collections.abc import Callable, Iterable
from datetime import date, time, timedelta
from decimal import Decimal
from numbers import Integral, Real
from typing import Any, Literal, NamedTuple
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from germane.arguments import Name
from germane.table import spelling

Kind = Literal["number", "time", "category"]
TimeKind = Literal["instant", "duration", "time of day"]
Values = NDArray[np.float64]

_R_INTEGER_NA = np.iinfo(np.int32).min  # reticulate hands R's integer NA over as this value
_FEW_LEVELS = 10  # so many numerals among words may be just more levels
_READERS: dict[Kind, Callable[[Name, list[str]], Values]] = {
    "number": spelling.numbers,
    "time": spelling.times,
}


class Column(NamedTuple):
    """A column as numbers, with NaN for gaps.

    Attributes:
        values: Numbers, times in seconds (instants since 1970, in UTC), or the level codes 0, 1, ….
        lookalikes: Two levels that may be one, mistyped.
        levels: The label of each level code. Every level occurs; those of a factor keep their order.
        ordered: Whether the column is a factor whose levels are declared to rise in that order.
        time_kind: What the seconds of a time column measure.
    """

    values: Values
    kind: Kind
    lookalikes: tuple[str, ...] = ()
    levels: tuple[str, ...] = ()
    ordered: bool = False
    time_kind: TimeKind | None = None


def interpret(name: Name, cells: Any, *, categorical: bool = False) -> Column:
    """The meaning of a numpy array or a pandas series."""
    kind, is_array = cells.dtype.kind, isinstance(cells, np.ndarray)
    if kind == "c":
        raise ValueError(f"Column {name!r} holds complex numbers, which have no order.")
    if kind == "i" and is_array and (cells == _R_INTEGER_NA).any():
        cells = np.where(cells == _R_INTEGER_NA, np.nan, cells)
    if kind in "fiu" and not categorical:
        return Column(cells if is_array else cells.to_numpy(float, na_value=np.nan), "number")
    if kind in "mM" and not categorical:
        seconds = spelling.seconds(cells if is_array else _naive_times(cells))
        return Column(seconds, "time", time_kind="instant" if kind == "M" else "duration")
    return _from_levels(name, cells, categorical or kind == "b")


def interpret_target(name: Name, cells: Any) -> Values:
    """A target as numbers. True and false are 1 and 0; any other categories are refused."""
    values, kind, *_ = interpret(name, cells)
    values = values.astype(float)
    if kind == "category":
        present = ~np.isnan(values)
        words = np.asarray(cells, dtype=object)[present].astype(str)
        true, false = (np.char.lower(words) == word for word in ("true", "false"))
        if other := words[~(true | false)][:1].tolist():
            raise ValueError(f"The target must be numeric, but {name!r} holds labels such as {other[0]!r}.")
        values[present] = true
    return values


def _naive_times(series: Any) -> NDArray[Any]:
    """Times that have a zone, or are held by Arrow, as a numpy array in UTC."""
    has_zone = getattr(getattr(series.dtype, "pyarrow_dtype", series.dtype), "tz", None)
    local = series.dt.tz_convert(None) if has_zone else series
    return local.astype(f"{series.dtype.kind}8[us]").to_numpy()


def _from_levels(name: Name, cells: Any, categorical: bool) -> Column:
    """Read each distinct cell once, and spread the readings over the rows."""
    import pandas as pd

    if cells.dtype.name == "category":
        factor = pd.Categorical(cells).remove_unused_categories()
        values, labels = np.where(factor.codes < 0, np.nan, factor.codes), map(_as_text, factor.categories)
        return Column(values, "category", levels=tuple(labels), ordered=bool(factor.ordered))
    try:
        codes, levels = pd.factorize(cells)
    except (TypeError, NotImplementedError):
        raise TypeError(
            f"Column {name!r} holds compound values; a cell of this argument must be a string, "
            "a number or a date."
        ) from None
    texts = np.array([*map(_as_text, levels.tolist()), ""], dtype=object)  # code -1 is a gap
    if not categorical and (column := _as_quantities(name, texts, codes)):
        return (
            Column(column.values, "time", time_kind="duration")
            if isinstance(levels[0], timedelta)
            else column
        )
    merged, labels = pd.factorize(np.where([text in spelling.GAPS for text in texts], None, texts))
    return Column(np.where(merged < 0, np.nan, merged)[codes], "category", _lookalikes(labels), tuple(labels))


def _as_text(cell: Any) -> str:
    """A cell as text. Cells that differ only in spacing, or in how accents are encoded, give the same."""
    if isinstance(cell, bytes):
        cell = cell.decode(errors="backslashreplace")
    if isinstance(cell, str):
        return normalize("NFC", " ".join(cell.split()))
    if isinstance(cell, timedelta):
        return repr(cell.total_seconds())
    if isinstance(cell, date | time):
        return cell.isoformat()
    is_fraction = isinstance(cell, Real | Decimal) and not isinstance(cell, Integral)
    return repr(float(cell)) if is_fraction else str(cell)


def _lookalikes(levels: Iterable[str]) -> tuple[str, ...]:
    seen: dict[str, str] = {}
    for level in levels:
        if (
            first := seen.setdefault(re.sub(r"[\s.,]", "", normalize("NFKC", level).casefold()), level)
        ) != level:
            return first, level
    return ()


def _as_quantities(name: Name, texts: NDArray[Any], codes: NDArray[np.intp]) -> Column | None:
    """The column as numbers or times, if most cells or most distinct cells are. The rest must be gaps."""
    filled = np.array([text.casefold() not in spelling.NUMBER_GAPS for text in texts])
    for kind, read in _READERS.items():
        readings = np.full(len(texts), np.nan)
        readings[filled] = read(name, texts[filled].tolist())
        values = readings[codes]
        stray = filled[codes] & np.isnan(values)
        most_cells = np.count_nonzero(~np.isnan(values)) >= max(1, stray.sum())
        most_levels = np.count_nonzero(~np.isnan(readings)) > max(_FEW_LEVELS, filled.sum() / 2)
        if not (most_cells or most_levels):
            continue
        if stray.any():
            raise ValueError(
                f"Column {name!r} holds {kind}s, but data row {stray.argmax() + 1} has "
                f"{texts[codes[stray.argmax()]]!r}: correct that cell, "
                "exclude the column, or declare it categorical."
            )
        if kind == "number":
            return Column(values, kind)
        is_clock = re.match(r"\d+:", texts[filled][0])
        return Column(values, kind, time_kind="time of day" if is_clock else "instant")
    spelling.refuse_units(name, texts[filled].tolist())
    return None
