"""The decimal mark of a file. What one column shows of it holds for the others."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain, islice

import numpy as np
import pandas as pd

from germane.table import spelling

_HEAD_CELLS = 20_000
_OF_SPREADSHEETS = ("\t", ";")  # these save numbers as shown, so with any separator of thousands


def shown_mark(rows: Iterable[Iterable[str]]) -> str | None:
    """The decimal mark that the first cells show. None if they show neither, or both."""
    cells = set(islice(chain.from_iterable(rows), _HEAD_CELLS))
    marks = [mark for mark in ".," if any(mark in c and spelling.shows_decimal(c, mark) for c in cells)]
    return marks[0] if len(marks) == 1 else None


def file_mark(
    cells: pd.DataFrame, names: Sequence[str], as_written: Callable[[list[int]], pd.DataFrame], delimiter: str
) -> str | None:
    """The mark that all of `cells`, read with a point, show. None leaves it to each column.

    Raises:
        ValueError: If it stays open whether a point marks decimals or thousands.
    """
    kinds = np.array([dtype.kind for dtype in cells.dtypes])
    floats = np.flatnonzero(kinds == "f")
    values = np.abs(cells.iloc[:, floats].to_numpy(float))
    with np.errstate(invalid="ignore"):
        has_fraction = values % 1 > 0
    are_decimals = (has_fraction & ((values < 1) | (values >= 1000))).any(axis=0)
    may_mislead = (has_fraction | ((values >= 100) & (values < 1000))).any(axis=0)  # 961 beside 2.000
    in_doubt = floats[may_mislead & ~are_decimals].tolist()
    columns = {
        j: [str(cell) for cell in cells[j].dropna().unique()] for j in np.flatnonzero(kinds == "O").tolist()
    }
    if in_doubt:
        columns |= {j: written.unique().tolist() for j, written in as_written(in_doubt).items()}
    marks = {shown_mark([texts]) for texts in columns.values()} - {None} | (
        {"."} if are_decimals.any() else set()
    )
    if len(marks) == 1:
        return marks.pop()
    for j, texts in columns.items():
        if doubtful := spelling.doubtful_point(texts, beside_hundreds=delimiter not in _OF_SPREADSHEETS):
            raise spelling.two_readings(names[j], doubtful)
    return None


def with_numbers(frame: pd.DataFrame, mark: str) -> pd.DataFrame:
    """Read the numbers that are still text, such as '1.234,5'. A stray word among them stays."""
    frame = frame.copy(deep=False)
    for position in [
        j for j, dtype in enumerate(frame.dtypes) if dtype.kind == "O" and dtype.name != "category"
    ]:
        codes, uniques = pd.factorize(frame.iloc[:, position])
        cells = np.array([*uniques, np.nan], dtype=object)
        written = np.array([i for i, cell in enumerate(cells) if isinstance(cell, str)], dtype=int)
        if not any(spelling.is_number(cells[i]) for i in written[:: max(1, len(written) // 50)]):
            continue
        try:
            numbers = spelling.numbers(frame.columns[position], cells[written].tolist(), mark)
        except ValueError:
            continue  # the column is refused later, unless it is excluded
        unread = cells[written[np.isnan(numbers)]]
        if any(map(spelling.is_number, unread)):
            continue  # this column has the other mark
        strays = [text for text in unread if not spelling.is_gap(text)]
        if 2 * len(strays) < len(cells) - 1:
            taken = ~np.isnan(numbers) if strays else slice(None)
            cells[written[taken]] = numbers[taken]
            frame.isetitem(position, pd.Series(cells[codes], frame.index, dtype=object).infer_objects())
    return frame
