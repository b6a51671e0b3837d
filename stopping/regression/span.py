"""Least squares by cross-products: the span of some terms, which can grow."""

from functools import cached_property

import numpy as np
from attrs import field, frozen

from stopping.arrays import Array, Singles, compiled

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
    """Terms by rows, W. All that grow from them share the long `head`, and only the `tail` is copied."""

    head: Array
    tail: Array
    memo: dict[object, Array] = field(factory=dict)  # what others have derived from the head

    @classmethod
    def of(cls, terms: Array) -> "Terms":
        return cls(terms, terms[:0])

    def __len__(self) -> int:
        return len(self.head) + len(self.tail)

    def joined(self, more: Array | Singles) -> "Terms":
        return Terms(self.head, np.concatenate([self.tail, more]), self.memo)

    def whole(self) -> Array:
        return np.concatenate([self.head, self.tail]) if len(self.tail) else self.head

    def products(self, values: Array) -> Array:
        """W v."""
        first = values @ self.head.T
        return np.concatenate([first, values @ self.tail.T], axis=-1) if len(self.tail) else first

    def combined(self, coefficients: Array) -> Array:
        """Wᵀ b."""
        total = coefficients[..., : len(self.head)] @ self.head
        if len(self.tail):
            total += coefficients[..., len(self.head) :] @ self.tail
        return total


@frozen(eq=False)
class Span:
    """Terms W, and the M that makes the rows of Q = M W orthonormal. Q itself is seldom formed."""

    terms: Terms
    mixing: Array

    @classmethod
    def of(cls, terms: Array) -> "Span":
        gram = terms @ terms.T
        return cls(Terms.of(terms), _mixing(gram, gram, terms.shape[1]))

    @property
    def rank(self) -> int:
        return len(self.mixing)

    @cached_property
    def orthonormal(self) -> Singles:
        """Q after all, for projections in single precision, which M would blur."""
        return self.terms.combined(self.mixing).astype(np.float32)

    def head(self, size: int) -> "Span":
        """The span of the first `size` terms."""
        terms = self.terms.head if size <= len(self.terms.head) else self.terms.whole()
        return Span(Terms.of(terms[:size]), self.mixing[~self.mixing[:, size:].any(axis=1), :size])

    def coordinates(self, values: Array) -> Array:
        """Q v."""
        return self.terms.products(values) @ self.mixing.T

    def coefficients(self, values: Array) -> Array:
        """(W Wᵀ)⁻¹ W v."""
        return self.coordinates(values) @ self.mixing

    def residual(self, values: Array) -> Array:
        """v − Qᵀ Q v."""
        fitted = self.terms.combined(self.coefficients(values))
        return np.subtract(values, fitted, out=fitted)

    def extended(self, more: Array, overlap: Array | None = None) -> "Span":
        """With more terms, whose coordinates may be known, by one block step of Cholesky's factorisation."""
        overlap, gram = self.coordinates(more) if overlap is None else overlap, more @ more.T
        inverse = _mixing(gram - overlap @ overlap.T, gram, more.shape[1])
        rank, size = self.mixing.shape
        mixing = np.zeros((rank + len(inverse), size + len(more)))
        mixing[:rank, :size] = self.mixing
        mixing[rank:, :size], mixing[rank:, size:] = -inverse @ overlap @ self.mixing, inverse
        return Span(self.terms.joined(more), mixing)


def _mixing(left: Array, gram: Array, rows: int) -> Array:
    """M for terms with these cross-products, of which `left` is what earlier terms leave."""
    inverse = _inverse_cholesky(left, COLLINEAR * gram.diagonal() + 1e-13 * rows)
    return inverse[inverse.diagonal() > 0]
