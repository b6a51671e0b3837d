"""Which subset next? Pure, lazy generators that never see data."""

from search.findings import Finding
from search.floating import floating_backward, floating_forward, forward_backward
from search.greedy import backward, forward, ranking
from search.significance import Decision, Outcome, stepwise
from search.step import Step
from search.subsets import exhaustive

__all__ = [
    "Decision",
    "Finding",
    "Outcome",
    "Step",
    "backward",
    "exhaustive",
    "floating_backward",
    "floating_forward",
    "forward",
    "forward_backward",
    "ranking",
    "stepwise",
]
