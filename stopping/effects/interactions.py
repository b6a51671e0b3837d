"""Finding the variables that interact, on the scale of a model's index.

All products of two variables' factors are screened against the residual. The best pairs get a score test,
whose variance allows for uneven and clustered errors, and enter one by one. A variable that still does
nothing is tried in products of three.
"""

from collections.abc import Iterable
from itertools import combinations, islice
from math import comb

import numpy as np
from scipy.special import chdtrc

from stopping.arrays import Array, Indices, Subset, mean_square
from stopping.effects.additive import Additive
from stopping.effects.terms import Block, Variable, products
from stopping.regression.span import Span

ALPHA = 0.01  # the chance of reporting any interaction where there is none
SCREENED = 20  # times its level, the p-value on the screen up to which a set is tested
POOL = 8  # sets that are tested in a round
ROUNDS = 2
MOST_TRIPLES = 200
INSEPARABLE = 0.9  # r² from which no row has one of a pair low and the other high
MATERIAL = 0.01  # of the variance of its main effects; a smaller interaction may be only their misfit


def with_pairs(model: Additive, variables: list[Variable], clusters: Indices | None) -> Additive:
    """`model` with the pairs that clearly interact."""
    able = [j for j, variable in enumerate(variables) if len(variable.factors)]
    if len(able) < 2:
        return model
    level = ALPHA / comb(len(able), 2)
    for _ in range(ROUNDS):
        known = {block.variables for block in model.blocks}
        hopeful = (pair for pair in _screened(model, variables, able, SCREENED * level) if pair not in known)
        if not (found := _tested(model, variables, list(islice(hopeful, POOL)), level, clusters)):
            break
        model = model.extended(found)
        if len(able) == 2:
            break
    return model


def with_triples(
    model: Additive, variables: list[Variable], idle: Iterable[int], clusters: Indices | None
) -> Additive:
    """`model` with the triples that clearly interact, among those that hold an `idle` variable."""
    able, wanted = [j for j, variable in enumerate(variables) if len(variable.factors)], set(idle)
    able.sort(key=lambda j: j not in wanted)
    triples = [each for each in islice(combinations(able, 3), MOST_TRIPLES) if each[0] in wanted]
    if not triples:
        return model
    n, level = len(model.index), ALPHA / len(triples)
    lines, pull = {j: variables[j].factors[0, :n] for j in able}, _pull(model)
    terms = np.stack([lines[a] * lines[b] * lines[c] * pull for a, b, c in triples])
    p_values = chdtrc(1, terms.sum(axis=1) ** 2 / (np.vecdot(terms, terms) + 1e-300))
    hopeful = [
        tuple(sorted(triples[i])) for i in np.argsort(p_values)[:POOL] if p_values[i] < SCREENED * level
    ]
    found = _tested(model, variables, hopeful, level, clusters)
    return model.extended(found) if found else model


def _pull(model: Additive) -> Array:
    return model.residual * np.sqrt(model.likelihood.moments(model.index)[1])


def _screened(model: Additive, variables: list[Variable], able: list[int], level: float) -> list[Subset]:
    """The pairs whose products follow the residual, the strongest first.

    Of the product of two normal variables that correlate by ρ, their main effects leave the share
    (1 − ρ²)² / ((1 + ρ²)(1 + 2ρ²)), by which its variance is cut.
    """
    n, counts = len(model.index), np.array([len(variables[j].factors) for j in able])
    factors, starts = np.concatenate([variables[j].factors[:, :n] for j in able]), np.cumsum(counts) - counts
    pulled = factors * _pull(model)
    alike = np.minimum((factors[starts] @ factors[starts].T / n) ** 2, INSEPARABLE)
    left = (1 - alike) ** 2 / ((1 + alike) * (1 + 2 * alike))
    chi2 = (pulled @ factors.T) ** 2 / ((pulled * pulled) @ (factors * factors).T + 1e-300)
    totals = np.add.reduceat(np.add.reduceat(chi2, starts, axis=0), starts, axis=1)
    p_values = np.minimum(
        chdtrc(1, chi2[starts][:, starts] / left), chdtrc(np.outer(counts, counts), totals / left)
    )
    first, second = np.nonzero(np.triu((p_values < level) & (alike < INSEPARABLE), 1))
    return [(able[first[i]], able[second[i]]) for i in np.argsort(-totals[first, second], kind="stable")]


def _tested(
    model: Additive, variables: list[Variable], sets: list[Subset], level: float, clusters: Indices | None
) -> list[Block]:
    """The blocks of the sets that pass, each tested beyond the model and those that passed before it."""
    blocks = {each: products(variables, each) for each in sets}
    partial = {each: _partial(model, own) for each, own in blocks.items()}
    residual, found = model.residual, []
    while partial:
        tests = {
            each: _test(model, partial[each], len(blocks[each][0].values), residual, clusters)
            for each in partial
        }
        passed = [
            each
            for each, (p_value, squares) in tests.items()
            if p_value < level and _matters(model, each, squares)
        ]
        if not passed:
            break
        best = max(passed, key=lambda each: tests[each][1])
        found += blocks[best]
        span = Span.of(partial.pop(best))
        residual, partial = span.residual(residual), {each: span.residual(v) for each, v in partial.items()}
    return found


def _partial(model: Additive, blocks: list[Block]) -> Array:
    """The working terms of some blocks, less what the model would take of them."""
    working = model.likelihood.working(np.concatenate([block.values for block in blocks]), model.index)[0]
    return working - (working @ model.working.T @ model.projector.T) @ model.projector @ model.working


def _test(
    model: Additive, partial: Array, plain: int, residual: Array, clusters: Indices | None
) -> tuple[float, float]:
    """The better p-value of the first `plain` terms and of all, and the sum of squares that all explain.

    With d the fit of the residual r, χ² = (d·r)² / Σ (d e)², where e is its leave-one-out residual.
    """
    span = Span.of(partial)
    orthonormal, smooth = span.mixing @ partial, span.head(plain).rank
    coordinates, p_values = orthonormal @ residual, [1.0]
    for df in {smooth, span.rank} - {0}:
        fit, squares = coordinates[:df] @ orthonormal[:df], coordinates[:df] @ coordinates[:df]
        leverage = np.vecdot(orthonormal[:df].T, orthonormal[:df].T)
        scores = fit * (residual - fit) / np.maximum(1 - leverage, 1e-3)
        variance = scores @ scores
        if clusters is not None:
            sums = np.bincount(clusters, scores)
            variance = max(variance, sums @ sums)
        variance = max(
            variance, squares * mean_square(residual - fit) if model.likelihood.linear else squares
        )
        p_values.append(chdtrc(df, squares**2 / (variance + 1e-300)) * (2 if smooth < span.rank else 1))
    return min(p_values), float(coordinates @ coordinates)


def _matters(model: Additive, variables: Subset, squares: float) -> bool:
    own = np.array([len(block.variables) == 1 and block.variables[0] in variables for block in model.blocks])
    mains = (model.coefficients * own[model.owners]) @ model.working
    return squares > max(MATERIAL * mains @ mains, 1e-6 * len(mains))
