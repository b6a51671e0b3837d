"""From the profiles of a model to the effect of each column, in the target's units."""

from functools import cached_property
from itertools import product

import numpy as np
from attrs import evolve, frozen

from stopping.arrays import Indices, Subset
from stopping.effects.profiles import Profile, Profiles
from stopping.effects.responses import Response
from stopping.effects.shapes import CLEAR, FAINT, Reading, read
from stopping.effects.terms import Variable
from stopping.effects.values import ColumnEffect, Surface

BAND = 1.96  # standard errors, for 95% at each point
OVERSHADOWED = 0.1  # a main effect under this share of the effect given its partners counts as none
DOUBTFUL = 0.35  # and under this share, if it is not clear
LARGE = 1.0  # standard deviations of the target
MOST_LINES = 5  # in the picture of an interaction


@frozen(eq=False)
class Description:
    """One column's profile in one model, and its reading."""

    response: Response
    profiles: Profiles
    column: int
    profile: Profile
    reading: Reading

    @classmethod
    def of(cls, response: Response, profiles: Profiles, column: int, is_clock: bool = False) -> "Description":
        """A large course over time is a plain fact about the table, even if a random walk could make it."""
        profile, variable = profiles.of(column), profiles.variables[column]
        reading = read(profile, variable.grid[profile.points], variable.category)
        if is_clock and response.likelihood.linear and reading.size > LARGE:
            reading = evolve(reading, z=max(reading.z, CLEAR))
        return cls(response, profiles, column, profile, reading)

    @cached_property
    def sets(self) -> list[Subset]:
        """The interactions that it is part of."""
        held = (block.variables for block in self.profiles.model.blocks)
        return list(dict.fromkeys(each for each in held if len(each) > 1 and self.column in each))

    @property
    def idle(self) -> bool:
        """Whether it has neither a clear effect nor a partner."""
        return self.reading.z < CLEAR and not self.sets

    def effect(self) -> ColumnEffect:
        response, variable = self.response, self.profiles.variables[self.column]
        means, values = self.profile.means, variable.grid[self.profile.points]
        reach = BAND * np.sqrt(np.maximum(self.profile.covariance.diagonal(), 0))
        low, high = means - reach, means + reach
        if response.scale == "probability":  # symmetric in the log odds, so that it stays between 0 and 1
            inside = means.clip(1e-9, 1 - 1e-9)
            factor = np.exp(np.minimum(reach / (inside * (1 - inside)), 30))
            low, high = (inside / (inside + (1 - inside) * each) for each in (factor, 1 / factor))
        means, low, high = response.centre + response.unit * np.array([means, low, high])
        shape, size, clear = self.reading.shape, self.reading.size * response.unit, self.reading.z > FAINT
        surfaces, seen = tuple(map(self._surface, self.sets)), ~np.isnan(values) | variable.category
        joint = max((np.ptp(each.means[:, seen], axis=1).max() for each in surfaces), default=0.0)
        negligible = size < (OVERSHADOWED if self.reading.z >= CLEAR else DOUBTFUL) * joint
        if surfaces and (negligible or not clear):
            shape, size, clear = "joint", joint, True
        return ColumnEffect(
            shape, float(size), bool(clear), response.level, values, means, low, high, surfaces
        )

    def as_spread(self) -> ColumnEffect:
        """Where the model is one of the standard deviation."""
        return evolve(self.effect(), shape="spread")

    def _surface(self, columns: Subset) -> Surface:
        variables, points = self.profiles.variables, self.profile.points
        partners = tuple(j for j in columns if j != self.column)
        lines = np.array(list(product(*(_held(variables[j], alone=len(partners) == 1) for j in partners))))
        places = dict(zip(partners, lines.T, strict=True))
        settings = {j: np.repeat(each, len(points)) for j, each in places.items()}
        means = self.profiles.at({self.column: np.tile(points, len(lines)), **settings})
        return Surface(
            (self.column, *partners),
            np.column_stack([variables[j].grid[each] for j, each in places.items()]),
            self.response.centre + self.response.unit * means.reshape(len(lines), -1),
        )


def _held(partner: Variable, *, alone: bool) -> Indices:
    """The places in its grid at which a partner is held: low, middle and high, or its commonest levels."""
    if partner.counts is not None:
        return np.sort(np.argsort(-partner.counts, kind="stable")[: MOST_LINES if alone else 2])
    last = np.count_nonzero(~np.isnan(partner.grid)) - 1
    return np.array([0, last // 2, last] if alone and last > 1 else [0, last])
