"""A search driven by a test: add what is significant, drop what no longer is, swap, and try pairs."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from math import comb, exp, expm1, log
from typing import Any, Literal

from attrs import define, field, frozen

from search.scores import checked, whole
from search.step import Step, Subset

Test = Callable[[Subset, list[Subset]], tuple[Any, Any]]
Suspects = Callable[[Subset, Subset], Iterable[Sequence[int]]]

PAIR_SHARE = 0.1  # of alpha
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
    reason: Literal["chance", "small", "full", "exhausted"]
    support: Mapping[int, Finding]
    rejected: Finding | None
    stand_ins: Mapping[int, Subset]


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
    known: dict[frozenset[int], dict[int, tuple[float, float]]] = field(factory=dict)

    def ask(self, base: Subset, features: Iterable[int], level: float | None = None) -> list[Finding]:
        """Test each feature on a base, once only. By default alpha is split among all outside the base."""
        features, known = list(features), self.known.setdefault(frozenset(base), {})
        if new := [f for f in features if f not in known]:
            gains, log_ps = self.test(base, [(f,) for f in new])
            known.update(zip(new, zip(map(float, gains), map(float, log_ps), strict=True), strict=True))
        if level is None:
            level = (
                self.alpha * (1 - PAIR_SHARE * bool(self.suspects)) / max(len(_without(self.free, *base)), 1)
            )
        return [Finding((f,), *known[f], level) for f in features]

    def passes(self, finding: Finding) -> bool:
        return finding.log_p < log(finding.level) and finding.gain >= self.min_gain

    def outsiders(self) -> list[Finding]:
        findings = sorted(self.ask(self.subset, _without(self.free, *self.subset)), key=_log_p)
        self.contenders.update(finding.features[0] for finding in findings if self.passes(finding))
        return findings

    def in_place_of(self, member: int) -> list[Finding]:
        """The member, then each contender, on the other members."""
        return self.ask(_without(self.subset, member), [member, *sorted(self.contenders - set(self.subset))])

    def move(
        self, finding: Finding, added: Subset = (), removed: Subset = (), loss: float = 0
    ) -> Decision | None:
        """No subset is visited twice: it was left for a reason, and so the search ends."""
        subset = _without(self.subset, *removed) + added
        if (added and len(subset) > self.most) or frozenset(subset) in self.visited:
            return None
        return Decision(
            subset, self.score + finding.gain * bool(added) - loss, added, removed, finding=finding
        )

    def additions(self) -> Iterator[Decision | None]:
        return (self.move(finding, finding.features) for finding in self.outsiders() if self.passes(finding))

    def drops(self) -> Iterator[Decision | None]:
        held = [self.in_place_of(member)[0] for member in _without(self.subset, *self.keep)]
        for finding in sorted(held, key=_log_p, reverse=True):
            if not self.passes(finding):
                yield self.move(finding, removed=finding.features, loss=finding.gain)

    def rivals(self, member: int) -> list[Finding]:
        """Outsiders, on the full subset, whose evidence is mostly the member's."""
        beside = {finding.features: finding for finding in self.outsiders()}
        alone = [finding for finding in self.in_place_of(member)[1:] if self.passes(finding)]
        return [beside[f.features] for f in sorted(alone, key=_log_p) if beside[f.features].gain < f.gain / 2]

    def swaps(self) -> Iterator[Decision | None]:
        """A rival takes a member's place if it is significant given the member, and not the reverse."""
        for member in _without(self.subset, *self.keep):
            for rival in sorted(self.rivals(member), key=_log_p)[:MOST_RIVALS]:
                if rival.log_p < log(self.alpha):
                    others = _without(self.subset, member)
                    (held,), (taken,) = (
                        self.ask(others + rival.features, [member]),
                        self.ask(others, rival.features),
                    )
                    if held.log_p > log(self.alpha):
                        yield self.move(taken, rival.features, (member,), self.in_place_of(member)[0].gain)

    def teams(self) -> Iterator[Decision | None]:
        """A member that sums up several features hides each of them, but not all of them together."""
        rivals = [self.rivals(member)[:MOST_IN_TEAM] for member in _without(self.subset, *self.keep)]
        teams = [tuple(rival.features[0] for rival in team) for team in rivals if len(team) > 1]
        if teams:
            level = self.outsiders()[0].level
            findings = [
                Finding(t, float(g), float(p), level)
                for t, g, p in zip(teams, *self.test(self.subset, teams), strict=True)
            ]
            yield from (self.move(f, f.features) for f in sorted(findings, key=_log_p) if self.passes(f))

    def partners(self) -> Iterator[Decision | None]:
        """Suspects enter if the last is significant given the rest, at a level split among all pairs."""
        outside = tuple(finding.features[0] for finding in self.outsiders())
        if self.suspects is None or len(outside) < 2 or len(self.subset) + 2 > self.most:
            return
        level, findings = self.alpha * PAIR_SHARE / comb(len(outside), 2), []
        for *rest, last in (map(int, features) for features in self.suspects(self.subset, outside)):
            (found,) = self.ask((*self.subset, *rest), [last], level)
            findings.append(Finding((*rest, last), found.gain, found.log_p, level))
        findings = sorted(filter(self.passes, findings), key=_log_p)
        self.contenders.update(f for finding in findings for f in finding.features)
        yield from (self.move(finding, finding.features) for finding in findings)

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

    def outcome(self) -> Outcome:
        best = next(iter(self.outsiders()), None)
        reason: Any = "exhausted" if best is None else "chance"
        if best and best.log_p < log(best.level):
            reason = (
                "full" if len(self.subset) >= self.most else "small" if best.gain < self.min_gain else reason
            )
        support = {member: self.in_place_of(member)[0] for member in self.subset}
        return Outcome(self.subset, reason, support, best, {m: self.stand_ins(m) for m in self.subset})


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
