"""The default test, for where only the outcome's location counts."""

from attrs import evolve

from stopping.conditional.independence import ConditionalTest
from stopping.outcomes.protocol import LOCATION


def for_prediction(test: ConditionalTest) -> ConditionalTest:
    """`test` without its statistics for spread and shape, which predict no mean."""
    return evolve(test, statistics=tuple(s for s in test._statistics if s.order == LOCATION), criterion=None)
