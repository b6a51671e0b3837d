"""The default test with other shares of alpha, for the goals that call for them."""

from collections.abc import Iterable

import numpy as np
from attrs import evolve

from stopping.conditional.independence import ConditionalTest
from stopping.conditional.statistics import SHIFT, Levels, Statistic
from stopping.outcomes.protocol import LOCATION

EMPHASIS = 8.0  # on straight lines, which then have nine tenths of the shares
LOOSE_RATE = 0.3  # the false discovery rate of the effects that are looked at
FEWEST_EFFECTS = 4  # with fewer, the choice would follow the very columns that it is to judge


def emphasised(test: ConditionalTest, features: Iterable[int]) -> ConditionalTest:
    """`test` with more of alpha for straight lines, if that strengthens the clearer effects on the whole.

    The default keeps nearly half of alpha for bends, interactions and changes of spread. If the many effects
    that a table shows are straight, its weaker ones probably are too.
    """
    additions = list(zip(features))
    usual = test.screen((), additions).log_p
    order = np.argsort(usual, kind="stable")
    passing = usual[order] < np.log(LOOSE_RATE * np.arange(1, len(order) + 1) / len(order))
    clear = order[: np.flatnonzero(passing).max(initial=-1) + 1]
    if len(clear) < FEWEST_EFFECTS:
        return test
    straight = evolve(test, statistics=tuple(map(_straighter, test._statistics)))
    change = straight.screen((), [additions[i] for i in clear]).log_p - usual[clear]
    return straight if change.clip(-np.log(EMPHASIS), np.log(EMPHASIS)).sum() < 0 else test


def for_prediction(test: ConditionalTest) -> ConditionalTest:
    """`test` for the outcome's location alone, since a change of spread predicts no mean."""
    return evolve(test, statistics=tuple(s for s in test._statistics if s.order == LOCATION), criterion=None)


def _straighter(statistic: Statistic) -> Statistic:
    """The levels of a wide category, and the cycles of a time, are what a straight line is to a number."""
    if isinstance(statistic, Levels):
        return evolve(statistic, categories=EMPHASIS * statistic.categories)
    if statistic != SHIFT:
        return statistic
    (line, *bends), (gaps, cycles) = SHIFT.shares, SHIFT.extra
    return evolve(SHIFT, shares=(EMPHASIS * line, *bends), extra=(gaps, EMPHASIS * cycles))
