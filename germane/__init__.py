"""Which columns matter for a numeric target, and how sure that is."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from germane.result import Result as Result
    from germane.selection import select as select
    from germane.selector import Selector as Selector

__version__ = "0.1.0"

# Each name is imported when first used, so that the command line starts quickly.
_HOMES = {
    "select": "selection",
    "Result": "result",
    "Selector": "selector",
    "ifsmir": "repeated",
    "frequencies": "repeated",
    "validate": "validation",
    "reading_grid": "grid",
}
__all__ = ["Result", "frequencies", "ifsmir", "reading_grid", "select", "validate"]  # Selector needs an extra


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'germane' has no attribute {name!r}")
    return getattr(import_module(f"germane.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
