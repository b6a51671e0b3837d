"""A rule applied to the steps of a search."""

from collections.abc import Iterable, Iterator
from typing import Protocol

from attrs import frozen

from stopping.rules.claims import Claim, Rule, Ruling, ask
from stopping.trial import Subset, Trial


class Step(Protocol):
    """What a rule needs of a search's step."""

    @property
    def subset(self) -> Subset: ...
    @property
    def score(self) -> float: ...
    @property
    def added(self) -> Subset: ...
    @property
    def removed(self) -> Subset: ...


@frozen
class Verdict:
    """What became of one step.

    Attributes:
        step: The step that the search proposed.
        taken: Whether the rule let it happen.
        held: The features held afterwards. That of the last verdict is the selection.
        gain: The score of the larger subset less that of the smaller; None for a starting point.
        ruling: The rule's answer about the features that would enter or leave, if it was asked.
    """

    step: Step
    taken: bool
    held: Subset
    gain: float | None = None
    ruling: Ruling | None = None


def follow(steps: Iterable[Step], rule: Rule, trial: Trial, *, persist: bool = False) -> Iterator[Verdict]:
    """Judge the steps of a search, lazily, up to and including the first that `rule` turns down.

    The first move shows whether the search grows or shrinks. Moves the other way are a floating search's
    own corrections, and are taken without asking the rule.

    Args:
        steps: The steps of any search.
        rule: Any callable `(claim, trial)` that returns a `Ruling`, or just whether the claim holds.
        trial: The data, for the rules that shuffle it.
        persist: Go on after a step that is turned down, and judge the next against what is held. This suits
            an exhaustive search, whose steps do not build on each other.
    """
    held: Subset = ()
    score, direction = 0.0, None
    for step in steps:
        verdict = Verdict(step, True, step.subset)
        if step.added or step.removed:
            grows = len(step.subset) > len(held)
            direction = grows if direction is None else direction
            gain = step.score - score if grows else score - step.score
            claim = Claim(step.subset, held, gain) if grows else Claim(held, step.subset, gain)
            ruling = ask(rule, claim, trial) if grows == direction else None
            taken = ruling is None or bool(ruling.holds) == grows
            verdict = Verdict(step, taken, step.subset if taken else held, gain, ruling)
        yield verdict
        if verdict.taken:
            held, score = step.subset, step.score
        elif not persist:
            return
