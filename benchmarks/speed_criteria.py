"""The criteria, each beside the usual way to compute it. Peers get all cores."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from problems import chained
from scipy.spatial import KDTree
from scipy.special import digamma
from speed_timing import Row, measure, seconds

from relevance import AdjustedR2, DeltaTest, MutualInformation, NonlinearR2, entropy, scorer

CORES = os.cpu_count()
AWKWARD = ("correlated", "heavy-tailed", "tied")
SIZES = (1000, 10_000, 100_000)


def table(n, p, kind="normal"):
    rng = np.random.default_rng(0)
    X = chained(n, p, 0.85, rng) if kind == "correlated" else rng.normal(size=(n, p))
    y = X[:, 0] + np.sin(2 * X[:, 1]) + 0.5 * rng.normal(size=n)
    change = {"heavy-tailed": lambda z: np.exp(1.5 * z), "tied": lambda z: z.round(1)}.get(kind, np.asarray)
    return change(X), change(y)


def forward_step(criterion, X, y, d, threads=None):
    """Every later column on the base of the first d, scaling included."""
    return scorer(criterion, X, y, threads=threads)(tuple(range(d)), [(c,) for c in range(d, X.shape[1])])


def warm_up():
    """Compile the kernels, or load them from the cache."""
    for n in (500, 25_000):
        X, y = table(n, 19)
        for criterion in (MutualInformation(), MutualInformation(scale="standard"), DeltaTest()):
            forward_step(criterion, X, y, 3)
            for d in (1, 2, 3):
                criterion(X[:, :d], y)
    NonlinearR2()(X[:100], y[:100])


def standard(X):
    return (X - X.mean(axis=0)) / X.std(axis=0)


def kraskov(X, y, k=6):
    """Variant 1 on scipy's k-d tree."""
    joint = standard(np.column_stack([X, y]))
    X, y, ordered = joint[:, :-1], joint[:, -1], np.sort(joint[:, -1])
    radius = KDTree(joint).query(joint, [k + 1], p=np.inf, workers=-1)[0][:, 0] * (1 - 1e-10)
    in_x = KDTree(X).query_ball_point(X, radius, p=np.inf, workers=-1, return_length=True)
    in_y = np.searchsorted(ordered, y + radius, "right") - np.searchsorted(ordered, y - radius)
    return digamma(k) + digamma(len(y)) - np.mean(digamma(in_x) + digamma(in_y))


def delta_test(X, y):
    X = standard(X)
    return 1 - np.mean((y - y[KDTree(X).query(X, [2], workers=-1)[1][:, 0]]) ** 2) / 2 / y.var(ddof=1)


def local_least_squares(X, y, ks):
    X = standard(X)
    design = np.column_stack([np.ones(len(y)), X])
    neighbours = KDTree(X).query(X, max(ks) + 1, workers=-1)[1][:, 1:]

    def adjusted(rows):
        residual = y[rows] - design[rows] @ np.linalg.lstsq(design[rows], y[rows])[0]
        return 1 - residual @ residual / (len(rows) - design.shape[1]) / y[rows].var(ddof=1)

    def mean(k):
        return np.mean([adjusted(rows[:k]) for rows in neighbours])

    with ThreadPoolExecutor(CORES) as pool:  # threads may only get in each other's way, so try both
        return min(seconds(lambda: list(map(mean, ks))), seconds(lambda: list(pool.map(mean, ks))))


def each_candidate(name, function, X, y, d):
    """A peer's name and time for a forward step. At large n it is timed on a few candidates, and says so."""
    p = X.shape[1] - d
    few = min(p, max(1, 50_000 // len(y)))
    took = seconds(lambda: [function(X[:, [*range(d), d + c]], y) for c in range(few)])
    return name + (f", from {few} of {p}" if few < p else ""), took * p / few


def ranking():
    """Mutual information of each of 50 columns."""
    from ennemi import estimate_mi
    from sklearn.feature_selection import mutual_info_regression

    peers = {
        "scikit-learn": lambda X, y: mutual_info_regression(X, y, n_neighbors=6, n_jobs=-1),
        "ennemi": lambda X, y: estimate_mi(y, X, k=6),
    }
    for n, kind in [(n, "normal") for n in (*SIZES, 1_000_000)] + [
        (n, kind) for n in SIZES[:2] for kind in AWKWARD
    ]:
        X, y = table(n, 50, kind)
        ours, few = (
            measure(partial(forward_step, MutualInformation(), X, y, 0)),
            min(50, CORES * max(1, 200_000 // n)),
        )
        took, name = min((seconds(partial(peer, X[:, :few], y)), name) for name, peer in peers.items())
        name += f", from {few} of 50" if few < 50 else ""
        yield Row(f"n = {n:,}, {kind}", ours, name, took * 50 / few)


def _step_row(criterion, peer, n, d, kind, candidates=50):
    X, y = table(n, d + candidates, kind)
    job = f"n = {n:,}, base of {d}, {kind}" + (f", {candidates} candidates" if candidates != 50 else "")
    ours = measure(partial(forward_step, criterion, X, y, d))
    return Row(job, ours, *each_candidate("k-d tree", peer, X, y, d))


def step():
    """Mutual information: a forward step of 50 candidates."""
    row = partial(_step_row, MutualInformation(), kraskov)
    yield row(1000, 3, "normal", candidates=64)
    for n in SIZES:
        for d, kind in [(d, "normal") for d in (1, 2, 3, 6)] + [(3, kind) for kind in AWKWARD]:
            yield row(n, d, kind)


def single():
    """Mutual information: one call."""
    for n in SIZES:
        for d, kind in [(d, "normal") for d in (2, 4, 8)] + [(4, kind) for kind in AWKWARD if n == 10_000]:
            X, y = table(n, d, kind)
            ours = measure(partial(MutualInformation(), X, y))
            yield Row(f"n = {n:,}, {d} columns, {kind}", ours, "k-d tree", seconds(partial(kraskov, X, y)))


def delta():
    """Delta test: a forward step of 50 candidates."""
    for n in SIZES:
        for d, kind in [(d, "normal") for d in (0, 1, 2, 3, 6)] + [(3, kind) for kind in AWKWARD]:
            yield _step_row(DeltaTest(), delta_test, n, d, kind)


def others():
    """The other criteria and settings."""
    from statsmodels.api import OLS, add_constant

    ks = range(20, 401, 20)
    for kind in ("normal", *AWKWARD):
        X, y = table(1000, 3, kind)
        ours = measure(partial(NonlinearR2(ks), X, y))
        job = f"Nonlinear R², 20 values of k, n = 1,000, 3 columns, {kind}"
        yield Row(job, ours, "a numpy fit for each", local_least_squares(X, y, ks))
    X, y = table(10_000, 53)
    steps = {
        "Adjusted R²": (AdjustedR2(), "statsmodels", lambda X, y: OLS(y, add_constant(X)).fit().rsquared_adj),
        "MI, variant 2": (MutualInformation(variant=2), "k-d tree, variant 1", kraskov),
        "MI, standardised": (MutualInformation(scale="standard"), "k-d tree", kraskov),
        "MI, k = 100": (MutualInformation(k=100), "k-d tree", partial(kraskov, k=100)),
    }
    for name, (criterion, *peer) in steps.items():
        ours = measure(partial(forward_step, criterion, X, y, 3))
        yield Row(f"{name}, forward step, n = 10,000, base of 3", ours, *each_candidate(*peer, X, y, 3))
    X = X[:, :3]
    ours, theirs = (
        measure(partial(entropy, X)),
        seconds(lambda: KDTree(X).query(X, [7], p=np.inf, workers=-1)),
    )
    yield Row("Entropy, n = 10,000, 3 columns", ours, "k-d tree", theirs)


def threads():
    """Two threads against one."""
    jobs = [
        ("MI of 50 columns", MutualInformation(), 100_000, 0),
        ("MI forward step", MutualInformation(), 30_000, 3),
        ("Delta test forward step", DeltaTest(), 100_000, 3),
        ("MI of 50 columns", MutualInformation(), 100, 0),
    ]
    for name, criterion, n, d in jobs:
        job = partial(forward_step, criterion, *table(n, 50 + d), d)
        yield Row(
            f"{name}, n = {n:,}", measure(partial(job, 2)), "one thread", measure(partial(job, 1)).seconds
        )


SECTIONS = {section.__name__: section for section in (ranking, step, single, delta, others, threads)}
