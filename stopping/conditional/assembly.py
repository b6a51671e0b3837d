"""The test of conditional independence, put together from a table and its stages."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from stopping.arrays import Array
from stopping.conditional.adjustment import Adjustment, BasisRegression
from stopping.conditional.criterion import JointCriterion
from stopping.conditional.independence import ConditionalTest
from stopping.conditional.layout import Block
from stopping.conditional.statistics import STATISTICS
from stopping.conditional.sums import Statistic
from stopping.conditional.tails import Saddlepoint, Tail
from stopping.conditional.tasks import Map
from stopping.dependence.rows import Independent, Rows, Series, layers
from stopping.dependence.serial import calendar_cycles
from stopping.outcomes.number import Continuous
from stopping.outcomes.proportion import weighted_parts
from stopping.outcomes.protocol import Outcome
from stopping.outcomes.several import as_outcome
from stopping.regression.columns import Cycles, Features
from stopping.regression.forms import columns_of
from stopping.trial import Bind, Trial


def conditional_test(
    bind: Bind,
    X: ArrayLike,
    y: ArrayLike | Outcome,
    *,
    groups: Sequence[Sequence[int]] | None = None,
    categorical: Sequence[int] = (),
    times: Sequence[int] = (),
    weights: ArrayLike | None = None,
    rows: Rows = Independent(),  # noqa: B008
    adjustment: Adjustment = BasisRegression(),  # noqa: B008
    statistics: Sequence[Statistic] = STATISTICS,
    tail: Tail = Saddlepoint(),  # noqa: B008
    pilot_columns: int | None = None,
    seed: int = 0,
    map: Map = map,
) -> ConditionalTest:
    """A test of whether features tell anything about y beyond a base: `test(base, additions)`.

    Both y and each addition are regressed on the base, and their residuals are compared by score tests for a
    shift, a change of spread or shape, and an interaction with the base. To test the removal of j from S, ask
    about j on the base S - j.

    Args:
        bind: `partial(relevance.scorer, criterion)`, for the criterion that looks for any other shape.
        X: Rows by columns, with NaN for gaps.
        y: Finite numbers, or an `Outcome`: `Number`, `Classes`, `Survival` or `Several`.
        groups: For each feature, its columns. By default, one each.
        categorical: The columns that hold level codes.
        times: The columns that hold instants, in seconds since 1970. They get the calendar's cycles.
        weights: Positive sampling weights, on any scale.
        rows: How the rows relate to each other; see `infer_rows`.
        adjustment: How to regress on a base: `BasisRegression()`, or `Regressor(estimator)`.
        statistics: The ways in which an addition may follow y.
        tail: The null distribution of a statistic.
        pilot_columns: How many of the first columns the noise of dependent rows is estimated with; by
            default, all.
        seed: Decides how a long table is cut into blocks, and the shuffles.
        map: Runs the tasks, as the built-in does, or an executor's `map`.

    >>> from functools import partial
    >>> import relevance
    >>> X = np.random.default_rng(0).normal(size=(300, 3))
    >>> y, X[:, 2] = X[:, 0] + X[:, 1] ** 2, X[:, 0] + X[:, 2]
    >>> test = conditional_test(partial(relevance.scorer, relevance.MutualInformation()), X, y)
    >>> test((), [(2,)]).log_p < -10, test((0,), [(1,), (2,)]).log_p < -10
    (array([ True]), array([ True, False]))
    """
    outcome = as_outcome(y)
    trial = Trial(bind, X, outcome.values, groups=groups, categorical=categorical, rows=rows, seed=seed)
    if len(outcome) < 3 or np.isinf(trial.X).any():
        raise ValueError("The test needs at least 3 rows, and values that are finite or NaN.")
    columns = columns_of(trial.X.T, trial.categorical, cycles_of(trial.X, times, rows))
    scaled = scaled_weights(weights, len(outcome))
    parts = outcome.parts() if scaled is None else weighted_parts(outcome)
    responses = tuple(part.responses for part in parts)
    table = Block(Features(columns, trial.groups), rows, responses, scaled, pilot_columns=pilot_columns)
    blocks = table.cut(trial.seed)
    first = blocks[0].load()
    plain = type(rows) is Independent and len(blocks) == 1 and first.weights is None
    response = parts[0].responses[0]
    joint = None
    if plain and isinstance(response, Continuous) and not parts[-1].target:
        joint = JointCriterion.of(bind, first.features, response.plain, trial.seed)
    return ConditionalTest(
        blocks,
        table.sample(trial.seed),
        first.roles,
        parts,
        adjustment,
        tuple(statistics),
        tail,
        joint,
        map,
    )


def cycles_of(X: Array, times: Sequence[int], rows: Rows) -> dict[int, Cycles]:
    """The calendar's cycles for each column of instants, and for a series' clock those that were found."""
    cycles = {int(j): calendar_cycles(X[:, int(j)]) for j in times}
    for series in layers(rows):
        if isinstance(series, Series) and series.column is not None and series.clock is not None:
            known, found = cycles.get(series.column, np.empty(0)), np.array(series.cycles)
            new = (np.abs(found[:, None] - known) * np.ptp(series.clock) > 0.5).all(axis=1)
            cycles[series.column] = np.r_[known, found[new]]
    return {j: (np.array(X[:, j]), frequencies) for j, frequencies in cycles.items() if len(frequencies)}


def scaled_weights(weights: ArrayLike | None, rows: int) -> Array | None:
    """With mean 1; None if they are all equal."""
    if weights is None:
        return None
    values = np.asarray(weights, float)
    if values.shape != (rows,) or not (np.isfinite(values) & (values > 0)).all():
        raise ValueError("weights must be one positive number for each row.")
    return None if np.ptp(values) == 0 else (scaled := values / values.max()) / scaled.mean()
