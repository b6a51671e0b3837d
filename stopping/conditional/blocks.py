"""The work on one block of rows, as tasks that can run anywhere."""

from typing import NamedTuple

import numpy as np
from attrs import field, frozen

from stopping.arrays import Array, mean_square
from stopping.conditional.adjustment import Adjustment
from stopping.conditional.fit import CANDIDATE_FUNCTIONS, Base, Candidates, Fit
from stopping.conditional.misfit import Guarded
from stopping.conditional.statistics import Statistic, Sums
from stopping.conditional.tails import KNOWN, TILTS
from stopping.dependence.noise import Noise, Sum, White
from stopping.outcomes.protocol import Response, Score
from stopping.regression.basis import Basis
from stopping.regression.columns import Features
from stopping.regression.model import Model


class Screened(NamedTuple):
    """Each statistic's sums for one response; and Σ score², which is `KNOWN` where the variance is."""

    sums: list[Sums | None]
    room: list[float]
    rows: float
    candidates: int
    scores: int


class Along(NamedTuple):
    """A sum U = Σ s·d along one direction d. Every field adds across blocks and responses."""

    total: float  # U
    information: float  # Σ d²
    variance: float  # of U, allowing for dependent rows
    uneven: float  # the same, allowing too for errors that are larger where d is
    uncertainty: float  # variance² / its degrees of freedom, for Satterthwaite's rule
    size: float  # Σ s²
    spare: float  # the residual degrees of freedom
    cumulants: Array  # K(t) at `TILTS`


@frozen(eq=False)
class Given:
    """A base, and the responses of one part of the outcome, on one block of rows.

    Attributes:
        keeps: Whether the fits are kept between tasks. Those of many blocks would not fit in memory.
    """

    base: Base
    responses: tuple[Response, ...]
    noises: tuple[Noise, ...]
    weights: Array | None
    adjustment: Adjustment
    keeps: bool
    _fits: list[Fit] = field(factory=list)
    _guarded: dict[Features, list[Guarded]] = field(factory=dict)

    @property
    def fits(self) -> list[Fit]:
        pairs = zip(self.responses, self.noises, strict=True)
        fits = self._fits or [
            Fit.of(each, self.base, noise, self.weights, self.adjustment) for each, noise in pairs
        ]
        self._fits[:] = fits if self.keeps else []
        return fits

    @property
    def nbytes(self) -> int:
        """Roughly, with what the fits cache."""
        return sum(
            24 * len(fit.model.design) * len(fit.index) + 4 * self.base.basis.values.nbytes
            for fit in self._fits
        )

    def guarded(self, candidate: Features) -> list[Guarded]:
        """The candidate on each response. The last one asked for is kept."""
        if (found := self._guarded.get(candidate)) is None:
            basis = Basis.of(candidate, CANDIDATE_FUNCTIONS)
            found = [Guarded.of(candidate, basis, fit) for fit in self.fits]
            self._guarded.clear()
            self._guarded.update({candidate: found} if self.keeps else {})
        return found


@frozen(eq=False)
class Screen:
    """The sums of batches of candidates, for every response. If `guarded`, a batch is one candidate."""

    given: Given
    batches: list[Features]
    statistics: tuple[Statistic, ...]
    guarded: bool = False

    def run(self) -> list[list[Screened]]:
        if self.guarded:
            return [
                [self._sums(each.candidate) for each in self.given.guarded(batch)] for batch in self.batches
            ]
        fits, answers = self.given.fits, []
        for batch in self.batches:
            basis = Basis.of(batch, CANDIDATE_FUNCTIONS)
            answers.append([self._sums(Candidates(batch, basis, fit, np.float32)) for fit in fits])
        return answers

    def _sums(self, candidates: Candidates) -> Screened:
        scores, spare = candidates.fit.scores, max(candidates.fit.model.spare, 1)
        sums = [each.sums(candidates) if each.order in scores else None for each in self.statistics]
        known = (each.order in scores and scores[each.order].known for each in self.statistics)
        return Screened(
            sums, [KNOWN if each else spare for each in known], spare, len(candidates.starts), len(scores)
        )


@frozen(eq=False)
class Measure:
    """The sum of one candidate along the direction of some slopes, for each response that has any."""

    given: Given
    candidate: Features
    statistic: Statistic
    slopes: dict[int, Array]
    df: float

    def run(self) -> list[Along]:
        guarded = self.given.guarded(self.candidate)
        return [
            self._along(guarded[response], slopes)
            for response, slopes in self.slopes.items()
            if self.statistic.order in guarded[response].candidate.fit.scores
        ]

    def _along(self, guarded: Guarded, slopes: Array) -> Along:
        fit = guarded.candidate.fit
        score = fit.scores[self.statistic.order]
        model, direction = guarded.cleared(self.statistic.direction(guarded.candidate, slopes), score.values)
        values = model.span.residual(score.values)
        total, information = float(values @ direction), float(direction @ direction) + 1e-300
        errors, spare = values - total / information * direction, max(model.spare - self.df, 1)
        dispersion = 1.0 if score.known else max(float(errors @ errors), 1e-14 * spare) / spare
        factor, dof = fit.noise.inflation(Sum(errors, direction, model.span, self.df, spare))
        independent = isinstance(fit.noise, White)
        if model.metric.weights is not None:
            unevenness = _weighted_sandwich(values, errors, direction, spare) / (dispersion * information)
        elif score.known or (independent and not fit.base.features.groups):
            unevenness = 1.0
        else:
            unevenness = _unevenness(errors, direction, model)
        variance = dispersion * information * factor
        return Along(
            total,
            information,
            variance,
            variance * max(1, 1 + (unevenness - 1) / max(factor, 1)),
            variance**2 / (KNOWN if score.known and independent else dof),
            float(values @ values),
            model.spare,
            _cumulants(score, direction),
        )


def _weighted_sandwich(scores: Array, errors: Array, direction: Array, spare: float) -> float:
    """Between Σ s²d², which a real effect inflates, and Σ e²d², which a few heavy rows deflate."""
    squares = direction**2
    return float(np.sqrt((scores**2 @ squares) * (errors**2 @ squares) * len(errors) / spare))


def _unevenness(errors: Array, direction: Array, model: Model) -> float:
    """White's sandwich variance over the usual one, Σ e²d² / (mean e² · Σ d²), less its standard error."""
    if (used := model.metric.used) is not None:
        errors, direction = errors[used], direction[used]
    e2, d2 = (values**2 / (mean_square(values) + 1e-300) for values in (errors, direction))
    return float(e2 @ d2 / len(e2) - np.sqrt(e2.var() * d2.var() / len(e2)))


def _cumulants(score: Score, direction: Array) -> Array:
    if score.cumulant is None:
        return TILTS**2 * (direction @ direction) / 2
    return score.cumulant(TILTS[:, None] * direction)
