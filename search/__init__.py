"""Which subset next? Pure, lazy generators that never see data."""

from search.discoveries import Discoveries, discoveries
from search.findings import Finding
from search.floating import floating_backward, floating_forward, forward_backward
from search.greedy import backward, forward, ranking
from search.orders import elimination_order, forward_order
from search.relatives import Relative, relatives
from search.significance import Outcome, stepwise
from search.state import Decision
from search.step import Step
from search.subsets import exhaustive

__all__ = [
    "Decision",
    "Discoveries",
    "Finding",
    "Outcome",
    "Relative",
    "Step",
    "backward",
    "discoveries",
    "elimination_order",
    "exhaustive",
    "floating_backward",
    "floating_forward",
    "forward",
    "forward_backward",
    "forward_order",
    "ranking",
    "relatives",
    "stepwise",
]
