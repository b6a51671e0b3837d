"""What the built-in criteria share: one call is a batch of one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

import numpy as np
from numba import config
from numpy.typing import ArrayLike, NDArray

from relevance.checks import whole
from relevance.sample import Sample, Subset
from relevance.workers import Workers

Batch = Callable[[Subset, Sequence[Subset], Workers], NDArray[np.float64]]
"""The score of base + addition for each addition. Indices are columns, and no addition overlaps the base."""

INVARIANCES = {"ranks": ("affine", "monotone"), "standard": ("affine",), None: ()}


def workers_for(threads: int | None = None) -> Workers:
    """All cores, or `NUMBA_NUM_THREADS`, or `threads` if that is fewer."""
    cores = config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    return Workers(cores if threads is None else min(cores, whole(threads, "threads", 1)))


class Criterion(ABC):
    """A criterion with a batch form."""

    __slots__ = ()

    @abstractmethod
    def batch(self, sample: Sample, workers: Workers) -> Batch:
        """Do the work that all subsets of this sample share."""

    def __call__(self, X: ArrayLike, y: ArrayLike) -> float:
        """How much all the columns of X together tell about y."""
        sample, workers = Sample.checked(X, y), workers_for()
        return float(self.batch(sample, workers)((), [tuple(range(sample.X.shape[1]))], workers)[0])
