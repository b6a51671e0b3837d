"""How the default does on classes, survival times, several targets and weights. Prints Markdown tables.

    python benchmarks/outcomes.py                                # everything
    python benchmarks/outcomes.py statsmodels textbook           # two sections
    python benchmarks/outcomes.py 'survival-*' pbc --seeds 10    # single problems

The section "time" needs a machine that does nothing else.
"""

from functools import partial
from itertools import product

import numpy as np
import outcomes_references
import outcomes_textbook
import pandas as pd
from ingredients import normals
from outcomes_problems import KINDS, PROBLEMS, ROWS, number, problem
from running import Section, best_of_three, command_line, each, means, seeds, show, verdict

import germane

RARE_ROWS, RARE_COUNTS, SHIFTS = 2000, (10, 30), (0.0, 0.4, 0.8, 1.2, 2.0, 4.0)
TIMED_ROWS = (ROWS, 20_000)


def recovery_run(name, seed):
    parts = dict(zip(("kind", "shape", "table"), name.split("-"), strict=True))
    return {
        "problem": name,
        **parts,
        **verdict(*PROBLEMS[name](np.random.default_rng([seed, *name.encode()]))),
    }


def recovery(names, count):
    runs = pd.DataFrame(each(recovery_run, product(names, seeds(count))))
    show(f"By problem, {count} seeds", means(runs, "problem"))
    for by in ("kind", "shape", "table"):
        show(f"By {by}", means(runs, by), 3)


# From which rows are the rare ones, to a target and its arguments.
RARE = {
    "rare_yes": lambda rng, rare: (rare, {}),
    "rare_third_class": lambda rng, rare: (np.where(rare, "c", rng.choice(["a", "b"], len(rare))), {}),
    "rare_deaths": lambda rng, rare: (rng.uniform(0, np.where(rare, 5, 10)), {"event": rare}),
}


def rare_run(name, rows, shift, seed):
    """Every shift gets the same draws, so that power differs by the effect alone."""
    rng = np.random.default_rng([seed, rows, *name.encode()])
    X, rare = normals(rng, RARE_ROWS, 10), rng.permutation(RARE_ROWS) < rows
    y, arguments = RARE[name](rng, rare)
    found = verdict(X.assign(x0=X.x0 + shift * rare), y, {"x0"}, set(), arguments)
    return {"outcome": f"{name}, {rows} of {RARE_ROWS}", "shift": shift, **found}


def rare(names, count):
    runs = pd.DataFrame(each(rare_run, product(names, RARE_COUNTS, SHIFTS, seeds(count))))
    for figure in ("found", "false runs"):
        table = runs.pivot_table(figure, "outcome", "shift", sort=False).astype(float)
        show(
            f"{figure.capitalize()}, by the shift of one column in standard deviations, {count} seeds", table
        )


def seconds(kind, n):
    """Every kind gets the same columns and the same effects."""
    X, y, _, _, arguments = problem(kind, "linear", "plain", np.random.default_rng(0), n)
    job = partial(germane.select, X, y, progress=False, **arguments)
    job()
    return best_of_three(job)


def time(names, count):
    table = {}
    for n in TIMED_ROWS:
        times = pd.Series({"number": seconds(number, n)} | {name: seconds(KINDS[name], n) for name in names})
        table |= {f"seconds, n = {n:,}": times, f"ratio, n = {n:,}": times / times["number"]}
    show("Against a numeric target", pd.DataFrame(table))


SECTIONS = {
    "recovery": Section(recovery, PROBLEMS),
    "statsmodels": Section(outcomes_references.beside_statsmodels, outcomes_references.MODELS),
    "rare": Section(rare, RARE),
    "textbook": Section(outcomes_textbook.textbook, outcomes_textbook.TABLES),
    "time": Section(time, KINDS),
}

if __name__ == "__main__":
    command_line(__doc__, SECTIONS)
