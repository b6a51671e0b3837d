"""From a minimal set of features to all that tell anything."""

from collections.abc import Iterable
from math import log

from attrs import evolve, frozen

from search.discoveries import Alike, step_up
from search.findings import Finding, Findings, Test, Threshold, strength
from search.state import CLOSE
from search.step import Subset

ALONE = 0.8  # of the level, for the test on no base; the tests in place of a member have the rest
MOST_PLACES = 3  # members in whose place a feature is tried


@frozen
class Relative:
    """A feature that tells something, though nothing more than the members do.

    Attributes:
        finding: Its best test, with the p-value divided by that test's share of the level.
        members: Those that it resembles, the closest first.
    """

    finding: Finding
    members: Subset

    @property
    def feature(self) -> int:
        return self.finding.features[0]


def relatives(
    test: Test,
    features: Iterable[int],
    members: Subset,
    threshold: Threshold,
    *,
    alike: Alike,
    screen: Test | None = None,
) -> list[Relative]:
    """The outsiders that are significant alone, or in place of a member that they resemble; best first.

    These are the weakly relevant features of Kohavi and John's "Wrappers for feature subset selection". One
    that is independent of the members can tell nothing beside a part of them that it does not tell beside
    them all, so no other base is tried. The p-values are judged step-up: the k best are taken, for the
    largest k at which the k-th beats its level.

    Args:
        test: As for `stepwise`.
        features: The candidates.
        members: A set beyond which no feature tells anything.
        threshold: The level, from the numbers of candidates that are left and that were taken.
        alike: As for `discoveries`.
        screen: As for `stepwise`.
    """
    outside = [feature for feature in features if feature not in members]
    screen = screen or getattr(test, "screen", None)
    tests = Findings(test, lambda base: 1.0)
    screens = Findings(screen, lambda base: 1.0) if screen else tests
    likeness = dict(zip(members, alike(members), strict=True))
    resembled = {
        f: tuple(sorted((m for m in members if f in likeness[m]), key=lambda m: -likeness[m][f]))[
            :MOST_PLACES
        ]
        for f in outside
    }
    trials: list[tuple[Subset, list[int], float]] = [((), outside, ALONE)]
    if len(members) > 1 and (pairs := sum(map(len, resembled.values()))):
        share = min((1 - ALONE) * len(outside) / pairs, ALONE)  # the weights average at most 1
        for member in members:
            base = tuple(m for m in members if m != member)
            trials.append((base, [f for f in outside if member in resembled[f]], share))

    hopes: dict[int, list[tuple[Finding, Subset, float]]] = {feature: [] for feature in outside}
    for base, candidates, share in trials:
        for finding in screens(base, zip(candidates)):
            hopes[finding.features[0]].append((_weighted(finding, share), base, share))
    for own in hopes.values():
        own.sort(key=lambda hope: strength(hope[0]))
    hopeful = step_up((own[0][0] for own in hopes.values()), threshold, len(outside))
    most = hopeful[-1].level if hopeful else threshold(len(outside), 0)

    def tested(feature: int) -> Finding:
        """On one base after another, until the answer is beyond doubt or the screen leaves no hope."""
        best = Finding((feature,), 0.0, 0.0, 1.0)
        for hope, base, share in hopes[feature]:
            if hope.log_p > log(most) + CLOSE or best.p_value < threshold(len(outside), 0):
                break
            best = min(best, _weighted(tests(base, [(feature,)])[0], share), key=strength)
        return best

    found = step_up(map(tested, outside), threshold, len(outside))
    return [Relative(finding, resembled[finding.features[0]]) for finding in found]


def _weighted(finding: Finding, share: float) -> Finding:
    return evolve(finding, log_p=min(finding.log_p - log(share), 0.0))
