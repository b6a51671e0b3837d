"""Least squares by cross-products: the span of some terms, which can grow."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from attrs import frozen

from stopping.arrays import Array, Singles, compiled
from stopping.regression.products import Floats, accumulate, inner

COLLINEAR = 1e-9  # a term adds nothing if the others leave less than this share of its sum of squares


@compiled
def _inverse_cholesky(gram: Array, floors: Array) -> Array:
    """The lower triangular M with M G Mᵀ = I. A term whose pivot is under its floor gets a row of zeros."""
    m = len(gram)
    factor, inverse = np.zeros((m, m)), np.zeros((m, m))
    for i in range(m):
        pivot = gram[i, i]
        for j in range(i):
            total = gram[i, j]
            for k in range(j):
                total -= factor[i, k] * factor[j, k]
            factor[i, j] = total * inverse[j, j]
            pivot -= factor[i, j] ** 2
        if pivot > floors[i]:
            inverse[i, i] = scale = 1 / np.sqrt(pivot)
            for j in range(i):
                weight = factor[i, j] * scale
                for k in range(j + 1):
                    inverse[i, k] -= weight * inverse[j, k]
    return inverse


@frozen(eq=False)
class Terms:
    """Terms by rows, W, in the pieces by which they grew. Those that grow from them share the pieces."""

    pieces: tuple[Floats, ...]
    _memos: tuple[dict[object, Array], ...]

    @classmethod
    def of(cls, terms: Floats) -> "Terms":
        return cls((terms,), ({},))

    def __len__(self) -> int:
        return sum(map(len, self.pieces))

    @property
    def rows(self) -> int:
        return self.pieces[0].shape[1]

    def joined(self, more: Floats) -> "Terms":
        return Terms((*self.pieces, more), (*self._memos, {}))

    def whole(self) -> Floats:
        return np.concatenate(self.pieces) if len(self.pieces) > 1 else self.pieces[0]

    def derived(self, key: object, function: Callable[[Floats], Array]) -> Array:
        """A function of each term, which is computed once for all who share its piece."""
        for piece, memo in zip(self.pieces, self._memos, strict=True):
            if key not in memo:
                memo[key] = function(piece)
        return np.concatenate([memo[key] for memo in self._memos])

    def products(self, values: Floats, *, rough: bool = False) -> Array:
        """W v."""
        return np.concatenate([inner(values, piece, rough=rough) for piece in self.pieces], axis=-1)

    def combined(self, coefficients: Array, onto: Floats | None = None) -> Array:
        """Wᵀ b; or `onto`, with that added in place."""
        total, start = np.zeros(self.rows) if onto is None else onto, 0
        for piece in self.pieces:
            accumulate(coefficients[..., start : start + len(piece)], piece, total)
            start += len(piece)
        return total  # type: ignore[return-value]


@frozen(eq=False)
class Span:
    """Terms W, and the M that makes the rows of Q = M W orthonormal. Q itself is seldom formed."""

    terms: Terms
    mixing: Array

    @classmethod
    def of(cls, terms: Floats) -> "Span":
        gram = inner(terms, terms)
        return cls(Terms.of(terms), _mixing(gram, gram, terms.shape[1]))

    @property
    def rank(self) -> int:
        return len(self.mixing)

    @cached_property
    def orthonormal(self) -> Singles:
        """Q after all, for projecting very many vectors."""
        return self.terms.combined(self.mixing, np.zeros((self.rank, self.terms.rows))).astype(np.float32)

    def head(self, size: int) -> "Span":
        """The span of the first `size` terms."""
        first = self.terms.pieces[0]
        terms = first if size <= len(first) else self.terms.whole()
        return Span(Terms.of(terms[:size]), self.mixing[~self.mixing[:, size:].any(axis=1), :size])

    def coordinates(self, values: Floats, *, rough: bool = False) -> Array:
        """Q v."""
        return self.terms.products(values, rough=rough) @ self.mixing.T

    def coefficients(self, values: Floats, *, rough: bool = False) -> Array:
        """(W Wᵀ)⁻¹ W v."""
        return self.coordinates(values, rough=rough) @ self.mixing

    def residual(self, values: Floats, *, rough: bool = False) -> Array:
        """v − Qᵀ Q v. If `rough`, in single precision and in place."""
        onto = values if rough else np.array(values, float, order="C")
        return self.terms.combined(-self.coefficients(values, rough=rough), onto)

    def extended(self, more: Floats) -> "Span":
        """With more terms, by one block step of Cholesky's factorisation."""
        overlap, gram = self.coordinates(more), inner(more, more)
        inverse = _mixing(gram - overlap @ overlap.T, gram, more.shape[1])
        rank, size = self.mixing.shape
        mixing = np.zeros((rank + len(inverse), size + len(more)))
        mixing[:rank, :size] = self.mixing
        mixing[rank:, :size], mixing[rank:, size:] = -inverse @ overlap @ self.mixing, inverse
        return Span(self.terms.joined(more), mixing)


def _mixing(left: Array, gram: Array, rows: int) -> Array:
    """M for terms with these cross-products, of which `left` is what earlier terms leave."""
    inverse = _inverse_cholesky(np.ascontiguousarray(left), COLLINEAR * gram.diagonal() + 1e-13 * rows)
    return inverse[inverse.diagonal() > 0]
