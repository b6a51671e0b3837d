"""The conditional test beside the likelihood-ratio tests of statsmodels, on problems where their models hold.

Two strong columns are the base. One candidate has an effect, sized for the reference to have a power of 0.8,
and another has none.
"""

from collections.abc import Callable
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
import statsmodels.api as sm
from ingredients import normals, yes_no
from outcomes_problems import COLUMNS, RHO, ROWS, categorical_draw, censored
from running import each, seeds, show
from scipy import optimize, stats

import relevance
import stopping

BASE, CANDIDATE, IRRELEVANT = (2, 11), 12, 25
LEVELS = {"0.05": 0.05, f"0.05/{COLUMNS}": 0.05 / COLUMNS}
POWER = 0.8
RUNS_PER_SEED = 10  # a run is one test and not a search, and a ratio of powers needs hundreds
PILOT_ROWS = 10_000
CONTRASTS = np.array([1, -1, 0.5, -0.5])  # the candidate's coefficients for four classes against the first


class Model(NamedTuple):
    draw: Callable  # (rng, X, the base's part of the predictor, the candidate's part) -> the target's arrays
    fit: Callable  # (columns, *those arrays) -> a fit of statsmodels
    outcome: Callable  # (*those arrays) -> the outcome of `stopping`
    coefficients: np.ndarray  # the candidate's, for an effect of 1


def _classes(rng, X, base, candidate):
    log_odds = np.outer(base, [0.7, 0.3, -0.7, -0.3]) + np.outer(candidate, CONTRASTS)
    return (categorical_draw(rng, np.c_[np.zeros(len(X)), log_odds]),)


def _times(rng, X, base, candidate):
    time, arguments = censored(rng, X, rng.exponential(np.exp(-base - candidate)))
    return time, arguments["event"]


MODELS = {
    "Logit": Model(
        lambda rng, X, base, candidate: (yes_no(rng, base + candidate - 0.5),),
        lambda columns, y: sm.Logit(y, sm.add_constant(columns)).fit(disp=False),
        stopping.Classes,
        np.ones(1),
    ),
    "MNLogit": Model(
        _classes,
        lambda columns, y: sm.MNLogit(y, sm.add_constant(columns)).fit(disp=False),
        stopping.Classes,
        CONTRASTS,
    ),
    "PHReg": Model(
        _times,
        lambda columns, time, event: sm.PHReg(time, columns, status=event).fit(),
        stopping.Survival,
        np.ones(1),
    ),
}


def draw(model, effect, n, rng):
    frame = normals(rng, n, COLUMNS, RHO)
    X = frame.to_numpy()
    return X, model.draw(rng, frame, X[:, BASE] @ [0.8, -0.6], effect * X[:, CANDIDATE])


def effect_for(model, level):
    """The effect b at which the noncentrality b² c′V⁻¹c gives the χ² test its power.

    c are the candidate's coefficients, and V their covariance in a large pilot fit, scaled to ROWS rows.
    """
    c = model.coefficients
    critical = stats.chi2.isf(level, len(c))
    needed = optimize.brentq(lambda shift: stats.ncx2.sf(critical, len(c), shift) - POWER, 1e-3, 1e3)
    X, target = draw(model, 0.2, PILOT_ROWS, np.random.default_rng(0))
    covariance = model.fit(X[:, [*BASE, CANDIDATE]], *target).cov_params()
    width = len(covariance) // len(c)  # each class has its block of parameters, which the candidate ends
    V = covariance[width - 1 :: width, width - 1 :: width] * PILOT_ROWS / ROWS
    return float(np.sqrt(needed / (c @ np.linalg.solve(V, c))))


def log_p_values(name, effect, seed):
    """Ours and the reference's, each for the candidate and for the irrelevant column."""
    model, tested = MODELS[name], (CANDIDATE, IRRELEVANT)
    X, target = draw(model, effect, ROWS, np.random.default_rng([seed, *name.encode()]))
    bind = partial(relevance.scorer, relevance.MutualInformation(), threads=1)
    ours = stopping.conditional_test(bind, X, model.outcome(*target))(BASE, [(j,) for j in tested]).log_p
    without = model.fit(X[:, BASE], *target).llf
    ratios = [2 * (model.fit(X[:, [*BASE, j]], *target).llf - without) for j in tested]
    return ours, stats.chi2.logsf(ratios, len(model.coefficients))


def compared(name, level, count):
    effect = effect_for(MODELS[name], level)
    runs = np.array(each(log_p_values, product([name], [effect], seeds(count))))
    (power, size), (their_power, their_size) = (runs < np.log(level)).mean(axis=0)
    ours, theirs = runs[:, :, 0].T
    return {
        "effect": effect,
        "power": power,
        "its power": their_power,
        "ratio": power / their_power,
        "size": size,
        "its size": their_size,
        "rank correlation of p": stats.spearmanr(ours, theirs).statistic,
        "median log₁₀(p / its p)": np.median(ours - theirs) / np.log(10),
    }


def beside_statsmodels(names, count):
    count *= RUNS_PER_SEED
    rows = {
        f"{name} at {label}": compared(name, level, count)
        for name, (label, level) in product(names, LEVELS.items())
    }
    show(f"{count} runs; size is the share of irrelevant columns that pass", pd.DataFrame(rows).T, 3)
