"""Tables whose answers a textbook gives, in file order. `TABLES[name]()` yields (target, X, y, arguments)."""

import numpy as np
import pandas as pd
from ingredients import r_table
from running import each, select, show


def classes(table, target, singled_out=None):
    """All classes at once, then each against the rest."""
    table = table.dropna(subset=target)
    X, y = table.drop(columns=target), table[target]
    if singled_out is None:
        yield target, X, y, {}
    for level in singled_out or (y.unique() if y.nunique() > 2 else ()):
        yield f"{target} is {level}", X, y == level, {}


def wine():
    from sklearn.datasets import load_wine

    return classes(load_wine(as_frame=True).frame, "target")


def penguins():
    table = r_table("palmerpenguins", "penguins")
    yield from classes(table, "species")
    yield from classes(table, "sex")


def crabs():
    """Species and sex are balanced, so neither tells about the other by itself."""
    table = r_table("MASS", "crabs").drop(columns="index")
    yield from classes(table, "sex")
    yield from classes(table, "sp")


def pbc():
    """The Mayo model has bilirubin, age, albumin, prothrombin time and oedema. The treatment did nothing."""
    table = r_table("survival", "pbc")
    yield "death", table.drop(columns=["id", "time", "status"]), table.time, {"event": table.status == 2}


def esoph():
    """Age, alcohol and tobacco all matter."""
    table = r_table("datasets", "esoph")
    trials = table.ncases + table.ncontrols
    yield "share of cases", table[["agegp", "alcgp", "tobgp"]], table.ncases / trials, {"weights": trials}


TABLES = {
    "iris": lambda: classes(r_table("datasets", "iris"), "Species"),
    "wine": wine,
    "penguins": penguins,
    "glass": lambda: classes(r_table("MASS", "fgl"), "type"),
    "tissue": lambda: classes(r_table("dslabs", "tissue_gene_expression"), "y"),
    "crabs": crabs,
    "NCI60": lambda: classes(r_table("ISLR", "NCI60"), "labs", ["LEUKEMIA"]),
    "pbc": pbc,
    "esoph": esoph,
}


def renamed(y):
    """The same classes under names that sort in another order."""
    codes, levels = pd.factorize(y, sort=True)
    return np.array([f"class {k}" for k in np.roll(np.arange(len(levels)), 1)], object)[codes]


def reading(name, target, X, y, arguments):
    result = select(X, y, **arguments)
    same = "" if arguments else "yes" if select(X, renamed(y)).features == result.features else "**no**"
    return {
        "table": f"{name}: {target}",
        "rows taken as": result.dependence,
        "selected": ", ".join(result.features) or "**nothing**",
        "the same with classes renamed": same,
    }


def textbook(names, count):
    cases = [(name, *case) for name in names for case in TABLES[name]()]
    show("In file order", pd.DataFrame(each(reading, cases)).set_index("table"))
