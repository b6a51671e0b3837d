"""The three goals beside their peers. Times are CPU seconds on one thread, for every contestant.

`fdr`: the share of false features and the recall at fdr=0.1, beside knockpy.
`related`: Madelon's 20 related columns, beside Boruta.
`predict`: held-out R² or AUC on real tables, beside LassoCV, Boruta and elimination by LightGBM.

The peers' answers are kept in the folder GERMANE_CACHE. Some tables need GERMANE_DATA.
"""

import warnings
from functools import partial

import goals_tables as tables
import numpy as np
import pandas as pd
import running
from goals_peers import chosen_by, timed
from goals_problems import PROBLEMS
from threadpoolctl import threadpool_limits

ONCE = ("Boruta",)  # too slow to run in every fold, so only its time and size are measured, in the first


def germane(X, y, **arguments):
    return timed(lambda X, y: running.select(X, y, **arguments).indices, X, y)


def warm_up():
    """Imports and compiled code are loaded before any clock starts."""
    X, y, _ = PROBLEMS["linear"](0, n=100, p=10, count=2)
    for arguments in ({"fdr": 0.1}, {"goal": "predict"}):
        germane(X, y, **arguments)


def false_discoveries(names, count):
    rows = {}
    for name in names:
        runs = []
        for X, y, truth in map(PROBLEMS[name], running.seeds(count)):
            runs.append({})
            for who, select in {
                "germane": partial(germane, fdr=0.1),
                "knockpy": partial(chosen_by, "knockpy"),
            }.items():
                chosen = set(select(X, y)[0])
                runs[-1][f"{who}: false"] = len(chosen - truth) / max(len(chosen), 1)
                runs[-1][f"{who}: recall"] = len(chosen & truth) / max(len(truth), 1)
        frame = pd.DataFrame(runs)
        rows[name] = {**frame.mean(), "standard error of our false share": frame["germane: false"].sem()}
    running.show(f"fdr=0.1, {count} runs", pd.DataFrame(rows).T.rename_axis("problem"), 3)


def related(names, count):
    X, y, truth = running.checks("external")["madelon"](0)
    rows, peers = {}, {peer: partial(chosen_by, peer) for peer in ("Boruta", "Boruta, quick")}
    for who, select in {"germane": partial(germane, goal="related"), **peers}.items():
        positions, seconds = select(X.to_numpy(), y)
        chosen = set(X.columns[positions])
        rows[who] = {"found": len(chosen & truth), "false": len(chosen - truth), "seconds": seconds}
    running.show("Madelon", pd.DataFrame(rows).T, 1)


def predicting(name):
    """For each contestant: its loss against all columns, the columns that it keeps, and its seconds."""
    X, y = tables.table(name)
    folds = tables.folds(y)

    def score(subsets):
        pairs = zip(folds, subsets, strict=True)
        return tables.score(y, [tables.predictions(X, y, *fold, subset) for fold, subset in pairs])

    row = {("all", "score"): (everything := score([range(X.shape[1])] * len(folds)))}
    for who in ("germane", "LassoCV", "elimination", "Boruta"):
        select = partial(germane, goal="predict") if who == "germane" else partial(chosen_by, who)
        runs = [select(X[train], y[train]) for train, _ in folds[: 1 if who in ONCE else None]]
        subsets, seconds = zip(*runs, strict=True)
        row[who, "loss"] = np.nan if who in ONCE else everything - score(subsets)
        row[who, "columns"], row[who, "seconds"] = np.mean(list(map(len, subsets))), np.mean(seconds)
    return row


def prediction(names, count):
    frame = pd.DataFrame({name: predicting(name) for name in names}).T.rename_axis("table")
    scores = (
        frame.xs("loss", axis=1, level=1).dropna(axis=1).assign(**{"score of all": frame["all", "score"]})
    )
    running.show("Loss of held-out R² or AUC against all columns", running.with_mean(scores), 3)
    for figure in ("columns", "seconds"):
        running.show(figure.capitalize(), running.with_mean(frame.xs(figure, axis=1, level=1)), 1)
    halves = frame.groupby(lambda name: "unseen" if name in tables.UNSEEN else "tuned").mean()
    running.show(
        "Means of each half", halves.set_axis(map(": ".join, halves.columns), axis=1).dropna(axis=1).T, 4
    )


SECTIONS = {
    "fdr": running.Section(false_discoveries, PROBLEMS),
    "related": running.Section(related, ["madelon"] if running.checks("external") else []),
    "predict": running.Section(prediction, tables.TABLES),
}

if __name__ == "__main__":
    warnings.simplefilter("ignore")  # the peers' own, about convergence
    with threadpool_limits(1):
        warm_up()
        running.command_line(__doc__, SECTIONS)
