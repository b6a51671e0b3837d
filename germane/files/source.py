"""A table found in a file, without the blank rows and totals around it."""

import codecs
import re
from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from attrs import evolve, frozen

from germane.files.marks import with_numbers
from germane.table import spelling
from germane.table.inputs import name_among
from germane.wording import counted

NOT_A_TABLE = (
    "The file holds {}, which is not a table that germane reads: save it as CSV, Excel (.xlsx), Parquet, "
    "or a file of Stata (.dta), SPSS (.sav) or SAS (.sas7bdat)."
)
_SUMMARY = re.compile(r"(grand |sub)?totals?:?|sums?:?|average:?|mean:?", re.IGNORECASE)


@frozen
class Request:
    """What the user says of a file. None leaves it to the file.

    Attributes:
        header: Whether a row names the columns.
    """

    target: str
    sheet: str | None = None
    decimal: str | None = None
    encoding: str = "utf-8"
    header: bool | None = None

    def __attrs_post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"The decimal mark must be a point or a comma, not {self.decimal!r}.")

    @property
    def codec(self) -> str:
        """The name of the encoding for `open`; that for UTF-8 skips a byte-order mark."""
        try:
            return "utf-8-sig" if codecs.lookup(self.encoding).name == "utf-8" else self.encoding
        except LookupError:
            raise ValueError(f"There is no encoding called {self.encoding!r}.") from None


@frozen(eq=False)
class Source:
    """A table as read from a file.

    Attributes:
        frame: Its columns under their names.
        target: The name of the target, as the file spells it.
        notes: What was skipped or decided in reading it.
        stored: `frame` before the decimal mark made numbers of any text.
        decimal: The decimal mark, if one holds for the whole file.
        text: For a text file, a function that gives the cells of some columns just as they are written.
        delimiter: For a text file, what stands between its cells.
    """

    frame: pd.DataFrame
    target: str
    notes: tuple[str, ...]
    stored: pd.DataFrame
    decimal: str | None = None
    text: Callable[[list[str]], pd.DataFrame] | None = None
    delimiter: str = ","

    @classmethod
    def of(
        cls,
        frame: pd.DataFrame,
        request: Request,
        notes: Sequence[str] = (),
        mark: str | None = None,
        **text: Any,
    ) -> Self:
        """The source for `frame`, whose decimal mark is `mark` unless the user gave one."""
        if frame.columns.empty:
            raise ValueError("The file holds no table.")
        target, mark = name_among(request.target, frame.columns.tolist()), request.decimal or mark
        return cls(with_numbers(frame, mark) if mark else frame, target, tuple(notes), frame, mark, **text)

    def with_labels(self, names: Sequence[str]) -> Self:
        """This, with these columns as written where that tells more apart, such as 1.1 from 1.10."""
        known = self.frame.columns.tolist()
        labels = list(dict.fromkeys(name_among(name, known) for name in names))
        if not labels or not self.frame.columns.is_unique:
            return self
        frame = self.frame.copy(deep=False)
        for name, cells in (self.text(labels) if self.text else self.stored[labels]).items():
            written = cells.where(frame[name].notna())
            if written.nunique() > frame[name].nunique():
                frame[name] = written
        return evolve(self, frame=frame)


def no_header(target: str) -> ValueError:
    """The error for a table whose first row looks like the others."""
    return ValueError(
        f"There is no column {target!r}: the file has no header, as its first row holds data, not names. "
        "Give --no-header to name the columns 0, 1, 2 and so on, or --header if that row does name them."
    )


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
