"""The orders of the features from which `goal="predict"` cuts its subsets."""

from collections.abc import Callable, Iterable
from itertools import chain

import numpy as np

import relevance
import search as searches
import stopping
from germane.methods.stepwise import Stepwise
from germane.models.judges import Held
from germane.table.data import Data, Subset, Values

# Trees are grown again once no more than this share of their features is left; of many, sooner.
REGROWN = 2 / 3, 1 / 4
MANY = 200
MOST_RESPONSES = 4  # for trees. Random sums of more give each column the same gain, on average.


def _by_models(data: Data, rows: stopping.Rows, seed: int) -> list[Subset]:
    """For many noisy columns; for precise columns that differ by little; for steps and bends; and a mix."""
    whole = Held.of(data, stopping.Fold(np.arange(len(data)), np.arange(0)))
    starts = np.searchsorted(whole.inputs.owners, np.arange(data.X.shape[1] + 1))
    groups = [[i for j in group for i in range(starts[j], starts[j + 1])] for group in data.groups]
    X, y, weights = whole.inputs.values, whole.responses, data.weights
    preconditioned = relevance.preconditioned_order(X, y, groups=groups, weights=weights, keep=data.keep)
    ridge = relevance.ridge_importance(X, y, groups=groups, weights=weights)
    trees = relevance.tree_importance(X, _few(y, seed), groups=groups, weights=weights, seed=seed)
    by_trees = searches.elimination_order(_seldom(trees), data.features, keep=data.keep)
    mixed = dict.fromkeys(chain.from_iterable(zip(by_trees, preconditioned, strict=True)))
    by_ridge = searches.elimination_order(ridge, data.features, keep=data.keep)
    return [preconditioned, by_ridge, by_trees, tuple(mixed)]


def _few(responses: Values, seed: int) -> Values:
    if responses.shape[1] <= MOST_RESPONSES:
        return responses
    directions = np.random.default_rng(seed).normal(size=(responses.shape[1], MOST_RESPONSES))
    return responses @ np.linalg.qr(directions)[0]


def _seldom(importance: Callable[[Subset], Iterable[float]]) -> Callable[[Subset], list[float]]:
    """`importance` for ever smaller subsets, which keeps its last answer until they are much smaller."""
    known: dict[int, float] = {}

    def reused(subset: Subset) -> list[float]:
        nonlocal known
        if not known or len(subset) <= REGROWN[len(subset) > MANY] * len(known):
            known = dict(zip(subset, importance(subset), strict=True))
        return [known[feature] for feature in subset]

    return reused


def _by_evidence(data: Data, rows: stopping.Rows, seed: int) -> list[Subset]:
    """For a few smooth effects among many columns, and for columns that matter only together."""
    test = stopping.for_prediction(Stepwise().test_for(data, rows, seed, map))  # type: ignore[arg-type]
    return [searches.forward_order(test.screen, data.features, keep=data.keep, suspects=test.suspects)]


# Orders that share their work are made together.
ORDERS: dict[tuple[str, ...], Callable[[Data, stopping.Rows, int], list[Subset]]] = {
    ("preconditioned", "ridge", "trees", "mixed"): _by_models,
    ("evidence",): _by_evidence,
}


def ordered(names: tuple[str, ...], data: Data, rows: stopping.Rows, seed: int) -> list[Subset]:
    """Every feature, in each of the orders that are one key of `ORDERS`."""
    if not data.target_varies:
        return [(*data.keep, *(feature for feature in data.features if feature not in data.keep))] * len(
            names
        )
    return ORDERS[names](data, rows, seed)
