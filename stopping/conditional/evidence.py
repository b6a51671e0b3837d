"""From the sums of blocks and responses to a gain and a p-value."""

from collections.abc import Sequence
from functools import reduce
from operator import add
from typing import Any, NamedTuple

import numpy as np
from attrs import frozen

from stopping.arrays import Array, Indices, Mask, Subset
from stopping.conditional.blocks import Along, Screened
from stopping.conditional.sums import Statistic
from stopping.conditional.tails import KNOWN, Observed, Tail, log_beta_tail, rough_log_tail
from stopping.conditional.tasks import Guard, Map, Measure, Site, run

POOLED = 0.85  # of a view's share, for the sum over the responses of a part; each alone splits the rest
# Where a likelihood has several scores, as for many classes or survival, the first view weighs this many
# times as much as all others. The straight line then keeps about 90% of the power of the classical test.
FIRST_VIEW = 4.0
HOPELESS = np.log(0.1)  # a p-value above this on the screen is not examined further
SETTLED = -60.0  # a log p-value that more views, rows or parts of the outcome need not improve on
MOST_EXAMINED = 3  # statistics of a candidate, each by its best view; the view of the largest share is added


class Evidence(NamedTuple):
    """For each addition, what it tells about y beyond the base, in nats, and the log of its p-value."""

    gain: Array
    log_p: Array


def pooled(first: list[Screened], second: list[Screened]) -> list[Screened]:
    """The sums of each response, added over two blocks."""
    return [
        Screened(
            [a + b if a and b else a or b for a, b in zip(one.sums, other.sums, strict=True)],
            np.minimum(np.add(one.room, other.room), KNOWN).tolist(),
            one.rows + other.rows,
            one.candidates,
            max(one.scores, other.scores),
        )
        for one, other in zip(first, second, strict=True)
    ]


@frozen(eq=False)
class Table:
    """Every view of some candidates, as candidates by views.

    Attributes:
        chi2: The statistic.
        df: Its degrees of freedom.
        log_share: The logarithm of its share of alpha.
        room: For each view, Σ score².
        labels: For each view: its statistic, its place there, and its response, or -1 for all together.
        rows: The residual degrees of freedom.
    """

    chi2: Array
    df: Array
    log_share: Array
    room: Array
    labels: Indices
    rows: float

    @classmethod
    def of(cls, responses: list[Screened]) -> "Table | None":
        """None if the base leaves nothing to explain."""
        cells, rooms, labels = [], [], []
        for statistic in range(len(responses[0].sums)):
            present = {
                r: sums for r, each in enumerate(responses) if (sums := each.sums[statistic]) is not None
            }
            if not present:
                continue
            lead, first = next(iter(present.items()))
            totals = [(r, (1 - POOLED) / len(present), sums.totals()) for r, sums in present.items()]
            together = reduce(add, (total for *_, total in totals))
            totals = [(lead, 1.0, together)] if len(totals) == 1 else [(-1, POOLED, together), *totals]
            for response, share, (chi2, df) in totals:
                more = df > 0
                more[:, 1:] &= df[:, 1:] > df[:, :-1] * first.views.nested[1:]
                cells.append(np.array([chi2, df, share * first.views.shares * more]))
                rooms.append(responses[lead].room[statistic])
                labels += [(statistic, view, response) for view in range(df.shape[1])]
        if not cells:
            return None
        chi2, df, shares = np.concatenate(cells, axis=2)
        if rooms[0] >= KNOWN and sum(each.scores for each in responses) > 1:
            shares[:, 0] = np.maximum(
                shares[:, 0], FIRST_VIEW * shares[:, 1:].sum(axis=1) * (shares[:, 0] > 0)
            )
        log_share = np.log(shares / (shares.sum(axis=1, keepdims=True) + 1e-300) + 1e-300)
        room = np.repeat(rooms, [each.shape[2] for each in cells])
        return cls(chi2, df * (shares > 0), log_share, room, np.array(labels), responses[0].rows)

    def ranks(self) -> Array:
        """Nearly the log p-value of each view, divided by its share."""
        return np.where(self.df > 0, rough_log_tail(self.chi2, self.df, self.room) - self.log_share, np.inf)

    def evidence(self, views: Indices) -> Evidence:
        """Of one view for each candidate."""
        chi2, df, log_share = (
            each[np.arange(len(views)), views] for each in (self.chi2, self.df, self.log_share)
        )
        log_p = log_beta_tail(chi2 / self.room[views], df, self.room[views]) - log_share
        return Evidence(
            gain(chi2 / self.rows, df, self.rows, self.room[views] >= KNOWN), np.minimum(log_p, 0)
        )


def gain(share: Array, df: Array, rows: float, known: Mask) -> Array:
    """−½ log(1 − R²) for a share R² of the scores, or χ² / 2n if their variance is known; less chance's."""
    nats = np.where(known, share, -np.log1p(-np.minimum(share, 1 - 1e-14))) / 2
    return np.maximum(nats + np.log1p(-np.minimum(df / rows, 0.99)) / 2, 0)


def screened(responses: list[Screened]) -> Evidence:
    """The evidence of each candidate's best view, taking its sums for normal and its fit for right."""
    if table := Table.of(responses):
        return table.evidence(table.ranks().argmin(axis=1))
    return Evidence(*np.zeros((2, responses[0].candidates)))


def examined(
    sites: Sequence[Site], addition: Subset, statistics: tuple[Statistic, ...], tail: Tail, map: Map
) -> tuple[float, float]:
    """The gain and log p-value of one candidate, guarded against misfit, dependent rows and rare events.

    Its best view gives a direction, and the sum along that one direction is measured with care. That sum can
    only fall short of the regression on the whole view, so the view's degrees of freedom remain valid for it.
    """
    responses = reduce(pooled, run(map, (Guard(site, addition, statistics) for site in sites)))
    if not (table := Table.of(responses)):
        return 0.0, 0.0
    ranks = table.ranks()[0]
    order = np.argsort(ranks, kind="stable")
    best_of_each = order[np.sort(np.unique(table.labels[order, 0], return_index=True)[1])][:MOST_EXAMINED]
    views = order[np.isin(order, [*best_of_each, table.log_share[0].argmax()])]
    answers: list[tuple[float, float]] = []
    for view in views.tolist():
        if answers and min(log_p for _, log_p in answers) <= max(ranks[view], SETTLED):
            break
        if ranks[view] > HOPELESS:
            answers.append(tuple(float(each[0]) for each in table.evidence(np.array([view]))))  # type: ignore[arg-type]
            break
        (statistic, place, response), df = table.labels[view].tolist(), float(table.df[0, view])
        chosen = {r: each.sums[statistic] for r, each in enumerate(responses) if response in (r, -1)}
        slopes = {r: sums.slopes(place) for r, sums in chosen.items() if sums is not None}
        measures = (
            Measure(site, addition, statistics[statistic], slopes, df / len(slopes)) for site in sites
        )
        along = Along(*_summed([each for block in run(map, measures) for each in block]))
        known = table.room[view] >= KNOWN
        share = (
            along.total**2
            / along.information
            / max(along.spare / len(slopes) if known else along.size, 1e-12)
        )
        nats = float(gain(np.asarray(share), np.asarray(df), max(along.spare / len(slopes), 1), known))
        answers.append((nats, min(_log_p(along, df, tail) - float(table.log_share[0, view]), 0.0)))
    return min(answers, key=lambda answer: answer[1])


def _summed(parts: list[Along]) -> list[Any]:
    return [sum(values) for values in zip(*parts, strict=True)]


def _log_p(along: Along, df: float, tail: Tail) -> float:
    """Uneven errors and a skewed sum are two views of one fault, so only the worse of them counts."""
    if along.total <= 0 or along.information < 1e-12 or along.spare - df < 2:
        return 0.0
    dof = along.variance**2 / along.uncertainty
    skewed = Observed(along.total / np.sqrt(along.variance), df, dof, along.cumulants)
    return max(tail(skewed), tail(Observed(along.total / np.sqrt(along.uneven), df, dof)))
