"""A search driven by a test: add what is significant, drop what no longer is, swap, and try pairs."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from math import comb, exp, expm1, log
from typing import Any, Literal

from attrs import define, evolve, field, frozen

from search.scores import checked, whole
from search.step import Step, Subset

Test = Callable[[Subset, list[Subset]], tuple[Any, Any]]
Suspects = Callable[[Subset, Subset], Iterable[Sequence[int]]]
Reason = Literal["chance", "small", "full", "exhausted"]

JOINT_SHARE = 0.1  # of alpha, for features that enter together
NEAR = 0.8  # a stand-in explains this share of what the member does
MOST_RIVALS = 3
MOST_IN_TEAM = 6


@frozen
class Finding:
    """The test of one move: its gain, its log p-value, and the p-value that it had to beat."""

    features: Subset
    gain: float
    log_p: float
    level: float

    @property
    def p_value(self) -> float:
        """Never 0."""
        return exp(max(self.log_p, -700))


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
    return tuple(f for f in subset if f not in features)


def _log_p(finding: Finding) -> float:
    return finding.log_p


@define
class _Search:
    test: Test
    suspects: Suspects | None
    free: Subset
    keep: Subset
    alpha: float
    most: int
    min_gain: float
    subset: Subset
    score: float = 0.0
    visited: set[frozenset[int]] = field(factory=set)
    contenders: set[int] = field(factory=set)  # whatever has been significant on some base
    known: dict[frozenset[int], dict[Subset, Finding]] = field(factory=dict)

    def level(self, base: Subset) -> float:
        """Alpha, less the share for suspects, split among the features outside a base."""
        share = 1 - JOINT_SHARE if self.suspects else 1
        return self.alpha * share / max(len(_without(self.free, *base)), 1)

    def ask(self, base: Subset, additions: Iterable[Subset]) -> list[Finding]:
        """Test each addition on a base, once only."""
        additions, known = list(additions), self.known.setdefault(frozenset(base), {})
        if new := [added for added in additions if added not in known]:
            level = self.level(base)
            for added, gain, log_p in zip(new, *self.test(base, new), strict=True):
                known[added] = Finding(added, float(gain), float(log_p), level)
        return [known[added] for added in additions]

    def passes(self, finding: Finding) -> bool:
        return finding.log_p < log(finding.level) and finding.gain >= self.min_gain

    def outsiders(self) -> list[Finding]:
        findings = sorted(self.ask(self.subset, zip(_without(self.free, *self.subset))), key=_log_p)
        self.contenders.update(finding.features[0] for finding in findings if self.passes(finding))
        return findings

    def in_place_of(self, member: int) -> list[Finding]:
        """The member, then each contender, on the other members."""
        features = [member, *sorted(self.contenders - set(self.subset))]
        return self.ask(_without(self.subset, member), zip(features))

    def move(self, entering: Finding | None, leaving: Finding | None = None) -> Decision | None:
        """No subset is visited twice: it was left for a reason, and so the search ends."""
        added, gain = (entering.features, entering.gain) if entering else ((), 0.0)
        removed, loss = (leaving.features, leaving.gain) if leaving else ((), 0.0)
        subset, finding = _without(self.subset, *removed) + added, entering or leaving
        if not finding or (added and len(subset) > self.most) or frozenset(subset) in self.visited:
            return None
        return Decision(subset, self.score + gain - loss, added, removed, finding=finding)

    def entries(self, findings: Iterable[Finding]) -> Moves:
        return map(self.move, sorted(filter(self.passes, findings), key=_log_p))

    def additions(self) -> Moves:
        return self.entries(self.outsiders())

    def drops(self) -> Moves:
        held = [self.in_place_of(member)[0] for member in _without(self.subset, *self.keep)]
        return (self.move(None, f) for f in sorted(held, key=_log_p, reverse=True) if not self.passes(f))

    def rivals(self, member: int) -> list[Finding]:
        """Outsiders, on the full subset, whose evidence is mostly the member's."""
        beside = {finding.features: finding for finding in self.outsiders()}
        alone = [finding for finding in self.in_place_of(member)[1:] if self.passes(finding)]
        return [beside[f.features] for f in sorted(alone, key=_log_p) if beside[f.features].gain < f.gain / 2]

    def swaps(self) -> Moves:
        """A rival takes a member's place if it is significant given the member, and not the reverse."""
        for member in _without(self.subset, *self.keep):
            others, log_alpha = _without(self.subset, member), log(self.alpha)
            for rival in sorted(self.rivals(member), key=_log_p)[:MOST_RIVALS]:
                if rival.log_p < log_alpha < self.ask(others + rival.features, [(member,)])[0].log_p:
                    yield self.move(*self.ask(others, [rival.features, (member,)]))

    def teams(self) -> Moves:
        """A member that sums up several features hides each of them, but not all of them together."""
        rivals = [self.rivals(member)[:MOST_IN_TEAM] for member in _without(self.subset, *self.keep)]
        teams = [tuple(rival.features[0] for rival in team) for team in rivals if len(team) > 1]
        return self.entries(self.ask(self.subset, teams))

    def partners(self) -> Moves:
        """Suspects enter if the last is significant given the rest, at a level split among all pairs."""
        outside = tuple(finding.features[0] for finding in self.outsiders())
        if self.suspects is None or len(outside) < 2 or len(self.subset) + 2 > self.most:
            return iter(())
        level, findings = self.alpha * JOINT_SHARE / comb(len(outside), 2), []
        for *rest, last in (map(int, features) for features in self.suspects(self.subset, outside)):
            (found,) = self.ask((*self.subset, *rest), [(last,)])
            findings.append(evolve(found, features=(*rest, last), level=level))
        self.contenders.update(f for finding in filter(self.passes, findings) for f in finding.features)
        return self.entries(findings)

    def run(self) -> Generator[Decision, None, Outcome]:
        while True:
            self.visited.add(frozenset(self.subset))
            kinds = (self.additions, self.drops, self.swaps, self.teams, self.partners)
            step = next((step for kind in kinds for step in kind() if step), None)
            if step is None:
                return self.outcome()
            self.subset, self.score = step.subset, step.score
            yield step

    def stand_ins(self, member: int) -> Subset:
        """A gain of g nats explains 1 - exp(-2g) of the variance that was left."""
        held, *others = self.in_place_of(member)
        near = {f.features for f in others if expm1(-2 * f.gain) <= NEAR * expm1(-2 * held.gain)}
        return tuple(rival.features[0] for rival in self.rivals(member) if rival.features in near)

    def reason(self, best: Finding | None) -> Reason:
        if best is None:
            return "exhausted"
        if best.log_p < log(best.level) and len(self.subset) >= self.most:
            return "full"
        return "small" if best.log_p < log(best.level) and best.gain < self.min_gain else "chance"

    def outcome(self) -> Outcome:
        best = next(iter(self.outsiders()), None)
        support = {member: self.in_place_of(member)[0] for member in self.subset}
        stand_ins = {member: self.stand_ins(member) for member in self.subset}
        return Outcome(self.subset, self.reason(best), support, best, stand_ins)


def stepwise(
    test: Test,
    features: Iterable[int],
    alpha: float = 0.05,
    *,
    keep: Iterable[int] = (),
    suspects: Suspects | None = None,
    max_features: int | None = None,
    min_gain: float = 0.0,
) -> Generator[Decision, None, Outcome]:
    """Yield moves until every member is significant given the others, and no outsider is.

    The moves, in order of preference: add the most significant outsider; drop a member that no longer is
    significant; swap a member for a rival; add a member's rivals together; add suspects together. No subset
    is visited twice, so the last of a team that was significant stays even if it is not so alone.

    Args:
        test: `test(base, additions)` gives two arrays: the gain and the log p-value of each addition.
        features: The candidates.
        alpha: The chance of adding anything when nothing more matters. It is split among the candidates.
        keep: Features that are held from the start and never leave.
        suspects: `suspects(base, outsiders)` names tuples of features that may matter only together.
        max_features: The most features to hold, counting `keep`.
        min_gain: The least gain for which a feature enters or stays.

    Returns:
        A generator of steps, each with the `finding` behind it. Its return value is the `Outcome`.

    >>> def test(base, additions):
    ...     return [0.1] * len(additions), [-20.0 if added == (2,) else 0.0 for added in additions]
    >>> [step.subset for step in stepwise(test, range(4))]
    [(2,)]
    """
    if not 0 < alpha < 1:
        raise ValueError(f"alpha must be above 0 and below 1, not {alpha}.")
    free, kept = checked(features, keep)
    most = len(free) + len(kept) if max_features is None else whole(max_features)
    return _Search(test, suspects, free, kept, alpha, most, min_gain, kept).run()
