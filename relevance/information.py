"""Mutual information, by the estimators of Kraskov, Stögbauer and Grassberger."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from attrs import field, frozen
from numpy.typing import NDArray

from relevance import kraskov
from relevance.checks import enough_rows, known_scale, whole
from relevance.criterion import INVARIANCES, Batch, Criterion
from relevance.kernels.terms import UNIT, digammas
from relevance.sample import Columns, Sample, Subset
from relevance.workers import Workers

LARGEST = 1e300  # beyond it, a difference of two values as given could overflow


def _neighbours(value: float) -> int:
    return whole(value, "k", 1)


def _variant(value: int) -> int:
    if value not in (1, 2):
        raise ValueError(f"variant must be 1 or 2, not {value!r}.")
    return int(value)


@frozen
class MutualInformation(Criterion):
    """The mutual information between the columns of X and those of y, in nats.

    The estimate is signed, and centred on 0 for independent data. Ties are settled by a rule, not by noise.

    Attributes:
        k: The number of neighbours, below the number of rows. More give less variance and more bias.
        variant: 1 counts within one radius; 2 within one radius for X and one for y.
        scale: "ranks", "standard", or None for the columns as given.

    Examples:
        >>> import numpy as np
        >>> x, noise = np.random.default_rng(0).normal(size=(2, 5000))
        >>> round(MutualInformation()(x, 0.8 * x + 0.6 * noise), 1)  # the true value is 0.511
        0.5
    """

    k: int = field(default=6, converter=_neighbours)
    variant: int = field(default=1, converter=_variant)
    scale: str | None = field(default="ranks", converter=known_scale)

    @property
    def invariances(self) -> tuple[str, ...]:
        return INVARIANCES[self.scale]

    def batch(self, sample: Sample, workers: Workers) -> Batch:
        enough_rows(len(sample.y), self.k)
        if self.scale is None:
            _refuse_huge(sample.X, "X")
            _refuse_huge(sample.y, "y")
        X = Columns.scaled(sample.X, self.scale, workers, sample.categorical)
        y = Columns.scaled(sample.y, self.scale, workers)
        return partial(_scores, kraskov.Job(X, y, self.k, self.variant, digammas(len(sample.y))))


def _refuse_huge(table: NDArray, name: str) -> None:
    for column in (np.abs(table).max(axis=0) > LARGEST).nonzero()[0]:
        raise ValueError(f"Column {column} of {name} has values beyond {LARGEST}, too large for scale=None.")


def _scores(
    job: kraskov.Job, base: Subset, additions: Sequence[Subset], workers: Workers
) -> NDArray[np.float64]:
    """Send each addition to the quickest kernel that can take it. All give exactly the same sum."""
    totals = np.zeros(len(additions))
    if not job.y.varying():
        return totals
    base, additions = job.X.varying(base), [job.X.varying(addition) for addition in additions]
    singles = {i: a[0] for i, a in enumerate(additions) if len(a) == 1 and a[0] not in job.X.categorical}
    if kraskov.can_slide(job, base):
        tied = job.X.tied.tolist()
        singles = {i: column for i, column in singles.items() if not tied[column]}
        totals[list(singles)] = kraskov.sliding(job, list(singles.values()), workers)
    elif kraskov.should_share(job, base, len(singles)):
        totals[list(singles)] = kraskov.sharing(job, base, list(singles.values()), workers)
    else:
        singles = {}
    rest = [i for i, addition in enumerate(additions) if i not in singles and (base or addition)]
    if rest:
        totals[rest] = kraskov.separately(job, [base + additions[i] for i in rest], workers)
    return totals * (UNIT / job.rows)
