"""The cells of a table's features while it is read: one dense array, and perhaps a sparse matrix.

A column is known by its position in the table. Rows and columns are dropped in place, so that reading holds
one copy of the table.
"""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from attrs import define
from numpy.typing import NDArray

from germane.table import screening, sparse
from germane.table.codes import Codes
from germane.table.data import Values
from germane.table.inputs import Table
from stopping import telling_columns

if TYPE_CHECKING:
    from scipy.sparse import csc_array

Mask = NDArray[np.bool_]

# The cells of a sparse table that are made dense at most: for a caller that takes no sparse columns, and
# otherwise in the columns that cannot stay sparse.
MAX_UNASKED_CELLS, MAX_DENSE_CELLS = 50_000_000, 250_000_000
_NEEDS_DENSE = (
    "X is sparse, and too large to be made dense unasked. Only select and Selector take it as it is, with "
    "the built-in test and the goal 'needed' or 'related'. Otherwise pass X.toarray(), or for a frame "
    "X.sparse.to_dense()."
)


@define(eq=False)
class Store:
    """Numbers, with NaN for gaps.

    Attributes:
        X: Rows by the dense columns, column-major.
        places: The place of each of those in `X`, in rising order.
        matrix: Rows by the sparse columns, or None.
        in_matrix: The position of each of those.
    """

    X: Values
    places: dict[int, int]
    matrix: "csc_array | None" = None
    in_matrix: Sequence[int] = ()

    @classmethod
    def empty(cls, rows: int, columns: Sequence[int]) -> "Store":
        return cls(np.empty((rows, len(columns)), order="F"), {j: place for place, j in enumerate(columns)})

    def __getitem__(self, column: int) -> Values:
        """A dense column, to read or to write."""
        return self.X[:, self.places[column]]

    @property
    def columns(self) -> list[int]:
        return [*self.places, *self.in_matrix]

    def ranges(self) -> tuple[Values, Values]:
        """The least and greatest value of each of `columns`; for one without values, inf and -inf."""
        low, high = np.fmin.reduce(self.X, 0, initial=np.inf), np.fmax.reduce(self.X, 0, initial=-np.inf)
        if self.matrix is None:
            return low, high
        least, greatest = sparse.ranges(self.matrix)
        return np.r_[low, least], np.r_[high, greatest]

    def first_gaps(self, columns: Iterable[int]) -> NDArray[np.intp]:
        """For each row, the first of these columns in which it has a gap, or else -1."""
        first, wanted = np.full(len(self.X), -1), list(columns)
        if self.matrix is not None:
            rows, places = sparse.gaps(self.matrix)
            owners = np.asarray(self.in_matrix, np.intp)[places]
            counted = np.flatnonzero(np.isin(owners, wanted))[::-1]
            first[rows[counted]] = owners[counted]
        for column in reversed([j for j in wanted if j in self.places]):
            first[np.isnan(self[column])] = column
        return first

    def copies(self, columns: Sequence[int]) -> dict[int, int]:
        """For each of `columns` that equals an earlier one in the same form, the first that it equals."""
        dense = list(self.places)
        places = (self.places[j] for j in columns if j in self.places)
        found = {dense[copy]: dense[first] for copy, first in screening.copies(self.X, places).items()}
        if self.matrix is not None and (others := [j for j in columns if j not in self.places]):
            part = self.matrix[:, np.searchsorted(self.in_matrix, others)]
            found |= {others[copy]: others[first] for copy, first in sparse.copies(part).items()}
        return found

    def keep_rows(self, wanted: Mask) -> None:
        flat, rows = self.X.reshape(-1, order="F"), int(wanted.sum())
        for place in range(self.X.shape[1]):
            flat[place * rows : (place + 1) * rows] = self.X[wanted, place]
        self.X = flat[: rows * self.X.shape[1]].reshape((rows, self.X.shape[1]), order="F")
        if self.matrix is not None:
            self.matrix = self.matrix[np.flatnonzero(wanted)]

    def keep_columns(self, wanted: set[int]) -> None:
        """And make dense the few sparse ones that show best how the rows are tied."""
        dense = [j for j in self.places if j in wanted]
        for place, column in enumerate(dense):
            if place != self.places[column]:
                self.X[:, place] = self[column]
        self.X = self.X[:, : len(dense)]
        if self.matrix is not None:
            positions = np.array(self.in_matrix)
            places = np.flatnonzero(np.isin(positions, list(wanted)))
            telling = places[telling_columns(self.matrix[:, places])]
            self.X = np.concatenate([self.X.T, self.matrix[:, telling].T.toarray()]).T
            dense, places = dense + positions[telling].tolist(), np.setdiff1d(places, telling)
            self.matrix = self.matrix[:, places] if len(places) else None
            self.in_matrix = positions[places].tolist()
        self.places = {column: place for place, column in enumerate(dense)}


def store_for(table: Table, columns: list[int], named: set[int], na: Codes, *, takes_sparse: bool) -> Store:
    """A store that holds those of `columns` which stay sparse, and has room for the others."""
    if not isinstance(table.columns, sparse.SparseColumns):
        return Store.empty(table.length, columns)
    staying = table.columns.plain(na).intersection(columns).difference(named)
    if not takes_sparse:
        if len(staying) * table.length > MAX_UNASKED_CELLS:
            raise TypeError(_NEEDS_DENSE)
        staying = set()
    if (dense := len(columns) - len(staying)) * table.length > MAX_DENSE_CELLS:
        raise ValueError(
            f"{dense:,} columns of X would have to be made dense, which is over {MAX_DENSE_CELLS:,} cells. "
            "A column stays sparse if it is mostly 0, and not named in keep, groups or categorical. If a "
            "sparse frame has NaN where 0 is meant, pass X.fillna(0)."
        )
    store = Store.empty(table.length, [j for j in columns if j not in staying])
    if staying:
        store.in_matrix = sorted(staying)
        store.matrix = table.columns.matrix[:, store.in_matrix].astype(float)
        store.matrix.data[np.isnan(store.matrix.data)] = (
            np.nan
        )  # one pattern of bits, so that copies are equal
    return store
