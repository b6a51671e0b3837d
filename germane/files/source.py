"""A table found in a file, and how it is found among titles, blank rows and totals."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from attrs import frozen

from germane.table import spelling
from germane.wording import counted, nearest

_SUMMARY = re.compile(r"(grand |sub)?totals?:?|sums?:?|average:?|mean:?", re.IGNORECASE)


@frozen(eq=False)
class Source:
    """A table as read from a file.

    Attributes:
        frame: Its columns under their names.
        target: The name of the target.
        notes: What was skipped or decided in reading it.
        text: For a text file, a function that gives the cells of some columns just as they are written.
        delimiter: For a text file, what stands between its cells.
    """

    frame: pd.DataFrame
    target: str
    notes: tuple[str, ...] = ()
    text: Callable[[list[str]], pd.DataFrame] | None = None
    delimiter: str = ","

    def __attrs_post_init__(self) -> None:
        names = self.frame.columns.tolist()
        if self.target in names:
            return
        if not names:
            raise ValueError("The file holds no table.")
        if not np.isnan(spelling.numbers("header", names, ".")).any():
            raise ValueError(f"There is no column {self.target!r}: the first row holds numbers, not names.")
        raise ValueError(
            f"There is no column {self.target!r}; the nearest is {nearest(self.target, names)!r}."
        )


def filled(row: Sequence[Any]) -> list[str]:
    """The cells of a row that hold something."""
    return [text for cell in row if (text := str(cell).strip())]


def usual_width(rows: Sequence[Sequence[Any]]) -> tuple[int, int]:
    """The commonest number of cells in a row, and how many rows have it."""
    widths = Counter(len(row) for row in rows if filled(row))
    return max(widths.items(), key=lambda entry: entry[::-1], default=(0, 0))


def find_header(rows: Sequence[Sequence[Any]], target: str) -> tuple[int, bool]:
    """Which row is the header, and whether it names the target. A title does not span the table."""
    cells = [filled(row) for row in rows]
    typical = usual_width(cells)[0]
    wide = [index for index, row in enumerate(cells) if len(row) > 1 and 2 * len(row) > typical]
    naming = [index for index in wide if target in cells[index]]
    if naming:
        return max(naming, key=lambda index: len(cells[index])), True
    return next((index for index in wide if len(cells[index]) >= typical - 1), 0), False


def tidy(body: pd.DataFrame, header: Sequence[Any]) -> tuple[pd.DataFrame, list[int], list[str]]:
    """The table in `body`, whose empty cells are NaN; where its columns were in `body`; and notes.

    Rows keep their labels.
    """
    names = [str(cell).strip() for cell in header]
    present = body.notna().to_numpy()
    places = [j for j, name in enumerate(names) if name or present[:, j].any()]
    rows = np.flatnonzero(present.any(axis=1))
    frame = body if (len(rows), len(places)) == body.shape else body.iloc[rows, places]
    frame.columns = [names[j] or ("" if j == places[0] else f"column {j + 1}") for j in places]
    end = len(frame)
    while end and _is_footer(frame, end - 1):
        end -= 1
    if end == len(frame):
        return frame, places, []
    count, label = counted(len(frame) - end, "row"), frame.iloc[end].dropna().iloc[0]
    return frame.iloc[:end], places, [f"Left out {count} under the table, from {label!r}."]


def _is_footer(frame: pd.DataFrame, row: int) -> bool:
    """Whether a row is a remark on its own, or a total."""
    cells = frame.iloc[row]
    first = int(cells.notna().argmax())
    label = cells.iloc[first]
    if not isinstance(label, str) or label in spelling.GAPS or not any(map(str.isalpha, label)):
        return False
    is_special = cells.count() == 1 or _SUMMARY.fullmatch(label.strip())
    return bool(is_special and (frame.iloc[:, first] == label).sum() == 1)


def skipped_title(rows: Sequence[Sequence[Any]]) -> list[str]:
    """A note on the rows above the header, if any holds something."""
    count = sum(1 for row in rows if filled(row))
    return [f"Skipped {counted(count, 'line')} above the header."] if count else []
