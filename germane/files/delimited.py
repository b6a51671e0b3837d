"""Text files: which delimiter, which line is the header, and which decimal mark."""

import csv
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from io import TextIOWrapper
from itertools import chain, islice
from typing import IO, Any

import numpy as np
import pandas as pd
from attrs import frozen

from germane.files.source import Source, filled, find_header, skipped_title, tidy, usual_width
from germane.table import spelling
from germane.table.inputs import MAX_CELLS, MAX_ROWS, check_size

_DELIMITERS = ("\t", ";", ",", "|", " ")
_HEAD_LINES, _HEAD_CHARACTERS = 300, 2**21  # how much of a file settles its layout
_HEAD_CELLS = 20_000  # and its decimal mark
_WIDE = 1000  # columns from which pandas reads a file faster whole than in pieces
_EITHER_MARK = re.compile(r"[+-]?[1-9]\d{0,2}\.\d{3}")

Opener = Callable[[], IO[bytes]]


@frozen
class _Head:
    """The start of a file, cut at one delimiter. `ends` holds the line on which each row ends."""

    delimiter: str
    rows: list[list[str]]
    ends: list[int]
    header_row: int
    names_target: bool

    @property
    def header(self) -> list[str]:
        return self.rows[self.header_row]

    @property
    def body(self) -> list[list[str]]:
        return [row for row in self.rows[self.header_row + 1 :] if filled(row)]

    def merit(self) -> tuple[bool, ...]:
        """Higher for a likelier delimiter."""
        width, count = usual_width(self.body)
        fits = width > 1 and abs(len(self.header) - width) <= 1 and 2 * count > len(self.body)
        return self.names_target, fits, len(self.header) > 1


@frozen
class _Body:
    """The lines under the header. It can be read again, in other ways."""

    opener: Opener
    encoding: str
    delimiter: str
    start: int
    width: int

    @contextmanager
    def _lines(self) -> Iterator[IO[str]]:
        with TextIOWrapper(self.opener(), self.encoding) as text:  # type: ignore[type-var]
            for _ in range(self.start):
                text.readline()
            yield text

    def parse(self, **options: Any) -> pd.DataFrame:
        with self._lines() as text, warnings.catch_warnings():
            warnings.simplefilter("error", pd.errors.ParserWarning)
            warnings.simplefilter("error", pd.errors.DtypeWarning)
            layout = {"sep": self.delimiter, "names": range(self.width), "index_col": False}
            options = {"low_memory": self.width < _WIDE, **options}
            try:
                return pd.read_csv(text, skipinitialspace=True, keep_default_na=False, **layout, **options)
            except pd.errors.DtypeWarning:  # read in pieces, a column came out as numbers here and text there
                return self.parse(**options | {"low_memory": False})
            except (pd.errors.ParserError, pd.errors.ParserWarning):
                self.check_widths()
                raise ValueError("The file has a quotation mark that is never closed.") from None

    def check_widths(self, least: int = 0) -> None:
        """Refuse a line with cells too many or too few, since those after it are in the wrong columns."""
        with self._lines() as text, suppress(csv.Error):
            reader = csv.reader(text, delimiter=self.delimiter, skipinitialspace=True)
            for row in reader:
                if len(row) > self.width or (len(row) < least and len(filled(row)) > 1):
                    raise ValueError(
                        f"Line {self.start + reader.line_num} has {len(row)} cells, but the header has "
                        f"{least or self.width}: look there for a lost or unquoted {self.delimiter!r}."
                    )


def read_delimited(opener: Opener, target: str, *, decimal: str | None, encoding: str) -> Source:
    """The table in a text file."""
    with TextIOWrapper(opener(), encoding) as text:  # type: ignore[type-var]
        lines = text.readlines(_HEAD_CHARACTERS)[:_HEAD_LINES]
        lines += islice(text, max(0, 10 - len(lines)))
    head = _best_head(lines, target)
    start = head.ends[head.header_row]
    header = _full_header(head, lines[start:])
    _check_length(opener, len(header), start)
    mark = decimal or _decimal_mark(head)
    body = _Body(opener, encoding, head.delimiter, start, len(header))
    cells = body.parse(na_values=sorted(spelling.GAPS), decimal=mark or ".")
    named = max((j + 1 for j, name in enumerate(header) if name.strip()), default=1)
    if cells[named - 1].isna().any():
        body.check_widths(least=named)
    frame, places, notes = tidy(cells, header)
    place_of = dict(zip(frame.columns, places, strict=True))

    def as_written(names: list[str]) -> pd.DataFrame:
        columns = [place_of[name] for name in names]
        written = body.parse(dtype=str, na_filter=False, usecols=columns)
        return written.loc[frame.index, columns].set_axis(names, axis=1)

    notes = skipped_title(head.rows[: head.header_row]) + notes
    return Source(_with_numbers(frame, mark), target, tuple(notes), as_written, head.delimiter)


def _best_head(lines: list[str], target: str) -> _Head:
    if any("\0" in line for line in lines):
        raise ValueError("The file is not plain text; if it is UTF-16, give --encoding utf-16.")
    heads = [head for delimiter in _DELIMITERS if (head := _cut(lines, delimiter, target))]
    if not any(map(str.strip, lines)) or not heads:
        raise ValueError("The file holds no table.")
    return max(heads, key=_Head.merit)


def _cut(lines: list[str], delimiter: str, target: str) -> _Head | None:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows, ends = [], []
    with suppress(csv.Error):  # at the wrong delimiter, a line of a wide table is one overlong cell
        for row in reader:
            rows.append(row)
            ends.append(reader.line_num)
    return _Head(delimiter, rows, ends, *find_header(rows, target)) if rows else None


def _full_header(head: _Head, lines: list[str]) -> list[str]:
    """The header, with an empty name for a column that it leaves out."""
    longer = [row for row in head.body if len(row) > len(head.header)]
    if longer and not any(filled(row[len(head.header) :]) for row in longer):  # lines end in delimiters
        return head.header + [""] * (max(map(len, longer)) - len(head.header))
    has_one_more = bool(longer) and all(len(row) == len(head.header) + 1 for row in head.body)
    # R's write.table writes row names under no heading. An unquoted decimal comma must not pass for that.
    if has_one_more and (head.delimiter in "\t;|" or lines[0].startswith('"')):
        return ["", *head.header]
    return head.header


def _check_length(opener: Opener, width: int, start: int) -> None:
    """Refuse a file past the limits before it is in memory."""
    check_size(0, width)
    lines = -start
    with opener() as file:
        while lines <= min(MAX_ROWS, MAX_CELLS // width) and (piece := file.read(2**22)):
            lines += piece.count(b"\n")
    check_size(lines, width)


def _decimal_mark(head: _Head) -> str | None:
    """The decimal mark that the first cells show. None leaves it to each column."""
    cells = {cell.strip() for cell in islice(chain.from_iterable(head.body), _HEAD_CELLS)}
    marks = [mark for mark in ".," if any(mark in c and spelling.shows_decimal(c, mark) for c in cells)]
    doubtful = min(filter(_EITHER_MARK.fullmatch, cells), default=None)
    if doubtful and not marks and head.delimiter == ";":
        raise ValueError(
            f"The point in {doubtful!r} may mark decimals or thousands: give --decimal . or --decimal ,"
        )
    return marks[0] if len(marks) == 1 else None


def _with_numbers(frame: pd.DataFrame, mark: str | None) -> pd.DataFrame:
    """Read the numbers that pandas left as text, such as '1.234,5', now that the decimal mark is known."""
    for position in [j for j, dtype in enumerate(frame.dtypes) if dtype.kind == "O" and mark]:
        codes, levels = pd.factorize(frame.iloc[:, position])
        texts = [str(level).strip() for level in levels]
        numbers = spelling.numbers(frame.columns[position], texts, mark)
        unread = {text.casefold() for text, number in zip(texts, numbers, strict=True) if np.isnan(number)}
        if unread <= spelling.NUMBER_GAPS and not np.isnan(numbers).all():
            frame.isetitem(position, np.append(numbers, np.nan)[codes])
    return frame
