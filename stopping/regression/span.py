"""Least squares by cross-products: the span of some terms, which can grow."""

import numpy as np
from attrs import frozen

from stopping.arrays import Array, compiled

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
class Span:
    """Terms W by rows, and the M that makes the rows of Q = M W orthonormal. Q itself is never formed."""

    terms: Array
    mixing: Array

    @classmethod
    def of(cls, terms: Array) -> "Span":
        return cls(terms[:0], np.empty((0, 0))).extended(terms)

    @property
    def rank(self) -> int:
        return len(self.mixing)

    def head(self, size: int) -> "Span":
        """The span of the first `size` terms."""
        return Span(self.terms[:size], self.mixing[~self.mixing[:, size:].any(axis=1), :size])

    def coordinates(self, values: Array) -> Array:
        """Q v."""
        return values @ self.terms.T @ self.mixing.T

    def coefficients(self, values: Array) -> Array:
        """(W Wᵀ)⁻¹ W v."""
        return self.coordinates(values) @ self.mixing

    def residual(self, values: Array) -> Array:
        """v − Qᵀ Q v."""
        fitted = self.coefficients(values) @ self.terms
        return np.subtract(values, fitted, out=fitted)

    def extended(self, more: Array) -> "Span":
        """With more terms, by one block step of Cholesky's factorisation."""
        overlap, gram = self.coordinates(more), more @ more.T
        floors = COLLINEAR * gram.diagonal() + 1e-13 * more.shape[1]
        inverse = _inverse_cholesky(gram - overlap @ overlap.T, floors)
        inverse = inverse[inverse.diagonal() > 0]
        rank, size = self.mixing.shape
        mixing = np.zeros((rank + len(inverse), size + len(more)))
        mixing[:rank, :size] = self.mixing
        mixing[rank:, :size], mixing[rank:, size:] = -inverse @ overlap @ self.mixing, inverse
        return Span(np.concatenate([self.terms, more]) if size else more, mixing)
