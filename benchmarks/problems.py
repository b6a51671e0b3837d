"""Generated problems with known answers: `PROBLEMS[name](n, p, rng) -> (X, y, true columns)`.

The method was tuned on seeds under 1000. Nothing was changed for the sake of UNSEEN.
"""

import itertools
import os
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.special import ndtr

STANDARD, FURTHER, UNSEEN, MIXED, ORDERED, PLANTED = ({} for _ in range(6))
TARGETS = {
    "anthrokids": "weight",
    "communities": "ViolentCrimesPerPop",
    "concrete": "strength",
    "forestfires": "area",
    "poland": "y",
    "santafe": "y",
    "tecator": "fat",
    "welllog_toc": "TOC",
}


def among(family):
    return lambda problem: family.setdefault(problem.__name__, problem)


def autoregressive(shape, rho, rng, axis=0):
    """Standard normals that correlate `rho` with their neighbours along an axis; a random walk at 1."""
    shocks = np.moveaxis(rng.normal(size=shape), axis, 0)
    shocks[1:] *= np.sqrt(1 - rho**2) if rho < 1 else 1
    return np.moveaxis(lfilter([1], [1, -rho], shocks, axis=0), 0, axis)


def chained(n, p, rho, rng):
    return autoregressive((n, p), rho, rng, axis=1)


def friedman_mean(a, b, c, d, f):
    return 10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * f


def real_table(name):
    """The columns and the target of one of the tables in GERMANE_DATA."""
    table = pd.read_csv(Path(os.environ["GERMANE_DATA"]) / f"{name}.csv", na_values="?")
    return table.drop(columns=TARGETS[name]), table[TARGETS[name]]


@among(STANDARD)
def noise(n, p, rng):
    return chained(n, p, 0.5, rng), rng.normal(size=n), ()


@among(STANDARD)
def friedman(n, p, rng):
    X = rng.random((n, p))
    return X, friedman_mean(*X.T[:5]) + rng.normal(size=n), range(5)


@among(STANDARD)
def correlated(n, p, rng):
    X, truth = ndtr(chained(n, p, 0.85, rng)), [2, 5, 11, 17, 23]
    return X, friedman_mean(*X.T[truth]) + rng.normal(size=n), truth


@among(STANDARD)
def proxies(n, p, rng):
    X, y, truth = friedman(n, 15, rng)
    copies = X[:, :5] + 0.1 * rng.normal(size=(n, 5))
    waves = np.cos(6 * X[:, :5]) + 0.2 * rng.normal(size=(n, 5))
    return np.column_stack([X, copies, waves, X[:, 0] * X[:, 3] + 0.1 * rng.normal(size=n)]), y, truth


@among(STANDARD)
def xor(n, p, rng):
    X = rng.uniform(-1, 1, (n, p))
    return X, np.sign(X[:, 0] * X[:, 1]) + 0.5 * rng.normal(size=n), (0, 1)


@among(STANDARD)
def products(n, p, rng):
    X = rng.normal(size=(n, p))
    return X, X[:, 0] * X[:, 1] + np.sin(X[:, 0] * X[:, 2]), (0, 1, 2)


@among(STANDARD)
def variance(n, p, rng):
    X = rng.normal(size=(n, p))
    return X, X[:, 0] + np.exp(0.6 * X[:, 1]) * rng.normal(size=n), (0, 1)


@among(STANDARD)
def weak(n, p, rng):
    X, truth = chained(n, p, 0.3, rng), list(range(0, 30, 3))
    return X, X[:, truth] @ np.linspace(1, 0.3, 10) + rng.normal(size=n), truth


@among(STANDARD)
def ties(n, p, rng):
    X = np.hstack(
        [rng.integers(2, size=(n, 10)), rng.integers(5, size=(n, 10)), rng.random((n, p - 20)).round(1)]
    )
    mean = 2 * X[:, 0] + 0.7 * (X[:, 10] - 2) ** 2 + 3 * X[:, 20] - 3
    return X, np.maximum(0, np.round(mean + rng.normal(size=n))), (0, 10, 20)


@among(STANDARD)
def heavy(n, p, rng):
    Z = rng.normal(size=(n, p))
    log_y = Z[:, 0] + 1.5 * np.abs(Z[:, 1]) + 0.7 * Z[:, 2] + 0.3 * rng.standard_t(3, n)
    return np.exp(1.5 * Z), np.exp(log_y), (0, 1, 2)


@among(STANDARD)
def shared_spread(n, p, rng):
    X = rng.normal(size=(n, p))
    spread = np.exp(0.7 * X[:, 0])
    X[:, 1:6] *= spread[:, None]
    return X, X[:, 0] + spread * rng.normal(size=n), (0,)


@among(FURTHER)
def ripple(n, p, rng):
    X = rng.random((n, p))
    return X, np.sin(30 * X[:, 0]) + X[:, 1] + 0.3 * rng.normal(size=n), (0, 1)


@among(FURTHER)
def fork(n, p, rng):
    """One column splits y into two branches, and leaves its mean and its variance alone."""
    X = rng.random((n, p))
    e = rng.normal(size=n)
    return X, np.where(X[:, 0] > 0.5, rng.choice([-1, 1], n) + 0.1 * e, e), (0,)


@among(FURTHER)
def checkerboard(n, p, rng):
    X = rng.random((n, p))
    y = np.sin(2 * np.pi * X[:, 0]) * np.cos(2 * np.pi * X[:, 1]) + 0.25 * rng.normal(size=n)
    return X, y, (0, 1)


@among(FURTHER)
def triple(n, p, rng):
    X = rng.normal(size=(n, p))
    return X, X[:, 0] + X[:, 1] + X[:, 0] * X[:, 1] * X[:, 2] + 0.5 * rng.normal(size=n), (0, 1, 2)


@among(FURTHER)
def precise(n, p, rng):
    """Almost no noise, and strongly correlated columns: any misfit of the smoother shows."""
    X, truth = chained(n, p, 0.9, rng), [3, 6, 12, 20]
    a, b, c, d = X.T[truth]
    return X, a + np.tanh(2 * b) + 0.5 * c * d + 0.05 * rng.normal(size=n), truth


@among(FURTHER)
def descendants(n, p, rng):
    """Noisy functions of several true features, one of them better than any single feature."""
    X = rng.normal(size=(n, p))
    a, b, c = X.T[:3]
    X[:, 3:8] = np.column_stack([a + b + c, a * b, a**2, np.abs(b - c), np.exp(c)]) + 0.5 * X[:, 3:8]
    return X, a + b + c + 0.5 * a * b + rng.normal(size=n), (0, 1, 2)


@among(FURTHER)
def counts(n, p, rng):
    X = chained(n, p, 0.6, rng)
    X[:, 1::2] = np.round(np.maximum(X[:, 1::2], 0) * 2)
    return X, rng.poisson(np.exp(0.6 * X[:, 0] + 0.4 * X[:, 3] - 0.5 * X[:, 8])).astype(float), (0, 3, 8)


@among(FURTHER)
def binary(n, p, rng):
    X = (chained(n, p, 0.7, rng) > 0.3).astype(float)
    odds = 3 * X[:, 0] - 3 * X[:, 5] + 3 * (X[:, 10] != X[:, 20]) - 1.5
    return X, (odds + rng.logistic(size=n) > 0).astype(float), (0, 5, 10, 20)


@among(FURTHER)
def steps(n, p, rng):
    X = ndtr(chained(n, p, 0.7, rng))
    y = np.where(X[:, 0] > 0.5, 2 * (X[:, 4] > 0.3), -2 * (X[:, 9] > 0.6)) + 0.5 * rng.normal(size=n)
    return X, y, (0, 4, 9)


@among(UNSEEN)
def circuit(n, p, rng):
    """Friedman's third function, the phase of an alternating current."""
    X = rng.random((n, p))
    r, w, inductance = 100 * X[:, 0], 40 * np.pi + 520 * np.pi * X[:, 1], X[:, 2]
    return X, np.arctan(w * inductance / r) + 0.1 * rng.normal(size=n), (0, 1, 2)


@among(UNSEEN)
def ishigami(n, p, rng):
    X = rng.uniform(-np.pi, np.pi, (n, p))
    a, b, c = X.T[:3]
    return X, np.sin(a) + 7 * np.sin(b) ** 2 + 0.1 * c**4 * np.sin(a) + rng.normal(size=n), (0, 1, 2)


@among(UNSEEN)
def radial(n, p, rng):
    X = chained(n, p, 0.5, rng)
    return X, np.exp(-(X[:, [1, 7, 13]] ** 2).sum(axis=1) / 3) + 0.1 * rng.normal(size=n), (1, 7, 13)


@among(UNSEEN)
def factors(n, p, rng):
    X = rng.normal(size=(n, 3)) @ rng.normal(size=(3, p)) + rng.normal(size=(n, p))
    y = np.maximum(X[:, 0], X[:, 1]) + np.sin(X[:, 2]) + 0.5 * X[:, 3] + 0.5 * rng.standard_t(4, n)
    return X, y, range(4)


@among(UNSEEN)
def ratio(n, p, rng):
    X = np.exp(0.6 * chained(n, p, 0.6, rng))
    return X, X[:, 0] * X[:, 5] / (X[:, 10] + X[:, 15]) * rng.gamma(20, size=n), (0, 5, 10, 15)


@among(UNSEEN)
def outliers(n, p, rng):
    X = rng.standard_t(3, (n, p))
    return X, np.tanh(X[:, 0]) * 2 + np.abs(X[:, 1]) ** 0.5 * 2 + 0.5 * rng.standard_cauchy(n), (0, 1)


def with_levels(n, p, sizes, rng):
    """Normal columns, the first of them replaced by level codes, and the same as a frame with text."""
    X = rng.normal(size=(n, p))
    X[:, : len(sizes)] = rng.integers(sizes, size=(n, len(sizes)))
    return X, pd.DataFrame(
        {j: [f"level {v:.0f}" for v in x] if j < len(sizes) else x for j, x in enumerate(X.T)}
    )


@among(MIXED)
def categories(n, p, rng):
    X, frame = with_levels(n, p, [2, 12, 3, 5, 8, 20, 50, min(200, n // 3)], rng)
    effects = rng.permutation(np.linspace(-1.5, 1.5, 12))
    return frame, X[:, 0] + effects[X[:, 1].astype(int)] + X[:, 10] + rng.normal(size=n), (0, 1, 10)


@among(MIXED)
def many_levels(n, p, rng):
    size = min(200, n // 6)
    X, frame = with_levels(n, p, [size, size, 4, 10], rng)
    effects = 1.5 * rng.normal(size=size)
    frame[11] += effects[X[:, 0].astype(int)]
    return frame, effects[X[:, 0].astype(int)] + X[:, 10] + rng.normal(size=n), (0, 10)


@among(MIXED)
def slopes(n, p, rng):
    """A category that sets the slope of a column, with no effect of either alone."""
    X, frame = with_levels(n, p, [4, 3, 6, 10], rng)
    y = np.array([1, -1, 0.5, -0.5])[X[:, 0].astype(int)] * X[:, 10] + 0.5 * rng.normal(size=n)
    return frame, y, (0, 10)


@among(MIXED)
def gaps(n, p, rng):
    X, y, truth = friedman(n, p, rng)
    X[rng.random((n, p)) < 0.1] = np.nan
    return X, y, truth


@among(MIXED)
def shared_gaps(n, p, rng):
    """Ten columns, one of them true, are empty in the same half of the rows, where y is higher."""
    X = rng.normal(size=(n, p))
    y = X[:, 0] + 2 * X[:, 1] + X[:, 11] ** 2 + rng.normal(size=n)
    X[X[:, 0] + rng.normal(size=n) > 0, 1:11] = np.nan
    return X, y, (0, 1, 11)


@among(MIXED)
def correlated_gaps(n, p, rng):
    """A column beside a true one is not true for filling in its gaps."""
    X = chained(n, p, 0.3, rng)
    y = X[:, 0] + np.abs(X[:, 10]) * 2 + X[:, 20] + rng.normal(size=n)
    X[rng.random((n, p)) < 0.2] = np.nan
    return X, y, (0, 10, 20)


def unrelated(n, p, rng, rho):
    return autoregressive((n, p), rho, rng), autoregressive((n,), rho, rng), ()


def related(n, p, rng, rho):
    X, drift, _ = unrelated(n, p, rng, rho)
    return X, X[:, 0] + 2 * np.sin(X[:, 1]) + 0.7 * X[:, 2] + drift, (0, 1, 2)


def sorted_by(n, p, rng, key):
    X, y, truth = friedman(n, p, rng)
    order = np.argsort(y if key is None else X[:, key])
    return X[order], y[order], truth


ORDERED.update(
    unrelated_series=partial(unrelated, rho=0.95),
    unrelated_walks=partial(unrelated, rho=1),
    related_series=partial(related, rho=0.95),
    related_walks=partial(related, rho=1),
    sorted_by_target=partial(sorted_by, key=None),
    sorted_by_feature=partial(sorted_by, key=3),
)


@among(ORDERED)
def measured_series(n, p, rng):
    """Drifting columns, and independent noise."""
    X = autoregressive((n, p), 0.95, rng)
    return X, X[:, 0] * X[:, 1] + X[:, 2] + 0.5 * rng.normal(size=n), (0, 1, 2)


@among(ORDERED)
def factorial(n, p, rng):
    X = np.array(list(itertools.product(*[(-1, 1)] * round(np.log2(n / 9)), range(3), range(3))), float)
    return (
        X,
        X[:, 0] + X[:, 1] * X[:, 2] + 0.5 * X[:, -1] + rng.normal(size=len(X)),
        (0, 1, 2, X.shape[1] - 1),
    )


@among(ORDERED)
def lags(n, p, rng):
    series = lfilter([1], [1, -0.6, 0, 0, 0.3, 0, 0, 0, 0, 0, 0, 0, -0.3], rng.normal(size=n + 220))
    windows = np.lib.stride_tricks.sliding_window_view(series[200:], 21)[:, ::-1]
    return windows[:, 1:], windows[:, 0], (0, 3, 11)


@among(ORDERED)
def tripled(n, p, rng):
    X, y, truth = noise(n // 3, p, rng)
    rows = rng.permutation(np.repeat(np.arange(n // 3), 3))
    return X[rows], y[rows], truth


@among(ORDERED)
def unlabelled_groups(n, p, rng):
    """Runs of 20 rows share an offset in every column and in y."""
    offsets = np.repeat(rng.normal(size=(n // 20 + 1, p + 1)), 20, axis=0)[:n]
    table = offsets + rng.normal(size=(n, p + 1))
    return table[:, 1:], table[:, 0] + 0.5 * table[:, 1], (0,)


def planted(n, p, rng, name):
    """A known function of four columns of a real table, on `n` of its rows."""
    X = real_table(name)[0].select_dtypes("number").dropna(axis=1)
    X = X.iloc[rng.permutation(len(X))[:n]]
    truth = rng.choice(np.flatnonzero(X.nunique() > 10), 4, replace=False)
    a, b, c, d = X.rank(pct=True).to_numpy().T[truth]
    y = 2 * np.sin(np.pi * a * b) + 8 * (c - 0.5) ** 2 + 2 * d + 0.3 * rng.normal(size=len(X))
    return X.to_numpy(float), y, truth


PLANTED.update(
    {name: partial(planted, name=name) for name in ("communities", "anthrokids", "poland", "concrete")}
)
PROBLEMS = STANDARD | FURTHER | UNSEEN | MIXED | ORDERED | PLANTED


def draw(name, n, seed, p=30):
    """One problem with its columns shuffled, and the set of true positions."""
    rng = np.random.default_rng([seed, n, *name.encode()])
    X, y, truth = PROBLEMS[name](n, p, rng)
    order = rng.permutation(X.shape[1])
    X = X.iloc[:, order].set_axis(range(len(order)), axis=1) if isinstance(X, pd.DataFrame) else X[:, order]
    return X, y, set(np.flatnonzero(np.isin(order, list(truth))).tolist())
