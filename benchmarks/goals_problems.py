"""Problems with many weak effects, for `fdr=`. Each is `name(seed) -> (X, y, the true positions)`."""

from functools import partial

import numpy as np


def correlated(rng, n, p, rho):
    """Columns i and j correlate by rho^|i - j|."""
    X = rng.normal(size=(n, p))
    for j in range(1, p):
        X[:, j] = rho * X[:, j - 1] + np.sqrt(1 - rho**2) * X[:, j]
    return X


SHAPES = (lambda x: x, lambda x: (x**2 - 1) / np.sqrt(2), lambda x: (np.cos(2 * x) - np.exp(-2)) / 0.694)


def weak_effects(seed, n=600, p=200, count=30, size=3.5, rho=0.5, shapes=1, binary=False):
    """Each effect has variance size² / n, after Barber and Candès. With 3 shapes, two thirds of them bend."""
    rng = np.random.default_rng(seed)
    X, true = correlated(rng, n, p, rho), rng.choice(p, count, replace=False)
    effects = np.column_stack([SHAPES[i % shapes](X[:, j]) for i, j in enumerate(true)])
    index = effects @ rng.choice([-size, size], count) / np.sqrt(n)
    y = 1.0 * (rng.logistic(size=n) < index) if binary else index + rng.normal(size=n)
    return X, y, set(true.tolist() if size else ())


PROBLEMS = {
    "linear, independent": partial(weak_effects, rho=0),
    "linear": weak_effects,
    "linear, close": partial(weak_effects, rho=0.8, size=5),
    "linear, few": partial(weak_effects, count=5, size=4.5),
    "curved": partial(weak_effects, size=4.5, shapes=3),
    "yes/no": partial(weak_effects, n=1000, p=100, count=20, size=10, binary=True),
    "wide": partial(weak_effects, n=300, p=1000, count=20, size=5.5),
    "nothing": partial(weak_effects, n=300, p=100, count=1, size=0),
}
