"""A screen of sparse columns: from their sums on the fits of a base to a gain and a p-value.

Each view has at least the share of alpha that its like has in the dense test, so that this screen errs
towards overstating, as a screen may.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from stopping.arrays import Array
from stopping.conditional.evidence import Evidence, gain
from stopping.conditional.fit import Fit
from stopping.conditional.tails import KNOWN, log_beta_tail, rough_log_tail
from stopping.outcomes.protocol import LOCATION
from stopping.sparse.functions import BEND, GAP, PRESENT, RANK, VALUE, Functions
from stopping.sparse.sums import Moments, Probe, deviance, factors_of

# The shares of a shift along the values, of each other shape, and of all interactions together.
LINE, SHAPE, PRODUCTS = 1.0, 0.2, 0.2
OTHER_SCORE = 0.2  # of those, for a score of spread or shape
TIMED_JUMP = 2.0  # of a score that weights events by their time: the largest weight is about twice the usual
BATCH = 32_768  # columns whose views are held at a time


class _Views(NamedTuple):
    """Columns by views. The first three add across the responses of a part."""

    chi2: Array
    deviance: Array
    df: Array
    shares: Array


def screened(blocks: Sequence[Functions], responses: Sequence[Sequence[Fit]]) -> Evidence:
    """The evidence of each column for one part of an outcome: its responses, each fitted on every block."""
    count = len(blocks[0])
    best = np.zeros((2, count))
    responses = [fits for fits in responses if any(fit.scores for fit in fits)]
    if not responses:
        return Evidence(*best)
    orders = sorted({LOCATION, *(order for fits in responses for fit in fits for order in fit.scores)})
    lines, rows = factors_of(responses[0][0]), sum(max(fit.model.spare, 1) for fit in responses[0])
    known = any(score.known for fit in responses[0] for score in fit.scores.values())
    for start in range(0, count, BATCH):
        places = np.arange(start, min(start + BATCH, count))
        batch = blocks if count <= BATCH else [block.take(places) for block in blocks]
        each = (_views(batch, (Probe.of(fit, orders, lines) for fit in fits), known) for fits in responses)
        for views in _alone_and_pooled(each, len(responses)):
            found = np.array(_evidence(views, rows, known=known))
            best[:, places] = np.where(found[1] <= best[1, places], found, best[:, places])
    return Evidence(*best)


def _alone_and_pooled(responses: Iterator[_Views], count: int) -> Iterator[_Views]:
    pooled = None
    for views in responses:
        pooled = views if pooled is None else _Views(*map(np.add, pooled[:3], views[:3]), views.shares)  # type: ignore[call-arg]
        if count > 1:
            yield views._replace(shares=views.shares / count)
    if pooled is not None:
        yield pooled


def _views(blocks: Sequence[Functions], probes: Iterator[Probe], known: bool) -> _Views:
    """Of one response. The rank and the bend count together with the indicator, not alone."""
    kinds = [kind for kind in range(GAP + 1) if kind == VALUE or any(b.kinds[kind].nnz for b in blocks)]
    sums = (
        (probe.orders, [probe.moments(block.kinds[kind], interactions=kind == VALUE) for kind in kinds])
        for block, probe in zip(blocks, probes, strict=True)
    )
    orders, moments = reduce(lambda a, b: (a[0], list(map(Moments.plus, a[1], b[1]))), sums)
    timed = slice(1, orders if known else 0)
    cells = {kind: _cells(each, timed) for kind, each in zip(kinds, moments, strict=True)}
    scores = np.r_[1, np.full(orders - 1, OTHER_SCORE)]
    products = cells[VALUE].shape[2] - orders
    views, shares = [cells[VALUE]], [LINE * scores, np.full(products, PRODUCTS / max(products, 1))]
    shapes = [cells[kind] for kind in (PRESENT, RANK, BEND) if kind in cells]
    for view in (*np.cumsum(shapes, axis=0), *([cells[GAP]] if GAP in cells else [])):
        views.append(view)
        shares.append(SHAPE * scores)
    return _Views(*np.concatenate(views, axis=2), np.concatenate(shares))  # type: ignore[call-arg]


def _cells(moments: Moments, timed: slice) -> Array:
    """χ², its deviance and its degrees of freedom. In the `timed` views an event may pull either way."""
    total, variance, second, third = (each.astype(float) for each in moments)
    live = (variance > 0) & (second > 0)
    slope = total * live / (variance + 1e-100)
    lean = slope * third / (second + 1e-100)
    lean[:, timed] = TIMED_JUMP * np.abs(lean[:, timed])
    return np.stack([slope * total, deviance(slope * total, lean), live])


def _evidence(views: _Views, rows: float, *, known: bool) -> Evidence:
    """Of each column's best view."""
    room, log_shares = KNOWN if known else rows, np.log(views.shares)
    best = (rough_log_tail(views.deviance, views.df, room) - log_shares).argmin(axis=1)
    chi2, tamed, df = (each[np.arange(len(best)), best] for each in views[:3])
    log_p = log_beta_tail(tamed / room, df, room) - log_shares[best]
    return Evidence(gain(chi2 / rows, df, rows, np.asarray(known)), np.minimum(log_p, 0))
