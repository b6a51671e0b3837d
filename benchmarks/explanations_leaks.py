"""Real tables without a leak, and leaks to plant in them."""

from functools import partial

import numpy as np
import pandas as pd
from ingredients import r_table

# package, table, target, and the columns that are known only afterwards or are no measurements
_TABLES = """
datasets iris Species | datasets iris Petal.Length | datasets mtcars mpg | datasets trees Volume
datasets faithful waiting | datasets airquality Ozone | datasets quakes mag | datasets swiss Fertility
MASS Boston medv | MASS crabs sp index | MASS fgl type | MASS biopsy class ID | MASS Pima.te type
ISLR Auto mpg name | ISLR Default default | ISLR Credit Balance ID | ISLR Hitters Salary | ISLR College Apps
ISLR Carseats Sales | ISLR Wage wage logwage | palmerpenguins penguins species
palmerpenguins penguins body_mass_g | survival flchain death chapter futime
modeldata credit_data Status | modeldata concrete compressive_strength | modeldata attrition Attrition
modeldata Sacramento price | ggplot2 mpg class | ggplot2 diamonds price | ggplot2 economics unemploy
AER CPS1985 wage | carData TitanicSurvival survived | carData Prestige prestige
"""
_SURVIVAL = {
    "flchain": ("futime", "death", 1, ["chapter"]),
    "lung": ("time", "status", 2, []),
    "pbc": ("time", "status", 2, ["id"]),
}


def _table(package, name, target, *without):
    table = r_table(package, name).dropna(subset=target)
    return table.drop(columns=[target, *without]), table[target], {}


def _survival(name):
    time, status, dead, without = _SURVIVAL[name]
    table = r_table("survival", "cancer" if name == "lung" else name)
    return table.drop(columns=[time, status, *without]), table[time], {"event": table[status] == dead}


def _of_sklearn(name, against=None):
    import sklearn.datasets

    X, y = getattr(sklearn.datasets, f"load_{name}")(return_X_y=True, as_frame=True)
    return X, y if against is None else y == against, {}


_SPECS = [spec.split() for line in _TABLES.strip().splitlines() for spec in line.split("|")]
SOUND = {
    **{f"{spec[1]}-{spec[2]}": partial(_table, *spec) for spec in _SPECS},
    **{f"{name}-survival": partial(_survival, name) for name in _SURVIVAL},
    **{name: partial(_of_sklearn, name) for name in ("diabetes", "breast_cancer", "wine")},
    "iris-setosa": partial(_of_sklearn, "iris", 0),
    "wine-first": partial(_of_sklearn, "wine", 0),
}
HOSTS = [
    "Boston-medv",
    "Hitters-Salary",
    "concrete-compressive_strength",
    "Pima.te-type",
    "credit_data-Status",
    "penguins-species",
    "pbc-survival",
]


def _codes(y):
    return np.asarray(y, float) if y.dtype.kind in "fiub" else 1.0 * pd.factorize(y)[0]


def noisy_copy(rng, X, y, event):
    values = _codes(y)
    return values + rng.uniform(0.02, 0.2) * values.std() * rng.normal(size=len(y))


def bands(rng, X, y, event):
    """Of a number, ranges under names; of classes, the same under other names."""
    values = _codes(y)
    codes = (
        values if y.nunique() < 10 else pd.qcut(values, rng.integers(3, 11), labels=False, duplicates="drop")
    )
    return [f"grade {code:.0f}" for code in codes]


def pattern_of_gaps(rng, X, y, event):
    """A measurement that is taken only after the event, in one class, or above some value."""
    values = _codes(y)
    taken = (
        event
        if event is not None
        else values == values[0]
        if y.nunique() < 10
        else values > np.quantile(values, rng.uniform(0.3, 0.8))
    )
    return np.where(taken, rng.normal(size=len(y)), np.nan)


def row_number(rng, X, y, event):
    """Its values are ranks; `planted` sorts the table by them."""
    return np.argsort(np.lexsort((rng.random(len(y)), _codes(y)))) + 1


def other_units(rng, X, y, event):
    values = _codes(y)
    return np.round(32 + 1.8 * values, 1) if rng.random() < 0.5 else np.log(values - values.min() + 1)


LEAKS = {each.__name__: each for each in (noisy_copy, bands, pattern_of_gaps, row_number, other_units)}


def planted(kind, host, rng):
    """A table whose column "extra" is a leak."""
    X, y, arguments = SOUND[host]()
    X = X.assign(extra=LEAKS[kind](rng, X, y, arguments.get("event")))
    order = np.argsort(X.extra.to_numpy()) if kind == "row_number" else np.arange(len(X))
    return X.iloc[order], y.iloc[order], {name: values.iloc[order] for name, values in arguments.items()}


FORMULAS = {
    "sum": lambda X: X.x0 + X.x1 + X.x2,
    "one_large_term": lambda X: 20 * X.x0 + X.x1 + X.x2,
    "net_of_tax": lambda X: X.x0 - 0.1 * X.x1,
    "product": lambda X: X.x0 * X.x1,
    "ratio": lambda X: X.x0 / (10 + X.x1),
    "body_mass_index": lambda X: (50 + 50 * X.x0) / (1.5 + 0.4 * X.x1) ** 2,
    "threshold": lambda X: X.x0 + X.x1 > 1.5,
}
