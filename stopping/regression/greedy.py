"""Forward selection of the basis functions, and products of them, that a model needs.

As in Friedman's "Multivariate Adaptive Regression Splines", a chosen product can be a factor of the next, so
interactions of any order can be reached. Powers of the linear predictor are on offer too, and stand for an
unknown link. A term enters if its squared t statistic beats 2 log(number on offer), which is what the best of
so many useless terms would reach (Foster and George, "The risk inflation criterion for multiple regression").
"""

from functools import cached_property

import numpy as np
from attrs import evolve, field, frozen

from stopping.arrays import Array, Indices, Singles, compiled, standardised, strongest
from stopping.regression.basis import CURVED, CYCLES, GAPS, LINEAR, QUADRATIC, Basis
from stopping.regression.model import Metric, Model
from stopping.regression.products import inner

LEAST_PENALTY = 5.0
SEARCHED = 3  # degrees of freedom that a term costs when it was picked for its fit, as in MARS
PROMISING = 0.25  # the share of its penalty that a term must reach before the others are projected out of it
# A term that explains a share f of a candidate biases its z by √f times the term's t statistic for the
# outcome, which is under 4 for any term that the outcome's model left out.
AUXILIARY_SHARE = 0.01
# These bound the work of a fit.
ROUNDS = 4
LEAST_PROGRESS = 0.03  # the share of the residual variance that a round must explain for another to follow
POOL = 20  # single functions, and products, that are tried in a round
PARENTS, PARTNERS = 32, 96  # the two sides of the products that are screened
MOST_TERMS = 100

_PRIORITY = np.zeros(6)
_PRIORITY[[LINEAR, GAPS, QUADRATIC, CYCLES, CURVED]] = 5, 4, 3, 2, 1


def link_functions(index: Array) -> Singles:
    """Chebyshev polynomials, of degrees 1 to 5, in the linear predictor squashed into (−1, 1)."""
    squashed = np.tanh(standardised(index).astype(np.float32) / 2)
    powers = [np.ones_like(squashed), squashed]
    while len(powers) < 6:
        powers.append(2 * squashed * powers[-1] - powers[-2])
    return np.stack(powers[1:])


@compiled
def _forward(
    gram: Array, cross: Array, floors: Array, penalties: Array, left: float, spare: float
) -> Indices:
    """Take terms by the sweep operator while one beats its penalty. `left` < 0 means a dispersion of 1."""
    size, taken = len(cross), 0
    chosen = np.empty(size, np.intp)
    while taken < size:
        best, merit, fall = -1, 0.0, 0.0
        for j in range(size):
            if gram[j, j] > floors[j] and cross[j] ** 2 / gram[j, j] / penalties[j] > merit:
                best, fall = j, cross[j] ** 2 / gram[j, j]
                merit = fall / penalties[j]
        room = spare - SEARCHED * taken
        if best < 0 or room < 2 or merit <= (1.0 if left < 0 else max(left - fall, 1e-11 * spare) / room):
            break
        chosen[taken], taken, left = best, taken + 1, left if left < 0 else max(left - fall, 0.0)
        pivot, pivot_cross = gram[best].copy(), cross[best]
        for j in range(size):
            along = pivot[j] / pivot[best]
            cross[j] -= along * pivot_cross
            for k in range(size):
                gram[j, k] -= along * pivot[k]
    return chosen[:taken]


@frozen(eq=False)
class Dictionary:
    """The terms on offer to models whose rows count alike: a basis and, if `products`, products within it."""

    basis: Basis
    metric: Metric
    products: bool = True
    rounds: int = ROUNDS
    penalty: float = field()

    @penalty.default
    def _risk_inflation(self) -> float:
        return max(2 * np.log(len(self.basis.values) + 1), LEAST_PENALTY)

    @cached_property
    def _singles(self) -> tuple[Singles, Singles]:
        """Filtered for the screen, which takes the rows' scale to be even; and their sums of squares."""
        values = self.basis.values
        values = self.metric.working(values, None) if self.metric.filters else values  # type: ignore[assignment]
        return values, np.vecdot(values, values) + 1e-6 * values.shape[1]

    @cached_property
    def _products(self) -> "_Products":
        basis = self.basis
        ranks = np.arange(len(basis.kinds)) - np.searchsorted(basis.owners, basis.owners)
        priority = _PRIORITY[basis.kinds] - ranks / 3  # the rarer levels of a category come late
        order = np.argsort(-priority, kind="stable")[:PARTNERS]
        parents = basis.values[order[: max(PARENTS, int((priority[order] == _PRIORITY[LINEAR]).sum()))]]
        partners = self._singles[0][order]
        return _Products(basis.values, order, parents, parents[:0], partners, _sizes(parents, partners))

    def __call__(self, model: Model) -> Model:
        """`model` with the terms that pay their penalty."""
        if not len(self.basis.values):
            return model
        n, start, metric = len(model.residual), len(model.design), model.metric
        design_effect = model.design_effect
        most = start + int(min(model.spare / design_effect / 3, MOST_TERMS))
        (singles, sizes), products = self._singles, self._products if self.products else None
        least = AUXILIARY_SHARE * metric.dimensions / design_effect if model.auxiliary else 0
        adopted = singles[:0]
        for _ in range(self.rounds):
            left = float(model.residual @ model.residual)
            if left < 1e-13 * n or len(model.design) >= most:
                break
            pull = (model.residual if model.scale is None else model.residual * model.scale).astype(
                np.float32
            )
            chance = PROMISING * design_effect * float(pull @ pull) / max(metric.dimensions, 1)
            merits = (singles @ pull) ** 2 / sizes
            best = strongest(merits, POOL)
            best = best[merits[best] > chance * max(self.penalty, least)]
            counts, prices = [len(best)], [self.penalty]
            links, pairs = singles[:0], []
            if products is not None:
                products = products.adopting(adopted)
                links, pairs = (
                    link_functions(model.index),
                    products.best(pull, chance * max(products.penalty, least)),
                )
                counts += [len(links), len(pairs)]
                prices += [max(self.penalty, 2 * LEAST_PENALTY), max(self.penalty, products.penalty)]
            terms, plain = np.empty((sum(counts), n), np.float32), len(best) + len(links)
            terms[: len(best)], terms[len(best) : plain] = self.basis.values[best], links
            for pair, product in zip(pairs, terms[plain:], strict=True):
                np.multiply(*pair, out=product)
            working = model.working(terms)
            overlap, gram = model.span.coordinates(working, rough=True), inner(working, working, rough=True)
            penalties = design_effect * np.repeat(np.maximum(prices, least), counts)
            if model.moments is not None:  # any term that singles out a few rare events looks good
                sandwich = inner(model.residual**2, working**2) / (gram.diagonal() + 1e-300)
                penalties *= np.sqrt(np.maximum(sandwich / design_effect, 1))
            taken = _forward(
                gram - overlap @ overlap.T,
                inner(model.residual, working),
                1e-6 * gram.diagonal() + 1e-9,
                penalties,
                left if model.moments is None else -1.0,
                float(model.spare - 1 - (SEARCHED - 1) * (len(model.design) - start)),
            )[: most - len(model.design)]
            if not len(taken):
                break
            chosen = terms[taken]
            before, model = left, model.extended(chosen, chosen if working is terms else working[taken])
            if model.moments is None and model.residual @ model.residual > (1 - LEAST_PROGRESS) * before:
                break
            adopted = chosen[taken >= plain]
        return model


def _sizes(parents: Singles, partners: Singles) -> Array:
    return inner(parents**2, partners**2, rough=True)


@frozen(eq=False)
class _Products:
    """Screens all products of a parent and a partner against a residual, by one matrix product."""

    functions: Singles
    places: Indices  # of the partners among those
    parents: Singles  # the first partners
    adopted: Singles  # further parents
    filtered: Singles  # the partners
    sizes: Array  # the sum of squares of each product

    @property
    def penalty(self) -> float:
        return 2 * np.log(self.sizes.size + 1)

    def best(self, pull: Singles, least: float) -> list[tuple[Singles, Singles]]:
        """The two factors of each of the most promising products."""
        sums = [
            inner(each * pull, self.filtered, rough=True)
            for each in (self.parents, self.adopted)
            if len(each)
        ]
        merits = np.concatenate(sums) ** 2 / (self.sizes + 1e-4 * len(pull))
        best, count = strongest(merits, POOL), len(self.parents)
        places = (divmod(place, merits.shape[1]) for place in best[merits.flat[best] > least].tolist())
        pairs = dict.fromkeys((j, i) if j < i < count else (i, j) for i, j in places)
        return [
            (self.parents[i] if i < count else self.adopted[i - count], self.functions[self.places[j]])
            for i, j in pairs
        ]

    def adopting(self, products: Singles) -> "_Products":
        """With chosen products as parents too."""
        if not len(products):
            return self
        sizes = np.concatenate([self.sizes, _sizes(products, self.filtered)])
        return evolve(self, adopted=np.concatenate([self.adopted, products]), sizes=sizes)
