"""Problems of `further` that plant a target in a real table, which keeps its order, gaps, text and ties."""

import numpy as np
from ingredients import answer, drifting, fields, noise, r_table, shared, standard, yes_no


def completed(rng, column):
    """The values behind a column: where it has a gap, one of its own values, drawn at random."""
    return column.where(column.notna(), rng.choice(column.dropna().to_numpy(), len(column)))


def score(rng, column):
    """The standardised ranks of the values behind a column."""
    return standard(completed(rng, column).rank())


def credit_applications(rng):
    X = r_table("modeldata", "credit_data")
    log_odds = 0.8 * score(rng, X.Income) - 0.6 * score(rng, X.Seniority) + 1.2 * (X.Records == "yes")
    return answer(X, yes_no(rng, log_odds - 1), "Income Seniority Records")


def births(rng):
    X = r_table("mosaicData", "Gestation")
    y = score(rng, X.gestation) + 0.6 * score(rng, X.ht) ** 2 + 0.6 * score(rng, X.dwt) + noise(rng, X.id)
    return answer(X, y, "gestation ht dwt")


def liver_patients(rng):
    """The patients outside the trial, listed last, lack a block of columns."""
    X = r_table("survival", "pbc")
    y = score(rng, X.bili) + 0.7 * score(rng, X.age) + 0.8 * score(rng, X.copper) + noise(rng, X.id)
    return answer(X, np.exp(0.4 * y), "bili age copper")


def boston_tracts(rng):
    """Listed town by town, with columns that are constant within a town. The noise is independent."""
    X = r_table("MASS", "Boston").drop(columns="black")
    y = (
        score(rng, X.rm) * (1 + 0.5 * score(rng, X.dis))
        + 0.6 * score(rng, X.ptratio)
        + 0.7 * noise(rng, X.rm)
    )
    return answer(X, y, "rm dis ptratio")


def staff_survey(rng):
    X = r_table("modeldata", "attrition")
    mood = 0.5 * score(rng, X.Age) - 0.4 * score(rng, X.DistanceFromHome) - (X.OverTime == "Yes")
    y = 1 + np.digitize(mood + noise(rng, mood), [-2, -1.2, -0.4, 0.8])
    return answer(X, y, "Age DistanceFromHome OverTime")


def london_schools(rng):
    X = r_table("mlmRev", "Exam")
    y = 0.4 * X.standLRT + 0.4 * (X.sex == "F") + 0.6 * shared(rng, X.school) + noise(rng, X.school)
    return answer(X, y, "standLRT sex", "school")


def cigarette_panel(rng):
    """Each state has a level and a drift of its own, and each year a shock."""
    X = r_table("plm", "Cigar")
    rest = shared(rng, X.state) + drifting(rng, X.state, X.year, 0.9) + 0.4 * shared(rng, X.year)
    # The price index has one value for each year, and so names the year as well as `year` does.
    return answer(X, score(rng, X.sales) + 0.6 * rest, "sales", "state year cpi")


def weather_in_five_cities(rng):
    """The noise persists for a week or two within a city."""
    X = r_table("mosaicData", "Weather").drop(columns="precip")  # numbers with "T" for a trace
    y = 0.4 * score(rng, X.high_wind) + drifting(rng, X.city, X.date, 0.9) + 0.3 * noise(rng, X.day)
    return answer(X, y, "high_wind", "city date year month")


def fiji_earthquakes(rng):
    """The noise is smooth in space, as the depth is."""
    X = r_table("datasets", "quakes")
    field = fields(rng, X[["lat", "long"]].to_numpy(), 2, 1)[:, 0]
    return answer(X, 0.6 * score(rng, X.mag) + field + 0.5 * noise(rng, field), "mag", "lat long")


BY_KIND = {
    "planted, independent noise": [credit_applications, births, liver_patients, boston_tracts, staff_survey],
    "planted, tied noise": [london_schools, cigarette_panel, weather_in_five_cities, fiji_earthquakes],
}
