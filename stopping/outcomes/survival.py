"""A right-censored time.

It is fitted by Cox's model ("Regression models and life-tables"), with Breslow's baseline hazard Λ₀. The
score for the level of the hazard is the martingale residual δ − Λ₀(t) exp(η), whose variance is Λ₀(t) exp(η).
A second score weights each moment by its rank among the events, and so finds hazards that cross (Grambsch and
Therneau, "Proportional hazards tests and diagnostics based on weighted residuals").
"""

from functools import partial
from typing import ClassVar

import numpy as np
from attrs import field, frozen

from stopping.arrays import Array, Indices
from stopping.outcomes.protocol import LOCATION, SPREAD, Part, Score, Setting, finite_column
from stopping.regression.model import Model

LARGEST_LOG_HAZARD = 20.0


@frozen(eq=False)
class Survival:
    """Times to an event, or to the end of observation. Censoring may depend on the features.

    Attributes:
        time: For each row, when it was last observed.
        event: 1 or true where the event happened then; 0 or false where the row was censored.
    """

    time: Array = field(converter=finite_column)
    event: Array = field(converter=finite_column)

    def __attrs_post_init__(self) -> None:
        if self.event.shape != self.time.shape or not np.isin(self.event, (0, 1)).all():
            raise ValueError("event must be true or false for each time.")

    @property
    def values(self) -> Array:
        """The times."""
        return self.time

    def __len__(self) -> int:
        return len(self.time)

    def take(self, rows: Indices) -> "Survival":
        """The same on some rows."""
        return Survival(self.time[rows], self.event[rows])

    def parts(self) -> tuple[Part, ...]:
        """The hypotheses to test."""
        return (Part((Hazard(np.unique(self.time, return_inverse=True)[1], self.event),)),)


@frozen(eq=False)
class Hazard:
    """A response of events, each row with the rank of its time among the distinct times."""

    ranks: Indices
    event: Array
    may_be_filtered: ClassVar[bool] = False  # a row's weight depends on its outcome, so mixing rows is biased

    @property
    def values(self) -> Array:
        return self.moments(np.zeros(len(self.event)), None)[0]

    def take(self, rows: Indices) -> "Hazard":
        return Hazard(self.ranks[rows], self.event[rows])

    def _baseline(self, index: Array, weights: Array | None) -> tuple[Array, Array, Array]:
        """exp(η) for each row; and at each time, the events and the step dΛ₀ = events / Σ at risk exp(η)."""
        risk = np.exp((index - index.mean()).clip(-LARGEST_LOG_HAZARD, LARGEST_LOG_HAZARD))
        weight = 1.0 if weights is None else weights
        events = np.bincount(self.ranks, self.event * weight).astype(float)
        return risk, events, events / np.cumsum(np.bincount(self.ranks, risk * weight)[::-1])[::-1]

    def moments(self, index: Array, weights: Array | None) -> tuple[Array, Array]:
        risk, _, steps = self._baseline(index, weights)
        expected = risk * np.cumsum(steps)[self.ranks]
        return self.event - expected, expected + 1e-200

    def fitted(self, setting: Setting) -> tuple[Model, dict[int, Score]]:
        model = setting.adjust(Model.likelihood(self.moments, setting.design, setting.metric, np.zeros(1)))
        weights = setting.metric.weights
        risk, events, steps = self._baseline(model.index, weights)
        expected = self.moments(model.index, weights)[1]
        level = Score(model.residual, True, partial(_cumulant, expected))
        lateness = (np.cumsum(events) - events / 2) / max(events.sum(), 1e-300) - 0.5
        trend = self.event * lateness[self.ranks] - risk * np.cumsum(lateness * steps)[self.ranks]
        variance = (
            risk @ np.cumsum(lateness**2 * steps)[self.ranks] / expected.sum()
        )  # ∫ lateness² dΛ, on average
        change = model.span.residual(model.working(trend / expected)) / np.sqrt(variance + 1e-300)
        sides = []
        for sign in (-1, 1):  # an early event pulls the sum down, and a late one up
            size = np.maximum(sign * lateness, 0)
            second, third = (risk * np.cumsum(size**k * steps)[self.ranks] + 1e-50 for k in (2, 3))
            rate = second**3 / third**2
            sides.append((rate, sign * np.sqrt(second / np.maximum(expected, 1e-12) / (variance + 1e-50))))
        return model, {LOCATION: level, SPREAD: Score(change, True, partial(_two_sided_cumulant, sides))}


def _two_sided_cumulant(sides: list[tuple[Array, Array]], x: Array) -> Array:
    """That of two counting processes, each with its rate and its signed standard deviation for each row."""
    return np.sum([_cumulant(rate, x * deviation) for rate, deviation in sides], axis=0)


def _cumulant(expected: Array, x: Array) -> Array:
    """Σ Λ(eᵗ − 1 − t), at t = x / √Λ: that of a counting process."""
    t = (x / np.sqrt(np.maximum(expected, 1e-12))).clip(-600, 600)
    return (np.expm1(t) - t) @ expected
