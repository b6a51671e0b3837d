"""Searches that never undo a move."""

from collections.abc import Callable, Iterable, Iterator

from search.scores import Moves, Score
from search.step import Step, Subset


def forward(score: Score, features: Iterable[int], *, keep: Iterable[int] = ()) -> Iterator[Step]:
    """Add the feature that gives the best score, until none is left.

    Args:
        score: `score(base, additions)` gives the score of `base` with each addition; higher is better.
        features: The indices to choose from. Of equal scores, the first wins.
        keep: Features that every subset holds. A search that starts from some features first yields
            them, as a step that adds and removes nothing.

    >>> def score(base, additions):
    ...     return [sum((1, 5, 3)[j] for j in base + addition) for addition in additions]
    >>> [step.subset for step in forward(score, range(3))]
    [(1,), (1, 2), (1, 2, 0)]
    """
    moves = Moves(score, features, keep)
    return _walk(moves, moves.keep, moves.best_addition)


def backward(score: Score, features: Iterable[int], *, keep: Iterable[int] = ()) -> Iterator[Step]:
    """Start from all features, and remove the one that is missed least, until only `keep` is left.

    The arguments are those of `forward`.
    """
    moves = Moves(score, features, keep)
    return _walk(moves, moves.keep + moves.free, moves.best_removal)


def ranking(score: Score, features: Iterable[int], *, keep: Iterable[int] = ()) -> Iterator[Step]:
    """Add features in the order of their own scores, each taken with `keep` and nothing else.

    The arguments are those of `forward`. As in every search, a step's score is that of its whole subset.
    """
    return _ranked(Moves(score, features, keep))


def _walk(moves: Moves, held: Subset, best: Callable[[Subset], Step | None]) -> Iterator[Step]:
    if held:
        yield moves.stay(held)
    while step := best(held):
        yield step
        held = step.subset


def _ranked(moves: Moves) -> Iterator[Step]:
    held = moves.keep
    if held:
        yield moves.stay(held)
    alone = dict(zip(moves.free, moves.scores(held, [(feature,) for feature in moves.free]), strict=True))
    for feature in sorted(moves.free, key=alone.__getitem__, reverse=True):
        yield Step((*held, feature), moves.scores(held, [(feature,)])[0], added=(feature,))
        held += (feature,)
