"""How the default does on sparse matrices that are too large to be made dense. Prints Markdown tables.

    python benchmarks/sparse_tables.py                      # everything
    python benchmarks/sparse_tables.py noise --seeds 100    # one section

The tables are like counts of words: a few columns are common, and most have a handful of non-zeros.
`speed.py sparse` times them.
"""

from itertools import product

import numpy as np
import pandas as pd
from running import Section, command_line, each, means, seeds, select, show
from scipy import sparse
from scipy.signal import lfilter
from scipy.special import expit

ROWS, COLUMNS, WORDS = 2000, 4000, 25  # the last is the length of a row's text
TRUE = [5, 30, 60, 120, 250]  # columns with about 750 to 25 non-zeros
GROUP_SIZE = 10


def words(rng, n=ROWS, p=COLUMNS, length=WORDS):
    """Counts by Zipf's law: the k-th word has a chance in proportion to 1 / k."""
    chances = 1 / np.arange(1, p + 1)
    drawn = rng.choice(p, n * length, p=chances / chances.sum())
    return sparse.csr_array((np.ones(len(drawn)), (np.arange(len(drawn)) // length, drawn)), (n, p))


def _survival(rng, index):
    time, end = rng.exponential(np.exp(-index)), rng.exponential(0.1, len(index))
    return np.minimum(time, end), {"event": time < end}


def _grouped(rng, index):
    labels = np.arange(len(index)) // GROUP_SIZE
    return index + rng.normal(size=len(index)) + rng.normal(size=labels[-1] + 1)[labels], {"rows": labels}


# From the sum of the effects to a target and its arguments.
OUTCOMES = {
    "normal": lambda rng, index: (index + rng.normal(size=len(index)), {}),
    "skewed": lambda rng, index: (np.exp(index + 1.5 * rng.normal(size=len(index))), {}),
    "mostly_zero": lambda rng, index: (np.maximum(index + rng.normal(size=len(index)) - 2, 0), {}),
    "rare_yes": lambda rng, index: (rng.random(len(index)) < expit(1.5 * index - 4), {}),
    "classes": lambda rng, index: (
        np.array(list("abcd"))[
            (np.outer(index, [0, 1, 1.5, -1]) + rng.gumbel(size=(len(index), 4)) - [0, 1, 3, 1]).argmax(1)
        ],
        {},
    ),
    "survival": _survival,
    "weighted": lambda rng, index: (
        rng.random(len(index)) < expit(1.5 * index - 2),
        {"weights": rng.lognormal(sigma=0.7, size=len(index))},
    ),
    "groups": _grouped,
    "series": lambda rng, index: (index + lfilter([1], [1, -0.8], rng.normal(size=len(index))), {}),
}


def problem(name, seed, effect):
    """Where rows are tied, neighbours share many of their words."""
    rng = np.random.default_rng([seed, *name.encode()])
    X = words(rng)
    if name in ("groups", "series"):
        X = X + words(rng, ROWS // GROUP_SIZE, length=WORDS // 2)[np.arange(ROWS) // GROUP_SIZE]
    return X, *OUTCOMES[name](rng, effect * (X[:, TRUE] > 0).sum(axis=1))


def noise_run(name, seed):
    X, y, arguments = problem(name, seed, 0.0)
    return {"outcome": name, "false runs": bool(select(X, y, **arguments).features)}


def noise(names, count):
    runs = pd.DataFrame(each(noise_run, product(names, seeds(count))))
    show(f"Nothing matters, {ROWS:,} × {COLUMNS:,}, {count} seeds", means(runs, "outcome"), 3)


def planted_run(name, seed):
    X, y, arguments = problem(name, seed, 1.2)
    ours, dense = (set(select(table, y, **arguments).features) for table in (X, X.toarray()))
    return {
        "outcome": name,
        "share found": len(ours & set(TRUE)) / len(TRUE),
        "share found, dense": len(dense & set(TRUE)) / len(TRUE),
        "false runs": bool(ours - set(TRUE)),
        "false runs, dense": bool(dense - set(TRUE)),
        "same answer": ours == dense,
    }


def planted(names, count):
    runs = pd.DataFrame(each(planted_run, product(names, seeds(count))))
    show(f"Five columns matter, beside the same table made dense, {count} seeds", means(runs, "outcome"))


SECTIONS = {"noise": Section(noise, OUTCOMES), "planted": Section(planted, OUTCOMES)}

if __name__ == "__main__":
    command_line(__doc__, SECTIONS)
