"""What every search yields."""

from attrs import frozen

Subset = tuple[int, ...]


@frozen
class Step:
    """One move of a search.

    Attributes:
        subset: The features held after the move, in order of entry.
        score: The score of that subset.
        added: The features that entered.
        removed: The features that left.
    """

    subset: Subset
    score: float
    added: Subset = ()
    removed: Subset = ()
