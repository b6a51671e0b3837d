"""From the counts in a row's box to its term of the Kraskov estimate. This is where ties are settled.

Every count includes the row itself. Terms are whole multiples of `UNIT`, so that their sum is exact:
it cannot depend on the order of the rows, on threads, or on the kernel that found the counts.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from relevance.kernels.boxes import CLOSED, INSIDE, MARGIN_CLOSED, MARGIN_INSIDE
from relevance.kernels.jit import helper, kernel
from relevance.kernels.lanes import WIDTH

UNIT = 2.0**-34
Counts = tuple[Any, Any]  # strictly inside a radius, and up to and including it


@kernel
def digammas(n: int) -> NDArray:
    """The digamma function at 1 .. n, in units, indexed by its argument."""
    table, value = np.empty(n + 1, np.int64), -np.euler_gamma
    table[0] = 0
    for count in range(1, n + 1):
        table[count] = round(value / UNIT)
        value += 1 / count
    return table


@helper
def _is_thick(x: Counts, y: Counts) -> bool:
    """Whether the shell at the radius is more than half of the box. Without ties it never is."""
    return x[1] * y[1] > 2 * x[0] * y[0]


@helper
def cube_term(psi: NDArray, k: int, joint: Counts, x: Counts, y: Counts) -> int:
    """Variant 1, less the digamma of n.

    Shrinking a box until fewer than k neighbours remain leaves digamma(count) - log(volume) unbiased,
    even if several leave at once. So all three spaces are counted strictly inside the radius.
    """
    if not _is_thick(x, y):
        return psi[np.uint64(joint[0])] - psi[np.uint64(x[0])] - psi[np.uint64(y[0])]
    closed = -psi[x[1]] - psi[y[1]]
    if joint[0] == 0:  # k others coincide with the row: the probabilities are those of an atom
        return psi[joint[1]] + closed
    inner = math.exp((psi[x[0]] + psi[y[0]] + closed) * UNIT)
    return psi[k] + closed - round(_log_share(inner, k + 1 - joint[0], joint[1] - k) / UNIT)


@helper
def _log_share(inner: float, a: int, b: int) -> float:
    """The expected log of the share of the box that reaches the k-th neighbour, to second order.

    A thick shell could leave the inside empty, so its rows are taken as spread evenly through it.
    The k-th neighbour then lies a Beta(a, b) part of the way from the `inner` share to the whole.
    """
    mean = inner + (1 - inner) * a / (a + b)
    variance = (1 - inner) ** 2 * a * b / ((a + b) * (a + b) * (a + b + 1.0))
    return math.log(mean) - variance / (2 * mean * mean)


@helper
def _side_term(psi: NDArray, joint: Counts, margin: Counts) -> int:
    """One side of variant 2: the log of the share of the side's rows that are neighbours."""
    if margin[1] > 2 * margin[0]:
        return psi[joint[1]] - psi[margin[1]]
    return psi[joint[0]] - psi[margin[0]]


@helper
def _counts(side: NDArray, row: int, lane: int) -> tuple[Counts, Counts]:
    joint = np.int64(side[INSIDE, row, lane]), np.int64(side[CLOSED, row, lane])
    return joint, (np.int64(side[MARGIN_INSIDE, row, lane]), np.int64(side[MARGIN_CLOSED, row, lane]))


@kernel
def terms(psi: NDArray, ks: NDArray, sides: NDArray) -> NDArray:
    """The term of each box, by row and lane. A row that may have no neighbour tells nothing."""
    out = np.empty(ks.shape, np.int64)
    for row in range(len(ks)):
        for lane in range(WIDTH):
            (joint, x), (_, y) = _counts(sides[0], row, lane), _counts(sides[1], row, lane)
            if ks[row, lane] == 0:
                term = -psi[-1]
            elif len(sides) == 2 or _is_thick(x, y):
                term = cube_term(psi, np.int64(ks[row, lane]), joint, x, y)
            else:
                (in_x, x), (in_y, y) = _counts(sides[2], row, lane), _counts(sides[3], row, lane)
                term = _side_term(psi, in_x, x) + _side_term(psi, in_y, y) - psi[joint[1]]
            out[row, lane] = psi[-1] + term
    return out
