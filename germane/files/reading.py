"""From a path, or standard input, to a table."""

import codecs
import lzma
import re
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import IO

from pandas.io.common import get_handle

from germane.files.batches import from_parquet
from germane.files.delimited import Opener, read_delimited
from germane.files.source import NOT_A_TABLE, Request, Source
from germane.files.typed import PARQUET_START, read_labelled, read_parquet
from germane.files.workbook import read_workbook

_START = 4096  # bytes that tell the format
_LABELLED = {  # the reader in pyreadstat, by the first bytes of a file
    "read_dta": re.compile(rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01[\x00\x01]"),
    "read_sav": re.compile(rb"\$FL[23]"),
    "read_por": re.compile(rb"(?s).{0,500}SPSS PORT FILE"),
    "read_sas7bdat": re.compile(rb"\x00{12}\xc2\xea\x81\x60"),
    "read_xport": re.compile(rb"HEADER RECORD\*{7}LIB"),
}
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x19\x1c-\x1f]|\x00{4}")  # no text has these
_STRAY_SHARE = 0.005  # of them, that text may have all the same; compressed data have 0.1
_UNREADABLE = (OSError, EOFError, lzma.LZMAError, zlib.error, zipfile.BadZipFile, tarfile.TarError)


def read(
    file: str,
    target: str,
    *,
    sheet: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
    header: bool | None = None,
) -> Source:
    """The table in `file`, in a folder of Parquet files, or on standard input for "-".

    The first bytes of a file tell its format.

    Args:
        header: Whether a row names the columns. By default, one must be seen to.
    """
    request = Request(target.strip(), sheet, decimal, encoding, header)  # names in a header are stripped too
    name = "standard input" if file == "-" else repr(file)
    try:
        if file != "-" and Path(file).is_dir():
            return Source.of(from_parquet(Path(file)).whole(), request)
        return _read(_opener(file), Path(file), request)
    except UnicodeError:
        raise ValueError(
            f"The text of {name} is not in {encoding}: save it as UTF-8, "
            "or give its --encoding, such as cp1252, utf-16 or utf-16-le."
        ) from None
    except _UNREADABLE as error:
        raise ValueError(f"Cannot read {name}: {getattr(error, 'strerror', None) or error}.") from None


def _read(opener: Opener, path: Path, request: Request) -> Source:
    with opener() as stream:
        start = stream.read(_START)
        stream.seek(0)
        if start.startswith(PARQUET_START):
            return read_parquet(stream, request)
        if start.startswith(b"PK\x03\x04"):
            return read_workbook(stream, request)
        if reader := next((reader for reader, first in _LABELLED.items() if first.match(start)), None):
            return read_labelled(stream, request, reader=reader, path=path)
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        raise ValueError("Cannot read an .xls or encrypted workbook: save it as plain .xlsx or CSV.")
    is_wide_text = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or "\n".encode(
        request.codec
    ).count(0)
    is_binary = start.startswith(b"%PDF") or len(_CONTROL.findall(start)) > 1 + _STRAY_SHARE * len(start)
    if is_binary and not is_wide_text:
        raise ValueError(NOT_A_TABLE.format("binary data"))
    return read_delimited(opener, request)


def _opener(file: str) -> Opener:
    """A way to read the bytes more than once, even from a pipe."""
    path = Path(file)
    if file != "-" and path.is_file():
        return partial(_decompressed, path.absolute())
    return partial(BytesIO, sys.stdin.buffer.read() if file == "-" else path.read_bytes())


@contextmanager
def _decompressed(path: Path) -> Iterator[IO[bytes]]:
    try:
        handles = get_handle(path, "rb", compression="infer", is_text=False)
    except (ValueError, ImportError, RuntimeError) as error:  # several files, no zstandard, a password
        raise OSError(f"{str(error).rstrip('.')}. Unpack it first") from None
    with handles:
        yield handles.handle
