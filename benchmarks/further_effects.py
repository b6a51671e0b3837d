"""Problems of `further` in which a clear effect is easily missed: rare, in a sorted file, weak or joint."""

import numpy as np
from ingredients import answer, labels, named, noise, normals, reordered, yes_no


def fraud_among_skewed_amounts(rng, n=4000, events=45):
    y = 1 * (rng.permutation(n) < events)
    X = normals(rng, n, 15)
    return answer(np.exp(X.assign(x2=X.x2 + 1.1 * y, x10=X.x10 - 1.1 * y)), y, "x2 x10")


def rare_variants(rng, n=1500, p=120):
    """Columns with 3 to 45 carriers, and a skewed trait. Two columns with 30 carriers each raise it."""
    carriers = rng.integers(3, 46, p)
    carriers[[17, 80]] = 30
    X = named(1 * (carriers > rng.permuted(np.tile(np.arange(n), (p, 1)), axis=1).T))
    return answer(X, np.exp(0.6 * (1.4 * (X.x17 + X.x80) + noise(rng, X.x0))), "x17 x80")


def rare_reactions_to_rare_drugs(rng, n=4000, p=50):
    """Both sides are sparse: a reaction in 1.5% of patients, and in 25% of the 2.5% who take one drug."""
    share = rng.uniform(0.003, 0.04, p)
    share[31] = 0.025
    X = named(1 * (rng.random((n, p)) < share), "drug")
    return answer(X, 1 * (rng.random(n) < np.where(X.drug31, 0.25, 0.015)), "drug31")


def small_subtype(rng, n=100, p=1200, cases=12):
    """Heavy-tailed expression levels, one of which marks a subtype."""
    y = 1 * (rng.permutation(n) < cases)
    X = named(rng.standard_t(6, (n, p)), "gene")
    return answer(X.assign(gene700=X.gene700 + 4 * y), y, "gene700")


def cases_then_controls(rng, n=400):
    X = normals(rng, n, 14, 0.5)
    y = yes_no(rng, 1.5 * X.x3 - 1.5 * X.x10 - 0.7)
    return answer(*reordered(X, y, np.argsort(-y, kind="stable")), "x3 x10")


def middle_cultivar(rng):
    """Three cultivars in turn, and the second against the rest. The other columns follow x0 and x1."""
    cultivar = np.repeat([0, 1, 2], [80, 95, 65])
    X, y = normals(rng, len(cultivar), 8), 1 * (cultivar == 1)
    X["x0"] += 1.7 * y
    X["x1"] -= 1.7 * y
    return answer(X.assign(x2=X.x2 + X.x0, x3=X.x3 + 0.5 * (X.x0 - X.x1)), y, "x0 x1")


def league_table(rng, n=250):
    """Listed from the highest target to the lowest, with ties."""
    X = normals(rng, n, 18, 0.4)
    y = np.round(20 + 3 * (X.x1 + np.abs(X.x8) * 1.5 - 0.8 * X.x15 + noise(rng, X.x0)))
    return answer(*reordered(X, y, np.argsort(-y.to_numpy(), kind="stable")), "x1 x8 x15")


def sorted_by_three_keys(rng, n=600):
    """Independent animals, listed by site, then outcome, then size. The site tells nothing."""
    X, site = normals(rng, n, 9, 0.6), rng.integers(4, size=n)
    y = yes_no(rng, 1.3 * X.x0 + X.x6)
    return answer(*reordered(X.assign(site=labels("site ", site)), y, np.lexsort((X.x0, y, site))), "x0 x6")


def small_lift_in_conversion(rng, n=60_000):
    X = normals(rng, n, 5).assign(variant=rng.integers(2, size=n), mobile=rng.integers(2, size=n))
    return answer(X, yes_no(rng, 0.6 * X.x1 + 0.22 * X.variant - 3), "x1 variant")


def weak_beside_strong(rng, n=30_000):
    """Given its neighbours, x5 stands 6.5 standard errors from zero."""
    X = normals(rng, n, 10, 0.3)
    return answer(X, 2 * X.x0 + np.sin(2 * X.x8) - 0.041 * X.x5 + noise(rng, X.x0), "x0 x5 x8")


def weak_bend(rng, n=9000):
    X = normals(rng, n, 8)
    return answer(X, 0.052 * X.x6**2 + noise(rng, X.x0), "x6")


def three_weak_effects_on_counts(rng, n=8000):
    X = normals(rng, n, 12)
    return answer(X, rng.poisson(np.exp(0.7 + 0.053 * (X.x0 - X.x4 + X.x11))), "x0 x4 x11")


def pair_in_one_region(rng, n=1500):
    """A product matters in one region of three. Regions also differ in level."""
    X, region = normals(rng, n, 20), rng.integers(3, size=n)
    y = 0.6 * region + 1.2 * X.x3 * X.x14 * (region == 1) + noise(rng, region)
    return answer(X.assign(region=labels("region ", region)), y, "x3 x14 region")


def pair_above_a_threshold(rng, n=3000):
    """A yes/no target follows one column where x0 is low, and a product of two others where it is high."""
    X = normals(rng, n, 25, 0.2)
    y = yes_no(rng, np.where(X.x0 > 0.25, 2 * X.x8 * X.x19, 1.5 * X.x12 - 0.5))
    return answer(X, y, "x0 x8 x12 x19")


def pure_triple(rng, n=1200):
    """No column and no pair shifts the mean."""
    X = named(rng.uniform(-1, 1, (n, 14)))
    return answer(X, 3 * X.x2 * X.x6 * X.x11 + noise(rng, X.x0), "x2 x6 x11")


def three_switches(rng, n=800):
    """A fault is likelier when an odd number of three switches is on."""
    X = named(rng.integers(2, size=(n, 12)), "s")
    return answer(X, yes_no(rng, 2 * ((X.s1 + X.s5 + X.s6) % 2) - 1), "s1 s5 s6")


BY_KIND = {
    "rare events": [fraud_among_skewed_amounts, rare_variants, rare_reactions_to_rare_drugs, small_subtype],
    "sorted files": [cases_then_controls, middle_cultivar, league_table, sorted_by_three_keys],
    "weak effects": [small_lift_in_conversion, weak_beside_strong, weak_bend, three_weak_effects_on_counts],
    "joint effects": [pair_in_one_region, pair_above_a_threshold, pure_triple, three_switches],
}
