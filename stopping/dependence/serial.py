"""Noise in time: an autoregression, filtered out as by Cochrane and Orcutt; and cycles."""

from functools import cached_property

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from stopping.arrays import Array, Indices, compiled, group_sums, stacked, standardised
from stopping.dependence.noise import Inflation, Neighbours, Sum, autocorrelated

MOST_LAGS = 12  # of the autoregression
BARTLETT_LAGS = 40  # over which what it leaves is measured
SMOOTHINGS = (0, 0.2, 0.4, 0.55, 0.7, 0.8)  # θ of a local level
UNIT_ROOT = 8.0  # about the 5% point of Dickey and Fuller's likelihood ratio, with a constant
DAY = 86_400.0
CALENDAR = np.array([DAY, 7 * DAY, 365.2425 * DAY])  # periods, in seconds
HARMONICS = 3
MOST_CYCLES = 12
PADDING = 12  # with zeros, which places a peak between the Fourier frequencies
SHARED_CYCLE = 1.5  # times the spectrum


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
        """The rows 1 to `lags` steps back. Before a run: its first row if `padded`, else the row itself."""
        steps = np.arange(1, lags + 1)[:, None]
        back = np.minimum(steps, self.position) if padded else steps * (steps <= self.position)
        return self.order[self.place - back].astype(np.int32)

    @cached_property
    def neighbours(self) -> Neighbours:
        return self.earlier(int(np.clip(min(len(self.order) // 10, self.position.max()), 1, BARTLETT_LAGS)))

    def autoregression(self, residual: Array, trending: bool) -> tuple[float, ...]:
        """Least squares on as many lags as the Bayesian information criterion allows, or a local level.

        A random walk seen through noise has the coefficients (1 − θ) θᵏ (Muth, "Optimal properties of
        exponentially weighted forecasts"). Least squares understates persistence, and whatever it leaves in
        makes spurious correlations, so the walk is taken unless it fits clearly worse; and far worse, if
        a trend has been taken out, which may have been its larger part.
        """
        most = int(min(MOST_LAGS, len(residual) // 10, 2 * np.median(self.position) // 3))
        centred = residual - residual.mean()
        windows = np.vstack([centred, centred[self.earlier(most)]])[:, self.position >= most]
        gram, n = windows @ windows.T + 1e-12 * np.eye(most + 1), windows.shape[1]

        gram += 1e-10 * gram[0, 0] * np.eye(most + 1)
        if (
            runs := np.count_nonzero(self.position == 0)
        ) > 1:  # put back what taking out their means took (Nickell)
            gram += gram[0, 0] / max(len(residual) / runs - 1, 1)

        def deviance(ar: Array) -> float:
            weights = np.r_[1, -ar]
            return float(n * np.log(max(weights @ gram[: len(weights), : len(weights)] @ weights, 1e-12)))

        fits = [np.linalg.solve(gram[1:end, 1:end], gram[0, 1:end]) for end in range(1, most + 2)]
        best = min(fits, key=lambda ar: deviance(ar) + np.log(n) * len(ar))
        if len(best) or (trending and most):
            decays = [(theta ** np.arange(most))[: 1 if theta == 0 else most] for theta in SMOOTHINGS]
            walk = min((decay / decay.sum() for decay in decays), key=deviance)
            if deviance(walk) < deviance(best) + np.log(n) * (len(best) - 1) + UNIT_ROOT * (
                3 if trending else 1
            ):
                best = walk
        return tuple(best.tolist())


@compiled
def _innovations(values: Array, ar: Array, rows: NDArray[np.uint32], places: NDArray[np.uint32]) -> Array:
    out, series, left = np.empty_like(values), np.empty(len(rows)), np.empty(len(rows))
    for t in range(len(values)):
        for i, row in enumerate(rows):
            series[i] = left[i] = values[t, row]
        for lag in range(1, len(ar) + 1):
            later, weight = left[lag:], ar[lag - 1]
            for i in range(len(later)):
                later[i] -= weight * series[i]
        for i, place in enumerate(places):
            out[t, i] = left[place]
    return out


@frozen(eq=False)
class Serial:
    """vₜ − Σ arₖ vₜ₋ₖ is white. If `fixed`, the coefficients were given, and are not estimated again."""

    timeline: Timeline
    ar: tuple[float, ...]
    fixed: bool = False
    trending: bool = False  # whether a smooth trend is the larger part of the response
    owner: int | None = None  # the column that holds the time

    @cached_property
    def _padded(self) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
        """The rows in order, with the first of each run repeated before it; and each row's place in that."""
        order = self.timeline.order
        repeats = 1 + len(self.ar) * (self.timeline.position[order] == 0)
        places = (np.cumsum(repeats) - 1)[self.timeline.place]
        return np.repeat(order, repeats).astype(np.uint32), places.astype(np.uint32)

    @property
    def _filter(self) -> tuple[Neighbours, Array]:
        """The same filter as the parents of each row, and the weights of it and them."""
        weights = np.tile(np.r_[1, -np.array(self.ar)], (len(self.timeline.order), 1))
        return self.timeline.earlier(len(self.ar), padded=True).T, weights

    def whiten(self, values: Array) -> Array:
        if not self.ar:
            return values
        return _innovations(stacked(values), np.array(self.ar), *self._padded).reshape(values.shape)

    def dimensions(self, rows: int) -> int:
        return rows

    def inflation(self, total: Sum) -> Inflation:
        return autocorrelated(total, self.timeline.neighbours, sides=2)

    def refitted(self, residual: Array) -> "Serial":
        return self if self.fixed else evolve(self, ar=self.timeline.autoregression(residual, self.trending))


def calendar_cycles(seconds: Array) -> Array:
    """The frequencies of the day, the week and the year, with harmonics, that these instants can show."""
    distinct = np.unique(seconds[~np.isnan(seconds)])
    if len(distinct) < 8:
        return np.empty(0)
    step = np.quantile(np.diff(distinct), 0.1)
    periods = CALENDAR[np.ptp(distinct) > 1.5 * CALENDAR]
    frequencies = (np.arange(1, HARMONICS + 1) / periods[:, None]).ravel()
    return frequencies[frequencies * step < 0.51]


def spectral_peaks(times: Array, y: Array, columns: Array) -> Array:
    """The frequencies at which y's periodogram stands out of its surroundings, by Fisher's test.

    Ordinates are exponential about the spectrum, which a running median estimates, so the largest of m seldom
    passes log m + 4 times it. Only a cycle that some columns share can mislead a test, so where theirs stands
    out, less is asked of y's. Times are rounded to their usual step.
    """
    from scipy.fft import next_fast_len, rfft
    from scipy.ndimage import maximum_filter1d, median_filter

    steps = np.diff(np.unique(times))
    if len(steps) < 20 or np.ptp(times) > 20 * len(times) * (step := np.median(steps)):
        return np.empty(0)
    slots, place = np.rint((times - times.min()) / step).astype(np.intp), standardised(times)
    values = standardised(np.vstack([y, columns]))
    regular = group_sums(values - np.outer(values @ place / len(place), place), slots)
    persistent = np.vecdot(regular[:, 1:], regular[:, :-1]) > 0.8 * np.vecdot(regular, regular)
    regular[persistent] = np.diff(regular[persistent], prepend=regular[persistent, :1])  # or its trend leaks
    n = regular.shape[1]
    size = next_fast_len(PADDING * n, real=True)
    powers = np.abs(rfft((regular * np.hanning(n + 2)[1:-1] ** 0.5).astype(np.float32), size)) ** 2

    def prominence(power: Array) -> Array:
        spectrum = np.repeat(median_filter(power[::PADDING], 25, mode="mirror"), PADDING)[: len(power)]
        return np.log(2) * power / (spectrum + 1e-6 * power.max() + 1e-30)

    own, shared, bar = prominence(powers[0]), prominence(powers[1:].sum(axis=0)), np.log(n / 2) + 4
    merits = np.where((own > bar) | ((shared > bar / 2) & (own > SHARED_CYCLE)), own + shared, 0)
    merits[(merits < maximum_filter1d(merits, 5 * PADDING)) | (np.arange(len(merits)) < 4 * PADDING)] = 0
    peaks = np.argsort(-merits)[:MOST_CYCLES]
    return peaks[merits[peaks] > 0] / (size * step)
