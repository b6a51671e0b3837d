"""The distance to the k-th neighbour, in 16 lanes at once, from a list of distances to possible neighbours.

Bisection has no branch by lane, and costs the same for any k. The list includes the point itself, and
so does every count.
"""

from typing import Any

from numpy.typing import NDArray

from relevance.kernels.jit import helper
from relevance.kernels.lanes import bits, full, greater, load, where
from relevance.kernels.tree import TIE

Box = tuple[Any, Any, Any]  # the radius, and the counts strictly inside it and up to it


@helper
def count_within(distances: NDArray, size: int, limit: Any) -> Any:
    """How many of the first `size` distances are at most `limit`. Four sums can run side by side."""
    a = b = c = d = full(distances, 0)
    for block in range(size >> 2):
        a += limit < load(distances, 4 * block)
        b += limit < load(distances, 4 * block + 1)
        c += limit < load(distances, 4 * block + 2)
        d += limit < load(distances, 4 * block + 3)
    for i in range(size & ~3, size):
        a += limit < load(distances, i)
    return full(distances, size) - (a + b + c + d)


@helper
def tally(inside: Any, closed: Any, distance: Any, radius: Any) -> tuple[Any, Any]:
    """Add a point to the counts strictly inside the radius, and up to and including it."""
    return inside + (distance < radius - radius * TIE), closed + (distance <= radius + radius * TIE)


@helper
def whole_box(distances: NDArray, size: int, k: Any, reach: float, reached: Any) -> Box:
    """For integers, given that more than k are `reached`. The ends close in until they are the two counts."""
    low, inside = full(distances, -1), full(distances, 0)
    high, closed = full(distances, reach), reached
    width = int(reach)
    while width:
        middle = low + (high - low) / 2
        count = count_within(distances, size, middle)
        enough = k < count
        low, inside = where(enough, low, middle), where(enough, inside, count)
        high, closed = where(enough, middle, high), where(enough, count, closed)
        width >>= 1
    return high, inside, closed


@helper
def real_box(distances: NDArray, size: int, k: Any, reach: float) -> Box:
    """For reals, given that more than k are within `reach`. Exactly k others, or a tie, settle a lane."""
    low = middle = radius = inside = closed = full(distances, 0)
    high = full(distances, reach)
    while True:
        others = count_within(distances, size, middle) - 1
        low, high = where(others <= k, middle, low), where(others < k, high, middle)
        middle = low + (high - low) / 2
        if not bits(low + low * TIE < middle):
            break
    for i in range(size):
        radius = greater(radius, where(load(distances, i) <= high, load(distances, i), 0))
    for i in range(size):
        inside, closed = tally(inside, closed, load(distances, i), radius)
    return radius, inside, closed
