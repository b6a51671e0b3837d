"""Features as small sets of curves, whose span holds their smooth functions.

Arrays in this package have the rows of the table along their last axis.
"""

from collections.abc import Sequence

import numpy as np
from attrs import astuple, frozen
from numpy.typing import NDArray
from scipy.special import ndtri

from stopping.rows import Indices

Array = NDArray[np.float64]

MOST_LEVELS = 500  # rarer levels of a category count as one
TAME = 0.9  # a column that correlates less with its normal scores is replaced by them
CURVES = 8


def standardised(values: Array) -> Array:
    """Mean 0 and variance 1, whatever the magnitude; 0 for a constant."""
    shifted = values / 2 - values[..., :1] / 2
    scaled = shifted / np.maximum(np.abs(shifted).max(axis=-1, keepdims=True), 1e-300)
    centred = scaled - scaled.mean(axis=-1, keepdims=True)
    return centred / np.sqrt(np.maximum(mean_square(centred), 1e-300))[..., None]


def mean_square(values: Array) -> Array:
    return np.vecdot(values, values) / values.shape[-1]


def quantiles(values: Array) -> Array:
    """The mid-rank of each value, as a share strictly between 0 and 1."""
    n = values.shape[-1]
    order = np.argsort(values, axis=-1)
    ordered = np.take_along_axis(values, order, -1)
    fresh = np.ones(values.shape, bool)
    np.not_equal(ordered[..., 1:], ordered[..., :-1], out=fresh[..., 1:])
    starts = np.flatnonzero(fresh)
    sizes = np.diff(starts, append=fresh.size)
    shares = np.empty(values.shape)
    np.put_along_axis(shares, order, np.repeat((starts % n + sizes / 2) / n, sizes).reshape(values.shape), -1)
    return shares


def normal_scores(values: Array) -> Array:
    return standardised(ndtri(quantiles(values)))


def untied(values: Array, rng: np.random.Generator) -> Array:
    """Normal scores, with ties broken at random."""
    n = len(values)
    scores = np.empty(n)
    scores[np.lexsort((rng.random(n), values))] = ndtri((np.arange(n) + 0.5) / n)
    return scores


def is_lumpy(ordered: Array) -> NDArray[np.bool_]:
    """Whether a tenth of these sorted values are equal."""
    tenth = ordered.shape[-1] // 10 + 1
    return np.any(ordered[..., tenth:] == ordered[..., :-tenth], axis=-1)


def orthonormal(curves: Array) -> Array:
    """Gram-Schmidt on each stack of curves, to mean square 1. A curve that adds nothing becomes 0."""
    gram = curves @ curves.mT / curves.shape[-1]
    # The ridge keeps the factorisation defined, and leaves a dependent curve with a norm near 0.
    ridge = 1e-10 * np.maximum(np.diagonal(gram, axis1=-2, axis2=-1), 1)
    factor = np.linalg.cholesky(gram + ridge[..., None] * np.eye(gram.shape[-1]))
    mixing = np.linalg.inv(factor)
    norms = 1 - (mixing**2 @ ridge[..., None])
    return (mixing * (norms > 0.9)) @ curves


def by_frequency(codes: Array) -> Array:
    """Level codes from 0, the commonest first. Levels seen once, or past the limit, share the last."""
    _, first, inverse, counts = np.unique(codes, return_index=True, return_inverse=True, return_counts=True)
    place = np.argsort(np.lexsort((first, -counts)))
    return np.minimum(place, min(MOST_LEVELS, int((counts > 1).sum())))[inverse].astype(float)


@frozen(eq=False)
class Columns:
    """Columns in the three forms that the test uses.

    Attributes:
        line: The standardised values or, for a skewed or heavy-tailed column, its normal scores. For a
            category, its level codes.
        wave: The cosine of pi times the quantile.
        score: Normal scores without ties.
        levels: How many levels a category has; 0 for a number.
        lumpy: Whether it is a category, or much of it lies on one value.
    """

    line: Array
    wave: Array
    score: Array
    levels: Indices
    lumpy: NDArray[np.bool_]

    @classmethod
    def of(cls, values: Array, categorical: Sequence[int], seed: int) -> "Columns":
        values, levels = np.array(values, order="C"), np.zeros(len(values), np.intp)
        for j in categorical:
            values[j] = by_frequency(values[j])
            levels[j] = values[j].max() + 1
        levels[levels <= 2] = 0  # two levels have no order to invent
        shares = quantiles(values)
        score = ndtri(shares)
        line, ranked = standardised(values), standardised(score)
        wild = np.vecdot(line, ranked) < TAME * values.shape[1]
        line[wild], line[levels > 0] = ranked[wild], values[levels > 0]
        ordered = np.sort(shares)
        for j in np.flatnonzero((np.diff(ordered) == 0).any(axis=1)).tolist():
            score[j] = untied(values[j], np.random.default_rng([seed, 1, j]))
        return cls(line, np.cos(np.pi * shares), score, levels, is_lumpy(ordered) | (levels > 0))

    def take(self, columns: Sequence[int]) -> "Columns":
        chosen = list(columns)
        return Columns(*(part[chosen] for part in astuple(self, recurse=False)))


def _number_curves(line: Array, wave: Array, count: int) -> Array:
    """For each column: a constant, its line, its square, then cosines of its quantile."""
    cosines = [np.ones_like(wave), wave]
    while len(cosines) < max(count - 1, 5):
        cosines.append(2 * wave * cosines[-1] - cosines[-2])
    # The first two cosines resemble the line and the square, so they come after the next two.
    curves = [cosines[0], line, line**2, *cosines[3:5], *cosines[1:3], *cosines[5:]]
    return orthonormal(np.stack(curves[: count + 1], axis=1))[:, 1:]


def _grades(count: int) -> Indices:
    """How rough each curve is: 0 for the line, 1 for the square, 2 for the next two, 3 for the next four."""
    return np.ceil(np.log2(np.arange(1, count + 1))).astype(np.intp)


@frozen(eq=False)
class Curves:
    """Orthonormal curves for features of one shape: `values[feature, curve, row]`, smoothest first."""

    features: Indices
    values: Array
    grades: Indices


def _wide_curves(columns: Columns, feature: int, group: Sequence[int], count: int) -> Curves:
    """A category, with a curve of grade 0 for each level, or a group of columns."""
    parts, grades = [np.ones_like(columns.line[:1])], [np.array([-1])]
    for j in group:
        if levels := columns.levels[j]:
            parts.append(columns.line[j] == np.arange(levels - 1)[:, None])
            grades.append(np.zeros(levels - 1, np.intp))
        else:
            parts.append(_number_curves(columns.line[[j]], columns.wave[[j]], count)[0])
            grades.append(_grades(count))
    grade = np.concatenate(grades)
    order = np.argsort(grade, kind="stable")[: MOST_LEVELS + 1]
    return Curves(np.array([feature]), orthonormal(np.vstack(parts)[order])[None, 1:], grade[order][1:])


def curves_of(columns: Columns, groups: Sequence[Sequence[int]], count: int = CURVES) -> list[Curves]:
    """The curves of each group of columns. All plain numbers share one batch."""
    plain = {f: g[0] for f, g in enumerate(groups) if len(g) == 1 and not columns.levels[g[0]]}
    batches = [_wide_curves(columns, f, g, count) for f, g in enumerate(groups) if f not in plain]
    if plain:
        chosen = list(plain.values())
        values = _number_curves(columns.line[chosen], columns.wave[chosen], count)
        batches.append(Curves(np.array(list(plain)), values, _grades(count)))
    return batches


@frozen(eq=False)
class Terms:
    """The curves of several features in one stack, smoothest first, each with its feature and grade."""

    values: Array
    owners: Indices
    grades: Indices

    @classmethod
    def of(cls, columns: Columns, groups: Sequence[Sequence[int]], count: int) -> "Terms":
        n, none = columns.line.shape[1], np.empty(0, np.intp)
        batches = curves_of(columns, groups, count)
        terms = cls(
            np.vstack([np.empty((0, n)), *(b.values.reshape(-1, n) for b in batches)]),
            np.concatenate([none, *(np.repeat(b.features, len(b.grades)) for b in batches)]),
            np.concatenate([none, *(np.tile(b.grades, len(b.features)) for b in batches)]),
        )
        order = np.argsort(terms.grades, kind="stable")
        return terms.take(order[mean_square(terms.values)[order] > 0.5])

    def take(self, chosen: Indices) -> "Terms":
        return Terms(self.values[chosen], self.owners[chosen], self.grades[chosen])

    def joined(self, values: Array) -> "Terms":
        """With more terms of grade 0, as if of one more feature."""
        zeros = np.zeros(len(values), np.intp)
        return Terms(
            np.vstack([self.values, values]), np.r_[self.owners, zeros - 1], np.r_[self.grades, zeros]
        )

    def smoothest(self, grade: int, each: int = 12) -> "Terms":
        """The terms up to a grade, and no more than `each` for a feature."""
        order = np.argsort(self.owners, kind="stable")
        place = np.empty_like(order)
        place[order] = np.arange(len(order)) - np.searchsorted(self.owners[order], self.owners[order])
        return self.take(np.flatnonzero((self.grades <= grade) & (place < each)))
