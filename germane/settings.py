"""The arguments that shape a selection, checked, in the form in which results and checkpoints record them."""

import re
from collections.abc import Mapping
from typing import Any

from attrs import field, frozen

from germane.arguments import Name, several
from germane.table.inputs import as_name
from stopping.checks import fraction, number, whole


def label(value: Any) -> str | None:
    """A criterion, search or rule as text that is the same in every run."""
    if value is None or isinstance(value, str):
        return value
    if hasattr(value, "__qualname__"):
        return f"{value.__module__}.{value.__qualname__}"
    return re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value))


def is_ours(part: Any) -> bool:
    """Whether a criterion, search or rule is built in. A user's own, maybe from R, must not change thread."""
    part = getattr(part, "func", part)
    package = str(getattr(part, "__module__", "")).partition(".")[0]
    return part is None or isinstance(part, str) or package in ("relevance", "search", "stopping")


def _alpha(value: Any) -> float:
    return fraction(value, "alpha")


def _min_gain(value: Any) -> float:
    if number(value, "min_gain") < 0:
        raise ValueError(f"min_gain must be 0 or more, not {value!r}.")
    return float(value)


def _max_features(value: Any) -> int | None:
    return None if value is None else whole(value, "max_features", least=1)


def _seed(value: Any) -> int:
    return whole(value, "seed")


def _names(columns: Any) -> tuple[Name, ...]:
    return tuple(map(as_name, several(columns)))


def _groups(groups: Any) -> tuple[tuple[Name, ...], ...]:
    return tuple(map(_names, groups.values() if isinstance(groups, Mapping) else several(groups)))


def _rows(rows: Any) -> str:
    return rows if isinstance(rows, str) else "labels"


@frozen(kw_only=True)
class Reading:
    """The arguments that say how a table is read. They have the same names in every workflow."""

    seed: int = field(converter=_seed)
    rows: str = field(converter=_rows)
    missing: str
    categorical: tuple[Name, ...] = field(converter=_names)
    groups: tuple[tuple[Name, ...], ...] = field(converter=_groups)
    exclude: tuple[Name, ...] = field(converter=_names)


@frozen(kw_only=True)
class Settings(Reading):
    """The arguments of `select` of the same names. Those that cannot change a result are not here."""

    alpha: float = field(converter=_alpha)
    max_features: int | None = field(converter=_max_features)
    min_gain: float = field(converter=_min_gain)
    keep: tuple[Name, ...] = field(converter=_names)
    criterion: str | None = field(converter=label)
    search: str | None = field(converter=label)
    stop: str | None = field(converter=label)
