"""Rerun the experiments of the two papers. It prints Markdown tables, and draws the figures.

GERMANE_DATA=folder python benchmarks/papers.py [grid] [ifsmir] [--pictures docs/img]
"""

import argparse
import os
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import germane
import relevance
import search
from germane import plot
from germane.grid.result import PROPERTIES

CRITERIA = {
    "MI": relevance.MutualInformation(k=6, variant=2, scale="standard"),
    "NV": relevance.DeltaTest(),
    "NLR²": relevance.NonlinearR2(),
}
# Table 1 of Degeest, Frénay and Verleysen, P1 to P6.
THEIR_GRID = {"MI": "EEEGEG", "NV": "EEEEFF", "NLR²": "EFFGGG"}
# Sulaiman and Labadin. Table 1: the sizes of the full, fine and coarse sets, and k.
THEIR_SETS = {
    "Well log": (12, 4, 8, 4),
    "Forest fires": (12, 5, 10, 1),
    "Concrete": (8, 5, 8, 1),
    "Communities": (99, 12, 29, 3),
}
# Tables 2 to 4: how many of ten runs took each feature.
THEIR_COUNTS = {
    "Well log": (8, 6, 5, 6, 5, 8, 6, 8, 10, 4, 4, 6),
    "Forest fires": (9, 6, 5, 9, 6, 4, 6, 8, 8, 6, 6, 9),
    "Concrete": (7, 9, 8, 9, 7, 6, 9, 8),
}
# Table 5: for gradient descent, the normal equation and the network, the RMSE of fine, coarse and all.
THEIR_ERRORS = {
    "Well log": ((0.1136, 0.1131, 0.1126), (0.1136, 0.1207, 0.1703), (0.1133, 0.1933, 0.1946)),
    "Forest fires": ((0.0348, 0.0232, 0.0700), (0.0350, 0.0233, 0.0700), (0.0343, 0.0227, 0.0691)),
    "Concrete": ((0.1682, 0.1278, 0.1278), (0.1616, 0.1190, 0.1190), (0.1333, 0.0929, 0.0929)),
    "Communities": ((0.2057, 0.1745, 0.1393), (0.1883, 0.1785, 0.1729), (0.1910, 0.1704, 0.1663)),
}


def show(title, header, rows):
    print(f"\n{title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(map(str, row))} |")


def joined(values, style="", between=", "):
    return between.join(format(value, style) for value in values)


def illustrations(data):
    """The three features and the target that the authors' scripts use for each table."""
    kids, poland, laser = (pd.read_csv(data / f"{name}.csv") for name in ("anthrokids", "poland", "santafe"))
    columns = {
        "Anthrokids": (kids.x1, kids.x11, kids.x19, kids.x21),
        "Poland": (poland.x1, poland.x23, (np.exp(poland.x24) - 1.58) / 1.5, poland.y),
        "Santa Fe": (laser.x1, laser.x4, 16 * np.sqrt(laser.x5), laser.y),
    }
    return {name: (pd.DataFrame({"f1": a, "f2": b, "f3": c}), y) for name, (a, b, c, y) in columns.items()}


def grid_paper(data, pictures):
    tables = illustrations(data)
    grids = {
        name: germane.reading_grid(X, y, CRITERIA, rows="independent") for name, (X, y) in tables.items()
    }
    over_k(grids)
    over_rows(grids)
    paths = forward_paths(*tables["Anthrokids"])
    under_noise(grids["Poland"])
    ratings(grids)
    if pictures:
        panels = [(name, c, "y") for c in ("MI", "NLR²") for name in grids]
        draw(pictures / "papers-k.png", grids, "P3", panels)
        panels = [(name, c, "y") for name in ("Anthrokids", "Poland") for c in CRITERIA]
        draw(pictures / "papers-rows.png", grids, "P5", panels)
        draw(pictures / "papers-noise.png", grids, "P6", [("Poland", c, p) for p in "yX" for c in CRITERIA])
        draw_paths(pictures / "papers-forward.png", paths)


def over_k(grids):
    rows = []
    for name, grid in grids.items():
        scores = grid.curves("P3").pivot(index="k", columns=["criterion", "feature"], values="score")
        mi, r2 = (scores[criterion][scores[criterion].max().idxmax()] for criterion in ("MI", "NLR²"))
        order = scores["NLR²"].rank(axis=1)
        settled = (order == order.iloc[-1]).all(axis=1)[::-1].cummin()
        steady = mi.index[(abs(mi / mi.iloc[0] - 1) <= 0.1).cummin()][-1]
        rows.append((name, grid.n_rows, f"{mi.iloc[0]:.2f}", steady, settled[settled].index[-1], r2.idxmax()))
    header = (
        "Table",
        "Rows",
        "MI at k = 4",
        "MI within 10% up to k",
        "NLR² order settled from k",
        "NLR² peaks at k",
    )
    show("Figure 2 (the best feature)", header, rows)


def over_rows(grids):
    rows = []
    for name in ("Anthrokids", "Poland"):
        for criterion, curves in grids[name].curves("P5").groupby("criterion", sort=False):
            few, many = curves[curves.rows < 100], curves[curves.rows > 200]
            best = curves[curves.rows == curves.rows.max()].score.max()
            figures = (few.agreement.mean(), many.agreement.mean(), few.spread.mean() / best)
            rows.append((name, criterion, *(f"{figure:.2f}" for figure in figures)))
    header = ("Table", "Criterion", "Order kept, under 100 rows", "Over 200 rows", "Spread under 100 rows")
    show("Figure 3 (spread as a share of the best score)", header, rows)


def forward_paths(X, y):
    paths = {}
    for name, criterion in {**CRITERIA, "MI, variant 1": relevance.MutualInformation(scale=None)}.items():
        steps = list(search.forward(relevance.scorer(criterion, X, y), range(3)))
        scores = [
            relevance.noise_variance(X.iloc[:, list(s.subset)], y) if name == "NV" else s.score for s in steps
        ]
        paths[name] = list(X.columns[list(steps[-1].subset)]), scores
    rows = [(name, joined(order), joined(scores, ".3f")) for name, (order, scores) in paths.items()]
    show("Figure 4", ("Criterion", "Order", "After each step"), rows)
    return paths


def under_noise(grid):
    rows, curves = [], grid.curves("P6").query("amplitude == 1")
    for (place, criterion), part in curves.groupby(["noise_in", "criterion"], sort=False):
        clean, noisy = (part[part.share == share].set_index("feature") for share in (0, 0.4))
        ends = [clean.score.idxmax(), clean.score.idxmin()]
        falls = [f"{clean.score[end]:.2f} to {noisy.score[end]:.2f}" for end in ends]
        rows.append((place, criterion, *falls, f"{noisy.spread.max():.3f}"))
    header = ("Noise in", "Criterion", "Best feature", "Worst feature", "Largest spread")
    show("Figures 5 and 6 (Poland, from no noise to the most)", header, rows)


def ratings(grids):
    rows = []
    for place, (code, name) in enumerate(PROPERTIES.items()):
        ours = {
            c: joined((grid.ratings[c][code][0] for grid in grids.values()), between=" ") for c in CRITERIA
        }
        rows.append((f"{code} {name}", *(f"**{THEIR_GRID[c][place]}** / {ours[c]}" for c in CRITERIA)))
    show(f"Table 1 (theirs / ours on {joined(grids)})", ("Property", *CRITERIA), rows)


def draw(path, grids, property, panels):
    figure = Figure(figsize=(9, 4.8), layout="constrained")
    for ax, (name, criterion, place) in zip(figure.subplots(2, 3).flat, panels, strict=True):
        plot.curves(grids[name], property, criterion, ax, noise_in=place)
        ax.set(title=name, ylabel="1 − NV / var(y)" if criterion == "NV" else criterion)
    plot.canvas.share_legend(figure.axes)
    figure.savefig(path, dpi=80)


def draw_paths(path, paths):
    figure = Figure(figsize=(9, 2.2), layout="constrained")
    for ax, name in zip(figure.subplots(1, 3), CRITERIA, strict=True):
        order, scores = paths[name]
        plot.canvas.axes(ax).plot([f"+ {feature}" for feature in order], scores, "o-")
        ax.set_ylabel(name)
    figure.savefig(path, dpi=80)


def regressions(data):
    """Each table and its target."""
    communities = pd.read_csv(data / "communities.csv", na_values="?").iloc[:, 5:].dropna(axis="columns")
    return {
        "Well log": (pd.read_csv(data / "welllog_toc.csv").drop(columns="WELL"), "TOC"),
        "Forest fires": (pd.read_csv(data / "forestfires.csv"), "area"),
        "Concrete": (pd.read_csv(data / "concrete.csv"), "strength"),
        "Communities": (communities, "ViolentCrimesPerPop"),
    }


def select_and_validate(table, target):
    """Every selection sees the training rows only. As in the paper, rows count as independent."""
    found = []

    def fine(X, y):
        found.append(germane.ifsmir(X, y, rows="independent"))
        return found[0].fine

    subsets = {
        "fine": fine,
        "coarse": lambda X, y: found[0].coarse,
        "default": partial(germane.select, rows="independent"),
    }
    validation = germane.validate(table, target, subsets, rows="independent")
    return found[0], validation


def ifsmir_paper(data, pictures):
    sets, counts, errors = [], [], []
    for name, (table, target) in regressions(data).items():
        consensus, validation = select_and_validate(table, target)
        fine, coarse, default, everything = validation.subsets
        ours = (*(len(subset.features) for subset in (everything, fine, coarse)), consensus.k)
        pairs = (f"{a} / {b}" for a, b in zip(THEIR_SETS[name], ours, strict=True))
        lengths = list(map(len, consensus.runs))
        sets.append((name, *pairs, f"{min(lengths)} to {max(lengths)}", len(default.features)))
        if name in THEIR_COUNTS:
            tally = (f"{column} {consensus.counts[column]}" for column in table if column in consensus.counts)
            counts.append((name, joined(THEIR_COUNTS[name]), joined(tally)))
        span = np.ptp(table[target])
        for model, theirs in enumerate(THEIR_ERRORS[name]):
            rmse = [subset.fits[model].rmse / span for subset in (fine, coarse, everything, default)]
            pairs = (f"{a:.3f} / {b:.3f}" for a, b in zip(theirs, rmse, strict=False))
            errors.append((name, fine.fits[model].model, *pairs, f"{rmse[-1]:.3f}"))
        errors.append((name, "the mean", "", "", f"{validation.baseline / span:.3f}", ""))
    show(
        "Table 1 (theirs / ours)", ("Table", "All", "Fine", "Coarse", "k", "Features a run", "`select`"), sets
    )
    show("Tables 2 to 4", ("Table", "Theirs", "Ours"), counts)
    show("Table 5 (theirs / ours)", ("Table", "Model", "Fine", "Coarse", "All", "`select`"), errors)


def main():
    papers = {"grid": grid_paper, "ifsmir": ifsmir_paper}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("papers", nargs="*", help="grid, ifsmir; by default both")
    parser.add_argument("--pictures", type=Path, help="the folder to draw in")
    arguments = parser.parse_args()
    if unknown := set(arguments.papers) - set(papers):
        parser.error(f"unknown paper: {joined(unknown)}")
    if not os.environ.get("GERMANE_DATA"):
        print("Skipped: set GERMANE_DATA to the folder of real tables.", file=sys.stderr)
        return
    if arguments.pictures:
        arguments.pictures.mkdir(parents=True, exist_ok=True)
    for paper in arguments.papers or papers:
        papers[paper](Path(os.environ["GERMANE_DATA"]), arguments.pictures)


if __name__ == "__main__":
    main()
