"""Tables that can be read a batch of rows at a time: Parquet files and folders, and lazy frames."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from attrs import evolve, frozen
from pandas.api.types import union_categoricals

from germane.extras import require
from germane.files.memory import require_room, spare_address_space
from germane.files.typed import PARQUET_START, Factors, as_frame, factors_in, naming_damage
from germane.table.inputs import check_limits, check_size

LARGE_CELLS = 10_000_000  # a smaller table is read whole: its selection takes under half a gigabyte
LARGE_ROWS = 50_000  # and so is a shorter one, which is not much more than its sample would be
MAX_COLUMNS = 2_000  # a batch, a block and the sample each hold all of them
MAX_ROWS, MAX_CELLS = 500_000_000, 20_000_000_000
BATCH_CELLS = 1_000_000
_BUFFER = 2**16  # bytes of a column that are read at a time, however large its row group is

Read = Callable[[list[Any], int], Iterable[pd.DataFrame]]
Scan = Callable[[list[str], int], Iterable[Any]]  # the same, to the batches of Arrow


@frozen(eq=False)
class Batches:
    """A table that can be read again and again.

    Attributes:
        names: Those of its columns.
        read: From some names and a number of rows, to frames that hold at least those columns. They may be
            of any length, but that one is best.
        stored: The same to tables of Arrow, which have the types of the file; None if Arrow does not hold it.
    """

    names: tuple[Any, ...]
    rows: int
    read: Read
    stored: Scan | None = None

    @property
    def is_large(self) -> bool:
        """Whether it is better read in blocks than whole."""
        columns = len(self.names)
        return self.rows * columns > LARGE_CELLS and self.rows > LARGE_ROWS and columns <= MAX_COLUMNS

    def check_size(self) -> None:
        """Refuse a table past the limits for reading in blocks."""
        check_limits(rows=(self.rows, MAX_ROWS), cells=(self.rows * len(self.names), MAX_CELLS))

    def frames(self, names: Sequence[Any], size: int | None = None) -> Iterator[pd.DataFrame]:
        """Some columns, in batches of up to `size` rows. A row's label is its position in the table."""
        size, start = size or max(BATCH_CELLS // max(len(names), 8), 1), 0
        for frame in self.read(list(names), size):
            frame = frame[list(names)].set_axis(pd.RangeIndex(start, start := start + len(frame)))
            yield from (frame.iloc[first : first + size] for first in range(0, len(frame), size))

    def whole(self, advice: str = "Select among fewer rows or columns.") -> pd.DataFrame:
        """All of it as one frame, if that fits in memory."""
        check_size(self.rows, len(self.names))
        require_room(self.rows, len(self.names), advice)
        return joined(list(self.frames(self.names, self.rows)) or [pd.DataFrame(columns=self.names)])

    def spread(self, rows: int) -> pd.DataFrame:
        """About so many rows, from all over the table."""
        step = max(self.rows // rows, 1)
        return joined([frame[frame.index % step == 0] for frame in self.frames(self.names)])

    def changed(self, name: Any, change: Callable[[pd.DataFrame], object]) -> "Batches":
        """The same, with one column as a function makes it from a batch."""

        def read(names: list[Any], size: int) -> Iterator[pd.DataFrame]:
            for frame in self.read(names, size):
                yield frame.assign(**{name: change(frame)}) if name in names else frame

        return evolve(self, read=read)


def joined(frames: list[pd.DataFrame]) -> pd.DataFrame:
    """One below another. A factor stays one, even if its levels differ from frame to frame."""
    whole = pd.concat(frames)
    for name, dtype in frames[0].dtypes.items():
        if dtype.name == "category" and whole[name].dtype.name != "category":
            factors = [frame[name].astype("category") for frame in frames if frame[name].notna().any()]
            levels = union_categoricals(factors or [frames[0][name]], ignore_order=True).categories
            levels = levels if levels.dtype.kind == "O" else levels.sort_values()
            whole[name] = pd.Categorical(whole[name], levels, dtype.ordered)
    return whole


def batches_of(X: Any) -> Batches | None:
    """`X` as batches, if it is the path of Parquet files, an Arrow dataset, or a lazy frame."""
    if isinstance(X, Batches):
        return X
    if isinstance(X, str | os.PathLike):
        return from_parquet(path) if _is_parquet(path := Path(X).expanduser()) else None
    if is_instance(X, "pyarrow.dataset", "Dataset"):
        scan = partial(X.to_batches, batch_readahead=1, fragment_readahead=1, use_threads=False)
        return _from_arrow(
            X.schema, X.count_rows(), lambda names, size: scan(columns=names, batch_size=size), {}
        )
    if is_instance(X, "polars", "LazyFrame") and hasattr(X, "collect_batches"):
        return _from_polars(X)
    if is_instance(X, "dask.dataframe", "DataFrame"):
        return Batches(
            tuple(X.columns), len(X), lambda names, _: (p.compute() for p in X[names].to_delayed())
        )
    return None


def is_instance(value: object, module: str, name: str) -> bool:
    """Whether a value is of some class, whose library need not be installed."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _is_parquet(path: Path) -> bool:
    if not path.is_file() or not os.access(path, os.R_OK):
        return path.is_dir()
    with path.open("rb") as file:
        return file.read(len(PARQUET_START)) == PARQUET_START


def _from_arrow(schema: Any, rows: int, scan: Scan, factors: Factors) -> Batches:
    """From a function that reads some of the stored columns. They have other names, if pandas wrote them."""
    arrow = require("pyarrow", "io")

    def stored(wanted: list[Any], size: int) -> Iterator[Any]:
        names = wanted if set(wanted) <= set(schema.names) else schema.names
        empty = schema.empty_table().select(names)
        for batch in scan(names, size):
            yield arrow.concat_tables([empty, arrow.table(batch)], promote_options="permissive")

    def read(wanted: list[Any], size: int) -> Iterator[pd.DataFrame]:
        return (as_frame(table, factors, compact=True) for table in stored(wanted, size))

    return Batches(tuple(as_frame(schema.empty_table(), {}).columns), rows, read, stored)


def _from_polars(frame: Any) -> Batches:
    def scan(names: list[str], size: int) -> Iterator[Any]:
        return (each.to_arrow() for each in frame.select(names).collect_batches(chunk_size=size))

    rows = frame.select(sys.modules["polars"].len()).collect().item()
    return _from_arrow(frame.clear().collect().to_arrow().schema, rows, scan, {})


def from_parquet(path: Path) -> Batches:
    """A file, or a folder of them. Arrow's own scanner would read ahead, in several times the memory."""
    arrow = require("pyarrow", "io")
    spare_address_space(arrow)
    opened = partial(require("pyarrow.parquet", "io").ParquetFile, buffer_size=_BUFFER, pre_buffer=False)
    files, keys = _partitions(path) if path.is_dir() else ([str(path.absolute())], arrow.table({}))
    schemas, factors, rows = [], dict[str, bool](), 0
    for file in files:
        with naming_damage(file), opened(file) as each:
            schemas.append(each.schema_arrow)
            factors, rows = {**factors_in(each), **factors}, rows + each.metadata.num_rows
    keys = keys.select([name for name in keys.column_names if name not in schemas[0].names])
    try:
        schema = arrow.unify_schemas([*schemas, keys.schema], promote_options="permissive")
    except arrow.ArrowException as error:
        raise ValueError(f"The columns in {str(path)!r} do not make one table: {error}.") from None

    def scan(names: list[str], size: int) -> Iterator[Any]:
        for place, file in enumerate(files):
            with naming_damage(file), opened(file) as each:
                for batch in each.iter_batches(size, columns=names, use_threads=False):
                    for name in (name for name in keys.column_names if name in names):
                        batch = batch.append_column(name, arrow.repeat(keys[name][place], len(batch)))
                    yield batch

    return _from_arrow(schema, rows, scan, factors | dict.fromkeys(keys.column_names, False))


def _partitions(folder: Path) -> tuple[list[str], Any]:
    """The files in a folder, and a row for each with the keys in its path, as in year=2024/part-0.parquet."""
    arrow, dataset = require("pyarrow", "io"), require("pyarrow.dataset", "io")
    try:
        found = dataset.dataset(folder.absolute(), format="parquet", partitioning="hive")
    except arrow.ArrowException as error:
        raise ValueError(f"Cannot read {str(folder)!r} as a folder of Parquet files: {error}") from None
    if not found.files:
        raise ValueError(f"The folder {str(folder)!r} holds no Parquet files.")
    keys = [dataset.get_partition_keys(each.partition_expression) for each in found.get_fragments()]
    names = dict.fromkeys(name for each in keys for name in each)
    return found.files, arrow.table({name: [each.get(name) for each in keys] for name in names})
