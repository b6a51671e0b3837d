"""Products of a few long vectors, which general matrix libraries spend half their time rearranging.

Terms are stored in single precision, which halves the traffic to memory, and are summed in double. Each
entry of an answer depends on its own two vectors alone.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from stopping.arrays import Array, Singles, compiled

Floats = NDArray[np.floating[Any]]

STRETCH = 1024  # rows at a time, so that the vectors of a tile stay in the fastest cache


@compiled
def _tiles(left: Floats, right: Singles, zero: Any, lower: bool) -> Array:
    """Four vectors by four at a time, summed in the type of `zero`; only the lower tiles if so asked."""
    (m, n), k, kind = left.shape, len(right), type(zero)
    out = np.zeros((m + 3, k + 3))
    for start in range(0, n, STRETCH):
        rows = slice(start, min(start + STRETCH, n))
        for j in range(0, k, 4):
            b0, b1 = right[j][rows], right[min(j + 1, k - 1)][rows]
            b2, b3 = right[min(j + 2, k - 1)][rows], right[min(j + 3, k - 1)][rows]
            for i in range(j if lower else 0, m, 4):
                a0, a1 = left[i][rows], left[min(i + 1, m - 1)][rows]
                a2, a3 = left[min(i + 2, m - 1)][rows], left[min(i + 3, m - 1)][rows]
                p0 = p1 = p2 = p3 = q0 = q1 = q2 = q3 = r0 = r1 = r2 = r3 = s0 = s1 = s2 = s3 = zero
                for t in range(len(a0)):
                    p, q, r, s = kind(a0[t]), kind(a1[t]), kind(a2[t]), kind(a3[t])
                    w, x, y, z = kind(b0[t]), kind(b1[t]), kind(b2[t]), kind(b3[t])
                    p0, p1, p2, p3 = p0 + p * w, p1 + p * x, p2 + p * y, p3 + p * z
                    q0, q1, q2, q3 = q0 + q * w, q1 + q * x, q2 + q * y, q3 + q * z
                    r0, r1, r2, r3 = r0 + r * w, r1 + r * x, r2 + r * y, r3 + r * z
                    s0, s1, s2, s3 = s0 + s * w, s1 + s * x, s2 + s * y, s3 + s * z
                tile = p0, p1, p2, p3, q0, q1, q2, q3, r0, r1, r2, r3, s0, s1, s2, s3
                for place in range(16):
                    out[i + place // 4, j + place % 4] += tile[place]
    for i in range(m if lower else 0):
        for j in range(i):
            out[j, i] = out[i, j]
    return out[:m, :k]


@compiled
def _dots(values: Array, terms: Singles) -> Array:
    k = len(terms)
    out = np.empty((len(values), k + 3))
    for j in range(0, k, 4):
        b0, b1, b2, b3 = (
            terms[j],
            terms[min(j + 1, k - 1)],
            terms[min(j + 2, k - 1)],
            terms[min(j + 3, k - 1)],
        )
        for i, a in enumerate(values):
            w = x = y = z = 0.0
            for t in range(len(a)):
                w, x, y, z = w + a[t] * b0[t], x + a[t] * b1[t], y + a[t] * b2[t], z + a[t] * b3[t]
            out[i, j], out[i, j + 1], out[i, j + 2], out[i, j + 3] = w, x, y, z
    return out[:, :k]


@compiled
def _accumulate(coefficients: Floats, terms: Floats, out: Floats) -> None:
    k, n = terms.shape
    for start in range(0, n, STRETCH):
        rows = slice(start, min(start + STRETCH, n))
        for j in range(0, k, 4):
            b0, b1 = terms[j][rows], terms[min(j + 1, k - 1)][rows]
            b2, b3 = terms[min(j + 2, k - 1)][rows], terms[min(j + 3, k - 1)][rows]
            for i, c in enumerate(coefficients):
                w, x = c[j], c[j + 1] if j + 1 < k else 0.0
                y, z = c[j + 2] if j + 2 < k else 0.0, c[j + 3] if j + 3 < k else 0.0
                total = out[i][rows]
                for t in range(len(total)):
                    total[t] += w * b0[t] + x * b1[t] + y * b2[t] + z * b3[t]


def _flat(values: Floats) -> Floats:
    return np.ascontiguousarray(values[None] if values.ndim == 1 else values)


def inner(values: Floats, terms: Floats, *, rough: bool = False) -> Array:
    """values @ terms.T. If `rough`, stretches are summed in single precision, which is twice as fast."""
    if terms.dtype != np.float32:
        return np.asarray(values @ terms.T, float)
    flat, right = _flat(values), _flat(terms)
    if flat.dtype == np.float32 and len(flat) > 1:
        found = _tiles(flat, right, np.float32(0) if rough else 0.0, values is terms)
    else:
        found = _dots(flat.astype(float, copy=False), right)
    return found[0] if values.ndim == 1 else found


def accumulate(coefficients: Array, terms: Floats, out: Floats) -> None:
    """Add coefficients @ terms to `out`, in its precision."""
    if terms.dtype == out.dtype:
        out += coefficients.astype(out.dtype, copy=False) @ terms
    else:
        _accumulate(_flat(coefficients), _flat(terms), out[None] if out.ndim == 1 else out)
