"""Three ways to sum the terms of the Kraskov estimate over the rows, and when each is the quickest."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from relevance.kernels.boxes import boxes_by_candidate, boxes_by_leaf, new_sides
from relevance.kernels.lanes import WIDTH
from relevance.kernels.margins import Margin, margin
from relevance.kernels.permutations import permutation_totals
from relevance.kernels.ranks import cells
from relevance.kernels.terms import terms
from relevance.kernels.tree import arrange, by_leaf, in_lanes, new_search, passes, plant, search_cost
from relevance.sample import Columns, Subset
from relevance.workers import Workers

BOXES = 1024  # rows of lanes in a slice, so that their counts stay in the processor's cache


@frozen(eq=False)
class Job:
    """What all subsets of one sample share. `psi` is the table of digammas."""

    X: Columns
    y: Columns
    k: int
    variant: int
    psi: NDArray[np.int64]

    @property
    def rows(self) -> int:
        return len(self.psi) - 1


def can_slide(job: Job, base: Subset) -> bool:
    """Sliding visits about √(kn) rows for each row, which beats a tree while that is a few hundred."""
    plain_ranks = job.X.values.dtype == np.int16 and len(job.y.values) == 1 and not job.y.tied[0]
    return plain_ranks and not base and job.variant == 1 and job.rows <= max(6000, 400 * job.k)


def sliding(job: Job, columns: Sequence[int], workers: Workers) -> NDArray[np.int64]:
    """Each of some columns without ties, alone."""
    which = np.array(columns, np.intp)

    def totals(part: slice) -> NDArray[np.int64]:
        return permutation_totals(job.X.values, which[part], job.y.values[0], job.k, job.psi)

    cost = len(which) * job.rows * (1e-8 + 2e-10 * (job.k * job.rows) ** 0.5)
    return np.concatenate([which[:0], *workers.over(totals, len(which), cost)])


def _shared_visits(job: Job, columns: int) -> float:
    """About how many rows lie within a neighbour's distance in the base alone."""
    return min(job.rows, 1.4**columns * job.rows * (job.k / job.rows) ** (columns / (columns + 2)))


def should_share(job: Job, base: Subset, candidates: int) -> bool:
    """Sharing needs a numeric base and one target, and loses with few candidates or a weak base."""
    if not base or job.X.categorical.intersection(base) or len(job.y.varying()) > 1:
        return False
    together = -(-candidates // WIDTH) * _shared_visits(job, len(base)) * job.X.values.itemsize * 5e-10
    return candidates > 2 and together * job.rows < candidates * search_cost(job.rows, len(base) + 2, job.k)


def sharing(job: Job, base: Subset, columns: Sequence[int], workers: Workers) -> NDArray[np.int64]:
    """Each of some numeric columns with the base, which is searched once for many of them."""
    values, y = job.X.values[list(base)], job.y.values[job.y.varying()[0]]
    order = arrange(values)
    span = max(job.X.values.max(), y.max()) - min(job.X.values.min(), y.min())
    tree, in_y, y = plant(values, order)._replace(span=float(span)), margin(y[None]), y[order]

    def totals(candidates: NDArray, part: slice) -> NDArray[np.int64]:
        groups = len(candidates)
        sides = new_sides(job.variant, (part.stop - part.start) * groups, y.dtype)
        boxes_by_candidate(tree, new_search(tree), y, candidates, job.k, part.start, sides)
        centres = np.repeat(y[part], groups * WIDTH).reshape(-1, WIDTH)
        for side in sides[1::2]:
            in_y.count(centres, side)
        return terms(job.psi, np.full_like(centres, job.k), sides).reshape(-1, groups * WIDTH).sum(axis=0)

    def one_pass(some: Sequence[int]) -> NDArray[np.int64]:
        candidates = in_lanes(job.X.values, some, order)
        cost = job.rows * len(candidates) * (3e-7 + 2e-9 * _shared_visits(job, len(base)))
        return np.sum(workers.over(partial(totals, candidates), job.rows, cost, BOXES), axis=0)[: len(some)]

    return np.concatenate([one_pass(some) for some in passes(columns)])


def separately(job: Job, subsets: Sequence[Subset], workers: Workers) -> list[int]:
    """Any subsets, each with a tree of its own."""
    y = job.y.values[list(job.y.varying())]
    in_y = {y.dtype: margin(y)}
    if job.X.categorical and y.dtype != np.float64:
        in_y[np.dtype(np.float64)] = margin(y.astype(np.float64))
    cost = sum(search_cost(job.rows, len(subset) + len(y), job.k) for subset in subsets)
    return workers.each(partial(_total, job, in_y, workers), subsets, cost)


def _joint_space(job: Job, subset: Subset) -> tuple[NDArray, NDArray]:
    """The columns of the subset and of y, and how many neighbours each row takes.

    Levels are set further apart than any two numbers, and a row takes no more neighbours than share its
    levels. So no box ever reaches another level, and the order of the codes cannot matter.
    """
    joint = np.vstack([job.X.values[list(subset)], job.y.values[list(job.y.varying())]])
    levels = [i for i, column in enumerate(subset) if column in job.X.categorical]
    if not levels:
        return joint, np.full(job.rows, job.k, joint.dtype)
    joint = joint.astype(np.float64)
    cell = cells(joint[levels])
    joint[levels] *= 4 * np.ptp(joint, axis=1).max()
    return joint, np.minimum(job.k, np.bincount(cell)[cell] - 1.0)


def _total(job: Job, in_y: dict[np.dtype, Margin], workers: Workers, subset: Subset) -> int:
    joint, ks = _joint_space(job, subset)
    split = len(subset)
    order = arrange(joint)
    tree, margins = plant(joint, order), (margin(joint[:split]), in_y[joint.dtype])
    ks = by_leaf(ks, order)
    leaves = tree.corners[: len(ks) * len(joint)].reshape(len(ks), len(joint), WIDTH)

    def total(part: slice) -> int:
        sides = new_sides(job.variant, part.stop - part.start, joint.dtype)
        boxes_by_leaf(tree, new_search(tree), split, ks[part], part.start, sides)
        for space, points in enumerate((leaves[part, :split], leaves[part, split:])):
            for side in sides[space::2]:
                margins[space].count(np.ascontiguousarray(points).reshape(-1, WIDTH), side)
        return terms(job.psi, ks[part], sides).ravel()[: job.rows - part.start * WIDTH].sum()

    return sum(workers.over(total, len(ks), search_cost(job.rows, len(joint), job.k), BOXES))
