"""Files that state the type of each column: Parquet, and those of Stata, SPSS and SAS."""

from base64 import b64decode
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

import pandas as pd

from germane.extras import require
from germane.files.source import Request, Source
from germane.table.inputs import check_size

PARQUET_START = b"PAR1"
_DASK_INDEX = "__null_dask_index__"  # the name under which Dask saves an index that has none

Factors = Mapping[str, bool]  # some columns of factors, and whether each is ordered


def read_parquet(stream: IO[bytes], request: Request) -> Source:
    """The table in a Parquet file."""
    with naming_damage():
        file = require("pyarrow.parquet", "io").ParquetFile(stream)
        check_size(file.metadata.num_rows, len(file.schema_arrow))
        return Source.of(as_frame(file.read(), factors_in(file)), request)


@contextmanager
def naming_damage(path: str | None = None) -> Iterator[None]:
    """Say plainly what Arrow's errors in reading a Parquet file mean."""
    try:
        yield
    except (require("pyarrow", "io").ArrowException, OSError) as error:
        if isinstance(error, MemoryError) or getattr(error, "errno", None):
            raise
        raise ValueError(
            f"The Parquet file {f'{path!r} ' if path else ''}is damaged or incomplete."
        ) from None


def factors_in(file: Any) -> Factors:
    """Arrow restores only categories of text. The schema that it was given, and stored, names the others."""
    arrow, metadata = require("pyarrow", "io"), file.metadata.metadata or {}
    if b"ARROW:schema" not in metadata:
        return {}
    stored = arrow.ipc.read_schema(arrow.py_buffer(b64decode(metadata[b"ARROW:schema"])))
    return {field.name: field.type.ordered for field in stored if arrow.types.is_dictionary(field.type)}


def as_frame(table: Any, factors: Factors, *, compact: bool = False) -> pd.DataFrame:
    """An Arrow table as a frame. If `compact`, dates and decimal fractions become numpy's, not objects."""
    arrow = require("pyarrow", "io")
    for j, field in enumerate(table.schema):
        if field.name in factors and not arrow.types.is_dictionary(field.type):
            cells = table.column(j).to_pandas(integer_object_nulls=True)
            table = table.set_column(
                j, field.name, arrow.array(pd.Categorical(cells, ordered=factors[field.name]))
            )
        elif compact and arrow.types.is_decimal(field.type) and field.type.scale > 0:
            table = table.set_column(j, field.name, table.column(j).cast(arrow.float64()))
    options = {"date_as_object": False, "use_threads": False, "split_blocks": True} if compact else {}
    frame = table.to_pandas(types_mapper=partial(_exact_integers, arrow), **options)
    if any(name not in (None, "", _DASK_INDEX) for name in frame.index.names):  # data like any column
        frame = frame.reset_index(allow_duplicates=True)
    return frame.set_axis([*map(_flat, frame.columns)], axis=1).reset_index(drop=True)


def _flat(label: object) -> str:
    """A name that can be typed. The levels of a label are joined, as in price_mean."""
    return "_".join(filter(None, map(str, label))) if isinstance(label, tuple) else str(label)


def _exact_integers(arrow: Any, kind: Any) -> Any:
    """Integers with gaps would otherwise become floats, and be written back so."""
    return pd.ArrowDtype(kind) if arrow.types.is_integer(kind) else None


def read_labelled(stream: IO[bytes], request: Request, *, reader: str, path: Path) -> Source:
    """The table in a file of a statistics package. What the file declares missing is a gap.

    Args:
        reader: The name of the function in pyreadstat.
        path: Where the file is. SAS keeps value labels in a catalog beside it.
    """
    pyreadstat = require("pyreadstat", "io")
    options: dict[str, str] = (
        {} if request.codec == "utf-8-sig" or reader == "read_por" else {"encoding": request.encoding}
    )
    try:
        _, about = getattr(pyreadstat, reader)(stream, metadataonly=True, **options)
        check_size(about.number_rows or 0, about.number_columns)
        stream.seek(0)
        frame, about = getattr(pyreadstat, reader)(stream, **options)
        labels = about.variable_value_labels
        catalogs = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))
        if reader == "read_sas7bdat" and (catalog := next(filter(Path.is_file, catalogs), None)):
            formats = pyreadstat.read_sas7bcat(str(catalog), **options)[1].value_labels
            labels = {name: formats[key] for name, key in about.variable_to_label.items() if key in formats}
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        if "encoding" in str(error):
            raise UnicodeError from None
        raise ValueError(f"The file is damaged, or not of the kind that its name says: {error}.") from None
    for name, own in labels.items():
        frame[name] = _as_factor(frame[name], own, ordered=about.variable_measure.get(name) == "ordinal")
    return Source.of(frame, request)


def _as_factor(column: pd.Series, labels: Mapping[Any, str], *, ordered: bool) -> pd.Series:
    """The column with its value labels as levels. A measurement with a few labelled values stays one."""
    values = sorted(value for value in column.dropna().unique() if value != "")
    if 2 * sum(value in labels for value in values) <= len(values):
        return column
    codes = [value if isinstance(value, str) else f"{value:.15g}" for value in values]
    texts = [labels.get(value, code) for value, code in zip(values, codes, strict=True)]
    uses = Counter(text.casefold() for text in texts)
    levels = [t if uses[t.casefold()] == 1 else f"{t} ({code})" for t, code in zip(texts, codes, strict=True)]
    return pd.Series(
        pd.Categorical.from_codes(pd.Index(values).get_indexer(column), levels, ordered), column.index
    )
