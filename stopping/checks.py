"""Checks of the numbers that rules and workflows are given."""

import math
from numbers import Real


def number(value: float, name: str) -> float:
    """`value` as a finite float."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {value!r}.")
    if not math.isfinite(value):
        raise ValueError(f"{name} must be finite, not {value}.")
    return float(value)


def whole(value: float, name: str, least: int = 0) -> int:
    """`value` as an integer. R hands integers over as doubles."""
    if not number(value, name).is_integer() or value < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value}.")
    return int(value)


def fraction(value: float, name: str, *, one: bool = False) -> float:
    """`value` as a float above 0 and below 1, or up to 1 if `one` is allowed."""
    if not (0 < number(value, name) < 1 or (one and value == 1)):
        raise ValueError(f"{name} must be above 0 and {'at most' if one else 'below'} 1, not {value}.")
    return float(value)
