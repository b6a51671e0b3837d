"""How often the default selection is right, beside other selectors. Prints Markdown tables.

    python benchmarks/recovery.py [SECTION ...]

The real tables come from the folder in GERMANE_DATA; the sections that need them are skipped without it.
All seeds start at 1000: the method was tuned on lower ones.
"""

import os
import sys
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
import problems
from recovery_peers import SELECTORS, chosen_by
from running import FIRST_SEED, each, seeds, select, show, with_mean

import relevance
import stopping

PEER_SEEDS = {150: 5, 500: 5, 3000: 1}  # the peers take up to a minute a run
FOLDS = 5


def ours(X, y):
    return set(select(X, y).indices)


def outcome(name, n, seed, selector="germane", p=30):
    X, y, truth = problems.draw(name, n, seed, p)
    chosen = ours(X, y) if selector == "germane" else chosen_by(selector, X, y, len(truth))
    return {
        "problem": name,
        "n": n,
        "selector": selector,
        "exact": chosen == truth,
        "false": bool(chosen - truth),
    }


def family(names, sizes, count):
    runs = pd.DataFrame(each(outcome, product(names, sizes, seeds(count))))
    table = runs.pivot_table(["exact", "false"], "problem", "n", sort=False).astype(float)
    table.columns = [f"{what}, n = {n}" for what, n in table.columns]
    show(f"{count} seeds", with_mean(table))


def beside_peers():
    """Every selector gets the same tables."""
    plans = [(problems.STANDARD, n, count) for n, count in PEER_SEEDS.items()] + [(problems.UNSEEN, 500, 5)]
    for names, n, count in plans:
        runs = pd.DataFrame(each(outcome, product(names, [n], seeds(count), ["germane", *SELECTORS])))
        show(
            f"Exact, n = {n}, {count} seeds",
            with_mean(runs.pivot_table("exact", "problem", "selector", sort=False)),
        )


DRAWS = {
    "continuous": lambda rng, shape: rng.normal(size=shape),
    "discrete": lambda rng, shape: rng.poisson(rng.choice([0.1, 0.5, 3], shape[1:]), shape).astype(float),
    "heavy-tailed": lambda rng, shape: rng.standard_cauchy(shape),
}


def null_run(kind, n, p, seed):
    rng = np.random.default_rng([seed, n, p, len(kind)])
    while not np.ptp(y := DRAWS[kind](rng, (n,))):
        pass
    return {"kind": kind, "n": n, "p": p, "selected": bool(ours(DRAWS[kind](rng, (n, p)), y))}


def null():
    runs = pd.DataFrame(each(null_run, product(DRAWS, [30, 100, 500, 3000], [1, 10, 100, 1000], seeds(10))))
    parts = [
        runs.groupby(by).selected.agg(["size", "mean"]).rename(f"{by} = {{}}".format)
        for by in ("kind", "n", "p")
    ]
    table = pd.concat([*parts, runs.assign(of="**all**").groupby("of").selected.agg(["size", "mean"])])
    show("y independent of X", table.set_axis(["runs", "something selected"], axis=1).astype(object), 3)


def null_p_values(name, seed):
    X, y, truth = problems.draw(name, 200, seed, 1000)
    bind = partial(relevance.scorer, relevance.MutualInformation(), threads=1)
    test = stopping.conditional_test(bind, X, y, seed=seed)
    return np.exp(test(truth, [(j,) for j in range(1000) if j not in truth]).log_p)


def tails():
    rows = {}
    for name in ("noise", "correlated", "heavy"):
        p_values = np.concatenate(each(null_p_values, product([name], seeds(200))))
        levels = (1e-2, 1e-3, 1e-4, 1e-5)
        rows[name] = {f"p < {x:g}": f"{np.sum(p_values < x)} of {len(p_values) * x:.0f}" for x in levels}
    show("Irrelevant columns below each level, of the number that the level allows", pd.DataFrame(rows).T)


def wide():
    cases = [
        (name, n, seed, "germane", 1000)
        for name, n in [("products", 2000), ("xor", 1000)]
        for seed in seeds(10)
    ]
    show(
        "1000 columns, 10 seeds",
        pd.DataFrame(each(outcome, cases)).groupby("problem")[["exact", "false"]].mean(),
    )


def held_out(name, fold, order, selector="germane"):
    """Select on the training rows, with ten shuffled columns added; score extra trees on the rest."""
    from sklearn.ensemble import ExtraTreesRegressor

    X, y = problems.real_table(name)
    X, rng = X.drop(columns="communityname", errors="ignore"), np.random.default_rng(FIRST_SEED)
    real = X.shape[1]
    shuffled = [rng.permutation(X.iloc[:, j]) for j in rng.integers(real, size=10)]
    X = X.join(pd.DataFrame(dict(enumerate(shuffled))).add_prefix("shuffled "))
    parts = np.array_split(rng.permutation(len(y)), FOLDS)
    test, train = parts.pop(fold), np.concatenate(parts)
    train = np.sort(train) if order == "file" else train
    codes = X.apply(lambda column: column if column.dtype.kind in "fi" else pd.factorize(column)[0])
    codes, y = codes.fillna(codes.iloc[train].median()).to_numpy(float), y.to_numpy(float)
    if selector == "germane":
        chosen = ours(X.iloc[train], y[train])
    else:
        chosen = chosen_by(selector, codes[train], y[train], 8)

    def r2(columns):
        if not columns:
            return 1 - np.mean((y[test] - y[train].mean()) ** 2) / y[test].var()
        trees = ExtraTreesRegressor(100, random_state=0).fit(codes[train][:, columns], y[train])
        return trees.score(codes[test][:, columns], y[test])

    scores = {"R², all": r2(list(range(real))), "R², selected": r2(sorted(chosen))}
    return {"table": name, **scores, "features": len(chosen), "shuffled": sum(j >= real for j in chosen)}


def losses(runs):
    table = pd.DataFrame(runs).groupby("table").mean()
    return with_mean(table.assign(loss=(table["R², all"] - table["R², selected"]).clip(0)))


def real():
    for order in ("random", "file"):
        runs = each(held_out, product(problems.TARGETS, range(FOLDS), [order]))
        show(f"Real tables, {FOLDS} folds, training rows in {order} order", losses(runs), 3)


def real_peers():
    selectors = ["germane", *SELECTORS]
    means = {
        s: losses(each(held_out, product(problems.TARGETS, [0], ["random"], [s]))).iloc[-1] for s in selectors
    }
    show("Real tables, the first fold alone", pd.DataFrame(means).T[["loss", "features", "shuffled"]], 3)


SECTIONS = {
    "standard": partial(family, problems.STANDARD, [150, 500, 3000], 50),
    "further": partial(family, problems.FURTHER, [150, 500, 3000], 40),
    "unseen": partial(family, problems.UNSEEN, [150, 500, 3000], 40),
    "mixed": partial(family, problems.MIXED, [500], 50),
    "ordered": partial(family, problems.ORDERED, [500], 50),
    "null": null,
    "tails": tails,
    "wide": wide,
    "peers": beside_peers,
}
if "GERMANE_DATA" in os.environ:
    SECTIONS |= {
        "planted": partial(family, problems.PLANTED, [1000], 20),
        "real": real,
        "real-peers": real_peers,
    }

if __name__ == "__main__":
    for section in sys.argv[1:] or SECTIONS:
        print(f"\n## {section}")
        SECTIONS[section]()
