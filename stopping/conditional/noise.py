"""How the unexplained part of y is tied from row to row.

Each kind of noise has a filter that makes it nearly white, which gives the test its power, and a measure
of the variance that the filter left, which keeps the test valid where the filter is wrong.
"""

import numpy as np
from attrs import frozen

from stopping.conditional.curves import Array, mean_square
from stopping.rows import Indices

MOST_LAGS = 12


@frozen
class White:
    """Independent rows."""

    def whiten(self, values: Array) -> Array:
        return values

    def inflation(self, errors: Array, directions: Array, model: Array, spare: Array) -> tuple[Array, Array]:
        """The factor on the variance of the errors along each direction, and its degrees of freedom."""
        return np.ones(len(errors)), spare


def autocorrelations(values: Array, lags: int) -> Array:
    """At lags 1 to `lags`, of series with mean 0."""
    sums = [np.vecdot(values[..., lag:], values[..., :-lag]) for lag in range(1, lags + 1)]
    return np.stack(sums, axis=-1) / np.maximum(np.vecdot(values, values), 1e-300)[..., None]


@frozen
class Serial:
    """An autoregression."""

    ar: tuple[float, ...]

    @classmethod
    def fitted(cls, residual: Array) -> "Serial":
        """Least squares on as many lags as the Bayesian information criterion allows."""
        most = min(MOST_LAGS, len(residual) // 10)
        windows = np.lib.stride_tricks.sliding_window_view(residual - residual.mean(), most + 1)[:, ::-1]
        gram, n = windows.T @ windows + 1e-12 * np.eye(most + 1), len(windows)
        fits = [np.linalg.solve(gram[1:end, 1:end], gram[0, 1:end]) for end in range(1, most + 2)]
        errors = [max(gram[0, 0] - ar @ gram[0, 1 : len(ar) + 1], 1e-12) for ar in fits]
        return cls(tuple(fits[np.argmin(n * np.log(errors) + np.log(n) * np.arange(most + 1))].tolist()))

    def whiten(self, values: Array) -> Array:
        white = values.copy()
        for lag, weight in enumerate(self.ar, 1):
            white[..., lag:] -= weight * values[..., :-lag]
            white[..., :lag] -= weight * values[..., :1]
        return white

    def inflation(self, errors: Array, directions: Array, model: Array, spare: Array) -> tuple[Array, Array]:
        """Bartlett's formula: the variance of the correlation over circular shifts."""
        lags = min(max(errors.shape[1] // 10, 1), 40)
        products = autocorrelations(errors, lags) * autocorrelations(directions, lags)
        return np.maximum(1 + 2 * products @ np.linspace(1, 0.5, lags), 1), spare


@frozen(eq=False)
class Shared:
    """An offset for each group of rows. `ratio` is its variance over the variance within groups."""

    labels: Indices
    ratio: float

    @classmethod
    def fitted(cls, residual: Array, labels: Indices) -> "Shared":
        """The one-way analysis of variance."""
        sizes, n, unpooled = np.bincount(labels), len(residual), cls(labels, 0.0)
        if not 1 < len(sizes) < n:
            return unpooled
        means = unpooled._means(centred := residual - residual.mean())
        between = float(means @ means) / (len(sizes) - 1)
        within = max(float(np.sum((centred - means) ** 2)) / (n - len(sizes)), 1e-6 * between, 1e-300)
        return cls(labels, max(between / within - 1, 0) * (len(sizes) - 1) / (n - sizes @ sizes / n))

    def _means(self, values: Array) -> Array:
        flat, sizes = values.reshape(-1, len(self.labels)), np.bincount(self.labels)
        means = np.array([np.bincount(self.labels, row) / sizes for row in flat]).reshape(-1, len(sizes))
        return means[:, self.labels].reshape(values.shape)

    def whiten(self, values: Array) -> Array:
        pull = 1 - 1 / np.sqrt(1 + np.bincount(self.labels) * self.ratio)
        return values - pull[self.labels] * self._means(values)

    def inflation(self, errors: Array, directions: Array, model: Array, spare: Array) -> tuple[Array, Array]:
        """A direction that lies between groups has only the groups for evidence (Satterthwaite's rule)."""
        groups, n = self.labels.max() + 1, len(self.labels)
        apart, offsets = self._means(directions), self._means(errors)
        share, size = np.minimum(mean_square(apart), 1), np.maximum(mean_square(errors), 1e-300)
        used = mean_square(self._means(model)).sum() + share * (n - len(model) - spare)
        outer = np.maximum(groups - used, 0.5)
        inner = np.maximum(spare - outer, 0.5)
        serial, _ = Serial(()).inflation(errors - offsets, directions - apart, model, spare)
        between = share * np.maximum(mean_square(offsets) / size * spare / outer, 1)
        within = (1 - share) * serial * np.maximum(mean_square(errors - offsets) / size * spare / inner, 1)
        total = between + within
        return total, np.minimum(total**2 / (between**2 / outer + within**2 / inner), spare)


Noise = White | Serial | Shared
