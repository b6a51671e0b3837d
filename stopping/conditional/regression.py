"""Least squares on the few curves, and products of curves, that a target needs."""

from collections.abc import Callable

import numpy as np
from attrs import frozen

from stopping.conditional.curves import Array, Terms, mean_square, orthonormal
from stopping.rows import Indices

Filter = Callable[[Array], Array]

ROUNDS = 4
POOL = 24  # products tried in a round
MOST_PARENTS = 96
SURE = 12.0  # a squared t statistic that chance seldom gives to any of a few dozen terms
SEARCHED = 3  # degrees of freedom that a term costs when it was picked for its fit


@frozen(eq=False)
class Fit:
    """Chosen terms; and, after filtering, an orthonormal basis of them and what they leave of the target."""

    terms: Array
    basis: Array
    residual: Array


def outside(values: Array, basis: Array) -> Array:
    """The part of `values` that an orthonormal basis does not span."""
    return values - (values @ basis.T / basis.shape[1]) @ basis


def extended(basis: Array, more: Array) -> Array:
    """`basis`, and after it whatever `more` adds."""
    added = orthonormal(outside(more, basis))
    return np.vstack([basis, added[mean_square(added) > 0.5]])


def _forward(pool: Array, residual: Array, prices: Array, spare: int, most: int) -> Indices:
    """Take terms one by one while the square of a term's t statistic beats its price."""
    n = len(residual)
    gram, cross, left = pool @ pool.T / n, pool @ residual / n, residual @ residual / n
    chosen: list[int] = []
    while len(chosen) < most:
        falls = cross**2 / np.maximum(gram.diagonal(), 1e-4)
        j = int(np.argmax(falls / prices))
        if falls[j] * (spare - SEARCHED * len(chosen)) <= prices[j] * max(left - falls[j], 1e-14):
            break
        chosen.append(j)
        along = gram[j] / gram[j, j]
        left, cross, gram = left - falls[j], cross - along * cross[j], gram - along[:, None] * gram[j]
    return np.array(chosen, np.intp)


def strongest(scores: Array, count: int) -> Indices:
    """The flat places of the highest scores, in order of place."""
    count = min(count, scores.size)
    return np.sort(np.argpartition(-scores, count - 1, axis=None)[:count])


def greedy_fit(target: Array, terms: Terms, whiten: Filter, *, forced: int, price: float, most: int) -> Fit:
    """Regress on the first `forced` terms, then on any term, or product of terms, that pays its price.

    Each round screens all products at once by a matrix product. A chosen product can be a factor in the next
    round, so that interactions of any order can be reached.
    """
    n, filtered = len(target), whiten(terms.values)
    chosen = np.vstack([np.ones(n), terms.values[:forced]])
    basis = extended(np.ones((1, n)), whiten(chosen))
    residual = outside(outside(whiten(target), basis), basis)
    parents = terms.smoothest(2).values[:MOST_PARENTS]
    for _ in range(ROUNDS if len(filtered) else 0):
        singles = strongest(np.abs(filtered @ residual), 2 * POOL)
        scores = (parents * residual) @ filtered.T / np.sqrt(parents**2 @ (filtered**2).T + 1e-6 * n)
        left, right = np.unravel_index(strongest(np.abs(scores), POOL), scores.shape)
        pool = np.vstack([terms.values[singles], parents[left] * terms.values[right]])
        prices = np.repeat([price, max(price, 2 * np.log(scores.size))], [len(singles), len(left)])
        white = whiten(pool)
        spare = n - forced - 2 - SEARCHED * (len(chosen) - forced - 1)
        taken = _forward(outside(white, basis), residual, prices, spare, most - len(chosen))
        if not len(taken):
            break
        chosen, basis = np.vstack([chosen, pool[taken]]), extended(basis, white[taken])
        parents = np.vstack([parents, pool[taken[taken >= len(singles)]]])
        residual = outside(residual, basis)
    return Fit(chosen, basis, residual)


@frozen(eq=False)
class Smoother:
    """Many regressions at once on one orthonormal basis, each keeping only the terms that it needs.

    The first `forced` terms are always kept.
    """

    basis: Array
    forced: int
    price: float = 4.0

    def sparing(self) -> "Smoother":
        """One that keeps only the constant and terms beyond doubt, and so adds no noise of its own."""
        return Smoother(self.basis, 1, SURE)

    def fitted(self, values: Array) -> Array:
        size, n = self.basis.shape
        weights = values @ self.basis.T / n
        noise = (mean_square(values) - np.vecdot(weights, weights)) / max(n - size, 1)
        squares = weights**2 / np.maximum(noise, 1e-30)[..., None]
        # Terms kept by chance only add noise, so none is kept unless one, or all together, are beyond doubt.
        free, count = squares[..., self.forced :], size - self.forced
        related = (free.max(axis=-1, initial=0) > SURE) | (free.sum(axis=-1) > count + 4 * count**0.5)
        needed = (squares > self.price) & related[..., None]
        needed[..., : self.forced] = True
        return (weights * needed) @ self.basis

    def residual(self, values: Array) -> Array:
        flat = values.reshape(-1, values.shape[-1])
        return (flat - self.fitted(flat)).reshape(values.shape)

    def levelled(self, residual: Array) -> Array:
        """A residual divided by its local spread."""
        size = np.abs(residual)
        spread = self.sparing().fitted(size)
        return residual / np.maximum(spread, 0.4 * size.mean(axis=-1, keepdims=True) + 1e-300)
