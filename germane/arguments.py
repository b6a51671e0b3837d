"""Arguments that name one thing or many. R passes a list of one as a scalar."""

from collections.abc import Iterable
from typing import Any

Name = str | int  # of a column; its position, where it has no name


def several(value: Any) -> tuple[Any, ...]:
    """None, one thing or many things, as a tuple."""
    if value is None:
        return ()
    return tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)
