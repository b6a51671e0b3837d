"""The posterior chance that each of many correlated columns has an effect in a linear model.

An effect, in standard errors, is 0 with chance 1 − π, and otherwise drawn from a mixture of normals whose
weights are learnt with π and the noise. Gibbs sampling averages over the models, as in George and McCulloch's
"Variable selection via Gibbs sampling". No component lies near 0, where an effect could not be told from
none.
"""

import numpy as np
from numpy.random import Generator

from stopping.arrays import Array, compiled

# The priors were set on benchmarks/goals_problems.py, for effects of 2.5 to 5.5 standard errors.
CENTRES = np.array([2.5, 3.5, 5.0, 7.0, 11.0])  # of the components, on either side of 0
WIDTH = 0.2  # of a component, as a share of its centre
CONCENTRATION = 0.2  # of the Dirichlet prior on their weights
SPARSITY = 0.1  # the prior on π is Beta(1, 1 + this share of the columns)
SWEEPS, WARM_UP = 600, 100


@compiled
def _sampled(gram: Array, sums: Array, total: float, rows: float, count: int, rng: Generator) -> Array:
    """The mean over sweeps of each column's conditional chance, which varies less than its draws do."""
    centres = np.concatenate((CENTRES, -CENTRES))
    spreads, kinds = (WIDTH * centres) ** 2, len(CENTRES)
    slopes, chances, left, odds = np.zeros(len(sums)), np.zeros(len(sums)), sums.copy(), np.zeros(2 * kinds)
    weights, share, noise = np.full(kinds, 1 / kinds), 1 / (count + 1), np.sqrt(total / rows)
    for sweep in range(SWEEPS):
        priors = share / (1 - share) * np.concatenate((weights, weights)) / 2 / np.sqrt(1 + spreads)
        drawn = np.zeros(kinds)
        for j in range(len(sums)):
            z, cumulative = (left[j] + slopes[j]) / noise, 0.0
            bounded = min(max(z, -30.0), 30.0)  # against overflow
            for k in range(2 * kinds):
                if centres[k] * z > -2.5:  # a component on the far side of 0 has no weight to speak of
                    cumulative += priors[k] * np.exp(
                        (bounded**2 - (bounded - centres[k]) ** 2 / (1 + spreads[k])) / 2
                    )
                odds[k] = cumulative
            chances[j] += (sweep >= WARM_UP) * cumulative / (1 + cumulative)
            slope, draw = 0.0, rng.random() * (1 + cumulative)
            if draw < cumulative:
                k = np.searchsorted(odds, draw, side="right")
                drawn[k % kinds] += 1
                mean = (z * spreads[k] + centres[k]) / (1 + spreads[k])
                slope = noise * (mean + np.sqrt(spreads[k] / (1 + spreads[k])) * rng.standard_normal())
            if slope != slopes[j]:
                left -= gram[j] * (slope - slopes[j])
                slopes[j] = slope
        for k in range(kinds):
            weights[k] = rng.standard_gamma(drawn[k] + CONCENTRATION) + 1e-12
        weights /= weights.sum()
        share = rng.beta(1 + drawn.sum(), 1 + count * (1 + SPARSITY) - drawn.sum())
        squares = max(total - np.sum(slopes * (sums + left)), 1e-9 * total)
        noise = np.sqrt(squares / rng.chisquare(rows))
    return chances / (SWEEPS - WARM_UP)


def inclusion_chances(gram: Array, sums: Array, total: float, rows: float, count: int, seed: int) -> Array:
    """From XᵀX, Xᵀy and yᵀy, with `rows` degrees of freedom. X holds the likeliest of `count` columns."""
    lengths = np.sqrt(gram.diagonal())
    unit = np.ascontiguousarray(gram / np.outer(lengths, lengths))
    return _sampled(unit, sums / lengths, float(total), float(rows), count, np.random.default_rng([seed, 7]))
