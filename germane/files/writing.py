"""Files that we write: whole or not at all, never over the input, and with text that stays text."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
import pandas as pd

from germane.extras import require
from germane.files.batches import Batches
from germane.files.source import Request, Source
from germane.files.typed import as_frame
from germane.table import spelling
from germane.wording import counted

_FORMULA_STARTS = ("=", "+", "-", "@")
_EXCEL_ROWS = 1_048_575
_BATCH_ROWS = 250_000


def check_destinations(paths: Sequence[Path], file: str) -> None:
    """Refuse to write over the input `file`, twice to one place, or where it cannot work."""
    if len({path.resolve() for path in paths}) < len(paths):
        raise ValueError("The output, the report and the checkpoint each need a file of their own.")
    for path in paths:
        if _is_input(path, file):
            raise ValueError(
                f"{str(path)!r} is the input, which germane never overwrites: name another file."
            )
        if (path.exists() and not path.is_file()) or not os.access(path.resolve().parent, os.W_OK):
            raise ValueError(
                f"Cannot write {str(path)!r}: name a file in a folder that exists and is writable."
            )


def _is_input(path: Path, file: str) -> bool:
    with suppress(OSError):
        if file != "-" and Path(file).is_dir():
            return path.exists() and path.resolve().is_relative_to(Path(file).resolve())
        return os.path.samestat(path.stat(), os.fstat(sys.stdin.fileno()) if file == "-" else os.stat(file))
    return False


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch file beside `path`, which takes its place only if the block ends well."""
    path = path.resolve()
    draft = path.with_name(f".{uuid4().hex}{path.suffix}")
    try:
        draft.touch(path.stat().st_mode & 0o777 if path.exists() else 0o666)
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def writer_for(path: Path) -> Callable[[Source | Batches, list[str]], list[str]]:
    """A function that writes columns to `path`, in the format of its suffix, and returns notes."""
    suffix = path.suffix.lower()
    writers = {".csv": _write_text, ".tsv": _write_text, ".xlsx": _write_workbook, ".parquet": _write_parquet}
    if suffix not in writers:
        raise ValueError(f"The name of the output must end in one of {', '.join(writers)}.")
    if library := {".xlsx": "openpyxl", ".parquet": "pyarrow"}.get(suffix):
        require(library, "io")

    def write(source: Source | Batches, names: list[str]) -> list[str]:
        with replacing(path) as draft:
            return writers[suffix](source, names, draft)

    return write


def _stored(batches: Batches, names: list[str]) -> Iterator[Any]:
    """Some columns as tables of Arrow. Where pandas has names of its own for them, those are taken."""
    assert batches.stored is not None
    for table in batches.stored(names, _BATCH_ROWS):
        if table.column_names != names:
            frame = as_frame(table, {})[names]
            table = require("pyarrow", "io").Table.from_pandas(frame, preserve_index=False)
        yield table.replace_schema_metadata()


def _parts(source: Source | Batches, names: list[str]) -> Iterator[Source]:
    if isinstance(source, Source):
        return iter([source])
    return (Source.of(as_frame(table, {}), Request(names[0])) for table in _stored(source, names))


def _write_text(whole: Source | Batches, names: list[str], path: Path) -> list[str]:
    formulas: set[str] = set()
    for later, source in enumerate(_parts(whole, names)):
        frame = source.text(names) if source.text else source.frame[names]
        texts = [frame[name].unique() for name in names if source.frame[name].dtype.kind == "O"]
        guarded = {text: f"'{text}" for cells in (names, *texts) for text in cells if _is_formula(text)}
        if guarded:
            frame = frame.astype(object).replace(guarded).rename(columns=guarded)
        delimiter = "\t" if path.suffix.lower() == ".tsv" else ";" if source.delimiter == ";" else ","
        frame.to_csv(path, sep=delimiter, index=False, header=not later, mode="a")
        formulas.update(guarded)
    note = f"Put ' before {counted(len(formulas), 'text')} that a spreadsheet would run; .xlsx needs none."
    return [note] if formulas else []


def _is_formula(cell: Any) -> bool:
    """Whether a spreadsheet would evaluate this cell of a text file. Signs and numbers are harmless."""
    if not isinstance(cell, str) or not cell.lstrip().startswith(_FORMULA_STARTS) or not cell.strip("+- "):
        return False
    return all(np.isnan(spelling.numbers("cell", [cell], mark)[0]) for mark in ".,")


def _typed(source: Source, names: list[str]) -> pd.DataFrame:
    """The columns with their types. From a text file, codes such as 007 stay text, and integers exact."""
    frame = source.frame[names].copy()
    for name, cells in source.text(names).items() if source.text else ():
        present = frame[name].notna()
        if cells.str.match(r"0\d").any():
            frame[name] = cells.where(present)
        elif frame[name].dtype.kind == "f":
            frame[name] = _exact(frame[name], cells.where(present))
    return frame


def _exact(numbers: pd.Series, cells: pd.Series) -> pd.Series:
    """`numbers` with every digit of their text: the fast parser of pandas may round the last one."""
    with suppress(ValueError):  # text with signs or separators did not go through that parser
        exact = cells.str.replace(",", ".").astype(float)
        if np.allclose(exact, numbers, atol=0, equal_nan=True):
            is_whole = cells.dropna().str.fullmatch(r"-?\d{1,18}").all()
            return cells.astype("string").astype("Int64") if is_whole else exact
    return numbers


def _write_parquet(source: Source | Batches, names: list[str], path: Path) -> list[str]:
    if isinstance(source, Batches):
        first = next(tables := _stored(source, names))
        with require("pyarrow.parquet", "io").ParquetWriter(path, first.schema) as file:
            for table in chain([first], tables):
                file.write_table(table.cast(first.schema))
        return []
    frame = _typed(source, names)
    mixed = [name for name in names if pd.api.types.infer_dtype(frame[name]) in ("mixed", "mixed-integer")]
    frame.astype(dict.fromkeys(mixed, "string")).to_parquet(path, index=False)
    return []


def _write_workbook(source: Source | Batches, names: list[str], path: Path) -> list[str]:
    from openpyxl import Workbook

    if (source.rows if isinstance(source, Batches) else len(source.frame)) > _EXCEL_ROWS:
        raise ValueError(f"A sheet holds at most {_EXCEL_ROWS:,} rows: write .csv or .parquet instead.")
    book = Workbook(write_only=True)
    sheet = book.create_sheet("selection")
    parts = (_typed(part, names).astype(object).itertuples(index=False) for part in _parts(source, names))
    for row in chain([names], *parts):
        sheet.append([_excel_cell(sheet, value) for value in row])
    book.save(path)
    return []


def _excel_cell(sheet: Any, value: Any) -> Any:
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    if pd.isna(value):
        return None
    if getattr(value, "tzinfo", None) or (isinstance(value, int) and abs(value) >= 10**15):
        value = str(value)  # Excel has no time zones, and keeps 15 digits
    if isinstance(value, str):
        cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(lambda found: f"_x{ord(found[0]):04X}_", value))
        cell.data_type = "s"  # openpyxl would make a formula of text that starts with =
    elif isinstance(value, float):
        cell = WriteOnlyCell(sheet, repr(float(value)))
        cell.data_type = "n"  # openpyxl would round a float to 16 digits
    else:
        return value
    return cell
