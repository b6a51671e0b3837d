"""The default test, for where only the outcome's location counts."""

from stopping.conditional.independence import ConditionalTest
from stopping.outcomes.protocol import LOCATION


def for_prediction(test: ConditionalTest) -> ConditionalTest:
    """`test` without its statistics for spread and shape, which predict no mean."""
    return test.using(lambda statistics: (each for each in statistics if each.order == LOCATION))
