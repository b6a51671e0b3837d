"""The Multiplicity stage: how many hypotheses there are → the p-value that each must beat.

A threshold is any function `(candidates, members) -> float`: of the number of features, or sets of them, that
compete to enter, and the number that are already held.
"""

from attrs import field, frozen

from stopping.checks import fraction


def _alpha(alpha: float) -> float:
    return fraction(alpha, "alpha")


def _rate(rate: float) -> float:
    return fraction(rate, "fdr")


@frozen
class FamilyWise:
    """Any false feature enters with a chance of at most `alpha`: the threshold is alpha / candidates.

    The candidates become fewer as features enter, as in Holm's "A simple sequentially rejective multiple test
    procedure".
    """

    alpha: float = field(default=0.05, converter=_alpha)

    def __call__(self, candidates: int, members: int) -> float:
        return self.alpha / max(candidates, 1)


@frozen
class FalseDiscovery:
    """The expected share of false features is about `rate`: the k-th of m must beat rate · k / m.

    These are the thresholds of Benjamini and Hochberg's "Controlling the false discovery rate".
    """

    rate: float = field(default=0.1, converter=_rate)

    def __call__(self, candidates: int, members: int) -> float:
        return self.rate * (members + 1) / (max(candidates, 1) + members)
