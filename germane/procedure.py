"""What a selection procedure is given, and what it reports. Features are indices of a `Problem`."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Protocol, TypeVar

from attrs import field, frozen

from germane.problem import Problem

Subset = tuple[int, ...]
T = TypeVar("T")


@frozen
class Move:
    """One move, taken or turned down. `threshold` is the p-value that it had to beat."""

    subset: Subset
    added: Subset = ()
    removed: Subset = ()
    gain: float | None = None
    p_value: float | None = None
    threshold: float | None = None
    score: float | None = None


@frozen
class Ending:
    """How a procedure ended.

    Attributes:
        subset: The selection, in order of entry.
        reason: Why the search stopped, as a sentence.
        support: For each selected feature, the move that states its gain and p-value.
        rejected: The best move that was turned down.
        stand_ins: For a selected feature, others that could take its place.
        notes: What the procedure decided or cut short.
    """

    subset: Subset
    reason: str
    support: Mapping[int, Move] = field(factory=dict)
    rejected: Move | None = None
    stand_ins: Mapping[int, Subset] = field(factory=dict)
    notes: tuple[str, ...] = ()


class Runtime(Protocol):
    """Where the work of a procedure runs. It never changes a result."""

    def map(self, function: Callable[[Any], T], tasks: Iterable[Any]) -> Iterable[T]:
        """`function` of each task, in order, on threads or an executor. Both must pickle."""

    def bind(self, criterion: Any) -> Callable[..., Any]:
        """`partial(relevance.scorer, criterion)`, with its batches spread, remembered and reported."""

    def remember(self, name: str, function: Callable[..., T]) -> Callable[..., T]:
        """`function`, which maps indices to a tuple of arrays, with its answers kept in the checkpoint."""


class Procedure(Protocol):
    """A frozen recipe for one selection."""

    def __call__(
        self, problem: Problem, runtime: Runtime, *, keep: Subset, seed: int
    ) -> Iterator[Move | Ending]:
        """Each move as it is taken, and last the ending."""
