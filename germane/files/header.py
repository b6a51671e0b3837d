"""Which of the first rows of a file names the columns, and where the data begin."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import pairwise, takewhile
from typing import NamedTuple

from attrs import frozen

from germane.table import spelling, times
from germane.table.inputs import name_key
from germane.wording import counted, listed

Row = Sequence[str]

HEAD_ROWS = 300  # of a file, that settle its layout
_GLANCE_ROWS, _GLANCE_COLUMNS = 30, 100  # that show which columns hold numbers
_MOST_UNDER_HEADER = 3  # loggers and survey tools write up to three rows of units, types and questions
_BY_CHANCE = 4  # so many cells of data may happen to read 1, 2, 3, 4
_UNIT = re.compile(
    r"[(\[].*[)\]]|.*[/%°^²³$€£].*|[-=_]{3,}|[nµμumcdhkMG]?(?:m|g|s|l|L|N|J|W|Wh|V|A|Pa|Hz|mol|bar)[23]?"
    r"|[CFKhdt]|min|sec|hr|yr|ha|ft|lbs?|mph|psi|rpm|pp[mb]|dB|deg\w*|percent|count|inches|feet"
    r"|(?:kilo|centi|milli)?(?:year|month|day|hour|minute|second|metre|meter|gram|litre|liter|dollar|unit)s?"
)

_is_number = lru_cache(maxsize=2**14)(spelling.is_number)  # a file is cut in several ways, often alike


class Header(NamedTuple):
    """Where a table begins.

    Attributes:
        row: The row that names the columns; None if there is none.
        start: The first row of data.
        names_target: Whether the header has the name of the target.
    """

    row: int | None
    start: int
    names_target: bool = False


def filled(row: Row) -> list[str]:
    """The cells of a row that hold something."""
    return [text for cell in row if (text := cell.strip())]


def usual(counts: Sequence[int]) -> int:
    """The commonest count, and of several such the greatest."""
    return max(Counter(counts).items(), key=lambda entry: entry[::-1], default=(0, 0))[0]


@frozen(slots=False)
class Head:
    """The first rows of a file.

    Attributes:
        is_prose: Whether spaces separate the cells, so that any sentence passes for a row.
    """

    rows: Sequence[Row]
    is_prose: bool = False

    def header(self, target: str, expected: bool | None = None) -> Header:
        """The header is the row of names that spans the table. `expected` says whether there is one."""
        if not self._spanning:
            return Header(None, 0) if expected is False or not self._used else self._at(self._used[0], target)
        first_data = next((i for i in self._spanning if self._is_data(i)), None)
        if expected is False:
            sparse = (i for i in self._used if len(self.rows[i]) > 1 and not self.is_prose)
            starts = [i for i in (*self._spanning, *sparse) if self._numeric and self._is_data(i)]
            return Header(None, min(starts, default=self._spanning[0]))
        if naming := [
            i for i in self._spanning if self._names(i, target) and self._may_be_names(i, target, expected)
        ]:
            return self._at(self._best_of_run(naming), target)
        above = [i for i in self._used if first_data is None or i < first_data]
        if above and self._counts[above[-1]] > 1 and self._names(above[-1], target):
            return self._at(above[-1], target)  # too few names for the table, or too many
        if words := [i for i in self._spanning if i in above]:
            return self._at(words[0], target)
        first = self._spanning[0]
        return self._at(first, target) if expected else Header(None, first)

    def notes(self, header: Header) -> list[str]:
        """What `header` skips."""
        top = header.start if header.row is None else header.row
        above, under = sum(i < top for i in self._used), [i for i in self._used if top < i < header.start]
        where = "data" if header.row is None else "header"
        notes = [f"Skipped {counted(above, 'line')} above the {where}."] if above else []
        if under:
            cells = listed(filled(self.rows[under[0]]), most=3)
            notes.append(
                f"Skipped {counted(len(under), 'row')} of units or labels under the header: {cells}."
            )
        if header.row is not None and all(map(_is_number, filled(self.rows[top]))):
            notes.append("Took the first row for names, though it holds numbers; else give --no-header.")
        return notes

    @cached_property
    def _counts(self) -> list[int]:
        return [len(filled(row)) for row in self.rows]

    @cached_property
    def _used(self) -> list[int]:
        return [i for i, count in enumerate(self._counts) if count]

    @cached_property
    def _spanning(self) -> list[int]:
        """The rows that are not titles. The header may lack a name, for row names, or start with #."""
        several = [i for i in self._used if self._counts[i] > 1]
        typical, width = (
            usual([self._counts[i] for i in several]),
            usual([len(self.rows[i]) for i in several]),
        )
        if not self.is_prose:
            return [i for i in several if 2 * self._counts[i] > typical]
        return [i for i in several if len(self.rows[i]) - (self.rows[i][0] == "#") in (width, width - 1)]

    @cached_property
    def _columns(self) -> list[Counter[str]]:
        """How often each cell occurs in each of the first columns."""
        rows = [self.rows[i][:_GLANCE_COLUMNS] for i in self._spanning]
        width = max(map(len, rows))
        return [Counter(row[j].strip() for row in rows if j < len(row)) for j in range(width)]

    @cached_property
    def _numeric(self) -> set[int]:
        """The columns that hold mostly numbers, below where a header could be."""
        below = self._spanning[1:][-_GLANCE_ROWS:]
        votes: Counter[int] = Counter()
        for i in below:
            votes.update({j: 1 if _is_number(cell) else -1 for j, cell in self._cells(i)})
        return {j for j, vote in votes.items() if vote > 0}

    def _cells(self, i: int) -> list[tuple[int, str]]:
        cells = enumerate(self.rows[i][:_GLANCE_COLUMNS])
        return [(j, cell.strip()) for j, cell in cells if not spelling.is_gap(cell)]

    def _words_over_numbers(self, i: int) -> list[str]:
        return [cell for j, cell in self._cells(i) if j in self._numeric and not _is_number(cell)]

    def _recurs(self, j: int, cell: str) -> bool:
        return j < len(self._columns) and self._columns[j][cell] > 1

    def _is_data(self, i: int) -> bool:
        """Whether a row has numbers where the others do or, in a table of words, the same words."""
        cells = self._cells(i)
        if self.is_prose and self.rows[i][0] == "#":
            return False
        if not self._numeric:
            return 2 * sum(self._recurs(j, cell) for j, cell in cells) > len(cells)
        return sum(j in self._numeric for j, _ in cells) > 2 * len(self._words_over_numbers(i))

    def _names(self, i: int, target: str) -> bool:
        key = name_key(target)
        return key in name_key(" ".join(self.rows[i])) and key in map(name_key, self.rows[i])

    def _may_be_names(self, i: int, target: str, expected: bool | None) -> bool:
        """Names may be numbers, such as years or wavelengths, but a cell of data is not a name."""
        places = [j for j, cell in enumerate(self.rows[i]) if name_key(cell) == name_key(target)]
        if _is_number(target):
            has_words = any(
                not self._recurs(j, cell) and not _is_number(cell) and j in self._numeric
                for j, cell in self._cells(i)
            )
            return i == self._first_with_numbers and bool(expected or has_words or self._counts_up(i))
        is_level = all(self._recurs(j, self.rows[i][j].strip()) for j in places)
        is_first = not any(self._is_data(above) for above in self._spanning if above < i)
        return not self._is_data(i) or bool(self._words_over_numbers(i)) or (is_first and not is_level)

    @cached_property
    def _first_with_numbers(self) -> int | None:
        return next((i for i in self._spanning if any(map(_is_number, self.rows[i][:_GLANCE_COLUMNS]))), None)

    def _counts_up(self, i: int) -> bool:
        """Whether the numbers of a row are labels such as 0, 1, 2 or years, unlike the cells below them."""
        numerals = [(j, cell) for j, cell in self._cells(i) if _is_number(cell)]
        if len(numerals) < 2 or not all(re.fullmatch(r"0|[1-9]\d*", cell) for _, cell in numerals):
            return False
        steps = {int(b) - int(a) for (_, a), (_, b) in pairwise(numerals)}
        known = [self._recurs(j, cell) for j, cell in numerals]
        are_positions = (
            steps == {1} and numerals[0][1] in "01" and (len(known) > _BY_CHANCE or not all(known))
        )
        return are_positions or (min(steps) > 0 and all(self._is_apart(j, int(cell)) for j, cell in numerals))

    def _is_apart(self, j: int, number: int) -> bool:
        """Whether a whole number cannot be one more cell of column `j`."""
        below = [cell for cell in self._columns[j].elements() if _is_number(cell)]
        below.remove(str(number))
        whole = [int(cell) for cell in below if cell.isdecimal()]
        if 2 * len(whole) <= len(below):
            return True
        return not 2 * min(whole) - max(whole) <= number <= 2 * max(whole) - min(whole)

    def _best_of_run(self, naming: list[int]) -> int:
        """The header among the rows above the data: titles and group names may name the target too."""
        run = [
            naming[0],
            *takewhile(lambda i: not self._is_data(i), (i for i in self._spanning if i > naming[0])),
        ]
        if not self.is_prose:
            return max((i for i in run if i in naming), key=lambda i: self._counts[i])
        return max(i for i in run if i == run[0] or (self._is_words(i) and not self._is_units(i)))

    def _is_words(self, i: int) -> bool:
        """Whether a row has only words over the numbers, and no cell of the kind that data rows have."""
        cells = self._cells(i)
        if any(
            j not in self._numeric and (self._recurs(j, cell) or times.is_time(cell)) for j, cell in cells
        ):
            return False
        over = [cell for j, cell in cells if j in self._numeric]
        units = [cell for cell in over if _UNIT.fullmatch(cell) and cell[0] != "#" and not _is_number(cell)]
        if len(units) > 1 and 2 * len(units) > len(over):
            return True  # even if one of them is 1
        if not over or any(cell[0] in "<>#" or cell[0].isdigit() or _is_number(cell) for cell in over):
            return False
        return self._is_units(i) or len(set(over)) > 1 or len(over) == len(cells) > 1

    def _is_units(self, i: int) -> bool:
        words = self._words_over_numbers(i)
        return 2 * sum(bool(_UNIT.fullmatch(word)) for word in words) > len(words) - (not self.is_prose)

    def _at(self, row: int, target: str) -> Header:
        below = [i for i in self._used if i > row][:_MOST_UNDER_HEADER]
        labels = list(takewhile(self._is_words, below)) if self._spanning else []
        return Header(row, max([row, *labels]) + 1, self._names(row, target))
