"""Text files: from their lines to columns under the right names."""

import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from io import StringIO, TextIOWrapper
from itertools import islice
from typing import IO, Any, Self

import numpy as np
import pandas as pd
from attrs import evolve, frozen

from germane.files.dialect import Cut, likeliest_cuts
from germane.files.header import HEAD_ROWS, filled
from germane.files.marks import file_mark, shown_mark
from germane.files.source import NOT_A_TABLE, Request, Source, no_header, tidy
from germane.table import spelling
from germane.table.inputs import MAX_CELLS, MAX_ROWS, check_size

_HEAD_CHARACTERS = 2**21  # of a wide file, that settle its layout
_WIDE = 1000  # columns from which pandas reads a file faster whole than in pieces
_OTHER_FORMATS = {
    "ARFF": re.compile(r"(?:\s*%.*\n)*\s*@relation\s", re.IGNORECASE),
    "libsvm": re.compile(
        r"(?:#.*\n)*[-+\d.,e]+(?: qid:\d+)?(?![ \t]\d+:\d\d\n)(?:[ \t]+\d+:[-+\d.eE]+)+[ \t]*[#\n]"
    ),
    "JSON": re.compile(r'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:|\s*\[\s*\['),
    "HTML or XML": re.compile(r"\s*<(?:\?xml|!doctype|html|table)[\s>]", re.IGNORECASE),
}
_REMARK = re.compile(r"[#*(]|[^\W\d]+:(?!\S)")
_QUOTED_ROW_NUMBER = re.compile(r'"\d+".*[\s,;|]-?\d')  # before numbers without quotes
_COUNTER = re.compile(r".*id|n[or]?\.?|index|row|obs|case|t|time|day|#", re.IGNORECASE)
_SPARSEST_SAMPLE = 10  # shuffled row numbers are those of a sample from at most so many times the rows
_DATE_THEN_TIME = re.compile(r"(?<!\S)\d{4}-\d\d-\d\d \d\d:\d\d")

Opener = Callable[[], AbstractContextManager[IO[bytes]]]


class _Misfit(ValueError):
    """The lines of a file do not make a table in this dialect."""


@frozen
class _Body:
    """The lines under the header, or the first `length` of them. They can be read again, in other ways."""

    opener: Opener
    encoding: str
    cut: Cut
    width: int
    length: int | None = None

    @contextmanager
    def lines(self) -> Iterator[IO[str]]:
        with _text(self.opener, self.encoding) as text:
            for _ in range(self.cut.first_line):
                text.readline()
            yield text if self.length is None else StringIO("".join(islice(text, self.length)))

    def parse(self, **options: Any) -> pd.DataFrame:
        with self.lines() as text, warnings.catch_warnings():
            warnings.simplefilter("error", pd.errors.ParserWarning)
            warnings.simplefilter("error", pd.errors.DtypeWarning)
            layout = {"names": range(self.width), "index_col": False, **self.cut.dialect.options}
            options = {"low_memory": self.width < _WIDE, **options}
            try:
                cells = pd.read_csv(text, keep_default_na=False, **layout, **options)
                return cells if self.width < _WIDE else cells.copy()  # which joins the columns in blocks
            except pd.errors.DtypeWarning:  # read in pieces, a column came out as numbers here and text there
                return self.parse(**options | {"low_memory": False})
            except (pd.errors.ParserError, pd.errors.ParserWarning):
                self.check_widths(0)
                raise _Misfit("The file has a quotation mark that is never closed.") from None

    def as_written(self, columns: list[int]) -> pd.DataFrame:
        return self.parse(dtype=str, na_filter=False, usecols=columns)[columns]

    def check_widths(self, least: int) -> None:
        """Refuse a line with cells too many or too few, since those after it are in the wrong columns."""
        with self.lines() as text:
            for row, line in self.cut.dialect.rows(text):
                if len(row) > self.width or (len(row) < least and len(filled(row)) > 1):
                    raise self.misfit(line, row)

    def before_remarks(self) -> tuple[Self, str] | None:
        """This without the sentences that follow the table, and how they start; None if there are none."""
        found, last, is_apart = None, 0, False
        with self.lines() as text:
            for row, line in self.cut.dialect.rows(text):
                cells = filled(row)
                if cells and (
                    spelling.is_number(cells[0])
                    or (len(row) == self.width and any(map(spelling.is_number, cells)))
                ):
                    found = None
                elif cells and not found and (is_apart or _REMARK.match(cells[0])):
                    found = evolve(self, length=last), cells[0]
                last, is_apart = line, not cells
        return found

    def misfit(self, line: int, row: list[str]) -> _Misfit:
        cut = self.cut
        expected = (
            f"the header has {len(cut.names)}" if cut.header.row is not None else f"most have {cut.width}"
        )
        if len(row) == cut.width != len(cut.names) and not cut.dialect.is_prose:
            advice = "give each column a name" + ", and quote numbers with a decimal comma" * (
                cut.dialect.delimiter == ","
            )
        elif cut.dialect.is_prose:
            advice = (
                "with spaces between them, cells that are empty or hold a space cannot be told apart; "
                "give each column a name, and save the table with commas or tabs"
            )
        else:
            advice = f"look there for a lost or unquoted {cut.dialect.delimiter!r}"
        return _Misfit(f"Line {cut.first_line + line} has {len(row)} cells, but {expected}: {advice}.")


def read_delimited(opener: Opener, request: Request) -> Source:
    """The table in a text file."""
    with _text(opener, request.codec) as text:
        lines = text.readlines(_HEAD_CHARACTERS)[:HEAD_ROWS]
        lines += islice(text, max(0, 10 - len(lines)))
    _check_is_table("".join(lines))
    cuts = likeliest_cuts(lines, request.target, request.header)
    if not cuts or not any(map(str.strip, lines)):
        raise ValueError("The file holds no table.")
    if cuts[0].header.row is None and request.header is None:
        raise no_header(request.target)
    _check_length(opener, max(1, len(cuts[0].names)), cuts[0].first_line)
    bodies = [_Body(opener, request.codec, cut, _full_width(cut)) for cut in cuts]
    errors = []
    for body in bodies:
        try:
            return _read(body, lines, request)
        except _Misfit as error:
            errors.append(error)
    if not (shorter := bodies[0].before_remarks()):
        raise errors[0]
    source = _read(shorter[0], lines, request)
    return evolve(source, notes=(*source.notes, f"Left out the text under the table, from {shorter[1]!r}."))


@contextmanager
def _text(opener: Opener, encoding: str) -> Iterator[IO[str]]:
    with opener() as stream, TextIOWrapper(stream, encoding) as text:  # type: ignore[type-var]
        yield text


def _check_is_table(head: str) -> None:
    if 4 * head.count("\0") > len(head):
        raise UnicodeError  # UTF-16 passes for UTF-8, with a NUL beside each letter
    for kind, start in _OTHER_FORMATS.items():
        if start.match(head):
            raise ValueError(NOT_A_TABLE.format(kind))


def _check_length(opener: Opener, width: int, start: int) -> None:
    """Refuse a file past the limits before it is in memory."""
    check_size(0, width)
    lines = -start
    with opener() as file:
        while lines <= min(MAX_ROWS, MAX_CELLS // width) and (piece := file.read(2**22)):
            lines += piece.count(b"\n")
    check_size(lines, width)


def _read(body: _Body, lines: list[str], request: Request) -> Source:
    cut, gaps = body.cut, sorted(spelling.GAPS)
    mark = request.decimal or shown_mark(cut.body)
    cells = body.parse(na_values=gaps, decimal=mark or ".")
    header = _aligned_names(body, cells, lines[cut.first_line :])
    if not mark and (mark := file_mark(cells, header, body.as_written, cut.dialect.delimiter)) == ",":
        cells = body.parse(na_values=gaps, decimal=mark)
    frame, places, notes = tidy(cells, header)
    place_of = dict(zip(frame.columns, places, strict=True))

    def as_written(names: list[str]) -> pd.DataFrame:
        return body.as_written([place_of[name] for name in names]).loc[frame.index].set_axis(names, axis=1)

    notes = cut.head.notes(cut.header) + notes
    return Source.of(frame, request, notes, mark, text=as_written, delimiter=cut.dialect.delimiter)


def _full_width(cut: Cut) -> int:
    """The number of columns, with those of rows that only run on into empty cells."""
    return max(1, len(cut.names), cut.width, *(len(row) for row in cut.body if not filled(row[cut.width :])))


def _aligned_names(body: _Body, cells: pd.DataFrame, lines: list[str]) -> list[str]:
    """A name for each column of `cells`, empty where the header has none, once every line is seen to fit."""
    cut, names, line = body.cut, body.cut.names, next(filter(str.strip, lines), "").strip()
    named = max((j + 1 for j, name in enumerate(names) if name.strip()), default=1)
    beyond = cells.iloc[:, named:].notna().to_numpy()
    reach = named + int(np.flatnonzero(beyond.any(axis=0)).max(initial=-1)) + 1
    if cut.width == len(names) + 1 and (filled(cut.body[0][len(names) :]) or _QUOTED_ROW_NUMBER.match(line)):
        reach = max(reach, cut.width)  # the last column may hold only gaps
    if reach > len(names):  # R's write.table writes row names under no heading
        if reach > len(names) + 1 or cut.width < reach or not _are_row_names(cells[0], cut, line):
            raise _first_overlong(body, len(names))
        names, named = ["", *names], named + 1
    elif (
        reach == named + 1 and beyond[:, 0].all() and names[0].strip() and _are_row_names(cells[0], cut, line)
    ):
        raise _Misfit(
            f"The header ends in {cut.dialect.delimiter!r}, so either the last column has no name or the "
            "first holds row names: name the last, or remove that sign."
        )
    if cells[named - 1].isna().any():
        body.check_widths(named)
    return names + [""] * (body.width - len(names))


def _first_overlong(body: _Body, width: int) -> _Misfit:
    with body.lines() as text:
        rows = body.cut.dialect.rows(text)
        row, line = next((entry for entry in rows if filled(entry[0][width:])), (body.cut.body[0], 1))
    return body.misfit(line, row)


def _are_row_names(first: pd.Series, cut: Cut, line: str) -> bool:
    """Whether the first column names the rows, and no cell that was cut in two explains one cell more."""
    first = first.dropna()
    if first.empty or not first.is_unique:
        return False
    if line.startswith('"'):
        return True
    if cut.dialect.is_prose and _DATE_THEN_TIME.search(line):
        return False
    if cut.dialect.delimiter == "," and re.search(r"\d,\d+(?:,|$)", line) and not shown_mark(cut.body):
        # A decimal comma may have made the extra cell, unless these are R's row numbers.
        return first.tolist() == [*range(1, len(first) + 1)] and not _COUNTER.fullmatch(cut.names[0].strip())
    if first.dtype.kind not in "iuf":
        return not spelling.is_number(str(first.iloc[0]))
    are_positions = first.is_monotonic_increasing or first.max() <= _SPARSEST_SAMPLE * len(first)
    return bool((first % 1 == 0).all() and first.min() >= 0 and are_positions)
