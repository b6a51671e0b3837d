"""Which of many weak effects are real, when the columns are correlated.

A stepwise search holds one model, and is too sure of it: it may hold a true column's neighbour. Here the
members whose evidence is a smooth curve go back among the candidates, and all additive models of those are
averaged. How common lines and bends are is learnt on the way. The regression is that of the test's working
score, so it serves any single outcome, weights and tied rows.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from stopping.arrays import Array, Indices, Subset
from stopping.conditional.fit import Candidates, Fit
from stopping.conditional.independence import ConditionalTest
from stopping.conditional.roles import Role
from stopping.conditional.statistics import SHIFT, Marginal
from stopping.outcomes.protocol import LOCATION
from stopping.regression.basis import CURVED, Basis
from stopping.regression.columns import Features
from stopping.spike_and_slab import inclusion_chances

STRONG = -30.0  # a log p-value at which a member stays in the base, where its bends are fitted too
OTHERWISE = 2.0  # by how much its log p-value must fall with the other views, for it to stay there too
FUNCTIONS = 4  # of each candidate
MOST_FUNCTIONS = 800  # in all, the likeliest; the others count as having no effect
BATCH = 256
FEWEST_SPARE = 20  # residual degrees of freedom, below which the noise is too unsure
LIKELY = 0.2  # a chance above which the careful test is consulted
SURE = -10.0  # a log p-value below which it no longer matters by how much the screen overstates


def inclusion(
    test: ConditionalTest, members: Iterable[int], candidates: Iterable[int], *, seed: int = 0
) -> dict[int, float]:
    """The posterior chance of an effect, for those of `candidates` that a few basis functions stand for.

    `members` are what a generous search has found. The answer leaves out any that are strong, act otherwise
    or are no plain numbers, and is empty for several targets or classes.
    """
    held, parts = tuple(members), test.parts
    if len(parts[0].responses) > 1 or parts[-1].target:
        return {}
    features = test.blocks[0].load().features
    plain = [f for f in candidates if _is_plain(test, features, held, f)]
    curve = test.using(lambda _: [Marginal(LOCATION, SHIFT.shares[: CURVED + 1])])

    def log_p(ask: ConditionalTest, feature: int, *, careful: bool = False) -> float:
        others = [f for f in held if f != feature]
        return float((ask if careful else ask.screen)(others, [(feature,)]).log_p[0])

    additive = {f for f in set(plain) & set(held) if STRONG < log_p(curve, f) < log_p(test, f) + OTHERWISE}
    base = tuple(sorted(set(held) - additive))
    names = np.array([f for f in plain if f not in base], np.intp)
    chances = _posterior(test, base, tuple(sorted(held)), names, seed)
    for feature, chance in chances.items():
        if chance > LIKELY:  # the odds fall by as much as the guards weaken the evidence
            doubt = np.exp(min(max(log_p(curve, feature), SURE) - log_p(curve, feature, careful=True), 0))
            chances[feature] = float(chance * doubt / (chance * doubt + 1 - chance))
    return chances


def _is_plain(test: ConditionalTest, features: Features, held: Subset, feature: int) -> bool:
    """Whether it is one column of numbers, which has no part in how the rows are tied."""
    first, *others = features.groups[feature]
    ordinary = test.roles.setting(held, (feature,)) == (held, Role())
    return ordinary and not others and not features.columns.category[first]


def _posterior(
    test: ConditionalTest, base: Subset, held: Subset, names: Indices, seed: int
) -> dict[int, float]:
    """The chance that any function of a candidate has an effect."""
    if not len(names):
        return {}
    owners, kinds, squares = _evidence(test, base, names)
    live = np.flatnonzero(squares > 0)
    if len(live) > MOST_FUNCTIONS:  # some stand out only once the members are fitted
        squares = np.maximum(squares, _evidence(test, held, names)[2])
    chosen = live[np.argsort(-squares[live], kind="stable")[:MOST_FUNCTIONS]]  # in no order of the table's
    places, products, spare = np.isin(np.arange(len(owners)), chosen), np.zeros((len(chosen) + 1,) * 2), 0.0
    for (fit,), features in test.fits(base):
        rows, start = [], 0
        for _, _, values in _functions(fit, features, names):
            rows.append(values[places[start : start + len(values)]])
            start += len(values)
        stack = np.vstack([np.vstack(rows)[chosen.argsort().argsort()], fit.scores[LOCATION].values])
        products, spare = products + stack @ stack.T, spare + fit.model.spare
    if spare < FEWEST_SPARE or not len(chosen):
        return {}
    chances = inclusion_chances(products, spare, kinds[chosen], np.bincount(kinds[live]), seed)
    log_none = np.bincount(owners[chosen], np.log(np.maximum(1 - chances, 1e-300)), len(names))
    return dict(zip(names.tolist(), (-np.expm1(log_none)).tolist(), strict=True))


def _evidence(test: ConditionalTest, base: Subset, names: Indices) -> tuple[Indices, Indices, Array]:
    """For each function: the place of its candidate, its kind, and (Σ score · function)²."""
    total = 0.0
    for (fit,), features in test.fits(base):
        score = fit.scores[LOCATION].values
        batches = [
            (owners, kinds, values @ score) for owners, kinds, values in _functions(fit, features, names)
        ]
        owners, kinds, sums = map(np.concatenate, zip(*batches, strict=True))
        total = total + sums
    return owners, kinds, np.square(total)


def _functions(fit: Fit, features: Features, names: Indices) -> Iterator[tuple[Indices, Indices, Array]]:
    """Batches of owners, kinds and partial residuals of the candidates' smooth functions."""
    for start in range(0, len(names), BATCH):
        batch = features.joined(zip(names[start : start + BATCH].tolist())).compact()
        basis = Basis.of(batch, FUNCTIONS)
        smooth = basis.kinds <= CURVED
        yield (
            start + basis.owners[smooth],
            basis.kinds[smooth],
            Candidates(batch, basis, fit).residuals[smooth],
        )
