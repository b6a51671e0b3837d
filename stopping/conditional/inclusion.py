"""Which of many weak, straight effects are real, when the columns are correlated.

A stepwise search holds one model, and is too sure of it: it may hold a true column's neighbour. Here the
members whose evidence is a straight line go back among the candidates, and all models of those are averaged.
The regression is that of the test's working score, so it serves any single outcome, weights and tied rows.
"""

from collections.abc import Iterable

import numpy as np
from attrs import evolve

from stopping.arrays import Array, Indices, Subset, strongest
from stopping.conditional.independence import ConditionalTest
from stopping.conditional.statistics import Marginal
from stopping.outcomes.protocol import LOCATION
from stopping.regression.basis import Basis
from stopping.spike_and_slab import inclusion_chances

STRONG = -30.0  # a log p-value at which a member stays in the base, where its bends are fitted too
MOST_LINES = 1000  # the likeliest candidates; the others count as having no effect
BATCH = 256
FEWEST_SPARE = 20  # residual degrees of freedom, below which the noise is too unsure
LIKELY = 0.2  # a chance above which the careful test is consulted
SURE = -10.0  # a log p-value below which it no longer matters by how much the screen overstates


def inclusion(
    test: ConditionalTest, members: Iterable[int], candidates: Iterable[int], *, seed: int = 0
) -> dict[int, float]:
    """The posterior chance of an effect, for those of `candidates` that a straight line stands for.

    `members` are what a generous search has found. The answer leaves out any that are strong, bend or are no
    plain numbers, and is empty for several targets or classes.
    """
    held, parts = tuple(members), test._parts
    if len(parts[0].responses) > 1 or parts[-1].target:
        return {}
    plain = [f for f in candidates if _is_plain(test, held, f)]
    line = evolve(test, statistics=(Marginal(LOCATION, (1.0,)),), criterion=None)

    def log_p(ask: ConditionalTest, feature: int, *, careful: bool = False) -> float:
        others = [f for f in held if f != feature]
        return float((ask if careful else ask.screen)(others, [(feature,)]).log_p[0])

    straight = {f for f in set(plain) & set(held) if STRONG < log_p(line, f) <= log_p(test, f)}
    base = tuple(sorted(set(held) - straight))
    names = np.array([f for f in plain if f not in base], np.intp)
    chances = dict.fromkeys(names.tolist(), 0.0) | _posterior(test, base, tuple(sorted(held)), names, seed)
    for feature, chance in chances.items():
        if chance > LIKELY:  # the odds fall by as much as the guards weaken the evidence
            doubt = np.exp(min(max(log_p(line, feature), SURE) - log_p(line, feature, careful=True), 0))
            chances[feature] = float(chance * doubt / (chance * doubt + 1 - chance))
    return chances


def _is_plain(test: ConditionalTest, held: Subset, feature: int) -> bool:
    """Whether it is one column of numbers, which has no part in how the rows are tied."""
    features = test._blocks[0].features
    first, *others = features.groups[feature]
    return not (others or features.columns.category[first]) and test._roles.setting(held, (feature,)) == (
        held,
        None,
    )


def _posterior(
    test: ConditionalTest, base: Subset, held: Subset, names: Indices, seed: int
) -> dict[int, float]:
    """Of the likeliest candidates: those that follow the outcome on the base, or on all members."""
    count = len(names)
    if count > MOST_LINES:
        additions = list(zip(names.tolist()))
        evidence = np.maximum(*(-test.screen(each, additions).log_p for each in (base, held)))
        names = names[strongest(np.where(np.isin(names, held), np.inf, evidence), MOST_LINES)]
    if not count:
        return {}
    products, spare = np.zeros((len(names) + 1,) * 2), 0.0
    for number, block in enumerate(test._blocks):
        (fit,) = test._given(number, 0, (base, None)).fits
        lines: list[Array] = []
        for start in range(0, len(names), BATCH):
            basis = Basis.of(block.features.joined(zip(names[start : start + BATCH].tolist())), 1)
            lines.append(fit.model.span.residual(fit.model.working(basis.values[basis.starts])))
        stack = np.vstack([*lines, fit.scores[LOCATION].values])
        products, spare = products + stack @ stack.T, spare + fit.model.spare
    sizes, sums, total = products.diagonal()[:-1], products[-1, :-1], products[-1, -1]
    live = np.flatnonzero(sizes > 1e-6 * sizes.max())
    if spare < FEWEST_SPARE or not total or not len(live):
        return {}
    order = live[np.argsort(-(sums[live] ** 2) / sizes[live], kind="stable")]  # whatever that of the table
    found = inclusion_chances(products[np.ix_(order, order)], sums[order], total, spare, count, seed)
    return dict(zip(names[order].tolist(), found.tolist(), strict=True))
