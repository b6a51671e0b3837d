"""A search driven by a test: add what is significant, drop what no longer is, swap, and try sets."""

from collections.abc import Callable, Generator, Iterable, Mapping
from functools import partial
from math import expm1
from typing import Literal

from attrs import evolve, field, frozen

from search import moves
from search.findings import Finding, Findings, Test, Threshold, strength
from search.moves import JOINT_SHARE, Suspects
from search.scores import checked, whole
from search.state import Decision, State, without
from search.step import Subset

Reason = Literal["chance", "small", "full", "exhausted", "undecided"]

NEAR = 0.8  # a stand-in explains this share of what the member does
TESTED_STAND_INS = 2  # of a member; once these hold, the screen is trusted for the others


@frozen
class Outcome:
    """Where a stepwise search ended.

    Attributes:
        subset: The features held, in order of entry.
        reason: "chance" if no candidate was significant, "small" if those that were gained too little,
            "full" at the size limit, "exhausted" if no candidate was left, or "undecided" if the best
            would pass but for having entered and left before.
        support: For each member, its test given all the others.
        rejected: The best candidate that was turned down.
        stand_ins: For each member, the outsiders that do nearly as well in its place.
        borderline: The members that pass only the looser level of those that left and came back.
    """

    subset: Subset
    reason: Reason
    support: Mapping[int, Finding]
    rejected: Finding | None
    stand_ins: Mapping[int, Subset]
    borderline: Subset = field(default=(), kw_only=True)


def _run(state: State, kinds: list[Callable[[State], moves.Moves]]) -> Generator[Decision, None, Outcome]:
    while step := next((step for kind in kinds for step in kind(state) if step), None):
        state.make(step)
        yield step
    best = _rejected(state)
    reason: Reason = "exhausted" if best is None else "chance"
    if best is not None and best.significant:
        reason = "full" if state.passes(best) else "small"
    elif best is not None and evolve(best, level=state.tests.level(state.subset)).significant:
        reason = "undecided"
    state.expect_support(state.subset)
    support = {member: state.support(member) for member in state.subset}
    stand_ins = {member: _stand_ins(state, member) for member in support}
    loose = (m for m in state.members if not state.tests(without(state.subset, m), [(m,)])[0].significant)
    return Outcome(state.subset, reason, support, best, stand_ins, borderline=tuple(loose))


def _rejected(state: State) -> Finding | None:
    """The best outsider. One passes only if the subset is full."""
    findings = []
    for finding in state.outsiders():
        finding = state.tested(finding) if finding.level else state.entry(state.subset, finding.features)
        if state.passes(finding):
            return finding
        findings.append(finding)
    return min(findings, key=lambda finding: (not finding.significant, strength(finding)), default=None)


def _stand_ins(state: State, member: int) -> Subset:
    """A gain of g nats explains 1 − exp(−2g) of the variance that was left.

    What a rival shares with the member is its gain in the member's place, less its gain beside it.
    """
    if not (rivals := state.rivals(member)):
        return ()
    others = without(state.subset, member)

    def near(gain: float, held: Finding) -> bool:
        return expm1(-2 * gain) <= NEAR * expm1(-2 * held.gain)

    screen = state.own(member)
    found: list[int] = []
    for alone in (alone for alone, beside in rivals if near(alone.gain - beside.gain, screen)):
        if len(found) < TESTED_STAND_INS:
            (tested,) = state.tests(others, [alone.features])
            if not (state.passes(tested) and near(tested.gain, state.support(member))):
                break
        found.append(alone.features[0])
    return tuple(found)


def stepwise(
    test: Test,
    features: Iterable[int],
    alpha: float | Threshold = 0.05,
    *,
    keep: Iterable[int] = (),
    suspects: Suspects | None = None,
    screen: Test | None = None,
    max_features: int | None = None,
    min_gain: float = 0.0,
) -> Generator[Decision, None, Outcome]:
    """Yield moves until every member is significant given the others, and no outsider is.

    The moves, in order of preference: add the most significant outsider; drop a member that no longer is
    significant; swap a member for a rival; add a member's rivals together; exchange members for fewer others;
    add suspects together.

    A member that left and came back stays on a level ten times looser. No repeated addition follows a
    repeated move. From a feature's third exit by a new move, the level for its return is squared each time.
    No p-value counts as less than 1e-304, so at a level of 0.05 or less no feature has more than ten such
    exits, and the search ends.

    Args:
        test: `test(base, additions)` gives two arrays: the gain and the log p-value of each addition. To
            save time it may have a `glance`, which is its screen on some of the rows. Each of the three may
            have a method `expect`, which is given the pairs of base and additions that may come next.
        features: The candidates.
        alpha: The chance of adding anything when nothing more matters, which is split among the candidates.
            Or a function from the numbers of candidates and members to the level, as
            `stopping.FalseDiscovery`.
        keep: Features that are held from the start and never leave.
        suspects: `suspects(base, outsiders)` names tuples of features that may matter only together.
        screen: A quicker form of `test` that may overstate; by default its attribute `screen`, if it has one.
            It ranks the outsiders, the likeliest first, and only those that may pass are tested.
        max_features: The most features to hold, counting `keep`.
        min_gain: The least gain for which a feature enters or stays.

    Returns:
        A generator of steps, each with the `finding` behind it. Its return value is the `Outcome`.

    >>> def test(base, additions):
    ...     return [0.1] * len(additions), [-20.0 if added == (2,) else 0.0 for added in additions]
    >>> [step.subset for step in stepwise(test, range(4))]
    [(2,)]
    """
    if not callable(alpha) and not 0 < alpha < 1:
        raise ValueError(f"alpha must be above 0 and below 1, not {alpha}.")
    threshold = alpha if callable(alpha) else lambda candidates, members: alpha / max(candidates, 1)
    free, kept = checked(features, keep)
    most = len(free) + len(kept) if max_features is None else whole(max_features)

    def level(base: Subset) -> float:
        members = len(without(base, *kept))
        return (1 - JOINT_SHARE if suspects else 1) * threshold(len(free) - members, members)

    tests, screen = Findings(test, level), screen or getattr(test, "screen", None)
    screens = Findings(screen, level) if screen else tests
    glance = getattr(test, "glance", None)
    glances = Findings(glance, level) if glance else screens
    kinds: list[Callable[[State], moves.Moves]] = [
        moves.additions,
        moves.likely_drops if screen else moves.drops,
        moves.last_additions,
        moves.swaps,
        moves.teams,
        moves.exchanges,
    ]
    kinds += [partial(moves.partners, suspects), moves.near_misses] if suspects else []
    return _run(
        State(tests, screens, glances, threshold, free, kept, most, min_gain, kept), [*kinds, moves.drops]
    )
