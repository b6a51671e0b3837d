"""From some columns and an outcome to the effect of each."""

from collections.abc import Sequence

import numpy as np
from attrs import evolve, frozen
from numpy.typing import ArrayLike

from stopping.dependence.rows import Independent, Rows
from stopping.effects.additive import Additive
from stopping.effects.descriptions import Description
from stopping.effects.design import Design
from stopping.effects.interactions import with_pairs, with_triples
from stopping.effects.likelihoods import Cox, Gaussian
from stopping.effects.profiles import Profiles
from stopping.effects.responses import Response, responses, sample
from stopping.effects.shapes import CLEAR
from stopping.effects.values import ColumnEffect, Effects
from stopping.outcomes.classes import Classes
from stopping.outcomes.protocol import Outcome
from stopping.outcomes.several import as_outcome
from stopping.outcomes.survival import Survival

SIGMA_PER_DEVIATION = np.sqrt(np.pi / 2)  # of a normal distribution
EVENT_WORTH = 0.2  # of a yes or no, in numbers, for telling the shape of a curve
SOME_SPREAD = 3.0  # standard errors of a change of spread, for a column that shows nothing else
SPREAD_AHEAD = 1.75  # times those of its faint effect on the mean, if it has one
ROWS_PER_VARIANCE = (
    3  # a log odds or log hazard of 1 is about as large an effect as a slope of 1/√3 deviations
)


def estimate_effects(
    X: ArrayLike,
    y: ArrayLike | Outcome,
    *,
    categorical: Sequence[int] = (),
    weights: ArrayLike | None = None,
    rows: Rows = Independent(),  # noqa: B008
    origins: Sequence[int] = (),
    level: int | None = None,
    seed: int = 0,
) -> Effects:
    """The effect of each column of `X` on one outcome, from an additive model with interactions.

    Args:
        X: Rows by the selected columns, with NaN for gaps.
        y: Numbers, or an outcome of one target.
        categorical: The columns that hold level codes.
        weights: Positive sampling weights, on any scale.
        rows: How the rows relate to each other.
        origins: The numbers by which `rows` knows these columns. A column that holds the time, or names the
            groups, gets the trend or the offsets that would otherwise count as noise.
        level: Of two classes, the one whose probability is described; by default the higher code.
        seed: Decides which rows of a long table are used.

    >>> rng = np.random.default_rng(0)
    >>> X = rng.uniform(0, 1, (1000, 2))
    >>> found = estimate_effects(X, 10 * X[:, 0] + np.sin(3 * X[:, 1]) + 0.1 * rng.normal(size=1000))
    >>> [(each.shape, round(each.size)) for each in found.columns]
    [('rises', 9), ('bends', 1)]
    """
    outcome, table = as_outcome(y), np.asarray(X, float)
    given = np.ones(len(outcome)) if weights is None else np.asarray(weights, float)
    chosen, stands_for = sample(outcome, rows, np.random.default_rng([seed, 15]))
    if len(chosen) < len(outcome):
        table, outcome, rows = table[chosen], outcome.take(chosen), rows.take(chosen)
    shares, worth = given[chosen] * stands_for, EVENT_WORTH if isinstance(outcome, Classes | Survival) else 1
    design = Design.of(table.T, categorical, rows, origins, worth)
    fits = [_Fit.of(design, response) for response in responses(outcome, shares / shares.mean(), level)]
    by_column = zip(*(fit.descriptions for fit in fits), strict=True)
    left, whole = np.sum([fit.variation(design.trends) for fit in fits], axis=0)
    effective = float(given.sum() ** 2 / (given @ given))  # Kish's number of rows
    if groups := design.flat_groups(fits[0].response.likelihood):
        effective = min(effective, groups * len(given) / len(chosen))
    return Effects(
        fits[0].response.scale,
        tuple(fits[0].with_spreads(design, [_largest(own) for own in by_column])),
        float(np.clip(1 - left / max(whole, 1e-300), 0, 1)),
        fits[0].noise / effective**0.5,
        max(fit.worth for fit in fits) * effective,
        len(chosen),
    )


def _largest(descriptions: Sequence[Description]) -> ColumnEffect:
    """Of a column's effects on several classes. A clear main effect comes before one that is only joint."""
    clear = [each for each in descriptions if each.reading.z >= CLEAR]
    if clear and not any(each.sets for each in descriptions if each not in clear):
        return max(clear, key=lambda each: each.reading.size).effect()
    return max((each.effect() for each in descriptions), key=lambda effect: (effect.clear, effect.size))


@frozen(eq=False)
class _Fit:
    """The model of one response, with the interactions that it needs."""

    response: Response
    model: Additive
    descriptions: list[Description]

    @classmethod
    def of(cls, design: Design, response: Response) -> "_Fit":
        def described(model: Additive) -> _Fit:
            profiles, columns = design.profiles(model), range(len(design.variables))
            return cls(
                response, model, [Description.of(response, profiles, j, j == design.clock) for j in columns]
            )

        mains = design.fitted(response.likelihood)
        clusters = design.clusters_for(mains)
        fit = described(with_pairs(mains, design.variables, clusters))
        richer = with_triples(fit.model, design.variables, fit.idle, clusters)
        return fit if richer is fit.model else described(richer)

    @property
    def idle(self) -> list[int]:
        return [each.column for each in self.descriptions if each.idle]

    def with_spreads(self, design: Design, effects: list[ColumnEffect]) -> list[ColumnEffect]:
        """An idle column may move a number's standard deviation, which is fitted as √(π/2) · E|residual|."""
        likelihood, idle = self.model.likelihood, self.idle
        if not (idle and likelihood.linear):
            return effects
        residual = likelihood.observed - self.model.index
        deviations = Gaussian(SIGMA_PER_DEVIATION * np.abs(residual - residual.mean()), likelihood.weights)
        model = Additive.of(
            deviations, design.blocks, {j: each.codes for j, each in self.model.levels.items()}
        )
        profiles = Profiles(model, design.variables, model.covariance(design.clusters, sandwich=True))
        spreads = {j: Description.of(evolve(self.response, centre=0.0), profiles, j) for j in idle}
        bars = {j: max(SOME_SPREAD, SPREAD_AHEAD * self.descriptions[j].reading.z) for j in idle}
        return [
            spreads[j].as_spread() if j in idle and spreads[j].reading.z > bars[j] else effect
            for j, effect in enumerate(effects)
        ]

    def variation(self, trends: int) -> tuple[float, float]:
        """What is left and what there was: squared errors, adjusted for the degrees of freedom.

        For survival it is the variance of the log time, in a Weibull model with this index (Kent and
        O'Quigley, "Measures of dependence for censored survival data"). Trends earn no credit.
        """
        model, likelihood, n = self.model, self.model.likelihood, len(self.model.index)
        shares = likelihood.weights / n
        index = model.index - model.coefficients[1 : 1 + trends] @ model.terms[1 : 1 + trends]
        if isinstance(likelihood, Cox):
            chance = model.freedom / max(float(likelihood.response.event @ likelihood.weights), 1)
            return np.pi**2 / 6, np.pi**2 / 6 + max(float((index - index @ shares) ** 2 @ shares) - chance, 0)
        errors, deviations = likelihood.moments(index)[0] / likelihood.weights, likelihood.observed
        left, whole = (float((each - each @ shares) ** 2 @ shares) for each in (errors, deviations))
        return left * (n - 1) / max(n - model.freedom, 1), whole

    @property
    def noise(self) -> float:
        """The standard error of a further slope, from one row, on the scale of the effects."""
        if self.model.likelihood.linear:
            return self.response.unit * self.model.dispersion**0.5
        variance = float(self.model.likelihood.moments(self.model.index)[1].mean())
        return variance ** (0.5 if self.response.scale == "probability" else -0.5)

    @property
    def worth(self) -> float:
        """That of one row, in rows of a numeric target."""
        likelihood = self.model.likelihood
        if likelihood.linear:
            return 1.0
        variances = likelihood.moments(np.full(len(likelihood.weights), likelihood.start))[1]
        return ROWS_PER_VARIANCE * float(variances.mean())
