"""What a stopping rule is, and the rules that need only the scores.

Every rule answers one question: do these features earn their place in this subset? A growing search goes on
while the answer is yes, and a shrinking one while it is no. So each rule serves for both.
"""

from collections.abc import Callable, Iterable

from attrs import field, frozen
from attrs.validators import deep_iterable, is_callable

from stopping.checks import number, whole
from stopping.trial import Subset, Trial


@frozen
class Claim:
    """That `subset` is worth more than the `smaller` one, which it outscores by `gain`."""

    subset: Subset
    smaller: Subset
    gain: float

    def parts(self) -> list[tuple[Subset, int]]:
        """Each feature that the smaller subset lacks, after the base that it stands on: all the others."""
        extra = [feature for feature in self.subset if feature not in self.smaller]
        return [(tuple(other for other in self.subset if other != feature), feature) for feature in extra]


@frozen
class Ruling:
    """Whether a claim holds.

    Attributes:
        holds: Whether the features earn their place.
        p_value: Their p-value, if the rule is a test.
        threshold: The largest p-value that passes.
        demand: What the rule asks of them, to follow the words "does not".
    """

    holds: bool
    p_value: float | None = None
    threshold: float | None = None
    demand: str = "satisfy the stopping rule"


Rule = Callable[[Claim, Trial], Ruling | bool]


def _size(size: float) -> int:
    return whole(size, "size")


def _gain(gain: float) -> float:
    return number(gain, "gain")


def _rules(rules: Iterable[Rule]) -> tuple[Rule, ...]:
    return tuple(rules)


@frozen
class FixedSize:
    """Stop at `size` features."""

    size: int = field(converter=_size)

    def __call__(self, claim: Claim, trial: Trial) -> Ruling:
        return Ruling(len(claim.subset) <= self.size, demand=f"fit in a subset of {self.size}")


@frozen
class Rising:
    """Stop when the score no longer rises with an addition, or would fall with a removal."""

    def __call__(self, claim: Claim, trial: Trial) -> Ruling:
        return Ruling(claim.gain > 0, demand="raise the score")


@frozen
class LeastGain:
    """A feature must raise the score by at least `gain`, in the criterion's own units."""

    gain: float = field(default=0.01, converter=_gain)

    def __call__(self, claim: Claim, trial: Trial) -> Ruling:
        least = self.gain * (len(claim.subset) - len(claim.smaller))
        return Ruling(claim.gain >= least, demand=f"raise the score by {self.gain:g} a feature")


@frozen
class AllOf:
    """A feature must satisfy each of `rules`. They are asked in turn, so put a costly test last."""

    rules: tuple[Rule, ...] = field(converter=_rules, validator=deep_iterable(is_callable()))

    def __call__(self, claim: Claim, trial: Trial) -> Ruling:
        ruling = Ruling(holds=True)
        for rule in self.rules:
            if not (ruling := ask(rule, claim, trial)).holds:
                break
        return ruling


def ask(rule: Rule, claim: Claim, trial: Trial) -> Ruling:
    """A rule's answer. A user's own function may answer with a plain truth value."""
    answer = rule(claim, trial)
    return answer if isinstance(answer, Ruling) else Ruling(bool(answer))
