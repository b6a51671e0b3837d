"""The search that tries everything."""

from collections.abc import Iterable, Iterator
from itertools import combinations
from math import comb, lgamma, log, log10

from search.scores import Score, ask, checked, several, step_to, whole
from search.step import Step, Subset

MOST_SUBSETS = 10_000_000


def exhaustive(
    score: Score, features: Iterable[int], *, keep: Iterable[int] = (), sizes: Iterable[int] | None = None
) -> Iterator[Step]:
    """Yield the best subset of each size, from the smallest up.

    Args:
        score: As in `forward`.
        features: As in `forward`.
        keep: As in `forward`.
        sizes: The sizes to try, counting `keep`; by default, all. Those that no subset has are passed over.

    Raises:
        ValueError: At once, if there are more than ten million subsets to score.
    """
    free, kept = checked(features, keep)
    extras = range(1, len(free) + 1)
    wanted = extras if sizes is None else {whole(size) - len(kept) for size in several(sizes)}
    counts = [count for count in extras if count in wanted]
    _refuse_too_many(len(free), counts)
    return _best_of_each_size(score, free, kept, counts)


def _refuse_too_many(features: int, counts: list[int]) -> None:
    logs = [(lgamma(features + 1) - lgamma(n + 1) - lgamma(features - n + 1)) / log(10) for n in counts]
    largest = max(logs, default=0)
    if largest > 20:  # counting exactly would itself take long
        shown = f"about 10^{largest + log10(sum(10 ** (each - largest) for each in logs)):.0f}"
    elif (total := sum(comb(features, count) for count in counts)) > MOST_SUBSETS:
        shown = f"{total:,}"
    else:
        return
    raise ValueError(
        f"An exhaustive search of {features} features would score {shown} subsets, and the limit is "
        f"{MOST_SUBSETS:,}; limit their size, or use a floating search."
    )


def _best_of_each_size(score: Score, free: Subset, keep: Subset, counts: list[int]) -> Iterator[Step]:
    held = keep
    if held:
        yield Step(held, ask(score, (), [held])[0])
    for count in counts:
        step = step_to(held, *max(_scored(score, free, keep, count), key=lambda pair: pair[1]))
        yield step
        held = step.subset


def _scored(score: Score, free: Subset, keep: Subset, count: int) -> Iterator[tuple[Subset, float]]:
    """Every subset with `count` free features. Those that differ only in the last share a batch's base."""
    for places in combinations(range(len(free) - 1), count - 1):
        base = keep + tuple(free[place] for place in places)
        last = free[places[-1] + 1 :] if places else free
        values = ask(score, base, [(feature,) for feature in last])
        yield from (((*base, feature), value) for feature, value in zip(last, values, strict=True))
