"""Imports that can fail: optional dependencies, and our own packages where a user's file hides one."""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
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


def require_own_packages() -> None:
    """Python looks beside the script first, so a search.py there is imported in place of our `search`."""
    home = Path(__file__).resolve().parents[1]
    for package in ("relevance", "search", "stopping"):
        origin = getattr(find_spec(package), "origin", None)
        if origin and Path(origin).resolve() != home / package / "__init__.py":
            raise ImportError(
                f"{origin} hides the package {package!r} that germane needs: rename or move it."
            )
