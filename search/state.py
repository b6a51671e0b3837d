"""Where a stepwise search stands, and what it knows of each feature there."""

from collections import Counter
from collections.abc import Iterable
from math import log

from attrs import define, evolve, field, frozen

from search.findings import Finding, Findings, Threshold, strength
from search.step import Step, Subset

CLOSE = log(5)  # a candidate whose screen misses its level by less is still tested
CLEAR = -30.0  # a log p-value at a glance, that more rows would only confirm
SAFE = 2.5  # a member whose p-value is below its level to this power is not put in doubt by an addition
LOOSER = 10  # or near misses would push each other in and out
MOST_CONTENDERS = 200  # that are tried in each member's place


@frozen
class Decision(Step):
    """A step with the finding behind it. Its score is the sum of the gains so far."""

    finding: Finding = field(kw_only=True)


def without(subset: Subset, *features: int) -> Subset:
    gone = set(features)
    return tuple(f for f in subset if f not in gone)


def may_pass(screen: Finding) -> bool:
    return screen.level > 0 and screen.log_p <= log(screen.level) + CLOSE


@define
class State:
    """The subset held, its limits, and three ever quicker forms of the test, which may be the same one."""

    tests: Findings
    screens: Findings
    glances: Findings
    threshold: Threshold
    free: Subset
    keep: Subset
    most: int
    min_gain: float
    subset: Subset
    score: float = 0.0
    split: set[int] = field(factory=set)  # members whose rivals have entered together
    latest: dict[int, Finding] = field(factory=dict)  # each feature's last finding, on whatever base
    contenders: dict[int, float] = field(factory=dict)  # the best log p-value of all that were significant
    _discounts: dict[int, float] = field(factory=dict)  # the share of its screen's log p in each last test
    _margins: dict[int, float] = field(factory=dict)  # log p over log level, for members that passed a review
    _exits: Counter[int] = field(factory=Counter)
    _retracing: bool = False  # whether the last move had been made before
    _made: set[tuple[frozenset[int], Subset]] = field(factory=set)

    @property
    def members(self) -> Subset:
        """Those that may leave."""
        return without(self.subset, *self.keep)

    @property
    def room(self) -> int:
        return self.most - len(self.subset)

    def passes(self, finding: Finding) -> bool:
        return finding.significant and finding.gain >= self.min_gain

    def entering(self, finding: Finding) -> Finding:
        """With the level that its past allows.

        A circle of moves is broken at its second move, so that the evidence for the first is not lost. And
        from a feature's third exit on, the level for its return is squared each time, so the search ends.
        """
        if self._retracing and (frozenset(self.subset), finding.features) in self._made:
            return evolve(finding, level=0.0)
        exits = max(self._exits[feature] for feature in finding.features)
        return evolve(finding, level=finding.level**2 ** (exits - 2)) if exits > 2 else finding

    def entry(self, base: Subset, features: Subset) -> Finding:
        """The test of features that would enter on a base."""
        return self.entering(self.tests(base, [features])[0])

    def screened(self, features: Iterable[int], screens: Findings | None = None) -> list[Finding]:
        """Some outsiders on the subset, the strongest first."""
        found = (screens or self.screens)(self.subset, zip(features))
        findings = sorted(map(self.entering, found), key=strength)
        self.latest.update((finding.features[0], finding) for finding in findings)
        for finding in filter(self.passes, findings):
            self.contend(finding)
        return findings

    def glanced(self, features: Iterable[int]) -> list[Finding]:
        """Those of some outsiders that stand out at a glance."""
        return [finding for finding in self.screened(features, self.glances) if finding.log_p < CLEAR]

    def contend(self, finding: Finding) -> None:
        for feature in finding.features:
            self.contenders[feature] = min(finding.log_p, self.contenders.get(feature, 0))

    def outsiders(self) -> list[Finding]:
        return self.screened(without(self.free, *self.subset))

    def tested(self, screen: Finding) -> Finding:
        """The test of a screened outsider if it may pass; otherwise its screen."""
        if not may_pass(screen):
            return screen
        self.latest[screen.features[0]] = self.entry(self.subset, screen.features)
        self._discounts[screen.features[0]] = min(
            self.latest[screen.features[0]].log_p / min(screen.log_p, -1), 1
        )
        return self.latest[screen.features[0]]

    def expected(self, screen: Finding) -> Finding:
        """A screen, weakened as much as the last test of its features weakened the last one."""
        discount = max(self._discounts.get(feature, 1) for feature in screen.features)
        return screen if discount == 1 else evolve(screen, log_p=screen.log_p * discount)

    def support(self, member: int) -> Finding:
        """The test of a member given the others. One that left and came back stays on a looser level."""
        (found,) = self.tests(without(self.subset, member), [(member,)])
        if self._exits[member]:
            found = evolve(found, level=max(min(LOOSER * found.level, self.threshold(1, 0)), found.level))
        self.latest[member] = found
        self._margins[member] = found.log_p / min(log(found.level), -1) if self.passes(found) else 0
        return found

    def expect_support(self, members: Iterable[int]) -> None:
        self.tests.expect((without(self.subset, member), [(member,)]) for member in members)

    @property
    def doubtful(self) -> Subset:
        """The members that the latest moves may have made redundant."""
        return tuple(member for member in self.members if not self._margins.get(member))

    def _trial(self, member: int) -> tuple[Findings, list[Subset]]:
        """Who is tried in a member's place, and by which screen. A clear member's rivals are clear too."""
        names = sorted(self.contenders.keys() - set(self.subset), key=lambda f: (self.contenders[f], f))
        clear = names and self.glances is not self.screens
        clear = clear and self.glances(without(self.subset, member), [(member,)])[0].log_p < CLEAR / 2
        tried = [*names[:MOST_CONTENDERS], member] if names else []
        return self.glances if clear else self.screens, list(zip(tried))

    def expect_rivals(self) -> None:
        trials = {member: self._trial(member) for member in self.members}
        for screens in {self.screens, self.glances}:
            screens.expect(
                (without(self.subset, m), tried) for m, (by, tried) in trials.items() if by is screens
            )

    def own(self, member: int) -> Finding:
        """The screen of a member given the others, as its rivals get it."""
        return self._trial(member)[0](without(self.subset, member), [(member,)])[0]

    def rivals(self, member: int) -> list[tuple[Finding, Finding]]:
        """Outsiders whose evidence is mostly the member's: the screen of each in its place, and beside it."""
        screens, tried = self._trial(member)
        alone = sorted(filter(self.passes, screens(without(self.subset, member), tried)[:-1]), key=strength)
        beside = self.screens(self.subset, [finding.features for finding in alone])
        return [(part, full) for part, full in zip(alone, beside, strict=True) if full.gain < part.gain / 2]

    def move(self, entering: Finding | None, *leaving: Finding) -> Decision | None:
        """The move, if there is room. One of several features is made from any subset only once."""
        added, removed = entering.features if entering else (), tuple(f.features[0] for f in leaving)
        subset, key = without(self.subset, *removed) + added, (frozenset(self.subset), added + removed)
        if (added and len(subset) > self.most) or (len(key[1]) > 1 and key in self._made):
            return None
        score = self.score + (entering.gain if entering else 0) - sum(finding.gain for finding in leaving)
        return Decision(subset, score, added, removed, finding=entering or leaving[0])

    def make(self, step: Decision) -> None:
        for findings in (self.tests, self.screens, self.glances):
            findings.expect(())  # what was expected of this subset is no longer wanted
        self._retracing = (key := (frozenset(self.subset), step.added + step.removed)) in self._made
        self._made.add(key)
        self._exits.update(() if self._retracing else step.removed)
        least = SAFE if step.added else 0
        self._margins = {
            f: margin for f, margin in self._margins.items() if f in step.subset and margin > least
        }
        self.contenders.update((feature, self.contenders.get(feature, 0)) for feature in step.added)
        self.subset, self.score = step.subset, step.score
