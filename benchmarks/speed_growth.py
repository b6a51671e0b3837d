"""How the time and memory of the default selection grow, and what a second thread gives."""

from functools import partial

import numpy as np
import pandas as pd
from ingredients import labels, normals, shared
from speed_timing import Row, measure

import germane

START = {"rows": 20_000, "columns": 100, "levels": 100, "true": 8}
LARGER = [("rows", 200_000), ("columns", 1000), ("levels", 1000), ("levels", 10_000), ("true", 80)]


def table(rows, columns, levels, true):
    """Numbers, of which some act in a straight line, and a category that matters."""
    rng = np.random.default_rng(0)
    X, codes = normals(rng, rows, columns), rng.integers(levels, size=rows)
    y = X.iloc[:, :true] @ rng.choice([-0.3, 0.3], true) + shared(rng, codes) + rng.normal(size=rows)
    return X.assign(kind=pd.Categorical(labels("level ", codes))), y, {*X.columns[:true], "kind"}


def _row(name, shape, *peer):
    X, y, truth = table(**shape)
    found = []
    ours = measure(lambda: found.append(set(germane.select(X, y).features)))
    wrong = "" if found[0] == truth else f" ({len(truth - found[0])} missed, {len(found[0] - truth)} false)"
    return Row(f"{name}, {X.memory_usage().sum() / 1e6:,.0f} MB{wrong}", ours, *peer)


def growth():
    """The default selection, with one size changed at a time."""
    yield (first := _row(", ".join(f"{size:,} {what}" for what, size in START.items()), START))
    for what, size in LARGER:
        yield _row(f"{size:,} {what}", START | {what: size}, "the first row", first.ours.seconds)


def threads():
    """The default selection on two threads."""
    for what, size in LARGER[:2] + LARGER[-1:]:
        job = partial(germane.select, *table(**START | {what: size})[:2])
        one, two = (measure(partial(job, threads=count), once=True) for count in (1, 2))
        yield Row(f"{size:,} {what}", two, "one thread", one.seconds)


def million():
    """The default selection on a million rows."""
    yield _row("1,000,000 rows, 20 columns", START | {"rows": 1_000_000, "columns": 20})


SECTIONS = {section.__name__: section for section in (growth, threads, million)}
