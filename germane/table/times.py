"""Dates, times of day and durations as people write them, in seconds."""

import re
from collections.abc import Sequence
from datetime import date
from functools import cache
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from germane.arguments import Name

TimeKind = Literal["instant", "duration", "time of day"]
Values = NDArray[np.float64]

_DAY = 86_400
_EPOCH = date(1970, 1, 1).toordinal()
_FIRST_OF_LAST_CENTURY = 30  # as in Excel, the years 30 to 99 are 1930 to 1999
_LEAP_YEAR = "2000"  # for days that come without a year
_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {
    name[:length]: number for number, name in enumerate(_MONTHS.split(), 1) for length in (3, 4, 9)
}
_HOURS_FROM_UTC = {
    **{"Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2},
    **{"EET": 2, "EEST": 3, "MSK": 3, "JST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13},
    **{"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
}

_ENDING = (
    r"(?: ?(?P<half>[AaPp])\.? ?[Mm]\.?)?(?: ?(?:h|hrs|Uhr))?"
    r"(?: ?(?P<zone>Z|[A-Z]{2,4}T|UTC|MESZ|MEZ|MSK))?(?: ?(?P<sign>[+-])(?P<zh>\d\d?):?(?P<zm>\d\d)?)?"
    r"(?P<year> \d{4})?"
)
_BEFORE = r"(?:(?P<day>.{5,}?)(?:,? (?:at )?|[T_:]))??"
_CLOCKS = [
    re.compile(pattern + _ENDING)
    for pattern in (
        r"(?P<day>\d{8})[:T_ -](?P<h>\d\d)(?P<m>\d\d)(?P<s>\d\d)?",
        _BEFORE + r"(?P<h>\d{1,3}):(?P<m>[0-5]\d)(?::(?P<s>[0-6]\d(?:[.,]\d+)?))?",
        _BEFORE + r"(?P<h>[01]?\d|2[0-4])(?:\.|h|(?<=[ T_]\d\d)-)(?P<m>[0-5]\d)(?:[.-](?P<s>[0-5]\d))?",
        _BEFORE + r"(?P<h>[01]?\d)(?= ?[AaPp]\.?[Mm])",
    )
]
_ELAPSED = re.compile(r"(?:([+-]?\d+) days?,?(?: \+?|$))?(?:(?:(\d+):)?(\d\d?):([0-5]\d(?:\.\d+)?))?(?<=.)")

_PARTS = {
    "Y": r"(?P<year>\d{4})",
    "C": r"(?P<year>(?:1[6-9]|2[01])\d\d)",  # where little else shows that this is a date
    "y": r"'?(?P<year>\d{4}|\d\d)",
    "m": r"(?P<month>\d\d?)",
    "b": rf"(?P<month>{'|'.join(_MONTH_NUMBERS)})\.?",
    "d": r"(?P<day>\d\d?)(?:st|nd|rd|th)?",
    "q": r"(?P<quarter>[1-4])",
    "_": r"[-/., ]{0,2}",
}
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"


def _forms(*layouts: str) -> list[re.Pattern[str]]:
    return [re.compile(_WEEKDAY + re.sub(r"%(.)", lambda part: _PARTS[part[1]], f)) for f in layouts]


_CLEAR = _forms(
    *("%Y-%m-%d", "%Y/%m/%d", r"%Y\. ?%m\. ?%d\.?", "%Y年%m月%d日", r"%d\. ?%m\. ?%y\.?"),
    *("%d%_%b%_%y", "%b%_%d[-/, ]+%y", "%Y%_%b%_%d", "%b%_%Y", "%Y%_%b"),
    *(r"%Y-(?P<month>\d\d)", "%C[/m]%m", "%m[-/]%C", r"%C-?w(?P<week>\d\d)"),
    *("%y%_q%q", "q%q%_%y", "%qq%_%y", "%C%_h(?P<half>[12])", "h(?P<half>[12])%_%C"),
)
_COMPACT = _forms(r"%C(?P<month>\d\d)(?P<day>\d\d)")  # without a time of day, this is a number
_DAY_FIRST = _CLEAR + _forms("%d/%m/%y", "%d-%m-%y", "%b%_%y", "%d%_%b")
_MONTH_FIRST = _CLEAR + _forms("%m/%d/%y", "%m-%d-%y", "%b%_%d", "%y%_%b")
_ALL_NUMERALS = re.compile(r"\d\d?[-/]\d\d?[-/]")
_YEAR_AT_EITHER_END = re.compile(r"\d\d-\d\d-\d\d(?!\d)")
_DOTTED = re.compile(r"\d\d?\.\d\d\.\d\d")


class Times(NamedTuple):
    """Seconds, or NaN for a text that is no time; what they measure; and a text whose year had two digits."""

    seconds: Values
    kind: TimeKind
    short_year: str | None = None


class _Stamp(NamedTuple):
    """A text cut into its date, its time of day in UTC, and the name of a zone whose offset is unknown."""

    day: str
    clock: float | None = None
    unknown_zone: str | None = None


def times(name: Name, texts: Sequence[str]) -> Times:
    """The time in each text, by the one reading that fits most of them.

    >>> times("day", ["13/01/1970", "02/01/1970"]).seconds / 86400
    array([12.,  1.])
    """
    stamps = [_stamp(text) for text in texts]
    if len(zones := sorted({stamp.unknown_zone for stamp in stamps} - {None}, key=str)) > 1:
        raise ValueError(
            f"Column {name!r} mixes the time zones {zones[0]} and {zones[1]}: write offsets, as in +01:00."
        )
    clocks = np.array([np.nan if stamp.day else stamp.clock for stamp in stamps], dtype=float)
    instants = _instants(name, texts, stamps)
    if not np.isnan(instants.seconds).any():
        return instants
    readings = [
        instants,
        Times(clocks, "duration" if (clocks >= 2 * _DAY).any() else "time of day"),
        Times(np.array([_elapsed(text) for text in texts]), "duration"),
    ]
    return min(readings, key=lambda reading: np.isnan(reading.seconds).sum())


def is_time(text: str) -> bool:
    """Whether `text` is a time in some reading."""
    day, clock, _ = _stamp(text)
    return (
        (clock is not None and not day)
        or any(form.fullmatch(day.lower()) for form in (*_DAY_FIRST, *_MONTH_FIRST, *_COMPACT))
        or bool(_ELAPSED.fullmatch(text))
    )


def seconds(times: NDArray[Any]) -> Values:
    """The durations, or the instants since 1970, in a numpy array of times."""
    return (times - np.datetime64(0, "s") if times.dtype.kind == "M" else times) / np.timedelta64(1, "s")


def _stamp(text: str) -> _Stamp:
    match = next(filter(None, (clock.fullmatch(text) for clock in _CLOCKS)), None)
    if not match:
        return _Stamp(text)
    part = match.groupdict("")
    hours = int(part["h"]) % 12 + 12 * (part["half"] in "Pp") if part["half"] else int(part["h"])
    local = 3600 * hours + 60 * int(part.get("m") or 0) + float(part.get("s", "").replace(",", ".") or 0)
    if part["sign"]:
        offset = (3600 * int(part["zh"]) + 60 * int(part["zm"] or 0)) * int(part["sign"] + "1")
        return _Stamp(part["day"] + part["year"], local - offset)
    zone = part["zone"] or "UTC"
    clock = local - 3600 * _HOURS_FROM_UTC.get(zone, 0)
    return _Stamp(part["day"] + part["year"], clock, None if zone in _HOURS_FROM_UTC else zone)


def _elapsed(text: str) -> float:
    match = _ELAPSED.fullmatch(text)
    return float(np.dot([*map(float, match.groups("0"))], (_DAY, 3600, 60, 1))) if match else np.nan


def _instants(name: Name, texts: Sequence[str], stamps: Sequence[_Stamp]) -> Times:
    # 10.03.04 is a date as well as a time of day
    stamps = [_Stamp(t) if _DOTTED.fullmatch(t) else stamp for t, stamp in zip(texts, stamps, strict=True)]
    usual = _in_forms(texts, stamps, _DAY_FIRST)
    if all(text[:4].isdecimal() for text in texts):  # the year comes first
        return usual
    other = _in_forms(texts, stamps, _MONTH_FIRST)
    lead = np.isnan(other.seconds).sum() - np.isnan(usual.seconds).sum()
    differ = (lead == 0) & (np.abs(usual.seconds - other.seconds) > 0)
    for text, differs, value in zip(texts, differ, usual.seconds, strict=True):
        if (differs and _ALL_NUMERALS.match(text)) or (_YEAR_AT_EITHER_END.match(text) and value == value):
            raise ValueError(
                f"In column {name!r}, the order of day, month and year in {text!r} is unclear: "
                "write the dates as in 2024-12-31, or exclude the column."
            )
    if differ.any() and _is_sorted(other.seconds) and not _is_sorted(usual.seconds):
        return other  # Jan-24 is a month and 24-Jan a day, as in Excel, unless the rows run the other way
    return usual if lead >= 0 else other


def _is_sorted(values: Values) -> bool:
    steps = np.diff(values[~np.isnan(values)])
    return len(steps) >= 12 and bool((steps >= 0).all() or (steps <= 0).all())  # fewer may be so by chance


def _in_forms(texts: Sequence[str], stamps: Sequence[_Stamp], forms: list[re.Pattern[str]]) -> Times:
    @cache
    def midnight(day: str, has_clock: bool) -> tuple[float, bool]:
        tried = (form.fullmatch(day.lower()) for form in (forms + _COMPACT if has_clock else forms))
        parts = match.groupdict() if (match := next(filter(None, tried), None)) else {}
        return _midnight(parts) if parts else np.nan, len(parts.get("year", "")) == 2

    days = [midnight(stamp.day, stamp.clock is not None) for stamp in stamps]
    values = np.array([start + (stamp.clock or 0) for (start, _), stamp in zip(days, stamps, strict=True)])
    return Times(
        values, "instant", next((t for t, (_, short) in zip(texts, days, strict=True) if short), None)
    )


def _midnight(parts: dict[str, str]) -> float:
    """The start of the day, week, month, quarter or half year that `parts` name."""
    year = int(digits := parts.get("year", _LEAP_YEAR))
    if len(digits) == 2:
        year += 1900 if year >= _FIRST_OF_LAST_CENTURY else 2000
    first = 3 * int(parts.get("quarter", 1)) + 6 * int(parts.get("half", 1)) - 8
    month = _MONTH_NUMBERS.get(parts.get("month", "")) or int(parts.get("month", first))
    try:
        if "week" in parts:
            return _DAY * (date.fromisocalendar(year, int(parts["week"]), 1).toordinal() - _EPOCH)
        return _DAY * (date(year, month, int(parts.get("day", 1))).toordinal() - _EPOCH)
    except ValueError:
        return np.nan
