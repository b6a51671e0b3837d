"""Problems of `further` in which the columns mislead: derived columns, gaps and repeated values."""

import numpy as np
import pandas as pd
from ingredients import answer, labels, named, noise, normals, shuffled, standard, with_gaps, yes_no
from scipy.special import expit


def questionnaire_sum(rng, n=2500):
    """Three of eight items decide a diagnosis. The table also has the exact sums of six and of all eight."""
    trait = rng.normal(size=(n, 1))
    X = named(np.clip(np.round(3 + 0.7 * trait + rng.normal(size=(n, 8))), 1, 5).astype(int), "q")
    y = yes_no(rng, 0.9 * (X.q0 + X.q2 + X.q5 - 10))
    X = X.assign(subscale=X.iloc[:, :6].sum(axis=1), total=X.sum(axis=1), age=rng.integers(18, 80, n))
    return answer(X, y, "q0 q2 q5")


def risk_score_counts(rng, n=1800):
    """Admissions are overdispersed counts. A nurse's score adds up their four causes, with error."""
    X = normals(rng, n, 10, 0.3)
    risk = 0.5 * X.x0 + 0.4 * X.x3 - 0.4 * X.x6 + 0.3 * X.x9
    X["score"] = np.round(10 + 4 * risk + 1.5 * noise(rng, risk))
    return answer(X, rng.poisson(np.exp(0.5 + risk) * rng.gamma(8, 1 / 8, n)), "x0 x3 x6 x9")


def rating_with_ceiling(rng, n=700):
    """Most guests give the top mark of seven. Two indices average what they care about."""
    X = normals(rng, n, 9, 0.2)
    liking = X.x1 + X.x4 + X.x5 + X.x8
    X = X.assign(index_a=liking / 4 + 0.3 * noise(rng, liking), index_b=X.x1 + X.x4 + noise(rng, liking))
    y = 1 + np.digitize(liking + 0.8 * noise(rng, liking), [-4.5, -3.7, -3, -2.2, -1.4, -0.3])
    return answer(X, y, "x1 x4 x5 x8")


def dose_per_weight(rng, n=3000):
    """A response saturates in dose / weight, and an assay measures that ratio with an error of 25%."""
    dose, weight = rng.lognormal(4, 0.8, n), rng.lognormal(4.2, 0.35, n)
    ratio = dose / weight
    X = normals(rng, n, 4).assign(dose=dose, weight=weight, assay=ratio * rng.lognormal(0, 0.25, n))
    return answer(X, 100 * ratio**2 / (0.6 + ratio**2) + 4 * noise(rng, ratio), "dose weight")


def parcel_mass(rng, n=4000):
    """Mass is a product of three sides. Volume, footprint and girth were estimated from the same sides."""
    X = pd.DataFrame(rng.lognormal(3, 0.5, (n, 3)), columns=["length", "width", "height"])
    volume = X.prod(axis=1)
    X = X.assign(
        volume=volume * rng.lognormal(0, 0.25, n),
        footprint=X.length * X.width * rng.lognormal(0, 0.1, n),
        girth=2 * (X.width + X.height) * rng.lognormal(0, 0.1, n),
        distance=rng.exponential(300, n),
    )
    return answer(X, volume * rng.gamma(80, 1e-5, n), "length width height")


def rare_gaps_close_neighbours(rng, n=4000):
    """With little noise, even 2% of gaps leave much for a neighbour to fill in."""
    X = normals(rng, n, 16, 0.85)
    y = 2 * X.x2 - X.x7 + 1.5 * X.x13 + 0.3 * noise(rng, X.x0)
    return answer(with_gaps(rng, X, 0.02), y, "x2 x7 x13")


def many_gaps_curved(rng, n=1500):
    X = normals(rng, n, 10, 0.6)
    y = X.x1**2 + 2 * np.sin(1.5 * X.x4) + np.exp(0.6 * X.x8) + 0.6 * noise(rng, X.x0)
    return answer(with_gaps(rng, X, np.linspace(0.1, 0.4, 10)), y, "x1 x4 x8")


def gaps_by_age(rng, n=1200):
    """Missing at random: older people more often skip their income, and their savings."""
    age, means = rng.normal(size=(2, n))
    wealth = 0.4 * age + means
    X = normals(rng, n, 4).assign(
        age=np.round(50 + 12 * age),
        income=np.exp(10 + 0.5 * wealth),
        savings=np.exp(8 + wealth + 0.8 * noise(rng, age)),
        rooms=np.clip(np.round(4 + wealth + 0.7 * noise(rng, age)), 1, 9),
    )
    y = wealth + 0.05 * X.age + 0.7 * noise(rng, age)
    X[["income", "savings"]] = with_gaps(rng, X[["income", "savings"]], expit(1.2 * age - 1.5)[:, None])
    return answer(X, y, "age income")


def gaps_in_categories(rng, n=2000):
    """A default depends on the job, which is blank in 15% of rows. The sector and the pay follow the job."""
    job = rng.integers(6, size=n)
    sector = np.where(rng.random(n) < 0.7, job // 2, rng.integers(3, size=n))
    effect = np.array([-1.5, -1, 0, 0.3, 1, 1.6])[job]
    X = normals(rng, n, 5, 0.5).assign(
        job=labels("job ", job), sector=labels("sector ", sector), pay=effect + noise(rng, effect)
    )
    return answer(with_gaps(rng, X, 0.15), yes_no(rng, effect + X.x2), "job x2")


def missing_lab_panel(rng, n=900):
    """Five tests are ordered together, for 65% of patients at random. One of them matters."""
    X = named(0.7 * rng.normal(size=(n, 1)) + 0.7 * rng.normal(size=(n, 12)))
    y = X.x1 + np.abs(X.x9) * 1.5 + 0.6 * noise(rng, X.x0)
    X.loc[rng.random(n) < 0.35, "x0":"x4"] = np.nan
    return answer(X, y, "x1 x9")


def refused_answers(rng, n=1600):
    """Those who withhold their debts or their employer default more often; the answers tell nothing."""
    X = normals(rng, n, 8, 0.4).assign(
        debts=rng.lognormal(8, 1, n), employer=labels("kind ", rng.integers(4, size=n))
    )
    seen = with_gaps(rng, X, [0.05] * 8 + [0.2, 0.12])
    y = yes_no(rng, X.x3 + 1.5 * seen.debts.isna() + 1.7 * seen.employer.isna() - 1)
    return answer(seen, y, "x3 debts employer")


def fanned_out_join(rng, n=300):
    """A join gave each customer one row for each of their orders. Only the order's amount differs."""
    X = normals(rng, n, 12, 0.3)
    y = 0.7 * X.x4 + noise(rng, X.x0)
    rows = np.repeat(np.arange(n), rng.geometric(0.25, n))
    X = X.iloc[rows].assign(amount=rng.lognormal(3, 1, len(rows)).round(2))
    return answer(*shuffled(rng, X, y.iloc[rows]), "x4")


def overlapping_exports(rng, n=400):
    """Three exports were stacked, and the later ones repeat most of the first."""
    X = normals(rng, n, 20).round(2)
    y = yes_no(rng, 1.3 * X.x11)
    rows = np.r_[0:300, 50:350, 100:n]
    return answer(X.iloc[rows], y[rows], "x11")


def natural_repeats(rng, n=3500):
    """Independent people in 144 cells. Nearly every row has equals, and their counts are the evidence."""
    sizes = {"sex": 2, "smoker": 2, "urban": 2, "insured": 2, "age_band": 3, "schooling": 3}
    X = pd.DataFrame({name: rng.integers(size, size=n) for name, size in sizes.items()})
    return answer(X, yes_no(rng, 0.6 * X.smoker + 0.4 * X.age_band - 1.3), "smoker age_band")


def joined_catalogue(rng, n=2500, products=60):
    """Independent orders of a few bestsellers and many others, each joined to its product's attributes."""
    share = 1 / np.arange(3, products + 3)
    X = normals(rng, products, 7).iloc[rng.choice(products, n, p=share / share.sum())]
    X = X.assign(discount=rng.choice([0, 5, 10, 20], n), basket=rng.lognormal(3, 0.6, n))
    return answer(X, rng.poisson(np.exp(0.35 * standard(X.x2) + 0.025 * X.discount)), "x2 discount")


BY_KIND = {
    "derived columns": [
        questionnaire_sum,
        risk_score_counts,
        rating_with_ceiling,
        dose_per_weight,
        parcel_mass,
    ],
    "gaps": [
        rare_gaps_close_neighbours,
        many_gaps_curved,
        gaps_by_age,
        gaps_in_categories,
        missing_lab_panel,
        refused_answers,
    ],
    "repeated values": [fanned_out_join, overlapping_exports, natural_repeats, joined_catalogue],
}
