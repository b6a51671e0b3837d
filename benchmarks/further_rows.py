"""Problems of `further` in which rows are tied: by time, in panels, in groups and on maps.

A column that names the time, group or place may be selected where the target varies with it.
"""

import numpy as np
import pandas as pd
from ingredients import (
    answer,
    drifting,
    fields,
    labels,
    named,
    noise,
    normals,
    reordered,
    shared,
    shuffled,
    yes_no,
)
from problems import autoregressive


def cycles(rng, clock, period, count):
    """Series of one period, each with its own phase and a second harmonic."""
    angle = 2 * np.pi * np.asarray(clock)[:, None] / period
    first, second = rng.uniform(0, 2 * np.pi, (2, count))
    return np.cos(angle + first) + 0.4 * np.cos(2 * angle + second)


def beside_target(rng, table, spread):
    """The first of some series, which goes into the target, and the others as columns; all with noise."""
    table = table + spread * noise(rng, table)
    return table[:, 0], named(table[:, 1:])


def seasons_shuffled(rng, n=1096):
    """Three years of days, in no order."""
    rest, X = beside_target(rng, 1.5 * cycles(rng, np.arange(n), 365.25, 8), 0.6)
    X["date"] = pd.date_range("2017-03-01", periods=n)
    return answer(*shuffled(rng, X, 0.5 * X.x3 + rest), "x3", "date")


def machine_cycle(rng, n=900):
    """A cycle of 37 steps, which no calendar knows, and a counter."""
    step = np.arange(n) + 5001
    rest, X = beside_target(rng, cycles(rng, step, 37, 7), 0.4)
    return answer(X.assign(step=step), np.tanh(X.x1) + rest, "x1", "step")


def months_without_dates(rng, n=360):
    """Only the order of the file shows the seasons and the drift."""
    table = cycles(rng, np.arange(n), 12, 7) + 0.5 * autoregressive((n, 7), 0.9, rng)
    rest, X = beside_target(rng, table, 0.4)
    return answer(X, 0.8 * X.x5 + rest, "x5")


def orders_by_day(rng, days=240):
    """Several orders a day, newest first. Six columns are the day's, and demand has its days too."""
    day = np.repeat(np.arange(days), 1 + rng.poisson(6, days))[::-1]
    daily = (autoregressive((days, 7), 0.8, rng) + 0.7 * cycles(rng, np.arange(days), 7, 7))[day]
    X = named(daily[:, 1:]).assign(
        date=pd.Timestamp("2022-01-10") + pd.to_timedelta(day, "D"),
        price=noise(rng, day),
        rating=rng.integers(1, 6, len(day)),
    )
    return answer(X, daily[:, 0] - 0.4 * X.price + noise(rng, day), "price", "date")


def alarms_at_irregular_times(rng, n=2000):
    """Readings come in bursts. Every sensor drifts, and so does the rate of alarms."""
    minute = np.cumsum(1 + rng.negative_binomial(0.5, 0.02, n))
    drift = autoregressive((minute[-1] + 1, 9), 0.9995, rng)[minute]
    X = named(drift[:, 1:] + 0.6 * rng.normal(size=(n, 8)))
    X["timestamp"] = pd.Timestamp("2023-05-01") + pd.to_timedelta(minute, "min")
    return answer(X, yes_no(rng, 1.2 * X.x6 + 1.2 * drift[:, 0] - 0.5), "x6", "timestamp")


def regime_changes(rng, n=520):
    """Weekly series jump at a few dates of their own, and all of them at one reform."""
    week = np.arange(n)
    own = np.column_stack([shared(rng, np.cumsum(rng.random(n) < 0.012)) for _ in range(9)])
    reform = np.outer(week > rng.integers(150, 370), rng.normal(0, 1.5, 9))
    rest, X = beside_target(rng, own + reform, 0.5)
    return answer(X.assign(week=pd.date_range("2010", periods=n, freq="W")), 0.6 * X.x2 + rest, "x2", "week")


def growing_economy(rng, n=200):
    """Quarterly levels that all grow, each at its own rate, and one rate of interest that does not."""
    levels = 100 * np.exp(np.cumsum(rng.normal(rng.uniform(0.004, 0.012, 9), 0.01, (n, 9)), axis=0))
    quarter, interest = np.arange(n), autoregressive((n,), 0.6, rng)
    X = named(levels[:, 1:]).assign(year=1970 + quarter // 4, quarter=1 + quarter % 4, interest=4 + interest)
    return answer(X, levels[:, 0] * np.exp(-0.03 * interest), "interest", "year")


def short_panel_of_firms(rng, firms=350, years=4):
    firm, year = np.divmod(np.arange(firms * years), years)
    rest, X = beside_target(rng, shared(rng, firm, 11) + drifting(rng, firm, year, 0.7, 11), 0.2)
    X = X.assign(firm=labels("F", firm), year=2015 + year)
    return answer(X, 0.4 * X.x7 + rest, "x7", "firm")


def long_panel_by_month(rng, countries=7, months=160):
    """Random walks, listed month by month."""
    month, country = np.divmod(np.arange(countries * months), countries)
    rest, X = beside_target(rng, drifting(rng, country, month, 1, 8), 0.3)
    X = X.assign(country=labels("C", country), month=pd.date_range("2005", periods=months, freq="MS")[month])
    return answer(X, 0.6 * X.x0 + rest, "x0", "country month")


def common_shocks(rng, states=45, years=24):
    """Each series has a shock for each year, which all states share. Only the states are declared."""
    state, year = np.divmod(np.arange(states * years), years)
    table = shared(rng, year, 9) + shared(rng, state, 9) + 0.7 * drifting(rng, state, year, 0.8, 9)
    rest, X = beside_target(rng, table, 0.3)
    X = X.assign(state=labels("S", state), year=1995 + year)
    return answer(X, 0.5 * X.x4 + rest, "x4", "year", rows="state")


def unbalanced_visits(rng, patients=90):
    """Each patient has their own course in each measure, and 3 to 16 visits. Listed visit by visit."""
    visits = rng.integers(3, 17, patients)
    patient, visit = np.repeat(np.arange(patients), visits), np.concatenate([np.arange(v) for v in visits])
    table = shared(rng, patient, 8) + shared(rng, patient, 8) * visit[:, None] / 5
    rest, X = beside_target(rng, table, 0.5)
    X = X.assign(patient_id=1000 + 7 * patient, visit=1 + visit)
    order = np.argsort(visit, kind="stable")
    return answer(*reordered(X, 0.6 * X.x2 + rest, order), "x2", "patient_id visit")


def schools_of_unequal_size(rng, schools=70):
    school = np.repeat(np.arange(schools), np.clip(rng.lognormal(2.6, 1, schools), 2, 200).astype(int))
    rest, X = beside_target(rng, 0.8 * shared(rng, school, 11), 0.8)
    X = X.assign(school=labels("school ", school))
    return answer(*shuffled(rng, X, 0.35 * X.x5 + rest), "x5", "school")


def clinic_level_effect(rng, clinics=140, size=12):
    """One of six attributes of a clinic matters, and so does one of four attributes of a patient."""
    clinic = rng.integers(clinics, size=clinics * size)
    X = named(shared(rng, clinic, 6), "c").join(normals(rng, len(clinic), 4)).assign(clinic=101 + clinic)
    y = 0.7 * X.c3 + 0.3 * X.x1 + 0.7 * shared(rng, clinic) + noise(rng, clinic)
    return answer(X, y, "c3 x1", "clinic")


def one_diagnosis_many_recordings(rng, patients=130, recordings=6):
    """The outcome is constant within a patient, so there are 130 observations of it and not 780."""
    patient = np.repeat(np.arange(patients), recordings)
    ill = (rng.random(patients) < 0.45)[patient]
    X = named(shared(rng, patient, 14) + 0.5 * rng.normal(size=(len(patient), 14)))
    return answer(X.assign(x9=X.x9 + 1.6 * ill, subject=labels("P", patient)), 1 * ill, "x9", "subject")


def deaths_in_few_hospitals(rng, n=2400, hospitals=14):
    hospital = rng.choice(hospitals, n, p=rng.dirichlet(np.full(hospitals, 3)))
    X = named(0.7 * shared(rng, hospital, 9) + rng.normal(size=(n, 9))).assign(hospital=hospital)
    return answer(X, yes_no(rng, 0.6 * X.x0 + shared(rng, hospital) - 1), "x0", rows="hospital")


def raters_and_items(rng, n=2000):
    """Two crossed groupings, each with an effect on the mark and with attributes that have none."""
    rater, item = rng.integers(60, size=n), rng.integers(90, size=n)
    X = named(shared(rng, rater, 3), "r").join([named(shared(rng, item, 3), "i"), normals(rng, n, 3)])
    y = 0.3 * X.x2 + 0.8 * shared(rng, rater) + 0.8 * shared(rng, item) + noise(rng, rater)
    return answer(X.assign(rater=labels("R", rater), item=labels("I", item)), y, "x2", "rater item")


def soil_survey(rng, n=900):
    """Smooth fields of short reach, each measured with some local variation."""
    place = rng.uniform([47, 6], [50, 10], (n, 2))
    rest, X = beside_target(rng, fields(rng, place, 0.25, 10), 0.35)
    X = X.assign(latitude=place[:, 0], longitude=place[:, 1])
    return answer(X, 0.7 * X.x4 + rest, "x4", "latitude longitude")


def houses_in_towns(rng, n=1200, towns=18):
    town = rng.choice(towns, n, p=rng.dirichlet(np.full(towns, 2)))
    place = rng.uniform([36, -100], [41, -92], (towns, 2))[town] + rng.normal(0, 0.08, (n, 2))
    rest, X = beside_target(rng, fields(rng, place, 1, 7) + 0.6 * fields(rng, place, 0.05, 7), 0.3)
    X = X.assign(area=rng.lognormal(4.8, 0.35, n), lat=place[:, 0], lon=place[:, 1])
    return answer(X, X.area * np.exp(0.25 * rest), "area", "lat lon")


def revisited_stations(rng, stations=110, n=1000):
    """Samples at fixed stations, which nothing but their coordinates names."""
    place = rng.uniform([-35, 140], [-30, 148], (stations, 2)).round(3)[rng.integers(stations, size=n)]
    rest, X = beside_target(rng, fields(rng, place, 0.8, 8), 0.5)
    X = X.assign(lon=place[:, 1], lat=place[:, 0])
    return answer(X, np.abs(X.x1) + rest, "x1", "lat lon")


def species_presence(rng, n=1500):
    """A yes/no target. Every field also has a gradient from south to north."""
    place = rng.uniform([55, 10], [65, 20], (n, 2))
    table = fields(rng, place, 1, 8) + np.outer(place[:, 0] - 60, rng.normal(0, 0.2, 8))
    X = named(table[:, 1:] + 0.6 * rng.normal(size=(n, 7)))
    X = X.assign(Latitude=place[:, 0], Longitude=place[:, 1])
    log_odds = 1.3 * X.x3 + table[:, 0]
    return answer(X, yes_no(rng, log_odds - log_odds.mean()), "x3", "Latitude Longitude")


BY_KIND = {
    "time": [
        seasons_shuffled,
        machine_cycle,
        months_without_dates,
        orders_by_day,
        alarms_at_irregular_times,
        regime_changes,
        growing_economy,
    ],
    "panels": [short_panel_of_firms, long_panel_by_month, common_shocks, unbalanced_visits],
    "groups": [
        schools_of_unequal_size,
        clinic_level_effect,
        one_diagnosis_many_recordings,
        deaths_in_few_hospitals,
        raters_and_items,
    ],
    "maps": [soil_survey, houses_in_towns, revisited_stations, species_presence],
}
