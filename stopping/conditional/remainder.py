"""What a base leaves unexplained of y."""

import numpy as np
from attrs import frozen

from stopping.conditional.curves import Array, Terms, mean_square, normal_scores, standardised
from stopping.conditional.regression import Filter, Fit, Smoother, extended, greedy_fit

MOST_TERMS = 250
PRICE = 5.0


@frozen(eq=False)
class Remainder:
    """The residual of y on a base, and the means to take the base out of any other column.

    Attributes:
        shift: The residual, at one spread throughout and with light tails.
        spread: The size of `shift`, less what the base explains of that.
        smoother: A regression on the base.
        factors: The base's smoothest curves, with which a candidate may interact.
    """

    shift: Array
    spread: Array
    smoother: Smoother
    factors: Terms

    @property
    def model(self) -> Array:
        """An orthonormal basis of the terms that y needed."""
        return self.smoother.basis[: self.smoother.forced]


def best_fit(
    y: Array, terms: Terms, whiten: Filter, *, forced: int, price: float, most: int
) -> tuple[Array, Fit]:
    """Fit y as it is and as normal scores, since effects may add up on either scale, and keep the better."""
    scores, plain = normal_scores(y), standardised(y)
    if not len(terms.values):
        return scores, greedy_fit(scores, terms, whiten, forced=0, price=price, most=most)
    targets = [plain] if plain @ scores > 0.99 * len(y) else [scores, plain]
    fits = [(t, greedy_fit(t, terms, whiten, forced=forced, price=price, most=most)) for t in targets]

    def error(scaled: tuple[Array, Fit]) -> float:
        target, fit = scaled
        white = whiten(target)
        agreement = normal_scores(white - fit.residual) @ normal_scores(white) / len(y)
        return (1 - agreement**2) * np.exp(4 * len(fit.basis) / len(y))

    return fits[0] if len(fits) == 1 else min(fits, key=error)


def _pair_products(lines: Terms, most: int) -> Array:
    right, left = np.tril_indices(len(lines.values), -1)
    apart = np.flatnonzero(lines.owners[left] != lines.owners[right])[:most]
    return lines.values[left[apart]] * lines.values[right[apart]]


def remainder(y: Array, terms: Terms, whiten: Filter) -> Remainder:
    n, forced = len(y), int((terms.grades == 0).sum())
    _, fit = best_fit(y, terms, whiten, forced=forced, price=PRICE, most=forced + min((n - forced) // 3, 120))
    # A candidate may follow the base in ways that y does not, so its regression has more terms on offer.
    room = min((n - len(fit.basis)) // 2, MOST_TERMS)
    low, high = (terms.values[part] for part in ((terms.grades > 0) & (terms.grades < 3), terms.grades >= 3))
    offered = np.vstack([low, _pair_products(terms.smoothest(0), room // 2), high])[:room]
    smoother = Smoother(extended(fit.basis, whiten(offered)), len(fit.basis))
    if mean_square(fit.residual) < 1e-14 or n - len(fit.basis) < 3:
        return Remainder(np.zeros(n), np.zeros(n), smoother, terms.smoothest(2))
    # Rounding keeps the ties of a discrete residual, which rounding errors would otherwise put in some order.
    shift = normal_scores(smoother.levelled(fit.residual).round(7))
    spread = np.abs(shift)
    shift, spread = smoother.residual(np.stack([shift, spread]))
    return Remainder(_unit(shift), _unit(spread), smoother, terms.smoothest(2))


def _unit(values: Array) -> Array:
    return standardised(values) if mean_square(values) > 1e-12 else np.zeros_like(values)
