"""The kinds of move of the stepwise search. Each yields its open moves lazily, the best first."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from math import comb, log

from attrs import evolve

from search.findings import Finding, strength
from search.state import Decision, State, may_pass, without
from search.step import Subset

Suspects = Callable[[Subset, Subset], Iterable[Sequence[int]]]
Moves = Iterator[Decision | None]

JOINT_SHARE = 0.25  # of the threshold, for features that enter together
SHORTLIST = 12  # candidates that are screened again after a move, before all of them are
MOST_COMPARED = 3  # tested candidates, of which the best enters
REVIEWED = 4  # members that are tested together, of which the weakest leaves if it fails
HOPELESS = log(0.2)  # a member with a larger p-value leaves at once
SIMPLER = log(100)  # by which a rival must outdo a member that it makes redundant, to take its place
NEAR_MISS = log(20)  # by chance, about one candidate misses its level by less
MOST_NEAR_MISSES = 2
MOST_RIVALS = 3
MOST_IN_TEAM = 6
FEW_MEMBERS = 15  # beside more, near misses add up to many a team, so one must make its member redundant


def additions(state: State) -> Moves:
    """Add the most significant outsider.

    With a screen, those that were strongest before the last move are tried first (Minoux's lazy greedy
    search), and those whose screen has misled before are left to `last_additions`.
    """
    if state.room < 1:
        return
    shortlists = _shortlists(state) if state.screens is not state.tests else []
    if state.glances is not state.screens:
        for names in (*shortlists[:1], without(state.free, *state.subset)):
            yield _best_entry(state, state.glanced(names))
    for names in shortlists:
        yield _best_entry(state, state.screened(names))
    yield _best_entry(state, state.outsiders())


def _shortlists(state: State) -> list[Subset]:
    known = (state.latest.get(feature) for feature in sorted(state.contenders.keys() - set(state.subset)))
    likely = sorted((f for f in known if f and state.passes(state.expected(f))), key=strength)
    names = tuple(finding.features[0] for finding in likely[: 3 * SHORTLIST])
    return [names[start : start + SHORTLIST] for start in range(0, len(names), SHORTLIST)]


def _best_entry(state: State, screens: list[Finding]) -> Decision | None:
    """Test in the order of promise, until no later one is likely to do much better."""
    passed: list[Finding] = []
    ranked = sorted(((state.expected(f), f) for f in screens), key=lambda pair: strength(pair[0]))
    hopeful = [(expected, screen) for expected, screen in ranked if state.passes(expected)]
    for place, (expected, screen) in enumerate(hopeful):
        if passed and (len(passed) >= MOST_COMPARED or min(f.log_p for f in passed) < expected.log_p * 2 / 3):
            break
        if not place:  # the next move will most likely need a fit with it
            state.glances.expect([(state.subset + screen.features, [f.features]) for _, f in hopeful[1:2]])
        elif not passed:
            state.tests.expect((state.subset, [f.features]) for _, f in hopeful[place : place + 2])
        passed += filter(state.passes, [state.tested(screen)])
    return state.move(min(passed, key=strength)) if passed else None


def last_additions(state: State) -> Moves:
    """Test every outsider that may pass."""
    if state.room > 0:
        outsiders = state.outsiders()
        state.tests.expect((state.subset, [f.features]) for f in outsiders if may_pass(f))
        yield from map(state.move, filter(state.passes, map(state.tested, outsiders)))


def likely_drops(state: State) -> Moves:
    """Review only the doubtful members, a few at a time, and those that were weakest first."""
    weakest = sorted(
        state.doubtful, key=lambda f: state.latest[f].log_p if f in state.latest else 0, reverse=True
    )
    state.expect_support(weakest)
    for start in range(0, len(weakest), REVIEWED):
        found = []
        for finding in map(state.support, weakest[start : start + REVIEWED]):
            found.append(finding)
            if finding.log_p > HOPELESS:
                break
        yield from _drops(state, found)


def drops(state: State) -> Moves:
    """Drop the weakest member that is not significant given the others."""
    state.expect_support(state.members)
    yield from _drops(state, map(state.support, state.members))


def _drops(state: State, held: Iterable[Finding]) -> Moves:
    return (state.move(None, f) for f in sorted(held, key=strength, reverse=True) if not state.passes(f))


def swaps(state: State) -> Moves:
    """A rival replaces a member that it makes redundant, if it adds to the member or far outdoes it."""
    bar = log(state.threshold(1, 0))
    state.expect_rivals()
    for member in state.members:
        others, rivals = without(state.subset, member), state.rivals(member)
        if not rivals:
            continue
        own = state.own(member)
        better = [pair for pair in rivals if pair[1].log_p < bar or pair[0].log_p < own.log_p - SIMPLER]
        for alone, beside in sorted(better, key=lambda pair: pair[0].log_p + pair[1].log_p)[:MOST_RIVALS]:
            held = state.support(member)
            adds = beside.log_p < bar and state.tests(state.subset, [alone.features])[0].log_p < bar
            if not adds and state.expected(alone).log_p >= held.log_p - SIMPLER:
                continue
            new = state.entry(others, alone.features)
            if state.passes(new) and (adds or new.log_p < held.log_p - SIMPLER):
                redundant = state.tests(others + new.features, [(member,)])[0].log_p > bar
                yield state.move(new, held) if redundant else None


def _team(state: State, member: int) -> Subset:
    return tuple(alone.features[0] for alone, _ in state.rivals(member)[:MOST_IN_TEAM])


def teams(state: State) -> Moves:
    """A member that sums up several features hides each of them, but not all of them together."""
    small = len(state.members) <= FEW_MEMBERS
    sums = {team: m for m in without(state.members, *state.split) if len(team := _team(state, m)) > 1}
    for screen in sorted(state.screens(state.subset, sums), key=strength):
        team, joined = screen.features, state.subset + screen.features
        if state.passes(state.expected(screen)) and state.passes(together := state.entry(state.subset, team)):
            stays = (state.passes(state.entry(without(joined, f), (f,))) for f in team if small)
            if not _is_needed(state, joined, sums[team]) or any(stays):  # or else all would leave again
                state.split.add(sums[team])
                yield state.move(together)


def _is_needed(state: State, subset: Subset, feature: int) -> bool:
    """By its screen, given the rest of a subset."""
    return state.passes(state.screens(without(subset, feature), [(feature,)])[0])


def exchanges(state: State) -> Moves:
    """A total less the parts that do not matter tells as much as the parts that do. The fewer win."""
    if len(state.members) < 3:
        return
    total = max(state.members, key=lambda member: (state.latest.get(member) or state.support(member)).gain)
    others, team = without(state.subset, total), _team(state, total)
    if len(team) < 2 or _is_needed(state, others + team, total):
        return
    needed = others + team
    for feature in without(team + others, *state.keep):
        if not _is_needed(state, needed, feature):
            needed = without(needed, feature)
    leaving, arriving = without(state.subset, *needed), without(needed, *others)
    if 0 < len(arriving) < len(leaving) and not any(map(state.passes, state.screens(needed, zip(leaving)))):
        new = state.entry(without(needed, *arriving), arriving)
        yield state.move(new, *map(state.support, leaving)) if state.passes(new) else None


def partners(suspects: Suspects, state: State) -> Moves:
    """Suspects enter if the last is significant given the rest, at a level split among all such sets."""
    outside = tuple(finding.features[0] for finding in state.outsiders())
    if len(outside) < 2 or state.room < 2:
        return
    for *rest, last in (map(int, features) for features in suspects(state.subset, outside)):
        (found,) = state.tests((*state.subset, *rest), [(last,)])
        level = (
            JOINT_SHARE / 2 * state.threshold(comb(len(outside), min(len(rest) + 1, 3)), len(state.members))
        )
        if state.passes(found := state.entering(evolve(found, features=(*rest, last), level=level))):
            yield state.move(found)


def near_misses(state: State) -> Moves:
    """An outsider that nearly passes enters with another, if each is significant given the other."""
    outsiders = map(state.tested, state.outsiders()) if state.room > 1 else ()
    near = (f for f in outsiders if f.level and f.log_p < log(f.level) + NEAR_MISS)
    for first in islice(near, MOST_NEAR_MISSES):
        base = state.subset + first.features
        second = min(
            map(state.expected, state.screens(base, zip(without(state.free, *base)))),
            key=strength,
            default=None,
        )
        if second and state.passes(second):
            second = state.entry(base, second.features)
            second = evolve(second, level=second.level / MOST_NEAR_MISSES)
            if state.passes(second) and state.passes(
                state.entry(state.subset + second.features, first.features)
            ):
                yield state.move(evolve(second, features=first.features + second.features))
