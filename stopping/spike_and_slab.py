"""The posterior chance that each of many correlated columns has an effect in a linear model.

An effect, in standard errors, is 0 with chance 1 − π, and otherwise drawn from a mixture of normals whose
weights are learnt with the noise, and with a π for each kind of column. Gibbs sampling averages over the
models, as in George and McCulloch's "Variable selection via Gibbs sampling". No component lies near 0, where
an effect could not be told from none.
"""

import numpy as np
from numpy.random import Generator

from stopping.arrays import Array, Indices, compiled

# The priors were set on benchmarks/goals_problems.py, for effects of 2.5 to 5.5 standard errors.
CENTRES = np.array([2.5, 3.5, 5.0, 7.0, 11.0])  # of the components, on either side of 0
WIDTH = 0.2  # of a component, as a share of its centre
CONCENTRATION = 0.2  # of the Dirichlet prior on their weights
EFFECTS, SPARSITY = 0.5, 0.15  # the prior on π is Beta(EFFECTS, 1 + SPARSITY · columns)
SWEEPS, WARM_UP = 600, 100


@compiled
def _sampled(
    gram: Array, sums: Array, total: float, rows: float, kinds: Indices, counts: Array, rng: Generator
) -> Array:
    """The mean over sweeps of each column's conditional chance, which varies less than its draws do."""
    centres = np.concatenate((CENTRES, -CENTRES))
    spreads, sizes = (WIDTH * centres) ** 2, len(CENTRES)
    slopes, chances, left, odds = np.zeros(len(sums)), np.zeros(len(sums)), sums.copy(), np.zeros(2 * sizes)
    weights, shares, noise = np.full(sizes, 1 / sizes), 1 / (counts + 2), np.sqrt(total / rows)
    for sweep in range(SWEEPS):
        slab = np.concatenate((weights, weights)) / 2 / np.sqrt(1 + spreads)
        priors = np.outer(shares / (1 - shares), slab)
        drawn, active = np.zeros(sizes), np.zeros(len(counts))
        for j in range(len(sums)):
            z, cumulative = (left[j] + slopes[j]) / noise, 0.0
            bounded = min(max(z, -30.0), 30.0)  # against overflow
            for k in range(2 * sizes):
                if centres[k] * z > -2.5:  # a component on the far side of 0 has no weight to speak of
                    cumulative += priors[kinds[j], k] * np.exp(
                        (bounded**2 - (bounded - centres[k]) ** 2 / (1 + spreads[k])) / 2
                    )
                odds[k] = cumulative
            chances[j] += (sweep >= WARM_UP) * cumulative / (1 + cumulative)
            slope, draw = 0.0, rng.random() * (1 + cumulative)
            if draw < cumulative:
                k = int(np.searchsorted(odds, draw, side="right"))
                drawn[k % sizes] += 1
                active[kinds[j]] += 1
                mean = (z * spreads[k] + centres[k]) / (1 + spreads[k])
                slope = noise * (mean + np.sqrt(spreads[k] / (1 + spreads[k])) * rng.standard_normal())
            if slope != slopes[j]:
                left -= gram[j] * (slope - slopes[j])
                slopes[j] = slope
        for k in range(sizes):
            weights[k] = rng.standard_gamma(drawn[k] + CONCENTRATION) + 1e-12
        weights /= weights.sum()
        for kind in range(len(counts)):
            shares[kind] = rng.beta(EFFECTS + active[kind], 1 + counts[kind] * (1 + SPARSITY) - active[kind])
        squares = max(total - np.sum(slopes * (sums + left)), 1e-9 * total)
        noise = np.sqrt(squares / rng.chisquare(rows))
    return chances / (SWEEPS - WARM_UP)


def inclusion_chances(products: Array, rows: float, kinds: Indices, counts: Indices, seed: int) -> Array:
    """Each column's chance of an effect.

    Args:
        products: The cross-products of the columns, and last of y.
        rows: Their degrees of freedom.
        kinds: The kind of each column.
        counts: The number of columns of each kind, with any that were left out as hopeless.
        seed: Fixes the draws.
    """
    lengths, rng = np.sqrt(products.diagonal()[:-1]), np.random.default_rng([seed, 7])
    gram, sums = products[:-1, :-1] / np.outer(lengths, lengths), products[-1, :-1] / lengths
    return _sampled(gram, sums, float(products[-1, -1]), float(rows), kinds, counts.astype(float), rng)
