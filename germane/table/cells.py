"""What the cells of one column mean: numbers, times or categories."""

from collections.abc import Callable, Sequence
from datetime import date, time, timedelta
from decimal import Decimal
from numbers import Integral, Real
from typing import Any, Literal, NamedTuple
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from germane.arguments import Name
from germane.table import spelling, times
from germane.table.codes import Codes
from germane.table.levels import lookalikes, merged_spellings
from germane.table.times import TimeKind
from germane.wording import listed

Kind = Literal["number", "time", "category"]
Values = NDArray[np.float64]

_R_INTEGER_NA = np.iinfo(np.int32).min  # reticulate hands R's integer NA over as this value
_FEW_LEVELS = 10  # so many numerals among words may be just more levels
_GLANCE = 50  # cells that rule out reading a column of words as numbers or times
_NO_CODES = Codes()


class Column(NamedTuple):
    """A column as numbers, with NaN for gaps.

    Attributes:
        values: Numbers, times in seconds (instants since 1970, in UTC), or the level codes 0, 1, ….
        levels: The label of each level code. Every level occurs; those of a factor keep their order.
        ordered: Whether the column is a factor whose levels are declared to rise in that order.
        time_kind: What the seconds of a time column measure.
        notes: What was decided in reading it.
    """

    values: Values
    kind: Kind
    levels: tuple[str, ...] = ()
    ordered: bool = False
    time_kind: TimeKind | None = None
    notes: tuple[str, ...] = ()


def interpret(name: Name, cells: Any, *, categorical: bool = False, na: Codes = _NO_CODES) -> Column:
    """The meaning of a numpy array or a pandas series.

    In a column of numbers, the numbers in `na` stay: `Codes.blank` takes them from all columns at once.
    """
    kind, is_array = cells.dtype.kind, isinstance(cells, np.ndarray)
    if kind == "c":
        raise ValueError(f"Column {name!r} holds complex numbers, which have no order.")
    if kind == "i" and is_array and (cells == _R_INTEGER_NA).any():
        cells = np.where(cells == _R_INTEGER_NA, np.nan, cells)
    if kind in "fiu" and not categorical:
        return Column(cells if is_array else cells.to_numpy(float, na_value=np.nan), "number")
    if cells.dtype.name == "category":
        return _from_factor(name, cells, na)
    if cells.dtype.name.startswith("period") and not categorical:
        return interpret(name, cells.dt.start_time)
    if kind in "mM" and not categorical:
        seconds = times.seconds(cells if is_array else _naive_times(cells))
        return Column(seconds, "time", time_kind="instant" if kind == "M" else "duration")
    return _from_distinct(name, cells, categorical or kind == "b", na)


def _naive_times(series: Any) -> NDArray[Any]:
    """Times that have a zone, or are held by Arrow, as a numpy array in UTC."""
    has_zone = getattr(getattr(series.dtype, "pyarrow_dtype", series.dtype), "tz", None)
    local = series.dt.tz_convert(None) if has_zone else series
    return local.astype(f"{series.dtype.kind}8[us]").to_numpy()


def _from_factor(name: Name, cells: Any, na: Codes) -> Column:
    factor = cells.array.remove_unused_categories()
    labels = [None if _is_named(text, na) else text for text in map(_as_text, factor.categories)]
    return _as_category(name, labels, factor.codes)._replace(ordered=bool(factor.ordered))


def _from_distinct(name: Name, cells: Any, categorical: bool, na: Codes) -> Column:
    """Read each distinct cell once, and spread the readings over the rows. Code -1 is a gap."""
    import pandas as pd

    try:
        codes, uniques = pd.factorize(cells)
    except (TypeError, NotImplementedError):
        raise TypeError(
            f"Column {name!r} holds compound values; a cell of this argument must be a string, "
            "a number or a date."
        ) from None
    distinct = list(uniques) if uniques.dtype.kind in "mM" else uniques.tolist()
    if not categorical and distinct and all(map(_is_real, distinct)):
        return Column(np.array([*distinct, np.nan], dtype=float)[codes], "number")
    texts = [
        "" if text in na.texts and not spelling.is_number(text) else text for text in map(_as_text, distinct)
    ]
    if not categorical and (column := _as_quantities(name, distinct, texts, codes)):
        return column
    return _as_category(name, [None if t in spelling.GAPS or _is_named(t, na) else t for t in texts], codes)


def _is_real(cell: Any) -> bool:
    return type(cell) is float or (
        isinstance(cell, Real | Decimal) and not isinstance(cell, bool | np.timedelta64)
    )


def _is_named(label: str, na: Codes) -> bool:
    """Whether the user calls this level a gap. Whole numbers beside gaps are often held as floats."""
    return label in na.texts or label.removesuffix(".0") in na.texts


def _as_text(cell: Any) -> str:
    """A cell as text. Cells that differ only in spacing, or in how accents are encoded, give the same."""
    if isinstance(cell, bytes):
        cell = cell.decode(errors="backslashreplace")
    if isinstance(cell, str):
        return normalize("NFC", " ".join(cell.split()))
    if isinstance(cell, np.datetime64 | np.timedelta64):
        cell = cell.astype(f"{cell.dtype.kind}8[us]").item()
    if isinstance(cell, timedelta):
        return f"{cell.days} days {timedelta(seconds=cell.seconds, microseconds=cell.microseconds)}"
    if isinstance(cell, date | time):
        return cell.isoformat()
    if hasattr(cell, "start_time"):  # a period of pandas
        return cell.start_time.isoformat()
    return repr(float(cell)) if _is_real(cell) and not isinstance(cell, Integral) else str(cell)


def _as_category(name: Name, labels: Sequence[str | None], codes: NDArray[Any]) -> Column:
    import pandas as pd

    same = merged_spellings(label for label in labels if label)
    merged, levels = pd.factorize(
        np.array([*(same.get(t, t) if t else t for t in labels), None], dtype=object)
    )
    notes = []
    if same:
        later, first = next(iter(same.items()))
        notes.append(
            f"In {name!r}, levels that differ only in capitals count as one: {first!r} and {later!r}."
        )
    if alike := lookalikes(levels):
        notes.append(f"In {name!r}, these count as two levels: {listed(alike)}.")
    values = np.where(merged < 0, np.nan, merged)[codes]
    return Column(values, "category", levels=tuple(levels), notes=tuple(notes))


def _as_quantities(
    name: Name, distinct: list[Any], texts: list[str], codes: NDArray[np.intp]
) -> Column | None:
    """The column as numbers or times, if most cells or most distinct cells are. The rest must be gaps."""
    filled = np.array([*(not spelling.is_gap(text) for text in texts), False])
    places, rows = np.flatnonzero(filled), codes[filled[codes]]
    glance = {texts[i] for some in (places, rows) for i in some[:: max(1, len(some) // _GLANCE)]}
    for looks_right, read in _READERS:
        if not any(map(looks_right, glance)):
            continue
        column = read(name, distinct, texts)
        readings = np.append(column.values, np.nan)
        values = readings[codes]
        stray = filled[codes] & np.isnan(values)
        most_cells = np.count_nonzero(~np.isnan(values)) >= max(1, stray.sum())
        most_levels = np.count_nonzero(~np.isnan(readings)) > max(_FEW_LEVELS, len(places) / 2)
        if not (most_cells or most_levels):
            continue
        if stray.any():
            raise ValueError(
                f"Column {name!r} holds {column.kind}s, but data row {stray.argmax() + 1} has "
                f"{texts[codes[stray.argmax()]]!r}: correct that cell, name it as a gap (na, or --na), "
                "exclude the column, or declare it categorical."
            )
        return column._replace(values=values)
    spelling.refuse_units(name, [texts[i] for i in places])
    return None


def _numbers(name: Name, distinct: list[Any], texts: list[str]) -> Column:
    """Cells that are numbers already say nothing of the decimal mark of those that are text."""
    values = np.array([cell if _is_real(cell) else np.nan for cell in distinct], dtype=float)
    written = [i for i, cell in enumerate(distinct) if texts[i] and not _is_real(cell)]
    values[written] = spelling.numbers(
        name, [distinct[i] if isinstance(distinct[i], str) else texts[i] for i in written]
    )
    return Column(values, "number")


def _times(name: Name, distinct: list[Any], texts: list[str]) -> Column:
    seconds, time_kind, short_year = times.times(name, texts)
    note = f"In {name!r}, years of two digits, as in {short_year!r}, are taken to lie from 1930 to 2029."
    return Column(seconds, "time", time_kind=time_kind, notes=(note,) if short_year else ())


_READERS: list[tuple[Callable[[str], bool], Callable[[Name, list[Any], list[str]], Column]]] = [
    (spelling.is_number, _numbers),
    (times.is_time, _times),
]
