"""Noise in time: an autoregression, filtered out as by Cochrane and Orcutt; and cycles."""

from functools import cached_property

import numpy as np
from attrs import evolve, frozen

from stopping.arrays import Array, Indices
from stopping.dependence.noise import Inflation, Neighbours, Sum, bartlett, filtered

MOST_LAGS = 12  # of the autoregression
BARTLETT_LAGS = 40  # over which what it leaves is measured
SMOOTHINGS = (0, 0.2, 0.4, 0.55, 0.7, 0.8)  # θ of a local level
UNIT_ROOT = 8.0  # about the 5% point of Dickey and Fuller's likelihood ratio, with a constant
DAY = 86_400.0
CALENDAR = np.array([DAY, 7 * DAY, 365.2425 * DAY])  # periods, in seconds
HARMONICS = 3
MOST_CYCLES = 12


@frozen(eq=False)
class Timeline:
    """Rows in order of time, in one run or in one for each unit.

    Attributes:
        order: The rows, run by run.
        position: For each row, how many of its run come before it.
    """

    order: Indices
    position: Indices

    @classmethod
    def of(cls, rows: int, clock: Array | None, units: Indices | None) -> "Timeline":
        runs = np.zeros(rows, np.intp) if units is None else units
        order = np.lexsort((runs,) if clock is None else (clock, runs))
        position = np.empty(rows, np.intp)
        position[order] = np.arange(rows) - np.searchsorted(runs[order], runs[order])
        return cls(order, position)

    @cached_property
    def place(self) -> Indices:
        """Where each row stands in `order`."""
        return np.argsort(self.order)

    def earlier(self, lags: int, *, padded: bool = False) -> Neighbours:
        """The rows 1 to `lags` steps back. Before a run's start: its first row if `padded`, else the row itself."""
        steps = np.arange(1, lags + 1)[:, None]
        back = np.minimum(steps, self.position) if padded else steps * (steps <= self.position)
        return self.order[self.place - back].astype(np.int32)

    @cached_property
    def neighbours(self) -> Neighbours:
        return self.earlier(int(np.clip(min(len(self.order) // 10, self.position.max()), 1, BARTLETT_LAGS)))

    def autoregression(self, residual: Array) -> tuple[float, ...]:
        """Least squares on as many lags as the Bayesian information criterion allows, or a local level.

        A random walk seen through noise has the coefficients (1 − θ) θᵏ (Muth, "Optimal properties of
        exponentially weighted forecasts"). Least squares understates persistence, and whatever it leaves in
        makes spurious correlations, so the walk is taken unless it fits clearly worse.
        """
        most = int(min(MOST_LAGS, len(residual) // 10, 2 * np.median(self.position) // 3))
        centred = residual - residual.mean()
        windows = np.vstack([centred, centred[self.earlier(most)]])[:, self.position >= most]
        gram, n = windows @ windows.T + 1e-12 * np.eye(most + 1), windows.shape[1]

        if (
            runs := np.count_nonzero(self.position == 0)
        ) > 1:  # put back what taking out their means took (Nickell)
            gram += gram[0, 0] / max(len(residual) / runs - 1, 1)

        def deviance(ar: Array) -> float:
            weights = np.r_[1, -ar]
            return float(n * np.log(max(weights @ gram[: len(weights), : len(weights)] @ weights, 1e-12)))

        fits = [np.linalg.solve(gram[1:end, 1:end], gram[0, 1:end]) for end in range(1, most + 2)]
        best = min(fits, key=lambda ar: deviance(ar) + np.log(n) * len(ar))
        if len(best):
            decays = [(theta ** np.arange(most))[: 1 if theta == 0 else most] for theta in SMOOTHINGS]
            walk = min((decay / decay.sum() for decay in decays), key=deviance)
            if deviance(walk) < deviance(best) + np.log(n) * (len(best) - 1) + UNIT_ROOT:
                best = walk
        return tuple(best.tolist())


@frozen(eq=False)
class Serial:
    """vₜ − Σ arₖ vₜ₋ₖ is white. If `fixed`, the coefficients were given, and are not estimated again."""

    timeline: Timeline
    ar: tuple[float, ...]
    fixed: bool = False
    owner: int | None = None  # the column that holds the time

    @cached_property
    def _filter(self) -> tuple[Neighbours, Array]:
        weights = np.tile(np.r_[1, -np.array(self.ar)], (len(self.timeline.order), 1))
        return self.timeline.earlier(len(self.ar), padded=True).T.copy(), weights

    def whiten(self, values: Array) -> Array:
        return filtered(values, *self._filter) if self.ar else values

    def dimensions(self, rows: int) -> int:
        return rows

    def inflation(self, total: Sum) -> Inflation:
        neighbours = self.timeline.neighbours
        return bartlett(total, neighbours, 2 * np.linspace(1, 0.5, len(neighbours)))

    def refitted(self, residual: Array) -> "Serial":
        return self if self.fixed else evolve(self, ar=self.timeline.autoregression(residual))


def calendar_cycles(seconds: Array) -> Array:
    """The frequencies of the day, the week and the year, with harmonics, that these instants can show."""
    distinct = np.unique(seconds[~np.isnan(seconds)])
    if len(distinct) < 8:
        return np.empty(0)
    step = np.quantile(np.diff(distinct), 0.1)
    periods = CALENDAR[1.5 * CALENDAR < np.ptp(distinct)]
    frequencies = (np.arange(1, HARMONICS + 1) / periods[:, None]).ravel()
    return frequencies[frequencies * step < 0.51]


def spectral_peaks(times: Array, values: Array) -> Array:
    """The frequencies at which the periodogram stands out of its surroundings, by Fisher's test.

    Ordinates are exponential about the spectrum, which a running median estimates, so the largest of m seldom
    passes log m + 4 times it. Times are rounded to their usual step.
    """
    from scipy.ndimage import maximum_filter1d, median_filter

    steps = np.diff(np.unique(times))
    if len(steps) < 20 or np.ptp(times) > 20 * len(times) * (step := np.median(steps)):
        return np.empty(0)
    slots = np.rint((times - times.min()) / step).astype(np.intp)
    regular = np.bincount(slots, values - np.polyval(np.polyfit(slots, values, 1), slots))
    n, fine = len(regular), 16  # padding with zeros places a peak between the Fourier frequencies
    power = np.abs(np.fft.rfft(regular * np.hanning(n + 2)[1:-1] ** 0.5, fine * n)) ** 2
    spectrum = np.repeat(median_filter(power[::fine], 25, mode="mirror"), fine)[: len(power)] / np.log(2)
    ratios = power / (spectrum + 1e-6 * power.max() + 1e-300)
    ratios[(power < maximum_filter1d(power, 6 * fine)) | (np.arange(len(power)) < 4 * fine)] = 0
    peaks = np.argsort(-ratios)[:MOST_CYCLES]
    return peaks[ratios[peaks] > np.log(n / 2) + 4] / (fine * n * step)
