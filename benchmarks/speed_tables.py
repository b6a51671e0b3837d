"""The time of a whole default selection, counted in fits of LightGBM. Prints a Markdown table.

    python benchmarks/speed_tables.py [--boruta] [TABLE ...]

Both run warm, on all cores, and the best of up to three runs counts. LightGBM grows 100 trees with its
default settings. `TABLES[name]()` gives (X, y). "hiv" needs the folder `checks`, beside that in GERMANE_DATA.
"""

import argparse
import os
from functools import partial

import numpy as np
import outcomes_problems
import pandas as pd
import peers
import problems
from ingredients import labels, named, noise, normals, r_table, shared
from running import best_of_three, checks, show
from scipy.stats import gmean

import germane


def real(package, name, target, without=()):
    table = r_table(package, name).dropna(subset=target)
    return table.drop(columns=[target, *without]), table[target]


def airport_weather():
    X, y = real("nycflights13", "weather", "visib")
    return X.assign(time_hour=pd.to_datetime(X.time_hour, utc=True)), y


def many_levels(rng, n=30_000):
    """Ten categories of 400 levels, of which three matter."""
    codes = rng.integers(400, size=(10, n))
    X = pd.DataFrame({f"c{j}": labels("level ", column) for j, column in enumerate(codes)})
    return X, sum(shared(rng, column) for column in codes[:3]) + rng.normal(size=n)


def many_true(rng):
    """80 of 200 columns matter."""
    X = normals(rng, 3000, 200)
    return X, X.iloc[:, :80] @ rng.choice([-0.3, 0.3], 80) + noise(rng, X.x0)


def genotypes(rng, n=600, p=20_000):
    X = named(rng.binomial(2, rng.uniform(0.05, 0.5, p), (n, p)), "snp")
    causal = X.iloc[:, :: p // 5]
    return X, 0.5 * (causal / causal.std()).sum(axis=1) + rng.normal(size=n)


def of_problems(name, n, p, rng):
    X, y, _ = problems.PROBLEMS[name](n, p, rng)
    return named(X), y


def of_outcomes(kind, state, n, rng):
    return outcomes_problems.problem(outcomes_problems.KINDS[kind], "curved", state, rng, n)[:2]


def seeded(make):
    return make(np.random.default_rng(0))


REAL = {
    "ames": partial(real, "modeldata", "ames", "Sale_Price"),
    "diamonds": partial(real, "ggplot2", "diamonds", "price"),
    **({"hiv": lambda: checks("external")["hiv"](0)[:2]} if checks("external") else {}),
    "wages": partial(real, "AER", "CPS1988", "wage"),
    "airport_weather": airport_weather,
    "credit": partial(real, "modeldata", "credit_data", "Status"),
    "cells": partial(real, "modeldata", "cells", "class", ["case"]),
    "caravan": partial(real, "ISLR", "Caravan", "Purchase"),
    "job_lengths": partial(real, "modeldata", "hpc_data", "class"),
    # Nothing was tuned on these.
    "saratoga_houses": partial(real, "mosaicData", "SaratogaHouses", "price"),
    "health_insurance": partial(real, "AER", "HealthInsurance", "insurance"),
    "loans": partial(real, "modeldata", "lending_club", "Class"),
}
GENERATED = {
    "many_levels": many_levels,
    "many_true": many_true,
    "genotypes": genotypes,
    "friedman": partial(of_problems, "friedman", 5000, 100),
    "correlated": partial(of_problems, "correlated", 500, 30),
    "series": partial(of_problems, "related_series", 10_000, 40),
    "long_yes_no": partial(of_outcomes, "yes_no", "plain", 200_000),
    "classes_with_gaps": partial(of_outcomes, "five_classes", "gaps", 5000),
}
TABLES = REAL | {name: partial(seeded, make) for name, make in GENERATED.items()}


def for_trees(column):
    """Numbers as they are, times as numbers, and text as a category."""
    if column.dtype.kind in "biuf":
        return column
    return column.astype("int64") if column.dtype.kind == "M" else column.astype("category")


def lightgbm_seconds(X, y):
    from lightgbm import LGBMClassifier, LGBMRegressor

    model = LGBMClassifier if y.dtype == "category" else LGBMRegressor
    fit = partial(model(n_estimators=100, n_jobs=os.cpu_count(), verbose=-1).fit, X, y)
    fit()
    return best_of_three(fit)


def boruta_seconds(X, y):
    """One run. Its forests take neither text nor gaps, so they get codes and medians."""
    table = X.assign(target=y).apply(lambda c: c.cat.codes if c.dtype == "category" else c).astype(float)
    values = table.fillna(table.median()).to_numpy()
    return peers.boruta(values[:, :-1], values[:, -1])[1]


def timed(name, boruta):
    X, y = TABLES[name]()
    job = partial(germane.select, X, y, progress=False)
    features = len(job().features)  # which also warms it up
    ours = best_of_three(job)
    coded = X.apply(for_trees), for_trees(pd.Series(y, index=X.index))
    one_fit = lightgbm_seconds(*coded)
    row = {"table": name, "real": "yes" if name in REAL else "", "size": f"{len(X):,} × {X.shape[1]:,}"}
    row |= {"features": str(features), "germane, s": ours, "LightGBM, s": one_fit, "fits": ours / one_fit}
    if boruta:
        theirs = boruta_seconds(*coded)
        row |= {"Boruta, s": theirs, "Boruta / germane": theirs / ours}
    return row


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("tables", nargs="*", help=", ".join(TABLES))
    parser.add_argument("--boruta", action="store_true", help="time Boruta too, which takes far longer")
    options = parser.parse_args()
    if unknown := set(options.tables) - set(TABLES):
        parser.error(f"there is no table {unknown.pop()!r}")
    table = pd.DataFrame([timed(name, options.boruta) for name in options.tables or TABLES]).set_index(
        "table"
    )
    show(f"Whole selections on {os.cpu_count()} cores", table)
    print(f"\nFits: a geometric mean of {gmean(table.fits):.1f}, and at most {table.fits.max():.1f}.")
    if (is_real := table.real == "yes").any():
        print(f"On the real tables: a geometric mean of {gmean(table.fits[is_real]):.1f}.")


if __name__ == "__main__":
    main()
