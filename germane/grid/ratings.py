"""From a criterion's measurements to the figures that rate it."""

from collections.abc import Iterator

import numpy as np

from germane.grid.experiments import Study
from germane.grid.result import RATINGS, Measure, Point

# What a measure must reach for Excellent, Good and Fair. Where the figures rise, lower is better.
THRESHOLDS = {
    "probes found": (0.9, 0.7, 0.4),
    "steady values of k": (0.5, 0.35, 0.1),
    "seconds at 10,000 rows": (0.02, 0.5, 10.0),
    "order kept": (0.95, 0.85, 0.7),
    "spread": (0.1, 0.2, 0.4),
    "drift": (0.1, 0.2, 0.4),
}
_STEADY_DRIFT, _STEADY_ORDER = 0.2, 0.95


def summary(study: Study, points: list[Point]) -> Iterator[Measure]:
    """The rated figures of one criterion."""
    for property, measure, value in _figures(study, points):
        yield Measure(property, study.label, measure, float(value), rating(measure, value))


def rating(measure: str, value: float) -> str | None:
    """The best rating whose threshold `value` reaches; None for a measure that is only reported."""
    if measure not in THRESHOLDS:
        return None
    limits = THRESHOLDS[measure]
    return RATINGS[sum(value > limit if limits[0] < limits[-1] else value < limit for limit in limits)]


def _figures(study: Study, points: list[Point]) -> Iterator[tuple[str, str, float]]:
    def of(property: str) -> list[Point]:
        return [point for point in points if point.property == property]

    # Criteria have units of their own, so scores count as shares of the best feature's lead over chance.
    lead = max(study.clean.max() - study.chance.mean(), 1e-12)
    few = [point for point in of("P5") if point.rows in study.sizes()]
    noisy = [point for point in of("P6") if point.share]
    scored = len({point.rows for point in few}) / len(study.sizes())

    yield "P1", "probes found", _column(of("P1"), "found").mean()
    yield "P2", "probes found", _column(of("P2"), "found").mean()
    yield "P3", "steady values of k", _steady(study, of("P3"), lead)
    yield from (("P4", *figure) for figure in _speed(of("P4")))
    yield "P5", "order kept", scored * _order_kept(few)
    if few:
        yield "P5", "spread", _column(few, "spread").mean() / lead
    yield "P6", "order kept", _order_kept(noisy)
    yield "P6", "drift", _drifts(study, noisy).mean() / lead


def _column(points: list[Point], name: str) -> np.ndarray:
    return np.array([getattr(point, name) for point in points], dtype=float)


def _order_kept(points: list[Point]) -> float:
    """Where the features have no order, none can be lost."""
    return float(np.nan_to_num(_column(points, "agreement"), nan=1).mean()) if points else 0.0


def _drifts(study: Study, points: list[Point]) -> np.ndarray:
    """How far mean scores lie from the clean ones: conditions by features."""
    return np.abs(_column(points, "score").reshape(-1, len(study.names)) - study.clean)


def _steady(study: Study, points: list[Point], lead: float) -> float:
    """The share of the values of k that leave the scores and their order much as they were."""
    if not study.ks():
        return 1.0
    close = _drifts(study, points).max(axis=1) <= _STEADY_DRIFT * lead
    reordered = _column(points[:: len(study.names)], "agreement") < _STEADY_ORDER
    return np.sum(close & ~reordered) / len(study.ks())


def _speed(points: list[Point]) -> Iterator[tuple[str, float]]:
    """The power of the rows with which the last three times grow, and where that line meets 10,000 rows."""
    line = np.polyfit(np.log(_column(points[-3:], "rows")), np.log(_column(points[-3:], "seconds")), 1)
    yield "growth", line[0]
    yield "seconds at 10,000 rows", np.exp(line[1]) * 10_000 ** line[0]
