"""A search driven by a test: add what is significant, drop what no longer is, swap, and try sets."""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from math import comb, expm1, log
from typing import Literal

from attrs import define, evolve, field, frozen

from search.findings import Finding, Findings, Test, Threshold, strength
from search.scores import checked, whole
from search.step import Step, Subset

Suspects = Callable[[Subset, Subset], Iterable[Sequence[int]]]
Reason = Literal["chance", "small", "full", "exhausted"]

JOINT_SHARE = 0.1  # of the threshold, for features that enter together
NEAR = 0.8  # a stand-in explains this share of what the member does
CLOSE = log(5)  # a candidate whose screen misses its level by less is still tested
NEAR_MISS = log(20)  # by chance, about one candidate misses its level by less
MOST_NEAR_MISSES = 2
SHORTLIST = 12  # candidates that are screened again after a move, before all of them are
MOST_RIVALS = 3
MOST_IN_TEAM = 6


@frozen
class Decision(Step):
    """A step with the finding behind it. Its score is the sum of the gains so far."""

    finding: Finding = field(kw_only=True)


@frozen
class Outcome:
    """Where a stepwise search ended.

    Attributes:
        subset: The features held, in order of entry.
        reason: "chance" if no candidate was significant, "small" if those that were gained too little,
            "full" at the size limit, or "exhausted" if no candidate was left.
        support: For each member, its test given all the others.
        rejected: The best candidate that was turned down.
        stand_ins: For each member, the outsiders that do nearly as well in its place.
    """

    subset: Subset
    reason: Reason
    support: Mapping[int, Finding]
    rejected: Finding | None
    stand_ins: Mapping[int, Subset]


Moves = Iterator[Decision | None]


def _without(subset: Subset, *features: int) -> Subset:
    gone = set(features)
    return tuple(f for f in subset if f not in gone)


@define
class _Search:
    tests: Findings
    screens: Findings
    suspects: Suspects | None
    threshold: Threshold
    free: Subset
    keep: Subset
    most: int
    min_gain: float
    subset: Subset
    score: float = 0.0
    exits: Counter[int] = field(factory=Counter)
    made: set[tuple[frozenset[int], Subset]] = field(factory=set)
    latest: dict[int, Finding] = field(factory=dict)  # each feature's last finding, on whatever base
    contenders: set[int] = field(factory=set)  # whatever has been significant on some base

    def passes(self, finding: Finding) -> bool:
        return finding.significant and finding.gain >= self.min_gain

    def entering(self, finding: Finding) -> Finding:
        """Each time that a feature leaves, the level for its return is squared. So the search ends."""
        exits = max(self.exits[feature] for feature in finding.features)
        return evolve(finding, level=finding.level**2**exits) if exits else finding

    def screened(self, features: Iterable[int]) -> list[Finding]:
        """Some outsiders on the subset, the strongest first."""
        findings = sorted(map(self.entering, self.screens(self.subset, zip(features))), key=strength)
        self.latest.update((finding.features[0], finding) for finding in findings)
        self.contenders.update(finding.features[0] for finding in findings if self.passes(finding))
        return findings

    def tested(self, findings: Iterable[Finding]) -> Iterator[Finding]:
        """One by one, the test of each screened outsider that may pass; the screen of the others."""
        for finding in findings:
            if finding.level and finding.log_p < log(finding.level) + CLOSE:
                finding = self.entering(self.tests(self.subset, [finding.features])[0])
                self.latest[finding.features[0]] = finding
            yield finding

    def outsiders(self) -> list[Finding]:
        return self.screened(_without(self.free, *self.subset))

    def support(self, member: int) -> Finding:
        self.latest[member] = self.tests(_without(self.subset, member), [(member,)])[0]
        return self.latest[member]

    def move(self, entering: Finding | None, leaving: Finding | None = None) -> Decision | None:
        """A swap, or a move of several features, is made from any subset only once."""
        added, gain = (entering.features, entering.gain) if entering else ((), 0.0)
        removed, loss = (leaving.features, leaving.gain) if leaving else ((), 0.0)
        subset, finding = _without(self.subset, *removed) + added, entering or leaving
        key = frozenset(self.subset), added + removed
        if not finding or (added and len(subset) > self.most) or (len(key[1]) > 1 and key in self.made):
            return None
        self.made.add(key)
        return Decision(subset, self.score + gain - loss, added, removed, finding=finding)

    def entries(self, findings: Iterable[Finding]) -> Moves:
        return map(self.move, filter(self.passes, findings))

    def additions(self) -> Moves:
        if len(self.subset) >= self.most:
            return
        if self.screens is not self.tests:
            hopeful = [
                self.latest[f] for f in sorted(self.contenders.difference(self.subset)) if f in self.latest
            ]
            names = [finding.features[0] for finding in sorted(filter(self.passes, hopeful), key=strength)]
            for start in range(0, min(len(names), 3 * SHORTLIST), SHORTLIST):
                yield from self.entries(self.tested(self.screened(names[start : start + SHORTLIST])))
        yield from self.entries(self.tested(self.outsiders()))

    def drops(self) -> Moves:
        """With a screen, the members that were weakest are looked at first, and the first that fails leaves."""
        members = _without(self.subset, *self.keep)
        if self.screens is not self.tests:
            first_weak = sorted(
                members, key=lambda f: self.latest[f].log_p if f in self.latest else 0, reverse=True
            )
            found = (finding for finding in map(self.support, first_weak) if finding.log_p > log(0.05))
            yield self.move(None, next(found, None))
        held = sorted(map(self.support, members), key=strength, reverse=True)
        yield from (self.move(None, finding) for finding in held if not self.passes(finding))

    def in_place_of(self, member: int) -> list[Finding]:
        """The screen of each contender on the other members."""
        return self.screens(
            _without(self.subset, member), zip(sorted(self.contenders.difference(self.subset)))
        )

    def rivals(self, member: int) -> list[Finding]:
        """Outsiders, screened on the full subset, whose evidence is mostly the member's."""
        alone = sorted(filter(self.passes, self.in_place_of(member)), key=strength)
        beside = self.screens(self.subset, [finding.features for finding in alone])
        return [full for full, part in zip(beside, alone, strict=True) if full.gain < part.gain / 2]

    def swaps(self) -> Moves:
        """A rival takes a member's place if it is significant given the member, and not the reverse."""
        bar = log(self.threshold(1, 0))
        for member in _without(self.subset, *self.keep):
            others = _without(self.subset, member)
            for rival in sorted(self.rivals(member), key=strength)[:MOST_RIVALS]:
                if rival.log_p < bar and self.tests(self.subset, [rival.features])[0].log_p < bar:
                    if self.tests(others + rival.features, [(member,)])[0].log_p > bar:
                        new = self.entering(self.tests(others, [rival.features])[0])
                        yield self.move(new, self.support(member)) if self.passes(new) else None

    def teams(self) -> Moves:
        """A member that sums up several features hides each of them, but not all of them together."""
        rivals = [self.rivals(member)[:MOST_IN_TEAM] for member in _without(self.subset, *self.keep)]
        teams = [tuple(rival.features[0] for rival in team) for team in rivals if len(team) > 1]
        hopeful = sorted(filter(self.passes, self.screens(self.subset, teams)), key=strength)
        return self.entries(self.entering(self.tests(self.subset, [team.features])[0]) for team in hopeful)

    def partners(self) -> Moves:
        """Suspects enter if the last is significant given the rest, at a level split among all such sets."""
        outside = tuple(finding.features[0] for finding in self.outsiders())
        if self.suspects is None or len(outside) < 2 or len(self.subset) + 2 > self.most:
            return
        for *rest, last in (map(int, features) for features in self.suspects(self.subset, outside)):
            (found,) = self.tests((*self.subset, *rest), [(last,)])
            sets = comb(len(outside), min(len(rest) + 1, 3))
            level = JOINT_SHARE / 2 * self.threshold(sets, len(self.subset))
            if self.passes(found := self.entering(evolve(found, features=(*rest, last), level=level))):
                self.contenders.update(found.features)
                yield self.move(found)

    def near_misses(self) -> Moves:
        """An outsider that nearly passes enters with another, if each is significant given the other."""
        if self.suspects is None or len(self.subset) + 2 > self.most:
            return
        near = (f for f in self.outsiders() if f.level and f.log_p < log(f.level) + NEAR_MISS)
        for first in islice(near, MOST_NEAR_MISSES):
            base = self.subset + first.features
            second = min(self.screens(base, zip(_without(self.free, *base))), key=strength, default=None)
            if second and self.passes(second):
                second = self.entering(self.tests(base, [second.features])[0])
                if self.passes(second := evolve(second, level=second.level / MOST_NEAR_MISSES)):
                    if self.passes(
                        self.entering(self.tests(self.subset + second.features, [first.features])[0])
                    ):
                        yield self.move(evolve(second, features=first.features + second.features))

    def run(self) -> Generator[Decision, None, Outcome]:
        kinds = (self.additions, self.drops, self.swaps, self.teams, self.partners, self.near_misses)
        while step := next((step for kind in kinds for step in kind() if step), None):
            self.subset, self.score = step.subset, step.score
            self.exits.update(step.removed)
            yield step
        return self.outcome()

    def stand_ins(self, member: int) -> Subset:
        """A gain of g nats explains 1 - exp(-2g) of the variance that was left."""
        if not (rivals := self.rivals(member)):
            return ()
        (held,) = self.screens(_without(self.subset, member), [(member,)])
        near = {
            f.features for f in self.in_place_of(member) if expm1(-2 * f.gain) <= NEAR * expm1(-2 * held.gain)
        }
        return tuple(rival.features[0] for rival in rivals if rival.features in near)

    def outcome(self) -> Outcome:
        findings = []
        for finding in self.tested(self.outsiders()):
            findings.append(finding)
            if self.passes(finding):  # the subset is full
                break
        best = min(findings, key=lambda f: (not self.passes(f), not f.significant, strength(f)), default=None)
        reason: Reason = "exhausted" if best is None else "chance"
        if best is not None and best.significant:
            reason = "full" if self.passes(best) else "small"
        stand_ins = {member: self.stand_ins(member) for member in self.subset}
        return Outcome(
            self.subset, reason, {member: self.support(member) for member in self.subset}, best, stand_ins
        )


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
    significant; swap a member for a rival; add a member's rivals together; add suspects together. Each time that
    a feature leaves, the level for its return is squared. No p-value counts as less than 1e-304, so at a level of
    0.05 or less no feature enters more than eight times, and the search ends.

    Args:
        test: `test(base, additions)` gives two arrays: the gain and the log p-value of each addition.
        features: The candidates.
        alpha: The chance of adding anything when nothing more matters, which is split among the candidates. Or
            a function from the numbers of candidates and members to the level, as `stopping.FalseDiscovery`.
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
        members = len(_without(base, *kept))
        return (1 - JOINT_SHARE if suspects else 1) * threshold(len(free) - members, members)

    tests, screen = Findings(test, level), screen or getattr(test, "screen", None)
    screens = Findings(screen, level) if screen else tests
    return _Search(tests, screens, suspects, threshold, free, kept, most, min_gain, kept).run()
