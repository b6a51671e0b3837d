"""Numbers, dates and gaps as people write them. What can be read in two ways is refused."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from germane.arguments import Name

GAPS = frozenset({"", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null"})
# Among words these could be a level, but not among numbers.
NUMBER_GAPS = frozenset({gap.casefold() for gap in GAPS} | {"none", "n.a.", ".", "-", "--", "–", "—", "\\n"})

_DECORATION = re.compile(r"[$€£¥₹%]|(?<=\d)[\s'’](?=\d{3}(?!\d))")
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?:(?:(?:[1-9]\d{{0,2}}(?:[{other}]\d{{2,3}})*[{other}]\d{{3}}|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:e[+-]?\d+)?|inf|infinity)",
        re.IGNORECASE,
    )
    for mark, other in (".,", ",.")
}
_WITH_UNIT = re.compile(r"[<>~≤≥]?\s*[+-]?\d+(?:[.,]\d+)*\s*([^\d\s]{0,8}\d?)")

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_CLOCK = re.compile(r"(\d{1,3}):(\d\d)(?::(\d\d(?:\.\d+)?))?")
_YEAR_FIRST = re.compile(r"\d{4}([-/.])\d\d?\1\d\d?(?:[ T].*)?|\d{4}-\d\d")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)((?:,? .*)?)")
_YEAR_AT_EITHER_END = re.compile(r"\d\d-\d\d-\d\d(?: .*)?")
_NAMED_MONTH = re.compile(
    rf"(?:[a-z]+,? )?(?:\d\d?\.?[- ]?{_MONTH}[-, ]*\d\d|{_MONTH} \d\d?,? \d\d|{_MONTH}[- ]\d{{4}}).*",
    re.IGNORECASE,
)


def numbers(name: Name, texts: Sequence[str], decimal: str | None = None) -> NDArray[np.float64]:
    """The number in each text, or NaN. Unless given, the decimal mark is the one that fits more of them.

    >>> numbers("price", ["1.234,5 €", "−7,25", "free"]).tolist()
    [1234.5, -7.25, nan]
    """
    bare = [_undecorated(text) for text in texts]
    if decimal:
        return _with_mark(bare, decimal)
    point = _with_mark(bare, ".")
    if not any("," in text for text in bare):
        return point
    comma = _with_mark(bare, ",")
    lead = np.isnan(comma).sum() - np.isnan(point).sum()
    if lead == 0 and (differ := ~np.isnan(point + comma) & (point != comma)).any():
        raise ValueError(
            f"In column {name!r}, the comma in {texts[differ.argmax()]!r} may mark decimals or thousands: "
            "write the numbers without separators or, for a file, give --decimal."
        )
    return point if lead >= 0 else comma


def shows_decimal(text: str, mark: str) -> bool:
    """Whether `text` is a number only if `mark` is the decimal mark."""
    bare = _undecorated(text)
    return [other for other, pattern in _NUMBER.items() if pattern.fullmatch(bare)] == [mark]


def _undecorated(text: str) -> str:
    """Without currency and percent signs or spaces between thousands, and with a plain minus in front."""
    text = _DECORATION.sub("", text).strip().replace("−", "-")
    return f"-{text[1:-1].strip()}" if text[:1] == "(" and text[-1:] == ")" else text


def _with_mark(texts: Sequence[str], mark: str) -> NDArray[np.float64]:
    plain = str.maketrans({",": None, ".": None} | {mark: "."})
    return np.array([float(t.translate(plain)) if _NUMBER[mark].fullmatch(t) else np.nan for t in texts])


def refuse_units(name: Name, texts: Sequence[str]) -> None:
    """Refuse measurements such as '12.5 kg', which would otherwise pass for categories or identifiers."""
    units = {match and match[1] for match in map(_WITH_UNIT.fullmatch, texts)}
    if len(texts) > 20 and None not in units and len(units) <= 3:
        raise ValueError(
            f"Column {name!r} holds numbers with units, such as {texts[0]!r}: "
            "remove the units, exclude the column, or declare it categorical."
        )


def times(name: Name, texts: Sequence[str]) -> NDArray[np.float64]:
    """The date or time of day in each text, in seconds, or NaN.

    >>> times("day", ["13/01/1970", "02/01/1970"]) / 86400
    array([12.,  1.])
    """
    clocks = [_CLOCK.fullmatch(text) for text in texts]
    if any(clocks):
        return np.array(
            [np.dot([*map(float, c.groups("0"))], (3600, 60, 1)) if c else np.nan for c in clocks]
        )
    day_first = _dates([_unambiguous(text, day_first=True) for text in texts])
    if not any(map(_YEAR_LAST.fullmatch, texts)):
        return day_first
    month_first = _dates([_unambiguous(text, day_first=False) for text in texts])
    lead = np.isnan(month_first).sum() - np.isnan(day_first).sum()
    doubtful = (lead == 0) & (np.abs(day_first - month_first) > 0)
    doubtful |= ~np.isnan(day_first) & [bool(_YEAR_AT_EITHER_END.fullmatch(text)) for text in texts]
    if doubtful.any():
        raise ValueError(
            f"In column {name!r}, the order of day, month and year in {texts[doubtful.argmax()]!r} is "
            "unclear: write the dates as in 2024-12-31."
        )
    return day_first if lead >= 0 else month_first


def _unambiguous(text: str, *, day_first: bool) -> str | None:
    """A date in a form that has one reading; None for what does not look like a date."""
    if match := _YEAR_LAST.fullmatch(text):
        first, separator, second, year, rest = match.groups()
        day, month = (first, second) if day_first or separator == "." else (second, first)
        century = "" if len(year) == 4 else "20" if int(year) < 69 else "19"  # as POSIX reads them
        return f"{century}{year}-{month:0>2}-{day:0>2}{rest}" if int(month) <= 12 else None
    return text if _YEAR_FIRST.fullmatch(text) or _NAMED_MONTH.fullmatch(text) else None


def _dates(texts: Sequence[Any]) -> NDArray[np.float64]:
    import pandas as pd

    if not any(texts):
        return np.full(len(texts), np.nan)
    dates = pd.to_datetime(texts, format="mixed", utc=True, errors="coerce")
    return seconds(dates.tz_convert(None).to_numpy())


def seconds(times: NDArray[Any]) -> NDArray[np.float64]:
    """The durations, or the instants since 1970, in a numpy array of times."""
    return (times - np.datetime64(0, "s") if times.dtype.kind == "M" else times) / np.timedelta64(1, "s")
