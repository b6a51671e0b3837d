"""Every feature, in an order whose first few predict well together. A path of sizes is cut from one."""

from collections.abc import Callable, Iterable

from search.findings import Findings, Test, strength
from search.moves import Suspects
from search.scores import checked
from search.step import Subset

Importance = Callable[[Subset], Iterable[float]]

MOST_STEPS = 30  # of the forward search; the last screen orders the rest
POOL = 500  # candidates that are screened again after the first step
SHORTLIST = 48  # of those, the ones that are at every step
DOUBTFUL = 0.05  # where chance would give so many candidates as good as the best, sets are sought
HOPELESS = 0.3  # and at so many the search ends
MOST_SCANNED = 200  # candidates among which sets are sought
MOST_TEAMS = 3  # sets that enter; they are not confirmed, so later ones are mostly chance
MOST_REORDERED = 10  # members; elimination among them takes a test for each pair
MANY = 200  # features, above which elimination takes long strides
STRIDES = 0.1, 0.3  # the shares that it removes at a time, from few and from many


def forward_order(
    test: Test, features: Iterable[int], *, keep: Iterable[int] = (), suspects: Suspects | None = None
) -> Subset:
    """Each next feature is the one with the most evidence given those before it. `keep` comes first.

    The arguments are those of `stepwise`. No level applies, so the test may be a screen.

    >>> def test(base, additions):
    ...     return [0.1] * len(additions), [-(1, 5, 3)[j] for j, in additions]
    >>> forward_order(test, range(3))
    (1, 2, 0)
    """
    outside, held = checked(features, keep)
    tests, start, refresh = Findings(test, lambda base: 1.0), len(held), 0
    teams = 0
    while outside and len(held) - start < MOST_STEPS:
        pool = len(outside) if len(held) == start else min(len(outside), POOL)
        count = pool if len(held) >= refresh else min(pool, SHORTLIST)
        found = sorted(tests(held, zip(outside[:count])), key=strength)
        outside = (*(finding.features[0] for finding in found), *outside[count:])
        if count == pool:
            refresh = 3 * len(held) + 1
        by_chance = found[0].p_value * len(outside)  # the candidates that chance would make as good
        added = found[0].features if by_chance < HOPELESS else ()
        if by_chance > DOUBTFUL and count < pool:
            refresh = 0
            continue
        if by_chance > DOUBTFUL and suspects and teams < MOST_TEAMS and len(outside) > 1:
            team = tuple(map(int, next(iter(suspects(held, outside[:MOST_SCANNED])), ())))
            added, suspects = (team, suspects) if team else (added, None)
            teams += bool(team)
        if not added:
            break
        held, outside = held + added, tuple(f for f in outside if f not in added)
    if teams:  # a set may be far stronger than what came before it

        def evidence(subset: Subset) -> list[float]:
            return [-tests(tuple(g for g in subset if g != f), [(f,)])[0].log_p for f in subset]

        end = start + MOST_REORDERED
        held = elimination_order(evidence, held[start:end], keep=held[:start]) + held[end:]
    return held + outside


def elimination_order(importance: Importance, features: Iterable[int], *, keep: Iterable[int] = ()) -> Subset:
    """The features that outlast recursive elimination come first, after `keep`.

    The least important are removed and the rest are weighed again, as in Guyon, Weston, Barnhill and Vapnik's
    "Gene selection for cancer classification using support vector machines".

    Args:
        importance: `importance(subset)` gives a number for each of its features, in a model of them all.
        features: The indices to put in order.
        keep: Features that every model holds.

    >>> elimination_order(lambda subset: [(1, 5, 3)[j] for j in subset], range(3))
    (1, 2, 0)
    """
    left, kept = checked(features, keep)
    gone: Subset = ()
    while len(left) > 1:
        weights = dict(zip(kept + left, importance(kept + left), strict=True))
        ranked = tuple(sorted(left, key=weights.__getitem__, reverse=True))
        cut = len(left) - max(int(STRIDES[len(left) > MANY] * len(left)), 1)
        left, gone = ranked[:cut], ranked[cut:] + gone
    return kept + left + gone
