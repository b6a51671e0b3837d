"""Shares between 0 and 1 in weighted rows, as are proportions with their trials.

They are fitted by logistic regression with an estimated dispersion, which needs no whole counts, so the scale
of the weights means nothing (Wedderburn, "Quasi-likelihood functions, generalized linear models, and the
Gauss-Newton method").
"""

import numpy as np
from attrs import evolve, frozen

from stopping.arrays import Array, Indices
from stopping.outcomes.classes import Binary
from stopping.outcomes.number import Number
from stopping.outcomes.protocol import LOCATION, Outcome, Part, Score, Setting
from stopping.regression.model import Model

LOGISTIC_SHARE = 0.7  # of alpha; the rest goes to the shares as plain numbers


def weighted_parts(outcome: Outcome) -> tuple[Part, ...]:
    """The hypotheses to test where rows have weights."""
    parts, values = outcome.parts(), outcome.values
    if not (isinstance(outcome, Number) and 0 <= values.min() <= values.max() <= 1 and (values % 1).any()):
        return parts
    plain = (evolve(part, share=part.share * (1 - LOGISTIC_SHARE)) for part in parts)
    return Part((Proportion(Binary(values, np.ones(len(values), bool))),), LOGISTIC_SHARE), *plain


@frozen(eq=False)
class Proportion:
    """A response whose variance is μ(1 − μ) times an unknown constant."""

    mean: Binary

    @property
    def values(self) -> Array:
        return self.mean.values

    def take(self, rows: Indices) -> "Proportion":
        return Proportion(self.mean.take(rows))

    def fitted(self, setting: Setting) -> tuple[Model, dict[int, Score]]:
        model, _ = self.mean.fitted(setting)
        return model, {LOCATION: Score.estimated(model.residual, model)}
