"""Checks on single arguments. R passes whole numbers as doubles, and lists of one as scalars."""

from collections.abc import Iterable
from numbers import Real
from typing import Any


def real(value: Any, name: str) -> float:
    """`value` as a float."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {value!r}.")
    return float(value)


def whole(value: Any, name: str, least: int = 0) -> int:
    """`value` as an int of at least `least`."""
    if not real(value, name).is_integer() or value < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    return int(value)


def several(value: Any) -> tuple[Any, ...]:
    """None, one thing or many things, as a tuple."""
    if value is None:
        return ()
    return tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)
