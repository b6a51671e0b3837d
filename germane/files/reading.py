"""From a path, or standard input, to a table."""

import codecs
import gzip
import sys
import warnings
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

import pandas as pd

from germane.extras import require
from germane.files.delimited import Opener, read_delimited
from germane.files.source import Source, find_header, skipped_title, tidy
from germane.table.inputs import check_size
from germane.wording import listed

_HEAD_ROWS = 300


def read(
    file: str, target: str, *, sheet: str | None = None, decimal: str | None = None, encoding: str = "utf-8"
) -> Source:
    """The table in `file`, or on standard input for "-". Its first bytes tell the format."""
    if decimal not in (None, ".", ","):
        raise ValueError(f"The decimal mark must be a point or a comma, not {decimal!r}.")
    target = target.strip()  # as the names in a header are
    name = "standard input" if file == "-" else repr(file)
    try:
        opener = _opener(file)
        with opener() as stream:
            signature = stream.read(4)
        if signature == b"PAR1":
            return _read_parquet(opener, target)
        if signature == b"PK\x03\x04":
            return _read_workbook(opener, target, sheet)
        if signature == b"\xd0\xcf\x11\xe0":
            raise ValueError(
                f"Cannot read {name}, an .xls or encrypted workbook: save it as plain .xlsx or CSV."
            )
        return read_delimited(opener, target, decimal=decimal, encoding=_codec(encoding))
    except UnicodeError:
        raise ValueError(
            f"The text of {name} is not in {encoding}: save it as UTF-8, "
            "or give its --encoding, such as cp1252 or utf-16."
        ) from None
    except (OSError, EOFError) as error:
        raise ValueError(f"Cannot read {name}: {getattr(error, 'strerror', None) or error}.") from None


def _opener(file: str) -> Opener:
    """A way to read the bytes more than once, even from a pipe."""
    path = Path(file)
    if file != "-" and path.is_file():
        return partial(gzip.open if path.suffix == ".gz" else open, path, "rb")  # type: ignore[return-value]
    return partial(BytesIO, sys.stdin.buffer.read() if file == "-" else path.read_bytes())


def _codec(encoding: str) -> str:
    try:
        return "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    except LookupError:
        raise ValueError(f"There is no encoding called {encoding!r}.") from None


def _read_parquet(opener: Opener, target: str) -> Source:
    arrow, parquet = require("pyarrow", "io"), require("pyarrow.parquet", "io")
    try:
        with opener() as stream:
            file = parquet.ParquetFile(stream)
            check_size(file.metadata.num_rows, len(file.schema_arrow))
            frame = file.read().to_pandas(types_mapper=partial(_exact_integers, arrow))
    except arrow.ArrowException:
        raise ValueError("The Parquet file is damaged or incomplete.") from None
    if any(frame.index.names):  # pandas saved a named index, which is data like any column
        frame = frame.reset_index(allow_duplicates=True)
    return Source(frame.rename(columns=str).reset_index(drop=True), target)


def _exact_integers(arrow: Any, kind: Any) -> Any:
    """Integers with gaps would otherwise become floats, and be written back so."""
    return pd.ArrowDtype(kind) if arrow.types.is_integer(kind) else None


def _read_workbook(opener: Opener, target: str, sheet: str | None) -> Source:
    require("openpyxl", "io")
    with opener() as stream, warnings.catch_warnings(action="ignore"):  # of styles that openpyxl skips
        try:
            book = pd.ExcelFile(stream, engine="openpyxl")
        except Exception:  # openpyxl passes on whatever the zip and XML readers raise
            raise ValueError("The file is an archive, but not a readable .xlsx workbook.") from None
        parse = partial(book.parse, header=None, dtype=object, na_filter=False)
        heads = {name: parse(name, nrows=_HEAD_ROWS).to_numpy().tolist() for name in book.sheet_names}
        sheet = _chosen_sheet(heads, target, sheet)
        cells = parse(sheet)
    if cells.empty:
        raise ValueError(f"The sheet {sheet!r} is empty.")
    row, _ = find_header(heads[sheet], target)
    body = cells.iloc[row + 1 :]
    frame, _, notes = tidy(
        body.mask(body.eq("")), heads[sheet][row] + [""] * (cells.shape[1] - len(heads[sheet][row]))
    )
    which = [f"Read the sheet {sheet!r}."] if len(heads) > 1 else []
    return Source(frame.infer_objects(), target, (*which, *skipped_title(heads[sheet][:row]), *notes))


def _chosen_sheet(heads: dict[str, list[list[object]]], target: str, sheet: str | None) -> str:
    if sheet is not None:
        if sheet not in heads:
            raise ValueError(f"There is no sheet {sheet!r}; the workbook has {listed(list(heads))}.")
        return sheet
    holding = [name for name, rows in heads.items() if find_header(rows, target)[1]]
    if len(holding) > 1:
        raise ValueError(
            f"The sheets {listed(holding)} all have a column {target!r}: choose one with --sheet."
        )
    return holding[0] if holding else max(heads, key=lambda name: len(heads[name]))
