"""Problems for each kind of outcome, in the form of further.py, named like "survival-curved-gaps".

A shape makes three terms of about unit variance from 30 correlated columns. A kind turns those, and an
offset that the rows of a group share, into a target and the arguments of `select` that go with it.
"""

from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from ingredients import labels, named, noise, standard, with_gaps, yes_no
from problems import chained

ROWS, COLUMNS, RHO = 800, 30, 0.5
GROUPS, GROUP_SHARE = 80, 0.3  # of each column's variance
GAP_SHARE = 0.05
POPULATION = 8  # times the rows that are sampled from it

SHAPES = {
    "linear": lambda X: ([X.x2, -X.x11, X.x20], {"x2", "x11", "x20"}),
    "curved": lambda X: (
        [standard(X.x2.abs()), standard(np.sin(2 * X.x11)), standard(np.tanh(2 * X.x20))],
        {"x2", "x11", "x20"},
    ),
    "interacting": lambda X: ([X.x2 * X.x11, X.x20, X.x20 * X.x27], {"x2", "x11", "x20", "x27"}),
}
SPECIES = np.array(["ash", "beech", "cedar", "elm", "fir"], object)
GRADES = ["none", "mild", "moderate", "severe"]


def categorical_draw(rng, log_odds):
    """A class for each row, with chances in proportion to exp(log_odds): the Gumbel-max trick."""
    return np.argmax(log_odds + rng.gumbel(size=log_odds.shape), axis=1)


def censored(rng, X, time):
    """Follow-up ends sooner with x6 and x15, which have no effect on the event, and with x2, which has."""
    end = rng.exponential(2.5 * np.exp(-0.7 * X.x6 + 0.5 * X.x15 - 0.3 * X.x2))
    return np.minimum(time, end), {"event": time <= end}


def number(rng, X, terms, offset):
    return 0.6 * terms.sum(axis=1) + offset + noise(rng, offset), {}


def yes_or_no(rng, X, terms, offset):
    return np.array(["No", "Yes"], object)[yes_no(rng, 1.3 * terms.sum(axis=1) + offset - 0.5)], {}


def five_classes(rng, X, terms, offset):
    """No order of the classes makes the effects monotone, and the last class is small."""
    loadings = np.array([[1, -1, 0, 1, -1], [0, 1, -1, -1, 1], [-1, 0, 1, 0, 0]])
    log_odds = terms @ loadings + np.outer(offset, [1, 0, -1, 0.5, 0]) + [0.3, 0, 0, 0, -1.5]
    return SPECIES[categorical_draw(rng, log_odds)], {}


def ordered_classes(rng, X, terms, offset):
    codes = np.digitize(terms.sum(axis=1) + offset + rng.logistic(size=len(X)), [-1, 0.8, 2.8])
    return pd.Categorical.from_codes(codes, GRADES, ordered=True), {}


def survival(rng, X, terms, offset):
    """Proportional hazards with a Weibull baseline."""
    return censored(rng, X, rng.exponential(np.exp(-0.7 * terms.sum(axis=1) - offset)) ** (1 / 1.5))


def crossing_hazards(rng, X, terms, offset, turn=0.4):
    """The first term raises the hazard until `turn`, when about half the events are past, then lowers it."""
    rest = 0.7 * terms[:, 1:].sum(axis=1) + offset
    early, late = (rng.exponential(np.exp(-rest - sign * 0.8 * terms[:, 0])) for sign in (1, -1))
    return censored(rng, X, np.where(early < turn, early, turn + late))


def several_targets(rng, X, terms, offset):
    """Each term acts on one target: a number, an amount or a yes/no. A fourth target has only their noise."""
    errors = 0.6 * rng.normal(size=(len(X), 1)) + 0.8 * rng.normal(size=(len(X), 4)) + offset[:, None]
    a, b, c, d = (np.c_[terms * [0.6, 0.6, 0.8], np.zeros(len(X))] + errors).T
    return pd.DataFrame({"score": a, "cost": np.exp(b), "passed": c > 0, "other": d}), {}


def weighted(rng, X, terms, offset):
    """The weights vary with x15, which has no effect."""
    weights = np.exp(0.4 * X.x15.to_numpy() + 0.3 * noise(rng, offset))
    return number(rng, X, terms, offset)[0], {"weights": weights}


KINDS = {
    "yes_no": yes_or_no,
    "five_classes": five_classes,
    "ordered": ordered_classes,
    "survival": survival,
    "crossing": crossing_hazards,
    "several": several_targets,
    "weighted": weighted,
}


def columns(rng, n, state):
    """The columns, each row's group, and the offset of that group."""
    X, group = chained(n, COLUMNS, RHO, rng), rng.integers(GROUPS, size=n)
    if state != "grouped":
        return named(X), group, np.zeros(n)
    X = np.sqrt(1 - GROUP_SHARE) * X + np.sqrt(GROUP_SHARE) * chained(GROUPS, COLUMNS, RHO, rng)[group]
    return named(X), group, 0.6 * rng.normal(size=GROUPS)[group]


def problem(kind, shape, state, rng, n=ROWS):
    X, group, offset = columns(rng, n, state)
    terms, must = SHAPES[shape](X)
    y, arguments = kind(rng, X, np.column_stack(terms), offset)
    if state == "gaps":
        X = with_gaps(rng, X, GAP_SHARE)
    if state == "grouped":
        X, arguments = X.assign(site=labels("site ", group)), arguments | {"rows": "site"}
    return X, y, must, set(), arguments


def sampled(kind, shape, state, rng):
    """Rows with a high target and a high x15, or neither, are sampled three times as often as the others.

    So x15 tells about the target in the sample, and nothing once the rows are weighted back.
    """
    X, y, must, may, arguments = problem(kind, shape, state, rng, POPULATION * ROWS)
    high = y == "Yes" if y.dtype == object else y > 0
    chance = np.where(high == (X.x15 > 0), 1.5, 0.5) / POPULATION
    taken = rng.random(len(X)) < chance
    return X[taken].reset_index(drop=True), y[taken], must, may, arguments | {"weights": 1 / chance[taken]}


_MAKERS = {name: partial(problem, kind) for name, kind in KINDS.items()} | {
    "sampled_number": partial(sampled, number),
    "sampled_yes_no": partial(sampled, yes_or_no),
}
PROBLEMS = {
    f"{kind}-{shape}-{state}": partial(_MAKERS[kind], shape, state)
    for kind, shape, state in product(_MAKERS, SHAPES, ["plain", "gaps", "grouped"])
}
