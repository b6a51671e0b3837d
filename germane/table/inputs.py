"""Arrays, lists and the frames of any library, as named columns whose cells are not yet interpreted."""

import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from numbers import Integral, Real
from typing import Any
from unicodedata import normalize

import numpy as np
from attrs import evolve, frozen

from germane.arguments import Name, several
from germane.table.arrow import as_narwhals, cells_of, decoded, is_arrow
from germane.table.sparse import SMALL_CELLS, SparseColumns
from germane.wording import listed, nearest

MAX_ROWS = 50_000_000
MAX_COLUMNS = 1_000_000
MAX_CELLS = 1_000_000_000
MAX_SPARSE_COLUMNS = 2**21  # a hashing vectoriser makes 2**20
_LONG = 2000  # rows, from which a column is sooner fetched by itself than copied with the others


@frozen(eq=False)
class Table:
    """Named columns of one length. Each is a numpy array or a pandas series.

    Attributes:
        index: The row labels of a pandas frame, or None.
    """

    names: tuple[Name, ...]
    columns: Sequence[Any]
    index: Any = None

    def __attrs_post_init__(self) -> None:
        if not self.names:
            raise ValueError("X has no columns.")
        if len(self._positions) < len(self.names):
            name, count = Counter(self.names).most_common(1)[0]
            raise ValueError(f"{count} columns are named {name!r}: give each a name of its own.")

    @cached_property
    def length(self) -> int:
        return len(self.columns[0])

    @cached_property
    def _positions(self) -> dict[Name, int]:
        return {name: position for position, name in enumerate(self.names)}

    def __contains__(self, name: str) -> bool:
        """Whether a column has this name, capitals and spacing aside."""
        return name in self._positions or name_key(name) in map(name_key, self.names)

    def locate(self, column: object) -> int:
        """The position of a column given by name or, where no name is a number, by position.

        A name that is not there stands for the one column that differs from it only in capitals or spacing.
        """
        if isinstance(column, bool | np.bool_):
            raise TypeError("Columns are given by name or position, not as a mask of booleans.")
        if (name := as_name(column)) in self._positions:
            return self._positions[name]
        if isinstance(column, Real) and all(isinstance(name, str) for name in self.names):
            if column in range(len(self.names)):
                return int(float(column))
            raise ValueError(f"There is no column {column}: positions run from 0 to {len(self.names) - 1}.")
        return self._positions[name_among(name, self.names)]

    def locate_all(self, columns: object) -> tuple[int, ...]:
        """The positions of none, one or several columns, each once."""
        return tuple(
            dict.fromkeys(map(self.locate, [columns] if self.is_name(columns) else several(columns)))
        )

    def is_name(self, value: object) -> bool:
        """Whether `value` names one column, rather than being cells or several names.

        Where columns have two or more levels, a tuple of as many labels is a name.
        """
        if not isinstance(value, tuple):
            return isinstance(value, str)
        first = self.names[0]
        if not isinstance(first, tuple) or len(value) != len(first):
            return False
        return any(isinstance(label, str) for label in value) or as_name(value) in self._positions

    def beside(self, values: Any, role: str) -> Any:
        """`values` as one more column, once sure that its rows are these rows."""
        if _is_pandas(values) and self.index is not None and not self.index.equals(values.index):
            self._check_length(values, role)
            raise ValueError(f"The index of {role} differs from that of X: align them, or pass an array.")
        column = _as_column(values, role)
        self._check_length(column, role)
        return column

    def _check_length(self, column: Any, role: str) -> None:
        if len(column) != self.length:
            raise ValueError(f"X has {self.length:,} rows but {role} has {len(column):,}.")


def as_name(label: object) -> Any:
    """A column label in a form that JSON can hold."""
    if isinstance(label, tuple):
        return tuple(map(as_name, label))
    if isinstance(label, Integral):
        return int(label)
    return float(label) if isinstance(label, float) and np.isfinite(label) else str(label)


def name_key(name: object) -> str:
    """What names have in common that differ only in capitals, spacing or the encoding of accents."""
    return " ".join(normalize("NFKC", str(name)).casefold().split())


def name_among(name: object, names: Sequence[Any]) -> Any:
    """`name` as it is spelled in `names`."""
    if name in names:
        return name
    key = name_key(name)
    alike = [other for other in dict.fromkeys(names) if type(other) is type(name) and name_key(other) == key]
    if len(alike) > 1:
        raise ValueError(f"There is no column {name!r}, but there are {listed(alike)}: name one of those.")
    if not alike:
        raise ValueError(f"There is no column {name!r}; the nearest is {nearest(name, names)!r}.")
    return alike[0]


def as_table(X: Any) -> Table:
    """The columns of `X`, shared with it where possible."""
    if _is_pandas(X):
        return _from_pandas(X.to_frame() if X.ndim == 1 else X)
    if is_sparse(X):  # one format of which is a dict
        return _from_sparse(X)
    if isinstance(X, Mapping):
        return _from_mapping(X)
    if (frame := as_narwhals(X)) is not None:
        return _from_narwhals(frame)
    return _from_array(_as_array(X, "X"))


def take_rows(data: Any, rows: Any) -> Any:
    """The rows at these positions of a table or a column, in the kind of container that it came in."""
    if _is_pandas(data):
        return data.iloc[rows]
    if is_sparse(data):
        return data.tocsr()[np.asarray(rows)]
    if isinstance(data, Mapping):
        return {name: take_rows(column, rows) for name, column in data.items()}
    if isinstance(data, list | tuple):
        return [data[row] for row in rows]
    if is_arrow(data):
        return data.take(np.asarray(rows, dtype=np.int64))
    if as_narwhals(data) is None:
        return np.asanyarray(data)[rows]
    import narwhals as nw

    wrapped = nw.from_native(data, allow_series=True)
    return (wrapped.collect() if isinstance(wrapped, nw.LazyFrame) else wrapped)[
        list(map(int, rows))
    ].to_native()


def check_size(rows: int, columns: int) -> None:
    """Refuse a table past the limits."""
    check_limits(rows=(rows, MAX_ROWS), columns=(columns, MAX_COLUMNS), cells=(rows * columns, MAX_CELLS))


def check_limits(**sizes: tuple[int, int]) -> None:
    for unit, (size, limit) in sizes.items():
        if size > limit:
            raise ValueError(f"The table has {size:,} {unit}, and the limit is {limit:,}.")


def is_sparse(value: object) -> bool:
    """Whether it is a sparse matrix or array of scipy."""
    sparse = sys.modules.get("scipy.sparse")
    return sparse is not None and sparse.issparse(value)


def _from_sparse(matrix: Any) -> Table:
    if matrix.ndim != 2 or matrix.shape[0] * matrix.shape[1] <= SMALL_CELLS:
        return _from_array(matrix.toarray())
    _check_sparse_size(*matrix.shape)
    return Table(tuple(range(matrix.shape[1])), SparseColumns.of(matrix))


def _check_sparse_size(rows: int, columns: int) -> None:
    check_limits(rows=(rows, MAX_ROWS), columns=(columns, MAX_SPARSE_COLUMNS))


def _is_pandas(value: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.DataFrame | pandas.Series)


def _from_pandas(frame: Any) -> Table:
    dtypes, names = frame.dtypes.tolist(), tuple(map(as_name, frame.columns.tolist()))
    if frame.size > SMALL_CELLS and any(hasattr(dtype, "fill_value") for dtype in dtypes):
        _check_sparse_size(*frame.shape)
        columns = SparseColumns.of_frame(frame)
        others = {j: _as_column(series, "X") for j, series in columns.others.items()}
        return Table(names, evolve(columns, others=others), frame.index)
    check_size(*frame.shape)
    if len(set(dtypes)) == 1 and isinstance(dtypes[0], np.dtype) and len(frame) < _LONG:
        return Table(names, list(frame.to_numpy().T), frame.index)  # far faster than one by one
    return Table(names, [_as_column(series, "X") for _, series in frame.items()], frame.index)


def _from_mapping(mapping: Mapping[Any, Any]) -> Table:
    if not mapping:
        raise ValueError("X has no columns.")
    name, first = next(iter(mapping.items()))
    start = Table(
        (name,), [_as_column(first, f"column {name!r}")], first.index if _is_pandas(first) else None
    )
    check_size(start.length, len(mapping))
    columns = [start.beside(values, f"column {name!r}") for name, values in mapping.items()]
    return Table(tuple(map(as_name, mapping)), columns, start.index)


def _from_narwhals(frame: Any) -> Table:
    check_size(*frame.shape)
    return Table(tuple(frame.columns), [cells_of(series) for series in frame.iter_columns()])


def _as_array(values: Any, role: str) -> Any:
    if is_sparse(values):
        return values.toarray()
    if isinstance(values, str | bytes) or not (isinstance(values, Iterable) or hasattr(values, "__array__")):
        raise TypeError(f"{role} must be an array, a list or a data frame, not {type(values).__name__}.")
    if isinstance(values, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(values), None, values.data)  # type: ignore[call-overload]
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"The rows of {role} differ in length.") from None
    # numpy turns a list that mixes numbers and words all into text.
    return np.array(values, dtype=object) if isinstance(values, list) and array.dtype.kind == "U" else array


def _from_array(array: Any) -> Table:
    if array.dtype.names:
        return _from_mapping({name: array[name] for name in array.dtype.names})
    if array.ndim not in (1, 2):
        raise ValueError(f"X must be a table of rows and columns, but its shape is {array.shape}.")
    array = array[:, None] if array.ndim == 1 else array
    check_size(*array.shape)
    return Table(tuple(range(array.shape[1])), list(array.T))


def _as_column(values: Any, role: str) -> Any:
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(values, pandas.Index | pandas.api.extensions.ExtensionArray):
        values = pandas.Series(values)  # numpy would lose the levels of a factor
    if _is_pandas(values):
        if values.ndim == 1:
            return values.to_numpy() if isinstance(values.dtype, np.dtype) else decoded(values)
        columns = _from_pandas(values).columns
    elif (frame := as_narwhals(values)) is not None:
        columns = _from_narwhals(frame).columns
    else:
        array = _as_array(values, role)
        columns = [array] if array.ndim == 1 else array.T if array.ndim == 2 else []
    if len(columns) != 1:
        raise ValueError(f"{role} must be one column, but its shape is {np.shape(values)}.")
    return columns[0]
