"""What a base leaves unexplained of y."""

from functools import partial
from operator import itemgetter

import numpy as np
from attrs import frozen

from stopping.conditional.curves import Array, Terms, mean_square, normal_scores, standardised
from stopping.conditional.regression import Filter, Fit, Smoother, extended, greedy_fit

MOST_TERMS = 250
MOST_PRODUCTS = 10
PRICE = 5.0


@frozen(eq=False)
class Remainder:
    """The residual of y on a base, and the means to take the base out of any other column.

    Attributes:
        residual: The least-squares residual.
        shift: The same, at one spread throughout and with light tails.
        spread: The size of `shift`, less what the base explains of that.
        smoother: A regression on the base.
        factors: The base's smoothest curves, with which a candidate may interact.
    """

    residual: Array
    shift: Array
    spread: Array
    smoother: Smoother
    factors: Terms

    @property
    def model(self) -> Array:
        """An orthonormal basis of the terms that y needed."""
        return self.smoother.basis[: self.smoother.forced]


def _best_fit(y: Array, terms: Terms, whiten: Filter) -> Fit:
    """Fit y as it is and as normal scores, since effects may add up on either scale, and keep the better."""
    n, forced = len(y), int((terms.grades == 0).sum())
    scores, plain = normal_scores(y), standardised(y)
    most = forced + min((n - forced) // 3, 120)
    price = max(2 * np.log(len(terms.values) + 1), PRICE)  # what the best of so many useless terms would gain
    fit = partial(greedy_fit, terms=terms, whiten=whiten, forced=forced, price=price, most=most)
    if not forced or plain @ scores > 0.99 * n:
        return fit(plain if forced else scores)

    def judged(target: Array) -> tuple[float, Fit]:
        found, white = fit(target), whiten(target)
        agreement = normal_scores(white - found.residual) @ normal_scores(white) / n
        return (1 - agreement**2) * np.exp(4 * len(found.basis) / n), found

    return min(judged(scores), judged(plain), key=itemgetter(0))[1]


def _pair_products(lines: Terms, most: int) -> Array:
    right, left = np.tril_indices(len(lines.values), -1)
    apart = np.flatnonzero(lines.owners[left] != lines.owners[right])[:most]
    return lines.values[left[apart]] * lines.values[right[apart]]


def remainder(y: Array, terms: Terms, whiten: Filter) -> Remainder:
    n, fit = len(y), _best_fit(y, terms, whiten)
    # A candidate may follow the base in ways that y does not, so its regression has more terms on offer.
    room = min((n - len(fit.basis)) // 2, MOST_TERMS)
    low, high = (terms.values[part] for part in ((terms.grades > 0) & (terms.grades < 3), terms.grades >= 3))
    products = _pair_products(terms.smoothest(0), room // 2)
    offered = np.vstack([low, products, high])[:room]
    factors = terms.smoothest(2).joined(standardised(products[:MOST_PRODUCTS]))
    smoother = Smoother(extended(fit.basis, whiten(offered)), len(fit.basis))
    if mean_square(fit.residual) < 1e-14 or n - len(fit.basis) < 3:
        return Remainder(np.zeros(n), np.zeros(n), np.zeros(n), smoother, factors)
    # Rounding keeps the ties of a discrete residual, which rounding errors would otherwise put in some order.
    shift = normal_scores(smoother.levelled(fit.residual).round(7))
    spread = np.abs(shift)
    shift, spread = smoother.residual(np.stack([shift, spread]))
    return Remainder(standardised(fit.residual), _unit(shift), _unit(spread), smoother, factors)


def _unit(values: Array) -> Array:
    return standardised(values) if mean_square(values) > 1e-12 else np.zeros_like(values)
