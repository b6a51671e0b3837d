"""Problems whose effects are known. `PROBLEMS[name](rng, n)` gives a `Problem`."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from ingredients import drifting, normals, shared, yes_no
from scipy.special import expit, softmax

REGIONS = {"north": -0.6, "east": 0.0, "south": 0.3, "west": 0.9}


class Problem(NamedTuple):
    """`truth(X, level)` gives each row's true mean, probability or log hazard."""

    X: pd.DataFrame
    y: object
    arguments: dict
    truth: Callable
    shapes: dict
    pairs: set


# The index, the shape of each column in it, and the pairs that interact.
MODELS = {
    "straight": (lambda X: X.x0 - 0.7 * X.x1 + 0.5 * X.x2, "rises falls rises", []),
    "curved": (lambda X: 0.7 * X.x0**2 + np.sin(2 * X.x1) - np.tanh(2 * X.x2), "bends bends falls", []),
    "monotone": (lambda X: 0.5 * np.exp(X.x0) + 1.5 * (X.x1 > 0) - 0.3 * X.x2**3, "rises rises falls", []),
    "product": (lambda X: 0.7 * X.x0 + X.x1 * X.x2, "rises joint joint", ["x1 x2"]),
    "modified": (lambda X: X.x0 - X.x1 + 0.5 * X.x0 * X.x1 + 0.6 * X.x2, "rises falls rises", ["x0 x1"]),
    "levels": (
        lambda X: X.x0.map(REGIONS) * 1.5 + X.x1 * (1 + X.x0.eq("west")) - X.x2,
        "levels rises falls",
        ["x0 x1"],
    ),
    "skewed": (lambda X: np.log(X.x0) - 0.5 * X.x1 + np.sqrt(X.x2), "rises falls rises", []),
}


def columns(model, rng, n, rho=0.0):
    X = normals(rng, n, 10, rho)
    if model == "levels":
        X["x0"] = rng.choice(list(REGIONS), n)
    return np.exp(X) if model == "skewed" else X


def problem(model, X, y, truth, **arguments):
    _, shapes, pairs = MODELS[model]
    named = {f"x{j}": shape for j, shape in enumerate(shapes.split())}
    return Problem(X, y, arguments, truth, named, {frozenset(pair.split()) for pair in pairs})


def number(model, rng, n, rho=0.0, noise=lambda rng, X: rng.normal(size=len(X)), **arguments):
    X, index = columns(model, rng, n, rho), MODELS[model][0]
    return problem(model, X, index(X) + noise(rng, X), lambda X, level: index(X), **arguments)


def binary(model, rng, n):
    X, index = columns(model, rng, n), MODELS[model][0]
    return problem(model, X, yes_no(rng, index(X) - 0.5), lambda X, level: expit(index(X) - 0.5))


def survival(model, rng, n):
    X, index = columns(model, rng, n), MODELS[model][0]
    time, end = (rng.exponential(size=n) / np.exp(index(X))) ** 0.7, rng.exponential(3, n)
    mean = index(X).mean()
    return problem(model, X, np.minimum(time, end), lambda X, level: index(X) - mean, event=time < end)


def three_classes(rng, n):
    def chances(X):
        return pd.DataFrame(softmax(np.c_[1.5 * X.x0, 0.8 * X.x1**2 - 1, 0 * X.x0], axis=1), columns=[*"abc"])

    X = normals(rng, n, 10)
    y = (np.log(chances(X)) + rng.gumbel(size=(n, 3))).idxmax(axis=1)
    return Problem(X, y, {}, lambda X, level: chances(X)[level], {"x0": "rises", "x1": "bends"}, set())


def spread(rng, n):
    X = normals(rng, n, 10)

    def truth(X, level):
        return np.exp(X.x1 / 2) if level == "spread" else X.x0

    return Problem(
        X, X.x0 + np.exp(X.x1 / 2) * rng.normal(size=n), {}, truth, {"x0": "rises", "x1": "spread"}, set()
    )


def friedman(rng, n):
    def truth(X, level):
        return 10 * np.sin(np.pi * X.x0 * X.x1) + 20 * (X.x2 - 0.5) ** 2 + 10 * X.x3 + 5 * X.x4

    X = pd.DataFrame(rng.random((n, 10))).add_prefix("x")
    shapes = {"x2": "bends", "x3": "rises", "x4": "rises", "x0": None, "x1": None}  # the last two barely turn
    return Problem(X, truth(X, None) + rng.normal(size=n), {}, truth, shapes, {frozenset(["x0", "x1"])})


def grouped(rng, n):
    group = np.arange(n) // 10
    return number("curved", rng, n, noise=lambda rng, X: shared(rng, group) + rng.normal(size=n), rows=group)


def series(rng, n):
    X = pd.DataFrame(drifting(rng, np.zeros(n), np.arange(n), 0.8, 10)).add_prefix("x")
    index = MODELS["straight"][0]
    y = index(X) + drifting(rng, np.zeros(n), np.arange(n), 0.8)
    return problem("straight", X, y, lambda X, level: index(X))


def weighted(rng, n):
    return number("curved", rng, n, weights=rng.uniform(0.3, 3, n))


def gaps(rng, n):
    whole = number("curved", rng, n)
    gapped = whole.X.mask(rng.random(whole.X.shape) < 0.1)
    return whole._replace(X=gapped, truth=lambda X, level: whole.truth(X.fillna(whole.X), level))


PROBLEMS = {
    **{f"number-{model}": partial(number, model) for model in MODELS},
    "number-correlated": partial(number, "curved", rho=0.7),
    "number-heavy_tails": partial(number, "straight", noise=lambda rng, X: rng.standard_t(3, len(X))),
    "number-uneven": partial(
        number, "straight", noise=lambda rng, X: (0.5 + X.x0.abs()) * rng.normal(size=len(X))
    ),
    "number-precise": partial(number, "curved", noise=lambda rng, X: 0.1 * rng.normal(size=len(X))),
    **{f"number-{each.__name__}": each for each in (spread, friedman, grouped, series, weighted, gaps)},
    **{f"classes-{model}": partial(binary, model) for model in ("straight", "curved", "product")},
    "classes-three": three_classes,
    **{
        f"survival-{model}": partial(survival, model) for model in ("straight", "curved", "product", "levels")
    },
}
