"""Optional dependencies."""

from importlib import import_module
from types import ModuleType


class MissingExtra(ImportError):
    """A library that an optional part of germane needs is not installed."""


def require(module: str, extra: str) -> ModuleType:
    """Import `module`, or say in one sentence which extra of germane installs it."""
    try:
        return import_module(module)
    except ImportError:
        library = module.partition(".")[0]
        library = {"sklearn": "scikit-learn"}.get(library, library)
        raise MissingExtra(
            f"This needs {library}, from the extra germane[{extra}]: run `pip install {library}`."
        ) from None
