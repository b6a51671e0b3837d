"""The distance to the k-th neighbour, in 16 lanes at once, from a list of distances to possible neighbours.

The list includes the point itself, and so does every count.
"""

from typing import Any

from numpy.typing import NDArray

from relevance.kernels.jit import helper
from relevance.kernels.lanes import bits, full, greater, load, where
from relevance.kernels.tree import TIE


@helper
def count_within(distances: NDArray, size: int, limit: Any) -> Any:
    """How many of the first `size` distances are at most `limit`."""
    over = full(distances, 0)
    for i in range(size):
        over += limit < load(distances, i)
    return full(distances, size) - over


@helper
def falls_short(distances: NDArray, size: int, k: Any, reach: float) -> bool:
    """Whether some lane has fewer than k neighbours within `reach`."""
    return bits(count_within(distances, size, full(distances, reach)) <= k) != 0


@helper
def kth_distance(distances: NDArray, size: int, k: Any, reach: float) -> Any:
    """The radius, known to be within `reach`. Bisection has no branch by lane, and costs the same for any k."""
    low = middle = full(distances, 0)
    high = full(distances, reach)
    while True:
        others = count_within(distances, size, middle) - 1
        low = where(others <= k, middle, low)  # exactly k others move both ends, which settles the lane
        high = where(others < k, high, middle)
        middle = low + (high - low) / 2
        if not bits(low + low * TIE < middle):
            break
    radius = full(distances, 0)
    for i in range(size):
        radius = greater(radius, where(load(distances, i) <= high, load(distances, i), 0))
    return radius


@helper
def tally(inside: Any, closed: Any, distance: Any, radius: Any) -> tuple[Any, Any]:
    """Add a point to the counts strictly inside the radius, and up to and including it."""
    return inside + (distance < radius - radius * TIE), closed + (distance <= radius + radius * TIE)


@helper
def count_both(distances: NDArray, size: int, radius: Any) -> tuple[Any, Any]:
    inside = closed = full(distances, 0)
    for i in range(size):
        inside, closed = tally(inside, closed, load(distances, i), radius)
    return inside, closed
