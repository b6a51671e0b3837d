"""A few dense columns that stand for a sparse matrix where copied or tied rows are looked for."""

from typing import TYPE_CHECKING

import numpy as np

from stopping.arrays import Array, Indices, strongest

if TYPE_CHECKING:
    from scipy.sparse import csc_array

EACH_KIND = 12  # of telling columns
FINGERPRINTS = 16  # enough for rows that differ in one cell to agree in most of them


def telling_columns(matrix: "csc_array") -> Indices:
    """The columns from which `infer_rows` learns most: the fullest, and those with the most runs of rows.

    Of k non-zeros among n rows, about k² / n follow another by chance. The indices must be sorted.
    """
    counts = np.diff(matrix.indptr).astype(float)
    owners = np.repeat(np.arange(len(counts)), np.diff(matrix.indptr))
    follows = (np.diff(matrix.indices) == 1) & (np.diff(owners) == 0)
    expected = counts**2 / matrix.shape[0]
    excess = (np.bincount(owners[1:][follows], minlength=len(counts)) - expected) / np.sqrt(expected + 1)
    return np.union1d(strongest(counts, EACH_KIND), strongest(excess, EACH_KIND))


def row_fingerprints(matrix: "csc_array") -> Array:
    """For `original_rows`: a few columns, in all of which two rows agree only if they are equal."""
    from scipy.sparse import csc_array

    columns = np.arange(matrix.shape[1])
    weights = 1 + np.random.default_rng(0).random(len(columns))
    folding = csc_array((weights, (columns, columns % FINGERPRINTS)), (len(columns), FINGERPRINTS))
    values = np.nan_to_num(matrix.data, nan=np.pi)  # any number that no table holds
    return (csc_array((values, matrix.indices, matrix.indptr), matrix.shape) @ folding).toarray().T
