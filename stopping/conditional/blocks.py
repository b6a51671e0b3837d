"""A base fitted on one block of rows, and the sums of candidates on it."""

from typing import NamedTuple

import numpy as np
from attrs import field, frozen

from stopping.arrays import Array, Subset, mean_square, standardised
from stopping.cache import Cache
from stopping.conditional.adjustment import Adjustment
from stopping.conditional.fit import CANDIDATE_FUNCTIONS, Base, Candidates, Fit
from stopping.conditional.misfit import Guarded
from stopping.conditional.sums import Statistic, Sums
from stopping.conditional.tails import KNOWN, TILTS
from stopping.dependence.noise import Noise, Sum, White
from stopping.outcomes.protocol import Response, Score
from stopping.regression.basis import Basis
from stopping.regression.columns import Features
from stopping.regression.model import Model

INDEX_BINS, PRIOR_ROWS = 8, 20  # for the variance of errors; each bin starts with so many of the usual size
KEPT_CANDIDATES = 2  # of a base, in their guarded form: those that are being examined side by side


class Screened(NamedTuple):
    """Each statistic's sums for one response; and Σ score², which is `KNOWN` where the variance is."""

    sums: list[Sums | None]
    room: list[float]
    rows: float
    candidates: int
    scores: int

    @classmethod
    def of(cls, candidates: Candidates, statistics: tuple[Statistic, ...]) -> "Screened":
        scores, spare = candidates.fit.scores, max(candidates.fit.model.spare, 1)
        sums = [each.sums(candidates) if each.order in scores else None for each in statistics]
        known = (each.order in scores and scores[each.order].known for each in statistics)
        return cls(
            sums, [KNOWN if each else spare for each in known], spare, len(candidates.starts), len(scores)
        )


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

    @classmethod
    def of(cls, guarded: Guarded, statistic: Statistic, slopes: Array, df: float) -> "Along":
        fit = guarded.candidate.fit
        score = fit.scores[statistic.order]
        model, direction = guarded.cleared(statistic.direction(guarded.candidate, slopes), score.values)
        values = model.span.residual(score.values)
        total, information = float(values @ direction), float(direction @ direction) + 1e-300
        errors, spare = values - total / information * direction, max(model.spare - df, 1)
        cumulants = _cumulants(score, direction)
        implied = max(2 * cumulants[0] / TILTS[0] ** 2 / information, 1)  # a variance of 1 may be an average
        dispersion = implied if score.known else max(float(errors @ errors), 1e-14 * spare) / spare
        factor, dof = fit.noise.inflation(Sum(errors, direction, model.span, df, spare, model.metric.used))
        independent = isinstance(fit.noise, White)
        if model.metric.weights is not None:
            unevenness = _weighted_sandwich(values, errors, direction, spare) / (dispersion * information)
        elif score.known or (independent and not fit.base.features.groups):
            unevenness = 1.0
        else:
            unevenness = _unevenness(errors, direction, model, fit.index)
        variance = dispersion * information * factor * guarded.inflation
        return cls(
            total,
            information,
            variance,
            variance * max(1, 1 + (unevenness - 1) / max(factor, 1)),
            variance**2 / (KNOWN if score.known and independent else dof),
            float(values @ values),
            model.spare,
            cumulants,
        )


@frozen(eq=False)
class Given:
    """A base, and the responses of one part of the outcome, on one block of rows.

    Attributes:
        features: All those of the table.
        keeps: Whether it is kept between tasks. Those of many blocks would not fit in memory.
    """

    features: Features
    base: Base
    responses: tuple[Response, ...]
    noises: tuple[Noise, ...]
    weights: Array | None
    adjustment: Adjustment
    keeps: bool
    _fits: Cache[None, list[Fit]] = field(factory=Cache)
    _guarded: Cache[Subset, list[Guarded]] = field(factory=Cache)

    @property
    def fits(self) -> list[Fit]:
        pairs = zip(self.responses, self.noises, strict=True)
        return self._fits.once(
            None,
            lambda: [Fit.of(each, self.base, noise, self.weights, self.adjustment) for each, noise in pairs],
        )

    @property
    def nbytes(self) -> int:
        """Roughly, with what the fits cache."""
        basis, fits = self.base.basis.values, self._fits.get(None, ())
        copies = 1 + sum(0.7 + fit.model.metric.filters for fit in fits)
        return int(copies * basis.nbytes) + sum(12 * len(fit.model.design) * len(fit.index) for fit in fits)

    def screened(self, additions: list[Subset], statistics: tuple[Statistic, ...]) -> list[Screened]:
        """The sums of some candidates on each response."""
        batch = self.features.joined(additions).compact()
        basis = Basis.of(batch, CANDIDATE_FUNCTIONS)
        return [Screened.of(Candidates(batch, basis, fit, np.float32), statistics) for fit in self.fits]

    def guarded(self, addition: Subset) -> list[Guarded]:
        """One candidate on each response."""

        def make() -> list[Guarded]:
            candidate = self.features.joined([addition]).compact()
            basis = Basis.of(candidate, CANDIDATE_FUNCTIONS)
            return [Guarded.of(candidate, basis, fit) for fit in self.fits]

        return self._guarded.recent(addition, make, KEPT_CANDIDATES)


def _weighted_sandwich(scores: Array, errors: Array, direction: Array, spare: float) -> float:
    """Between Σ s²d², which a real effect inflates, and Σ e²d², which a few heavy rows deflate."""
    squares = direction**2
    return float(np.sqrt((scores**2 @ squares) * (errors**2 @ squares) * len(errors) / spare))


def _unevenness(errors: Array, direction: Array, model: Model, index: Array) -> float:
    """White's sandwich variance over the usual one, Σ e²d² / (mean e² · Σ d²), less its standard error.

    A direction on few rows fits their errors away. So e² is also replaced by its mean at a like index.
    """
    if (used := model.metric.used) is not None:
        errors, direction, index = errors[used], direction[used], index[used]
    e2, d2 = (values**2 / (mean_square(values) + 1e-300) for values in (errors, direction))
    bins = (INDEX_BINS * (standardised(index).clip(-2, 2) + 2) / 4).astype(np.intp)
    smoothed = (np.bincount(bins, e2) + PRIOR_ROWS) / (np.bincount(bins) + PRIOR_ROWS) @ np.bincount(bins, d2)
    return float(max(e2 @ d2 / len(e2) - np.sqrt(e2.var() * d2.var() / len(e2)), smoothed / len(e2)))


def _cumulants(score: Score, direction: Array) -> Array:
    if score.cumulant is None:
        return TILTS**2 * (direction @ direction) / 2
    return score.cumulant(TILTS[:, None] * direction)
