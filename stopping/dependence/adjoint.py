"""The transposes of the filters that whiten noise.

With them a sum along a filtered column, (F x)·s, is x·(Fᵀ s), which needs only the non-zeros of x.
"""

import numpy as np

from stopping.arrays import Array, group_sums
from stopping.dependence.noise import Noise
from stopping.dependence.serial import Serial
from stopping.dependence.shared import Shared
from stopping.dependence.spatial import Spatial


def transposed(noise: Noise, values: Array) -> Array:
    """Fᵀ v along the last axis, where F is `noise.whiten`."""
    if isinstance(noise, Shared):
        return transposed(noise.within, _of_offsets(noise, values))
    if (isinstance(noise, Serial) and noise.ar) or (
        isinstance(noise, Spatial) and noise.covariance is not None
    ):
        parents, weights = noise._filter
        total = values * weights[:, 0]
        for k in range(parents.shape[1]):
            sums = group_sums(values * weights[:, k + 1], parents[:, k].astype(np.intp))
            total[..., : sums.shape[-1]] += sums
        return total
    return values


def _of_offsets(noise: Shared, values: Array) -> Array:
    labels, sizes = noise.groups.labels, noise.groups.sizes
    sums = group_sums(values, labels)
    if noise.flat:
        return (transposed(noise.between, sums * np.sqrt(sizes.mean() / sizes)) / sizes).take(labels, axis=-1)
    shrunk = transposed(noise.between, sums / np.sqrt(1 + sizes * noise.ratio))
    return values + ((shrunk - sums) / sizes).take(labels, axis=-1)
