"""The forms in which arguments name things. R passes a list of one as a scalar."""

from collections.abc import Iterable, Mapping
from typing import Any

Name = str | int  # of a column; its position, where it has no name
Arguments = dict[str, Any]  # of a public function, by name
Columns = Name | Iterable[Name] | None
Groups = Iterable[Columns] | Mapping[str, Columns] | None


def several(value: object) -> tuple[Any, ...]:
    """None, one thing or many things, as a tuple."""
    if value is None:
        return ()
    return tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)
