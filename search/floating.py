"""Searches that take a move back when that leads somewhere better.

All keep a record for each size: the best subset seen of it. A move is taken back only to beat a record, and
there are finitely many subsets, so they end even where many score the same.
"""

from collections.abc import Callable, Iterable, Iterator

from search.scores import Moves, Score, step_to
from search.step import Step, Subset

Best = Callable[[Subset], Step | None]


def floating_forward(score: Score, features: Iterable[int], *, keep: Iterable[int] = ()) -> Iterator[Step]:
    """After each addition, remove features for as long as that gives the best subset yet of its size.

    This is the sequential floating forward search of Pudil, Novovičová and Kittler. Where an addition falls
    short of a subset of that size seen earlier, the search goes on from the earlier one.
    The arguments are those of `forward`.
    """
    moves = Moves(score, features, keep)
    return _float(moves, moves.keep, moves.best_addition, moves.best_removal)


def floating_backward(score: Score, features: Iterable[int], *, keep: Iterable[int] = ()) -> Iterator[Step]:
    """The mirror of `floating_forward`: start from all features, remove one, and add some back."""
    moves = Moves(score, features, keep)
    return _float(moves, moves.keep + moves.free, moves.best_removal, moves.best_addition)


def forward_backward(score: Score, features: Iterable[int], *, keep: Iterable[int] = ()) -> Iterator[Step]:
    """After each addition, remove features that have become useless: the score is no lower without them.

    As in `floating_forward`, a removal must also give the best subset yet of its size.
    The arguments are those of `forward`.
    """
    moves = Moves(score, features, keep)

    def harmless_removal(held: Subset) -> Step | None:
        step = moves.best_removal(held)
        return step if step and step.score >= moves.stay(held).score else None

    return _float(moves, moves.keep, moves.best_addition, harmless_removal)


def _float(moves: Moves, start: Subset, onward: Best, back: Best) -> Iterator[Step]:
    step = moves.stay(start)
    records = {len(start): step}
    if start:
        yield step
    while ahead := onward(step.subset):
        size = len(ahead.subset)
        records[size] = max(ahead, records.get(size, ahead), key=lambda each: each.score)
        step = step_to(step.subset, records[size].subset, records[size].score)
        yield step
        while (behind := back(step.subset)) and behind.score > records[len(behind.subset)].score:
            step = records[len(behind.subset)] = behind
            yield step
