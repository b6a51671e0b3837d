"""Which columns matter for a target, what they do, and how sure that is."""

import sys
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from germane.consensus import frequencies, ifsmir
    from germane.grid import reading_grid
    from germane.methods import Predictive, Related, Scored, Stepwise
    from germane.result import Result
    from germane.scores import score_func
    from germane.selection import select
    from germane.selector import Selector as Selector
    from germane.validation import validate

__version__ = "0.1.0"

# Each name is imported when first used, so that the command line starts quickly.
_HOMES = {
    "select": "selection",
    "Result": "result",
    "Stepwise": "methods",
    "Scored": "methods",
    "Related": "methods",
    "Predictive": "methods",
    "Selector": "selector",
    "score_func": "scores",
    "ifsmir": "consensus",
    "frequencies": "consensus",
    "validate": "validation",
    "reading_grid": "grid",
}
# Selector is left out, so that `import *` works without scikit-learn.
__all__ = [
    "Predictive",
    "Related",
    "Result",
    "Scored",
    "Stepwise",
    "frequencies",
    "ifsmir",
    "reading_grid",
    "score_func",
    "select",
    "validate",
]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'germane' has no attribute {name!r}")
    import_module("germane.extras").require_own_packages()
    return getattr(import_module(f"germane.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


# pandas and scikit-learn import these, and Python refuses that once the main script has ended. Since we
# import those libraries late, a thread that outlives the script would fail.
with suppress(RuntimeError):
    import_module("concurrent.futures.thread")
    import_module("concurrent.futures.process")

if "rpycall" in sys.modules:  # the module through which reticulate calls R
    import_module("germane.reticulate").lend_conversions()
