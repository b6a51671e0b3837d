"""How right a result's effects, warnings and limits are, and what they cost. Prints Markdown tables.

    python benchmarks/explanations.py [--seeds N] [SECTION or PROBLEM ...]

effects: shapes, interactions, sizes and bands on generated problems of 2000 rows.
oracle: the sizes that a logistic regression of the true form gives on classes-straight.
leaks, formulas: whether a planted leak is flagged, and an exact formula is not.
sound: the warnings on real tables without a leak.
missed: how often an effect of the size that "could have been missed" is found; it claims four times in five.
time: the processor time of the explanation over that of the rest of the selection, on one thread.
"""

import time
from unittest.mock import patch

import numpy as np
import pandas as pd
import speed_tables
from explanations_leaks import FORMULAS, HOSTS, LEAKS, SOUND, planted
from explanations_problems import PROBLEMS
from ingredients import named, normals, yes_no
from running import Section, command_line, means, seeds, select, show
from scipy.special import expit
from scipy.stats import gmean
from statsmodels.api import Logit

import germane.selection

ROWS = 2000
TOLERANCE = 0.1


def true_curve(problem, effect, points):
    """The mean of the truth over the rows, with the column set to each point."""
    level = "spread" if effect.shape == "spread" else effect.level
    weights = problem.arguments.get("weights")
    return np.array(
        [
            np.average(problem.truth(problem.X.assign(**{effect.feature: v}), level), weights=weights)
            for v in points
        ]
    )


def true_size(problem, effect):
    column = problem.X[effect.feature]
    points = effect.labels or np.linspace(*column.quantile([0.05, 0.95]), 41)
    if effect.shape != "joint":
        return np.ptp(true_curve(problem, effect, points))
    (partner,) = effect.interacts_with[:1]
    ends = (
        problem._replace(X=problem.X.assign(**{partner: v}))
        for v in problem.X[partner].quantile([0.05, 0.95])
    )
    return max(np.ptp(true_curve(each, effect, points)) for each in ends)


def coverage(problem, effect):
    points = [value for value in effect.labels or effect.values if value is not None]
    truth, low, high = (
        true_curve(problem, effect, points),
        effect.low[: len(points)],
        effect.high[: len(points)],
    )
    return np.mean((low <= truth) & (truth <= high))


def judged(name, seed):
    """A column that is not selected counts as a wrong shape."""
    problem = PROBLEMS[name](np.random.default_rng(seed), ROWS)
    effects = select(problem.X, problem.y, **problem.arguments).member_effects
    found = {effect.feature: effect for effect in effects}
    right = [
        found[j] for j, shape in problem.shapes.items() if j in found and shape in (found[j].shape, None)
    ]
    errors = np.array([abs(effect.size / true_size(problem, effect) - 1) for effect in right])
    pairs = {frozenset([effect.feature, other]) for effect in effects for other in effect.interacts_with}
    return {
        "problem": name,
        "all shapes right": len(right) == len(problem.shapes),
        "interactions right": pairs == problem.pairs,
        "error of size": errors.mean(),
        "sizes within 10%": (errors <= TOLERANCE).mean(),
        "band covers": np.mean([coverage(problem, effect) for effect in right]),
    }


def effects(names, count):
    runs = pd.DataFrame([judged(name, seed) for name in names for seed in seeds(count)])
    show(f"Effects, {count} runs of {ROWS} rows", means(runs, "problem"), 3)
    show("By outcome", means(runs.assign(outcome=runs.problem.str.split("-").str[0]), "outcome"), 3)


def oracle(names, count):
    def errors(seed):
        problem = PROBLEMS["classes-straight"](np.random.default_rng(seed), ROWS)
        X = problem.X[list(problem.shapes)]
        fit = Logit(problem.y, X.assign(one=1.0)).fit(disp=0)
        for name in X:
            ends = [X.assign(**{name: value}) for value in X[name].quantile([0.05, 0.95])]
            found = np.ptp([fit.predict(each.assign(one=1.0)).mean() for each in ends])
            yield abs(found / np.ptp([problem.truth(each, None).mean() for each in ends]) - 1)

    found = np.array([[*errors(seed)] for seed in seeds(count)])
    print(f"\nError of size {found.mean():.3f}; sizes within 10%: {(found <= TOLERANCE).mean():.3f}.")


def flagged(result):
    return {column for warning in result.warnings if warning.kind == "leak" for column in warning.columns}


def leaks(names, count):
    def run(kind, host, seed):
        X, y, arguments = planted(kind, host, np.random.default_rng(seed))
        return {"leak": kind, "host": host, "flagged": flagged(select(X, y, **arguments)) == {"extra"}}

    runs = pd.DataFrame([run(kind, host, seed) for kind in names for host in HOSTS for seed in seeds(count)])
    show(f"The leak alone is flagged, {count} runs", runs.pivot_table("flagged", "host", "leak", sort=False))


def formulas(names, count):
    def run(name, seed):
        X = named(np.random.default_rng(seed).uniform(0.2, 1.2, (500, 6)))
        return {"formula": name, "flagged": bool(flagged(select(X, FORMULAS[name](X))))}

    show(
        f"Exact formulas, {count} runs",
        means(pd.DataFrame([run(name, seed) for name in names for seed in seeds(count)]), "formula"),
    )


def sound(names, count):
    def run(name):
        X, y, arguments = SOUND[name]()
        warnings = select(X, y, **arguments).warnings
        return {
            "table": name,
            "rows": str(len(X)),
            "warnings": "; ".join(f"{each.kind} {list(each.columns)}" for each in warnings),
        }

    table = pd.DataFrame(map(run, names)).set_index("table")
    show(
        f"{(table.warnings != '').sum()} of {len(table)} sound tables have a warning",
        table[table.warnings != ""],
    )


def _outcome(kind, index, rng):
    if kind == "survival":
        time, end = rng.exponential(size=len(index)) / np.exp(index), rng.exponential(2, len(index))
        return np.minimum(time, end), {"event": time < end}
    return (yes_no(rng, index - 1) if kind == "classes" else index + rng.normal(size=len(index))), {}


def missed(names, count):
    def run(name, seed):
        kind, rng = name.removeprefix("missed-"), np.random.default_rng(seed)
        X = normals(rng, 500, 20)
        y, arguments = _outcome(kind, X.x0, rng)
        size = select(X, y, **arguments).explained[0].detectable
        slopes = np.linspace(0, 2, 401)
        sizes = 3.29 * slopes
        if kind == "classes":
            sizes = np.diff(
                [
                    expit(np.add.outer(end * slopes, X.x0.to_numpy() - 1)).mean(axis=1)
                    for end in (-1.645, 1.645)
                ],
                axis=0,
            )[0]
        y, arguments = _outcome(kind, X.x0 + np.interp(size, sizes, slopes) * X.x1, rng)
        return {"outcome": kind, "stated size": size, "found": "x1" in select(X, y, **arguments).features}

    show(
        f"An effect of the stated size, {count} runs",
        means(pd.DataFrame([run(name, seed) for name in names for seed in seeds(count)]), "outcome"),
    )


def _generated(name, rows):
    return PROBLEMS[name](np.random.default_rng(0), rows)[:3]


TIMED = {
    **{
        f"time-{name}": SOUND[name]
        for name in (
            "iris-Species",
            "diabetes",
            "Boston-medv",
            "Wage-wage",
            "Default-default",
            "flchain-survival",
        )
    },
    **{
        f"time-{name}-{rows}": lambda name=name, rows=rows: _generated(name, rows)
        for name in ("number-curved", "number-friedman", "classes-product", "survival-straight")
        for rows in (500, 2000)
    },
    **{f"time-{name}": lambda make=make: (*make(), {}) for name, make in speed_tables.TABLES.items()},
}


def split_time(X, y, arguments):
    """The processor time of one selection without its explanation, and that of the explanation."""
    explain, spent = germane.selection.explanation, []

    def timed(*arguments):
        start, found = time.process_time(), explain(*arguments)
        spent.append(time.process_time() - start)
        return found

    with patch.object(germane.selection, "explanation", timed):
        start = time.process_time()
        select(X, y, **arguments)
    return time.process_time() - start - spent[0], spent[0]


def times(names, count):
    def run(name):
        table, runs = TIMED[name](), []
        while len(runs) < 6 and np.sum(runs) < 3:
            runs.append(split_time(*table))
        selection, explanation = np.min(runs, axis=0)
        return {
            "table": name.removeprefix("time-"),
            "selection, s": selection,
            "explanation, s": explanation,
            "adds": explanation / selection,
        }

    split_time(*SOUND["diabetes"]())  # warms up
    table = pd.DataFrame(map(run, names)).set_index("table")
    show("Processor time, the best of up to six runs", table, 3)
    print(f"\nIt adds a geometric mean of {gmean(table.adds):.0%}, and at most {table.adds.max():.0%}.")


if __name__ == "__main__":
    sections = {
        "effects": Section(effects, PROBLEMS),
        "oracle": Section(oracle, ["oracle-classes"]),
        "leaks": Section(leaks, LEAKS),
        "formulas": Section(formulas, FORMULAS),
        "sound": Section(sound, SOUND),
        "missed": Section(missed, ["missed-number", "missed-classes", "missed-survival"]),
        "time": Section(times, TIMED),
    }
    command_line(__doc__, sections)
