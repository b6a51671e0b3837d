"""Noise in space: a Gaussian field, whitened by kriging each row from its nearest earlier ones.

That is the approximation of Vecchia, "Estimation and model identification for continuous spatial processes".
The covariance is the likeliest of a grid of Matérn functions.
"""

from functools import cached_property
from itertools import product

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from stopping.arrays import Array, Indices, compiled, stacked
from stopping.dependence.noise import Inflation, Neighbours, Sum, autocorrelated, autocorrelations

PARENTS = 12
NEIGHBOURS = 24  # over which what the filter leaves is measured
LIKELIHOOD_ROWS = 300
# Smooth or rough; the range, in distances to the farthest parent; and the share of variance in the nugget.
COVARIANCES = list(product((False, True), (0.4, 1.2, 4.0, 12.0), (0.002, 0.02, 0.1, 0.35, 0.7)))


def nearest(points: Array, count: int, slack: float = 0.0) -> Neighbours:
    """The `count` nearest others of each point, as ranks by rows. `points` is rows by coordinates."""
    from scipy.spatial import cKDTree

    found = (
        cKDTree(points, balanced_tree=False)
        .query(points, range(1, min(count + 1, len(points)) + 1), eps=slack)[1]
        .T
    )
    return np.where(found[1:] == np.arange(len(points)), found[0], found[1:]).astype(np.int32)


def moran(values: Array, neighbours: Neighbours) -> Array:
    """The normal score of Moran's I, for values with mean 0. Most pairs of neighbours count twice."""
    return autocorrelations(values, neighbours).mean(axis=-1) * np.sqrt(neighbours.size / 2)


@frozen(eq=False)
class Map:
    """Points, as rows by coordinates."""

    points: Array

    @cached_property
    def neighbours(self) -> Neighbours:
        return nearest(self.points, min(NEIGHBOURS, len(self.points) // 8 + 1))

    @cached_property
    def parents(self) -> Neighbours:
        """Each row's nearest among those before it in a fixed random order; itself if they are too few."""
        from scipy.spatial import cKDTree

        n = len(self.points)
        order = np.random.default_rng(0).permutation(n)
        points, parents, end = self.points[order], np.empty((PARENTS, n), np.int32), n
        while end:
            rows = np.arange(end // 2, end)[:, None]
            found = cKDTree(points[:end]).query(points[end // 2 : end], range(1, 3 * PARENTS + 1))[1]
            found = np.take_along_axis(found, np.argsort(found >= rows, kind="stable")[:, :PARENTS], 1)
            parents[:, order[end // 2 : end]], end = order[np.minimum(found, rows)].T, end // 2
        return parents

    def _distances(self, rows: Indices) -> tuple[Array, Array]:
        """Among each row and its parents; and which of the parents exist."""
        members = np.vstack([rows, self.parents[:, rows]]).T
        points = self.points[members]
        return np.linalg.norm(points[:, :, None] - points[:, None], axis=-1), 1.0 * (
            members[:, 1:] != rows[:, None]
        )

    @cached_property
    def _sample(self) -> Indices:
        return np.random.default_rng(1).permutation(len(self.points))[:LIKELIHOOD_ROWS]

    @cached_property
    def _unit(self) -> float:
        reach = self._distances(self._sample)[0][:, 0].max(axis=1)
        return float(np.median(reach[reach > 0])) if reach.any() else 1.0

    def kriging(self, rows: Indices, covariances: list[tuple[bool, float, float]]) -> list[Array]:
        """For each covariance, the weights of (v − its prediction from the parents) / its standard error."""
        (distances, real), filters = self._distances(rows), []
        for smooth, length, nugget in covariances:
            r = distances / (length * self._unit) * (3 if smooth else 1)
            covariance = (1 - nugget) * np.exp(-r) * (1 + r + r**2 / 3 if smooth else 1)
            among = covariance[:, 1:, 1:] * real[:, None] * real[:, :, None] + nugget * np.eye(PARENTS)
            towards = covariance[:, 0, 1:] * real
            weights = np.linalg.solve(among, towards[..., None])[..., 0]
            filters.append(
                np.vstack([np.ones(len(rows)), -weights.T]) / np.sqrt(1 - np.vecdot(weights, towards))
            )
        return filters

    @cached_property
    def _grid(self) -> Array:
        return np.stack(self.kriging(self._sample, COVARIANCES))

    def likeliest(self, residual: Array) -> int:
        """The place in `COVARIANCES` with the highest likelihood, the variance being profiled out."""
        values = (residual - residual.mean())[np.vstack([self._sample, self.parents[:, self._sample]])]
        innovations = (self._grid * values).sum(axis=1)
        cost = np.log(np.mean(innovations**2, axis=1) + 1e-300) - 2 * np.log(self._grid[:, 0]).mean(axis=1)
        return int(cost.argmin())


@compiled
def _filtered(values: Array, parents: NDArray[np.uint32], weights: Array) -> Array:
    """weights[i, 0] · vᵢ + Σₖ weights[i, k + 1] · v[parents[i, k]], for four vectors at a time."""
    out, last = np.empty((len(values) + 3, values.shape[1]), values.dtype), len(values) - 1
    for t in range(0, len(values), 4):
        a, b, c, d = values[t], values[min(t + 1, last)], values[min(t + 2, last)], values[min(t + 3, last)]
        for i in range(len(a)):
            weight = weights[i, 0]
            w, x, y, z = weight * a[i], weight * b[i], weight * c[i], weight * d[i]
            for k in range(PARENTS):
                weight, j = weights[i, k + 1], parents[i, k]
                w, x, y, z = w + weight * a[j], x + weight * b[j], y + weight * c[j], z + weight * d[j]
            out[t, i], out[t + 1, i], out[t + 2, i], out[t + 3, i] = w, x, y, z
    return out[: len(values)]


@frozen(eq=False)
class Spatial:
    """A field on a map, with one of `COVARIANCES`, or without any correlation if that is None."""

    map: Map
    covariance: int | None = None
    owners: tuple[int, ...] = ()  # the columns that hold the coordinates

    @cached_property
    def _filter(self) -> tuple[NDArray[np.uint32], Array]:
        weights = self.map.kriging(np.arange(len(self.map.points)), [COVARIANCES[self.covariance or 0]])[0]
        return np.ascontiguousarray(self.map.parents.T, np.uint32), (
            weights / np.sqrt(np.mean(np.sum(weights**2, axis=0)))
        ).T.copy()

    def whiten(self, values: Array) -> Array:
        if self.covariance is None:
            return values
        return _filtered(stacked(values), *self._filter).reshape(values.shape)

    def dimensions(self, rows: int) -> int:
        return rows

    def inflation(self, total: Sum) -> Inflation:
        return autocorrelated(total, self.map.neighbours, sides=1)

    def refitted(self, residual: Array) -> "Spatial":
        best = self.map.likeliest(residual)
        return self if best == self.covariance else evolve(self, covariance=best)
