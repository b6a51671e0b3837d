"""Which features resemble each other, where some are sparse columns."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import chdtri

from stopping.arrays import Array, standardised
from stopping.association import BY_CHANCE, FUNCTIONS, likeness
from stopping.regression.basis import Basis
from stopping.regression.columns import Columns, Features
from stopping.sparse.functions import PRESENT, VALUE, Functions
from stopping.sparse.sums import deviance

if TYPE_CHECKING:
    from scipy.sparse import csc_array


def sparse_likeness(
    X: Array,
    matrix: "csc_array",
    members: Iterable[int],
    *,
    groups: Sequence[Sequence[int]],
    categorical: Sequence[int] = (),
) -> list[dict[int, float]]:
    """What `likeness(X)(members)` gives, for the `groups` of `X` followed by the columns of `matrix`.

    Where either is sparse, the likeness of two features is the share of the variance of that one's values,
    or of the indicator of its non-zeros, which the functions of the other explain.
    """
    held, dense = list(members), len(groups)
    found: dict[int, dict[int, float]] = {member: {} for member in held}
    functions = Functions.of(matrix)
    features = Features(Columns.of(X.T, categorical), tuple(map(tuple, groups)))
    if in_dense := [member for member in held if member < dense]:
        found |= zip(in_dense, likeness(X, groups=groups, categorical=categorical)(in_dense), strict=True)
    in_sparse = np.array([member - dense for member in held if member >= dense], np.intp)
    own = functions.take(in_sparse)
    for feature in range(dense):
        basis = Basis.of(features.joined([(feature,)]), FUNCTIONS).orthonormal().values.astype(float)
        if feature in found:
            found[feature] |= {dense + j: share for j, share in _shares(functions, basis).items()}
        for place, share in _shares(own, basis).items():
            found[dense + int(in_sparse[place])][feature] = share
    for column in in_sparse.tolist():
        line = standardised(functions.kinds[VALUE][[column]].toarray().astype(float))
        found[dense + column] |= {dense + j: s for j, s in _shares(functions, line).items() if j != column}
    return [dict(sorted(found[member].items(), key=lambda item: -item[1])) for member in held]


def _shares(functions: Functions, basis: Array) -> dict[int, float]:
    """For the columns that follow some orthonormal functions more than chance would, their R²."""
    n, shares = basis.shape[1], np.zeros(len(functions))
    skews = (basis**2 * basis).mean(axis=1)
    for each in (functions.kinds[VALUE], functions.kinds[PRESENT]):
        sums, squares, cubes = (each.power(k).sum(axis=1, dtype=float)[:, None] for k in (1, 2, 3))
        z = each @ basis.T / np.sqrt(np.maximum(squares - sums**2 / n, 1e-12))
        tamed = deviance(z**2, z * skews * cubes / (squares + 1e-100) ** 1.5).sum(axis=1)
        shares = np.maximum(shares, (z**2).sum(axis=1) / n * (tamed > chdtri(len(basis), BY_CHANCE)))
    return {j: min(float(shares[j]), 1.0) for j in np.flatnonzero(shares).tolist()}
