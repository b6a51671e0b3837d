"""What several selections agree on."""

from collections import Counter
from collections.abc import Iterable

from stopping.checks import fraction


def counts(subsets: Iterable[Iterable[int]]) -> dict[int, int]:
    """In how many subsets each feature is: the most frequent first, and equals in order of appearance.

    >>> counts([(2, 0), (0,), (0, 1)])
    {0: 3, 2: 1, 1: 1}
    """
    return dict(Counter(feature for subset in subsets for feature in dict.fromkeys(subset)).most_common())


def consensus(subsets: Iterable[Iterable[int]], threshold: float) -> tuple[int, ...]:
    """The features that are in at least the share `threshold` of the subsets, sorted.

    >>> consensus([(2, 0), (0, 2), (0, 1)], 0.6)
    (0, 2)
    """
    share, runs = fraction(threshold, "threshold", one=True), list(subsets)
    if not runs:
        raise ValueError("A consensus needs at least one subset.")
    least = share * len(runs) - 1e-9  # 0.7 * 10 must not round to more than 7
    return tuple(sorted(feature for feature, count in counts(runs).items() if count >= least))
