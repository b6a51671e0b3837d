"""How a text file is cut into cells: the way that makes a table of its first lines."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import product
from typing import Any, Literal, get_args

from attrs import frozen

from germane.files.header import Head, Header, usual
from germane.table import spelling

Quotes = Literal["doubled", "escaped", "plain"]

BLANKS = r"\s+"
_DELIMITERS = ("\t", ";", "|", ",", BLANKS, " ")  # in order of preference
_QUOTED = {"doubled": r'("[^"]*")', "escaped": r'("(?:[^"\\]|\\.)*")', "plain": "((?!))"}
_GLANCE_ROWS, _GLANCE_COLUMNS = 10, 50


@frozen
class Dialect:
    r"""A way to cut lines into cells.

    Attributes:
        delimiter: One character, or `BLANKS` for any run of spaces and tabs. With " ", two spaces in a row
            stand around an empty cell.
        quotes: Whether a quotation mark inside a cell is written "" or \", or no cell is quoted at all.
    """

    delimiter: str
    quotes: Quotes

    @property
    def is_prose(self) -> bool:
        return self.delimiter in (BLANKS, " ")

    @property
    def options(self) -> dict[str, Any]:
        """For `pandas.read_csv` and `csv.reader` alike."""
        return {
            "delimiter": self.delimiter,
            "skipinitialspace": self.delimiter != " ",
            "escapechar": "\\" if self.quotes == "escaped" else None,
            "quoting": csv.QUOTE_NONE if self.quotes == "plain" else csv.QUOTE_MINIMAL,
        }

    def rows(self, lines: Iterable[str]) -> Iterator[tuple[list[str], int]]:
        """Each row, and the line on which it ends."""
        options = self.options
        if self.delimiter == BLANKS:
            tab = re.compile(_QUOTED[self.quotes] + r"|\t")
            spaced = (tab.sub(lambda found: found[1] or " ", line).strip(" \n") + "\n" for line in lines)
            lines, options["delimiter"] = spaced, " "
        reader = csv.reader(lines, **options)
        with suppress(csv.Error):  # at the wrong delimiter, a line of a wide table is one overlong cell
            yield from ((row, reader.line_num) for row in reader)


@frozen(slots=False)
class Cut:
    """The first lines of a file in one dialect. `ends` holds the line on which each row ends."""

    dialect: Dialect
    head: Head
    ends: tuple[int, ...]
    header: Header

    @cached_property
    def body(self) -> list[Any]:
        return [row for row in self.head.rows[self.header.start :] if any(map(str.strip, row))]

    @cached_property
    def width(self) -> int:
        """The usual number of cells in a row of data."""
        return usual([len(row) for row in self.body])

    @cached_property
    def names(self) -> list[str]:
        """The cells of the header; without one, the positions."""
        if self.header.row is None:
            return [*map(str, range(self.width))]
        names = list(self.head.rows[self.header.row])
        while self.dialect.is_prose and not names[-1]:
            names.pop()
        return names[1:] if self.dialect.is_prose and names[0] == "#" and len(names) > self.width else names

    @property
    def first_line(self) -> int:
        """How many lines stand above the data."""
        return self.ends[self.header.start - 1] if self.header.start else 0

    @cached_property
    def merit(self) -> tuple[float, ...]:
        """Higher for a likelier dialect."""
        widths = [len(row) for row in self.body]
        regular = widths.count(self.width)
        is_table = self.width > 1 and 2 * regular > len(widths)
        glance = [row[:_GLANCE_COLUMNS] for row in self.body[:_GLANCE_ROWS]]
        return (
            self.header.names_target,
            is_table and abs(len(self.names) - self.width) <= 1,
            is_table,
            len(self.names) > 1,
            2 * sum(any(map(_is_several, row)) for row in glance) < len(glance),
            any(spelling.is_number(cell) for row in glance for cell in row),
            regular + widths.count(1) == len(widths),
            -_DELIMITERS.index(BLANKS if self.dialect.is_prose else self.dialect.delimiter),
            regular / max(1, len(widths)),
            regular,
        )


def _is_several(cell: str) -> bool:
    """Whether a cell is really several: a run of numbers and gaps, or one of them set well apart."""
    parts = re.split(r"[\s;|]+", cell.strip(), maxsplit=_GLANCE_COLUMNS)[:_GLANCE_COLUMNS]
    are_values = [spelling.is_number(part) or part in spelling.GAPS for part in parts]
    is_run = all(are_values) or ("  " in cell.strip() and any(are_values))
    return len(parts) > 1 and is_run and not spelling.is_number(cell)


def likeliest_cuts(lines: list[str], target: str, header: bool | None) -> list[Cut]:
    """The likeliest cut, then those that give the same rows: only later lines can tell these apart."""
    text = "".join(lines)
    found: dict[Dialect, Cut] = {}
    for delimiter, quotes in product(_DELIMITERS, get_args(Quotes)):
        dialect, usual_quotes = Dialect(delimiter, quotes), found.get(Dialect(delimiter, "doubled"))
        if delimiter != BLANKS and delimiter not in text:
            continue
        if usual_quotes and {"escaped": "\\", "plain": '"'}[quotes] not in text:
            found[dialect] = Cut(dialect, usual_quotes.head, usual_quotes.ends, usual_quotes.header)
        elif cut := list(dialect.rows(lines)):
            head = Head([row for row, _ in cut], dialect.is_prose)
            found[dialect] = Cut(dialect, head, tuple(end for _, end in cut), head.header(target, header))
    escapes = bool(re.search(r'\\"(?![,;|\t\r\n])', text))
    cuts = sorted(
        found.values(), key=lambda c: (c.merit, escapes and c.dialect.quotes == "escaped"), reverse=True
    )
    return [cut for cut in cuts if (cut.merit, cut.body) == (cuts[0].merit, cuts[0].body)]
