"""The columns of a table that stay in a sparse matrix."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from germane.table.codes import Codes
from germane.table.screening import MAX_VALUE

if TYPE_CHECKING:
    from scipy.sparse import csc_array

Indices = NDArray[np.intp]

SMALL_CELLS = 2_000_000  # a sparse table of no more cells is simply made dense
FULL = 0.25  # the share of non-zeros from which a column gains little by being sparse


@frozen(eq=False)
class SparseColumns(Sequence[Any]):
    """The columns of a table, each made dense when it is asked for.

    Attributes:
        matrix: Rows by all columns, with sorted indices and no stored zeros.
        others: The columns of a frame that are not sparse, by position. The matrix is empty there.
    """

    matrix: "csc_array"
    others: Mapping[int, Any]

    @classmethod
    def of(cls, matrix: Any) -> "SparseColumns":
        """From a scipy matrix or array in any format, which is left as it is."""
        from scipy.sparse import csc_array

        if matrix.dtype.kind == "c":
            raise ValueError("X holds complex numbers, which have no order.")
        own = csc_array(matrix, copy=True)
        own.sum_duplicates()
        own.eliminate_zeros()
        return cls(own, {})

    @classmethod
    def of_frame(cls, frame: Any) -> "SparseColumns":
        """From a pandas frame. Only a sparse column of numbers or booleans that omits zeros stays sparse."""
        from scipy.sparse import csc_array

        others, values, rows, counts = {}, [np.empty(0)], [np.empty(0, np.int32)], [0]
        for position, (_, series) in enumerate(frame.items()):
            if stays := omits_zeros(series.dtype):
                values.append(series.array.sp_values)
                rows.append(series.array.sp_index.indices)
            else:
                others[position] = series
            counts.append(len(values[-1]) if stays else 0)
        matrix = csc_array((np.concatenate(values), np.concatenate(rows), np.cumsum(counts)), frame.shape)
        matrix.eliminate_zeros()
        return cls(matrix, others)

    def __len__(self) -> int:
        return self.matrix.shape[1]

    def __getitem__(self, position: Any) -> Any:
        return (
            self.others[position] if position in self.others else self.matrix[:, [position]].toarray()[:, 0]
        )

    def plain(self, na: Codes) -> set[int]:
        """The columns that can stay sparse: mostly zeros, and with no value that needs a closer look."""
        counts = np.diff(self.matrix.indptr)
        plain, values = counts < FULL * self.matrix.shape[0], self.matrix.data.astype(float, copy=False)
        low, high = ranges(self.matrix)
        plain &= ~na.may_end(low, high) & (np.maximum(-low, high) <= MAX_VALUE) & (0 not in na.numbers)
        if na.numbers:
            plain[np.repeat(np.arange(len(self)), counts)[na.holds(values)]] = False
        return set(np.flatnonzero(plain).tolist()).difference(self.others)


def omits_zeros(dtype: Any) -> bool:
    """Whether a type of pandas is sparse, and stands for 0 where it stores nothing."""
    fill = getattr(dtype, "fill_value", None)
    return isinstance(fill, int | float | np.number | np.bool_) and fill == 0 and dtype.kind in "fiub"


def ranges(matrix: "csc_array") -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The least and greatest value of each column, gaps aside; for one without values, inf and -inf."""
    counts = np.diff(matrix.indptr)
    has_zeros, starts = counts < matrix.shape[0], matrix.indptr[:-1][counts > 0]
    low, high = np.where(has_zeros, 0.0, np.inf), np.where(has_zeros, 0.0, -np.inf)
    for ends, extreme in ((low, np.fmin), (high, np.fmax)):
        ends[counts > 0] = extreme(ends[counts > 0], extreme.reduceat(matrix.data, starts))
    return low, high


def gaps(matrix: "csc_array") -> tuple[Indices, Indices]:
    """The row and the column of each missing cell."""
    entries = np.flatnonzero(np.isnan(matrix.data))
    return matrix.indices[entries], np.searchsorted(matrix.indptr, entries, side="right") - 1


def copies(matrix: "csc_array") -> dict[int, int]:
    """For each column that equals an earlier one, the first that it equals."""
    originals: dict[tuple[bytes, bytes], int] = {}
    firsts = (
        originals.setdefault((matrix.indices[start:end].tobytes(), matrix.data[start:end].tobytes()), column)
        for column, (start, end) in enumerate(pairwise(matrix.indptr.tolist()))
    )
    return {column: first for column, first in enumerate(firsts) if first != column}
