"""Excel workbooks."""

import warnings
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from typing import IO, Any

import pandas as pd

from germane.extras import require
from germane.files.header import HEAD_ROWS, Head, Header
from germane.files.marks import shown_mark
from germane.files.source import NOT_A_TABLE, Request, Source, no_header, tidy
from germane.wording import listed


def read_workbook(stream: IO[bytes], request: Request) -> Source:
    """The table on the sheet that has the target. pandas is not used: it makes gaps of error values."""
    openpyxl = require("openpyxl", "io")
    with warnings.catch_warnings(action="ignore"):  # of styles that openpyxl skips
        try:
            with closing(openpyxl.load_workbook(stream, read_only=True, data_only=True)) as book:
                heads = {sheet.title: _head(sheet) for sheet in book.worksheets}
                headers = {name: head.header(request.target, request.header) for name, head in heads.items()}
                name = _chosen_sheet(heads, headers, request)
                rows = list(_rows(book[name]))
                _check_computed(book[name], stream)
        except (ImportError, MemoryError, _Refusal):
            raise
        except Exception:  # openpyxl passes on whatever the zip and XML readers raise
            raise ValueError(NOT_A_TABLE.format("an archive that is not a readable .xlsx workbook")) from None
    head, header = heads[name], headers[name]
    if not any(map(any, head.rows)):
        raise ValueError(f"The sheet {name!r} is empty.")
    if header.row is None and request.header is None:
        raise no_header(request.target)
    width = max(map(len, rows))
    body = pd.DataFrame([row + [None] * (width - len(row)) for row in rows], dtype=object).iloc[
        header.start :
    ]
    if header.row is None:
        body = body.loc[:, body.notna().any()]
    names = [*map(str, range(body.shape[1]))] if header.row is None else list(head.rows[header.row])
    frame, _, notes = tidy(body, names + [""] * (body.shape[1] - len(names)))
    which = [f"Read the sheet {name!r}."] if len(heads) > 1 else []
    mark = shown_mark((cell for cell in row if isinstance(cell, str)) for row in rows[header.start :])
    return Source.of(frame.infer_objects(), request, [*which, *head.notes(header), *notes], mark)


class _Refusal(ValueError):
    """The workbook is sound, but cannot be read as it was asked for."""


def _rows(sheet: Any) -> Iterator[list[Any]]:
    sheet.reset_dimensions()  # other programs state them wrongly
    return ([None if cell == "" else cell for cell in row] for row in sheet.iter_rows(values_only=True))


def _check_computed(sheet: Any, stream: IO[bytes]) -> None:
    """Programs other than spreadsheets save formulas without their values, which would pass for gaps."""
    cells = (cell for row in islice(sheet.iter_rows(), HEAD_ROWS) for cell in row)
    blank = {getattr(c, "coordinate", None) for c in cells if c.value is None and c.data_type == "n"} - {None}
    if not blank:
        return
    formulas = require("openpyxl", "io").load_workbook(stream, read_only=True)[sheet.title]
    formulas.reset_dimensions()
    for cell in (cell for row in islice(formulas.iter_rows(), HEAD_ROWS) for cell in row):
        if cell.data_type == "f" and cell.coordinate in blank:
            raise _Refusal(
                f"The formula in cell {cell.coordinate} of the sheet {sheet.title!r} was never computed: "
                "open the workbook in a spreadsheet, and save it."
            )


def _head(sheet: Any) -> Head:
    return Head(
        [["" if cell is None else str(cell) for cell in row] for row in islice(_rows(sheet), HEAD_ROWS)]
    )


def _chosen_sheet(heads: dict[str, Head], headers: dict[str, Header], request: Request) -> str:
    if request.sheet is not None:
        if request.sheet not in heads:
            raise _Refusal(f"There is no sheet {request.sheet!r}; the workbook has {listed(list(heads))}.")
        return request.sheet
    if request.header is False:
        holding = [name for name, head in heads.items() if sum(len(row) > 1 for row in head.rows) > 1]
    else:
        holding = [name for name, header in headers.items() if header.names_target]
    if len(holding) > 1:
        raise _Refusal(
            f"The sheets {listed(holding)} all have a column {request.target!r}: choose one with --sheet."
        )
    return holding[0] if holding else max(heads, key=lambda name: len(heads[name].rows))
