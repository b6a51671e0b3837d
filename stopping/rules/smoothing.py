"""The choice of k, the number of neighbours, by equation 15 of Sulaiman and Labadin."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial

import numpy as np
from attrs import cmp_using, evolve, field, frozen
from numpy.typing import ArrayLike

from stopping.checks import fraction, whole
from stopping.dependence.rows import Independent, Rows
from stopping.trial import Bind, Floats, Trial


@frozen
class KChoice:
    """How well each k tells a feature's scores from its scores with y permuted.

    Attributes:
        ks: The values tried.
        resampled: The scores of single features on subsamples: ks by features by resamples.
        permuted: The same with y permuted.
    """

    ks: tuple[int, ...]
    resampled: Floats = field(eq=cmp_using(np.array_equal), hash=False, repr=False)
    permuted: Floats = field(eq=cmp_using(np.array_equal), hash=False, repr=False)

    @property
    def t(self) -> Floats:
        """The gap between the two means over the root of the summed variances: ks by features.

        It measures separation and is no test statistic. A feature whose scores never vary gets 0.
        """
        gap = self.resampled.mean(axis=2) - self.permuted.mean(axis=2)
        spread = np.sqrt(self.resampled.var(axis=2, ddof=1) + self.permuted.var(axis=2, ddof=1))
        return np.divide(gap, spread, out=np.zeros_like(gap), where=spread > 1e-12)

    @property
    def k(self) -> int:
        """The k with the largest t of any feature. A mean would be ruled by the irrelevant ones."""
        return self.ks[int(self.t.max(axis=1).argmax())]


def choose_k(
    binds: Mapping[int, Bind],
    X: ArrayLike,
    y: ArrayLike,
    *,
    groups: Iterable[ArrayLike] | None = None,
    categorical: ArrayLike = (),
    rows: Rows = Independent(),  # noqa: B008
    seed: int = 0,
    resamples: int = 20,
    share: float = 0.8,
    map: Callable[..., Iterable[Floats]] = map,
) -> KChoice:
    """Score every feature alone with each k, on subsamples, against the real y and against y permuted.

    Every k sees the same subsamples and permutations. The arguments not listed are those of `Trial`.

    Args:
        binds: For each k to try, a `bind` of the criterion with that k.
        resamples: How many subsamples to draw, without replacement: repeated rows would inflate the scores.
        share: The share of the rows in each.
        map: What runs the resamples, such as an executor's `map`.
    """
    if not binds:
        raise ValueError("choose_k needs at least one value of k to try.")
    ks = tuple(whole(k, "k", 1) for k in binds)
    trial = Trial(binds[ks[0]], X, y, groups=groups, categorical=categorical, rows=rows, seed=seed)
    resample = partial(_resample, tuple(binds.values()), trial, fraction(share, "share"))
    scores = np.stack(list(map(resample, range(whole(resamples, "resamples", 2)))), axis=-1)
    return KChoice(ks, resampled=scores[0], permuted=scores[1])


def _resample(binds: tuple[Bind, ...], trial: Trial, share: float, number: int) -> Floats:
    """The real and the permuted scores on one subsample: two by ks by features."""
    rng = np.random.default_rng([trial.seed, number])
    part = trial.subsample(share, rng)
    permuted = part.permuted(rng)
    return np.array([[evolve(each, bind=bind).alone() for bind in binds] for each in (part, permuted)])
