"""Basis functions that are 0 wherever a sparse column is.

They are its values; and, unless all its non-zeros are equal, their indicator and the first two Legendre
polynomials of their quantiles, which are nearly orthogonal to each other. Gaps have an indicator too.
"""

from typing import TYPE_CHECKING

import numpy as np
from attrs import frozen

from stopping.arrays import Array, Indices

if TYPE_CHECKING:
    from scipy.sparse import csc_array, csr_array

VALUE, PRESENT, RANK, BEND, GAP = range(5)
CHUNK_ENTRIES = 500_000  # that are ranked at a time, which bounds the memory


@frozen(eq=False)
class Functions:
    """For each kind of function, a matrix of columns by rows. A column that lacks one has an empty line."""

    kinds: tuple["csr_array", ...]

    @classmethod
    def of(cls, matrix: "csc_array") -> "Functions":
        """From rows by columns, with NaN for gaps and no stored zeros."""
        from scipy.sparse import vstack

        cuts = np.unique(np.searchsorted(matrix.indptr, np.arange(CHUNK_ENTRIES, matrix.nnz, CHUNK_ENTRIES)))
        chunks = [
            _of_chunk(matrix[:, start:end]) for start, end in zip([0, *cuts], [*cuts, None], strict=True)
        ]
        return cls(tuple(vstack(each, format="csr") for each in zip(*chunks, strict=True)))

    def __len__(self) -> int:
        return self.kinds[VALUE].shape[0]

    def take(self, columns: Indices) -> "Functions":
        return Functions(tuple(each[columns] for each in self.kinds))

    def on(self, rows: Indices) -> "Functions":
        """The same on some rows."""
        return Functions(tuple(each[:, rows] for each in self.kinds))


def _of_chunk(matrix: "csc_array") -> list["csr_array"]:
    from scipy.sparse import csr_array

    n, p = matrix.shape
    owners, gaps = np.repeat(np.arange(p), np.diff(matrix.indptr)), np.isnan(matrix.data)
    values, columns = matrix.data[~gaps], owners[~gaps]
    counts = np.maximum(np.bincount(columns, minlength=p), 1)
    largest = np.full(p, 1e-300)
    np.maximum.at(largest, columns, np.abs(values))
    ranks = 2 * _quantiles(values, columns, counts) - 1
    spread = (np.bincount(columns, ranks**2, p) / counts)[columns]
    entries = np.zeros((GAP + 1, len(gaps)), np.float32)
    entries[:GAP, ~gaps] = values / largest[columns], spread > 0, ranks, ranks**2 - spread
    entries[GAP] = gaps
    entries[np.abs(entries) < 1e-9] = 0  # what rounding leaves of a bend, and values whose cube would vanish
    functions = [csr_array((each, matrix.indices, matrix.indptr), (p, n), copy=True) for each in entries]
    for each in functions:
        each.eliminate_zeros()
    return functions


def _quantiles(values: Array, columns: Indices, counts: Indices) -> Array:
    """The mid-rank of each value in its column, as a share. `columns` is in rising order."""
    order = np.lexsort((values, columns))
    new = (np.diff(values[order], prepend=np.inf) != 0) | (np.diff(columns, prepend=-1) != 0)
    edges = np.r_[np.flatnonzero(new), len(values)]
    middles = np.repeat((edges[:-1] + edges[1:]) / 2, np.diff(edges))
    shares = np.empty(len(values))
    shares[order] = (middles - np.searchsorted(columns, columns)) / counts[columns]
    return shares
