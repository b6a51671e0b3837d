"""A stepwise search that bounds the share of false features, not the chance of any."""

from collections.abc import Callable, Generator, Iterable, Mapping, Sequence

from attrs import evolve, frozen

from search.findings import Finding, Findings, Test, Threshold, strength
from search.moves import Suspects
from search.scores import checked
from search.significance import Outcome, stepwise
from search.state import Decision
from search.step import Subset

Alike = Callable[[Subset], Sequence[Mapping[int, float]]]
Inclusion = Callable[[Subset, Subset], Mapping[int, float]]

AHEAD = 2  # discoveries that the level anticipates, so that a few weak effects can carry each other in
MOST_RIVALS = 3
RIVAL = 0.1  # the least likeness at which an outsider may be the source of a member's evidence
COPY = 0.95  # the likeness from which two features are one and the same discovery
OVERWHELMING = -50.0  # a log p-value at which a rival that cannot be told apart is as good as a copy
MARGIN = 0.85  # of the rate, that chances may use up: they rest on a prior, which no table follows exactly
LEAST_CHANCE = 0.5  # what is more likely false than true is no discovery, however much room the others leave


@frozen
class Discoveries(Outcome):
    """Where `discoveries` ended.

    Attributes:
        undecided: Sets of features of which one clearly matters, but too little tells which.
    """

    undecided: tuple[Subset, ...]


def discoveries(
    test: Test,
    features: Iterable[int],
    threshold: Threshold,
    *,
    alike: Alike | None = None,
    inclusion: Inclusion | None = None,
    keep: Iterable[int] = (),
    suspects: Suspects | None = None,
    screen: Test | None = None,
    max_features: int | None = None,
    min_gain: float = 0.0,
) -> Generator[Decision, None, Discoveries]:
    """Search stepwise at a generous level, then hold the most features of which few should be false.

    A member is false if its evidence is chance, or belongs to a rival: an outsider that resembles it. So its
    p-value is the largest of those given the other members, with or without each rival, and these p-values
    are judged step-up. Features that have a posterior chance are then added, the likeliest first, while the
    expected share of false ones stays within the rate.

    The arguments not listed are those of `stepwise`.

    Args:
        threshold: The level for the next discovery, as `stopping.FalseDiscovery`.
        alike: `alike(members)` gives for each the features that resemble it, the closest first, with their
            likeness from 0 to 1. Without it, a proxy of a true feature counts as true.
        inclusion: `inclusion(members, candidates)` gives, for any of the candidates, the chance that it
            matters.

    >>> def test(base, additions):
    ...     return [0.1] * len(additions), [-4.2 if added[0] < 2 else 0.0 for added in additions]
    >>> def threshold(candidates, members):
    ...     return 0.1 * (members + 1) / (candidates + members)
    >>> [step.subset for step in discoveries(test, range(10), threshold)]
    [(0,), (0, 1)]
    """
    (free, kept), rate = checked(features, keep), threshold(1, 0)
    count = len(free)

    def generous(candidates: int, members: int) -> float:
        ahead = max(min(AHEAD, candidates - 1), 0) if candidates + members == count else 0  # not for sets
        return threshold(candidates - ahead, members + ahead)

    limits = {"max_features": max_features, "min_gain": min_gain}
    working = yield from stepwise(test, free, generous, keep=kept, suspects=suspects, screen=screen, **limits)  # type: ignore[arg-type]
    tests, members = Findings(test, lambda base: 1.0), tuple(f for f in working.subset if f not in kept)
    likeness = dict(zip(working.subset, alike(working.subset), strict=True)) if alike else {}
    copies = {f for shares in likeness.values() for f in shares if shares[f] >= COPY}.difference(members)
    rivals = {m: _rivals(working, m, likeness.get(m, {})) for m in members}
    weakest = {m: _weakest(tests, working, m, rivals[m]) for m in members}
    chances = inclusion(working.subset, tuple(f for f in free if f not in copies)) if inclusion else {}

    clear = step_up([weakest[m] for m in members if m not in chances], threshold, count)
    held = {finding.features[0] for finding in clear}
    false = count * clear[-1].p_value if clear else 0.0  # the number that are expected to be
    doubts = {f: min(1 - chances[f], count * weakest[f].p_value if f in weakest else 1) for f in chances}
    for feature in sorted(doubts, key=doubts.__getitem__):
        full = max_features is not None and len(held) + len(kept) >= max_features
        if (
            full
            or doubts[feature] > LEAST_CHANCE
            or false + doubts[feature] > MARGIN * rate * (len(held) + 1)
        ):
            break
        held.add(feature)
        false += doubts[feature]

    level = threshold(count - len(held), len(held))
    subset = yield from _moves(tests, working, [f for f in free if f in held], kept, level, min_gain)
    dropped = [m for m in members if m not in subset]
    undecided = [
        (m, *likely)
        for m in dropped
        if working.support[m].p_value < threshold(count, 0) and not set(rivals[m]) & set(subset)
        if (likely := [r for r in rivals[m] if _beside(tests, working, m, r).p_value > threshold(count, 0)])
    ]
    failed = (evolve(weakest[m], level=level) for m in dropped if weakest[m].p_value > level)
    rejected = working.rejected if subset == working.subset else min(failed, key=strength, default=None)
    return Discoveries(
        subset,
        "chance" if dropped else working.reason,
        {f: evolve(tests(_without(subset, f), [(f,)])[0], level=level) for f in subset},
        rejected,
        {f: tuple(g for g in working.stand_ins.get(f, ()) if g not in subset) for f in subset},
        tuple(undecided),
    )


def step_up(findings: Iterable[Finding], threshold: Threshold, count: int) -> list[Finding]:
    """Of `count` candidates, the k strongest, for the largest k at which the k-th beats its level."""
    ranked = sorted(findings, key=strength)
    levels = [threshold(count - k, k) for k in range(len(ranked))]
    size = max((k + 1 for k, level in enumerate(levels) if ranked[k].p_value < level), default=0)
    return [evolve(finding, level=levels[size - 1]) for finding in ranked[:size]]


def _without(subset: Subset, feature: int) -> Subset:
    return tuple(f for f in subset if f != feature)


def _rivals(working: Outcome, member: int, likeness: Mapping[int, float]) -> Subset:
    if working.support[member].log_p < OVERWHELMING:
        return ()
    outside = (f for f, share in likeness.items() if RIVAL < share < COPY and f not in working.subset)
    return tuple(outside)[:MOST_RIVALS]


def _beside(tests: Findings, working: Outcome, member: int, rival: int) -> Finding:
    return tests((*_without(working.subset, member), rival), [(member,)])[0]


def _weakest(tests: Findings, working: Outcome, member: int, rivals: Subset) -> Finding:
    return max([working.support[member], *(_beside(tests, working, member, r) for r in rivals)], key=strength)


def _moves(
    tests: Findings, working: Outcome, held: list[int], kept: Subset, level: float, min_gain: float
) -> Generator[Decision, None, Subset]:
    """From the generous search's members to those that are held."""
    subset, score = working.subset, sum(finding.gain for finding in working.support.values())
    for member in (f for f in reversed(working.subset) if f not in held and f not in kept):
        finding = evolve(working.support[member], level=level)
        subset, score = _without(subset, member), score - finding.gain
        yield Decision(subset, score, (), (member,), finding=finding)
    for feature in (f for f in held if f not in working.subset):
        if (finding := evolve(tests(subset, [(feature,)])[0], level=level)).gain >= min_gain:
            subset, score = (*subset, feature), score + finding.gain
            yield Decision(subset, score, (feature,), (), finding=finding)
    return subset
