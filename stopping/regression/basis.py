"""Basis functions, whose span holds the smooth functions of a feature.

A number x with quantile u has x, x², cos 3πu, cos 4πu, cos πu, cos 2πu, cos 5πu, ...: a cosine series, with
the two polynomials that make it converge quickly at the ends (Eubank and Speckman, "Curve fitting by
polynomial-trigonometric regression"). A category has the indicators of its levels. Every function is 0 at a
gap, and the indicator of the gaps is one more function. A time also has the sines and cosines of its cycles.
"""

from collections.abc import Sequence

import numpy as np
from attrs import frozen

from stopping.arrays import Array, Indices, Mask, Singles, compiled
from stopping.regression.columns import CHUNK_CELLS, DENSE_LEVELS, Columns, Features
from stopping.regression.products import inner

# The kinds of function. The first four are grades of roughness, which hold 1, 1, 2 and 4 or more functions.
LINEAR, QUADRATIC, CURVED, ROUGH, GAPS, CYCLES = range(6)
KINDS = 6
COMMON_LEVELS = 8  # of a wide category, the levels that have an indicator
TAIL_KNOTS = np.array([-3.2, -2.8, -2.4, -2.0, 2.0, 2.4, 2.8, 3.2])  # in standard deviations
DEPENDENT = 1e-10  # a function adds nothing if the others leave it less than this mean square
LONG = 500  # rows, from which one feature's functions are sooner made orthonormal by their Gram matrix

_GRADES = np.array([LINEAR, QUADRATIC, CURVED, CURVED, *[ROUGH] * DENSE_LEVELS])


@frozen(eq=False)
class Basis:
    """The functions of several features in one stack: feature by feature, and the smoothest first.

    Attributes:
        values: Functions by rows.
        owners: The feature of each function.
        kinds: The kind of each.
    """

    values: Singles
    owners: Indices
    kinds: Indices

    @property
    def forced(self) -> Mask:
        """The functions that every model holds, straight after the constant."""
        return (self.kinds == LINEAR) | (self.kinds == GAPS)

    @classmethod
    def of(cls, features: Features, size: int) -> "Basis":
        """Up to `size` functions for each number. Each feature has at least one, if only of zeros."""
        columns = features.columns
        chosen = np.array([j for group in features.groups for j in group], np.intp)
        owners = np.repeat(np.arange(len(features.groups)), [len(group) for group in features.groups])
        values, places, kinds = _of_columns(columns, chosen, size)
        basis = cls(values, owners[places], kinds)
        extras = [
            (owners[i], columns.cycles[j]) for i, j in enumerate(chosen.tolist()) if j in columns.cycles
        ]
        for owner, cycles in extras:
            basis = basis.joined(sinusoids(*cycles), CYCLES, owner)
        merged = extras or len(chosen) > len(features.groups)
        return basis.take(np.lexsort((basis.kinds, basis.owners))) if merged else basis

    @classmethod
    def stacked(cls, bases: Sequence["Basis"], rows: int) -> "Basis":
        """The bases of single features, as one."""
        return cls(
            np.concatenate([np.empty((0, rows), np.float32), *(basis.values for basis in bases)]),
            np.repeat(np.arange(len(bases)), [len(basis.kinds) for basis in bases]),
            np.concatenate([np.empty(0, np.intp), *(basis.kinds for basis in bases)]),
        )

    @property
    def starts(self) -> Indices:
        """Where each feature's functions begin."""
        return np.flatnonzero(np.diff(self.owners, prepend=-1))

    def take(self, chosen: Indices | Mask | slice) -> "Basis":
        return Basis(self.values[chosen], self.owners[chosen], self.kinds[chosen])

    def joined(self, values: Array | Singles, kind: int | Indices, owner: int) -> "Basis":
        """With more functions at the end."""
        return Basis(
            np.concatenate([self.values, values], dtype=np.float32),
            np.concatenate([self.owners, np.full(len(values), owner)]),
            np.concatenate([self.kinds, np.full(len(values), kind)]),
        )

    def with_tails(self) -> "Basis":
        """For one number, with hinges in its tails, where the cosines of a quantile hardly move."""
        if ROUGH not in self.kinds or np.count_nonzero(self.kinds == LINEAR) > 1:
            return self
        knots = TAIL_KNOTS.astype(np.float32)[:, None]
        hinges = np.maximum(np.sign(knots) * (self.values[0] - knots), np.float32(0))
        return self.joined(hinges[[np.count_nonzero(each > 0) > 1 for each in hinges]], ROUGH, 0)

    def orthonormal(self) -> "Basis":
        """Each feature's functions centred and orthonormal, with zeros for any that the earlier ones span."""
        if self.values.shape[1] >= LONG and len(self.owners) and self.owners[0] == self.owners[-1]:
            return Basis(_orthonormal_by_gram(self.values), self.owners, self.kinds)
        out, starts = np.empty_like(self.values), self.starts
        cuts = starts[:: max(len(starts) * CHUNK_CELLS // max(self.values.size, 1), 1)].tolist()
        for part in map(slice, cuts, [*cuts[1:], None]):
            values = self.values[part] - self.values[part].mean(axis=1, keepdims=True, dtype=float)
            out[part] = orthonormalised(values, self.owners[part])
        return Basis(out, self.owners, self.kinds)


def sinusoids(times: Array, frequencies: Array) -> Array:
    """sin 2πft and cos 2πft for each frequency f; 0 where the time is missing."""
    phases = 2 * np.pi * (frequencies[:, None] * times % 1)
    return np.nan_to_num(np.stack([np.sin(phases), np.cos(phases)], axis=1).reshape(-1, len(times)))


def basis_of(values: Array, size: int) -> Basis:
    """The orthonormal basis of one number."""
    return Basis.of(Features.each(Columns.of(values[None])), size).orthonormal()


def _of_columns(columns: Columns, chosen: Indices, size: int) -> tuple[Singles, Indices, Indices]:
    """The functions of some columns, with the place in `chosen` and the kind of each."""
    category, wide, gapped = columns.category[chosen], columns.wide[chosen], columns.gapped[chosen]
    most = np.where(wide, COMMON_LEVELS, np.where(category, DENSE_LEVELS, size))
    sizes = np.clip(columns.distinct[chosen] - 1, 1, most)
    totals = sizes + gapped
    starts, places = np.cumsum(totals) - totals, np.repeat(np.arange(len(chosen)), totals)
    ranks = np.arange(len(places)) - starts[places]
    kinds = np.where(category[places], np.where(wide[places], CURVED, LINEAR), _GRADES[ranks])
    kinds[ranks == sizes[places]] = GAPS
    values = np.empty((len(places), columns.line.shape[1]), np.float32)
    _evaluate(columns.line, columns.wave, chosen, starts, sizes, category, gapped, values)
    for i, j in enumerate(chosen.tolist() if columns.raw else ()):
        if (
            j in columns.raw and sizes[i] > 4
        ):  # an effect may be linear in the values, however skewed they are
            values[starts[i] + min(sizes[i], 8) - 1] = np.nan_to_num(columns.raw[j])
    return values, places, kinds


@compiled
def _evaluate(
    lines: Singles,
    waves: Singles,
    chosen: Indices,
    starts: Indices,
    sizes: Indices,
    category: Mask,
    gapped: Mask,
    out: Singles,
) -> None:
    n = lines.shape[1]
    before, cosine = np.empty(n, np.float32), np.empty(n, np.float32)
    for c in range(len(chosen)):
        line, wave, start, size = lines[chosen[c]], waves[chosen[c]], starts[c], sizes[c]
        for k in range(size if category[c] else min(size, 2)):
            for i in range(n):
                out[start + k, i] = line[i] == k if category[c] else line[i] * line[i] if k else line[i]
        if not category[c] and size > 2:
            for i in range(n):
                before[i], cosine[i] = 1, wave[i]
            for order in range(1, max(size - 1, 5)):  # Chebyshev's recurrence
                place = order + 3 if order < 3 else order - 1 if order < 5 else order + 1
                for i in range(n if place < size else 0):
                    out[start + place, i] = cosine[i]
                for i in range(n):
                    before[i], cosine[i] = cosine[i], (wave[i] + wave[i]) * cosine[i] - before[i]
        for i in range(n if gapped[c] else 0):
            out[start + size, i] = line[i] != line[i]
            for k in range(size if line[i] != line[i] else 0):
                out[start + k, i] = 0


@compiled
def orthonormalised(values: Array, owners: Indices) -> Array:
    """Gram-Schmidt in place among the functions of each owner, to mean square 1; 0 for a dependent one."""
    n, first = values.shape[1], 0
    for t in range(len(values)):
        first = first if owners[t] == owners[first] else t
        function = values[t]
        for earlier in range(first, t + 1):
            other, total = values[earlier], values.dtype.type(0)
            for i in range(n):
                total += function[i] * other[i]
            if earlier < t:
                total = values.dtype.type(total / n)
                for i in range(n):
                    function[i] -= total * other[i]
            else:
                total = values.dtype.type(np.sqrt(n / total) if total > DEPENDENT * n else 0)
                for i in range(n):
                    function[i] *= total
    return values


def _orthonormal_by_gram(values: Singles) -> Singles:
    """L⁻¹(values − means), where LLᵀ is their covariance matrix."""
    n = values.shape[1]
    means = inner(np.ones(n), values) / n
    inverse = _inverse_cholesky(inner(values, values) / n - np.outer(means, means))
    out = inverse.astype(np.float32) @ values  # which rounds no more than the values were
    out -= (inverse @ means).astype(np.float32)[:, None]
    return out


@compiled
def _inverse_cholesky(covariance: Array) -> Array:
    """By elimination, in place, with a row of zeros for each dependent function."""
    size = len(covariance)
    inverse = np.eye(size)
    for t in range(size):
        live = covariance[t, t] > DEPENDENT
        for later in range(t + 1, size if live else 0):
            along = covariance[later, t] / covariance[t, t]
            for k in range(size):
                covariance[later, k] -= along * covariance[t, k]
                inverse[later, k] -= along * inverse[t, k]
        for k in range(size):
            inverse[t, k] *= covariance[t, t] ** -0.5 if live else 0.0
    return inverse
