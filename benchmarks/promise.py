"""Whether the default keeps its promise: 5% of runs false, and clear effects found. Prints Markdown tables.

    python benchmarks/promise.py                              # everything
    python benchmarks/promise.py further kfoci --seeds 10     # two sections
    python benchmarks/promise.py common_shocks 'rare_*'       # single problems

"further" and "planted" run the problems of further.py. The other sections run those of `ordinary.py` and
`external.py` in the folder `checks`, beside that in GERMANE_DATA, and are skipped without it.
"""

from functools import partial
from itertools import product

import further
import numpy as np
import pandas as pd
from running import Section, checks, command_line, each, means, seeds, select, show, verdict

HIV_DRUGS = 7  # the seed picks the drug, and nothing else
MADELON_RUNS = 3  # the seed only shuffles its columns

# For each family and member: the generator of external.py, what comes before the seed, and its options.
OUTSIDE = {
    "kfoci": {name: ("kfoci", [name], {}) for name in ("lm", "gam", "nonlin1", "nonlin2", "nonlin3")},
    "invase": {f"Syn{k}": ("invase", [k], {}) for k in range(1, 7)},
    "equations": {"feynman": ("feynman", [], {"rho": 0.9}), "friedman": ("friedman", [], {})},
    "gaussian-networks": {
        name: (name, [], {}) for name in ("ecoli70", "magic_niab", "magic_irri", "arth150")
    },
    "discrete-networks": {name: (name, [], {}) for name in ("alarm", "insurance", "child")},
}


def ordinary_run(name, seed):
    """Seeded as ordinary.py seeds it, so that both see the same tables."""
    X, y, *rest = checks("ordinary")["PROBLEMS"][name](np.random.default_rng([41, seed]))
    return {"problem": name, **verdict(X, np.asarray(y), *rest)}


def further_run(name, seed):
    make = (further.PROBLEMS | further.PLANTED)[name]
    problem = make(np.random.default_rng([seed, *name.encode()]))
    return {"problem": name, "kind": further.KINDS[name], **verdict(*problem)}


def known_answers(run, seeds_of, names, count):
    runs = pd.DataFrame(each(run, product(names, seeds_of(count)))).drop(columns="exact")
    show(f"By problem, {count} seeds", table := means(runs, "problem"))
    if "kind" in runs:
        show("By kind", means(runs, "kind"))
    false = table["false runs"].iloc[:-1]
    print(f"\nOver {len(runs)} runs: false {runs['false runs'].mean():.3f}, found {runs.found.mean():.3f}.")
    print(f"The most false runs: {false.max():.3f}, on {false.idxmax()}.")


def overlap(chosen, truth):
    """F1 = 2 |chosen ∩ truth| / (|chosen| + |truth|). An empty selection has a precision of 1."""
    hits = len(chosen & truth)
    return {
        "F1": 2 * hits / (len(chosen) + len(truth)),
        "precision": hits / len(chosen) if chosen else 1.0,
        "recall": hits / len(truth),
    }


def outside_run(family, name, seed):
    generator, before, options = OUTSIDE[family][name]
    X, y, truth = checks("external")[generator](*before, seed, **options)
    chosen = set(select(X, y).features) if np.ptp(y) else set()  # a rare state may never be drawn
    return {"problem": name, **overlap(chosen, truth)}


def outside(family, names, count):
    runs = pd.DataFrame(each(outside_run, product([family], names, seeds(count))))
    show(f"{count} seeds", means(runs, "problem"), 3)


def positions(mutations):
    return {mutation.split(".")[0] for mutation in mutations}


def hiv_run(drug):
    X, y, truth = checks("external")["hiv"](drug)
    scores = overlap(positions(select(X, y).features), positions(truth))
    return {"drug": checks("external")["HIV_DRUGS"][drug], **scores}


def hiv(names, count):
    runs = pd.DataFrame(each(hiv_run, product(range(min(count, HIV_DRUGS)))))
    show("By position", means(runs, "drug"), 3)


def madelon_run(seed):
    X, y, truth = checks("external")["madelon"](seed)
    result = select(X, y)
    precision = overlap(set(result.features), truth)["precision"]
    return {
        "seed": seed,
        "moves": len(result.steps),
        "features": len(result.features),
        "precision": precision,
    }


def madelon(names, count):
    runs = pd.DataFrame(each(madelon_run, product(seeds(min(count, MADELON_RUNS)))))
    show("Its columns in other orders", runs.set_index("seed"))


def if_external(names):
    return names if checks("external") else ()


SECTIONS = {
    "ordinary": Section(partial(known_answers, ordinary_run, range), checks("ordinary").get("PROBLEMS", ())),
    "further": Section(partial(known_answers, further_run, seeds), further.PROBLEMS),
    "planted": Section(partial(known_answers, further_run, seeds), further.PLANTED),
    **{family: Section(partial(outside, family), if_external(names)) for family, names in OUTSIDE.items()},
    "hiv": Section(hiv, if_external(["hiv"])),
    "madelon": Section(madelon, if_external(["madelon"])),
}

if __name__ == "__main__":
    command_line(__doc__, SECTIONS)
