"""Files that state the type of each column: Parquet, and those of Stata, SPSS and SAS."""

from base64 import b64decode
from collections import Counter
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import IO, Any

import pandas as pd

from germane.extras import require
from germane.files.source import Request, Source
from germane.table.inputs import check_size


def read_parquet(stream: IO[bytes], request: Request) -> Source:
    """The table in a Parquet file."""
    arrow, parquet = require("pyarrow", "io"), require("pyarrow.parquet", "io")
    try:
        file = parquet.ParquetFile(stream)
        check_size(file.metadata.num_rows, len(file.schema_arrow))
        table = _with_dictionaries(arrow, file.read(), file.metadata.metadata or {})
        frame = table.to_pandas(types_mapper=partial(_exact_integers, arrow))
    except arrow.ArrowException:
        raise ValueError("The Parquet file is damaged or incomplete.") from None
    if any(frame.index.names):  # pandas saved a named index, which is data like any column
        frame = frame.reset_index(allow_duplicates=True)
    return Source.of(frame.set_axis([*map(_flat, frame.columns)], axis=1).reset_index(drop=True), request)


def _flat(label: object) -> str:
    """A name that can be typed. The levels of a label are joined, as in price_mean."""
    return "_".join(filter(None, map(str, label))) if isinstance(label, tuple) else str(label)


def _with_dictionaries(arrow: Any, table: Any, metadata: Mapping[bytes, bytes]) -> Any:
    """Arrow restores only categories of text. The schema that it was given, and stored, names the others."""
    if b"ARROW:schema" not in metadata:
        return table
    for j, field in enumerate(arrow.ipc.read_schema(arrow.py_buffer(b64decode(metadata[b"ARROW:schema"])))):
        if arrow.types.is_dictionary(field.type) and not arrow.types.is_dictionary(table.field(j).type):
            factor = pd.Categorical(table.column(j).to_pylist(), ordered=field.type.ordered)
            table = table.set_column(j, field.name, arrow.array(factor))
    return table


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
