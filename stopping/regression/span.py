"""Least squares by cross-products: the span of some terms, which can grow."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from attrs import frozen

from stopping.arrays import Array, Singles, compiled
from stopping.regression.products import Floats, accumulate, inner

# A term adds nothing if what the others leave of it has less than this share of the squares that cancel in
# it. Single precision rounds at 1e-14 of those.
COLLINEAR = 1e-10


@compiled
def _orthonormalise(mixing: Array, rank: int, products: Array, sizes: Array, least: float) -> int:
    """Gram-Schmidt on cross-products: add to M a row for each new term that is independent. Returns the rank.

    `products` holds those of each new term with all terms, and `sizes` each term's sum of squares.
    """
    for new in range(len(products)):
        term = len(sizes) - len(products) + new
        row, product, pivot = mixing[rank], products[new], sizes[term]
        for earlier in mixing[:rank]:
            along = 0.0
            for k in range(term):
                along += earlier[k] * product[k]
            for k in range(term):
                row[k] -= along * earlier[k]
            pivot -= along**2
        row[term], cancelled = 1, 0.0
        for k in range(term + 1):
            cancelled += row[k] ** 2 * sizes[k]
        independent = pivot > COLLINEAR * cancelled + least
        for k in range(term + 1):
            row[k] *= 1 / np.sqrt(pivot) if independent else 0
        rank += independent
    return rank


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
    _sizes: Array  # the sum of squares of each term

    @classmethod
    def of(cls, terms: Floats) -> "Span":
        return cls(Terms((), ()), np.empty((0, 0)), np.empty(0)).extended(terms)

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
        mixing = self.mixing[~self.mixing[:, size:].any(axis=1), :size]
        return Span(Terms.of(terms[:size]), mixing, self._sizes[:size])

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
        """With more terms."""
        terms, (rank, size) = self.terms.joined(more), self.mixing.shape
        products = np.ascontiguousarray(terms.products(more))
        sizes = np.concatenate([self._sizes, products[:, size:].diagonal()])
        mixing = np.zeros((rank + len(more), len(sizes)))
        mixing[:rank, :size] = self.mixing
        return Span(
            terms, mixing[: _orthonormalise(mixing, rank, products, sizes, 1e-13 * terms.rows)], sizes
        )
