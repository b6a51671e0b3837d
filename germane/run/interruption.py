"""Work that ends early takes its finished part along."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Salvage = Callable[[BaseException], tuple[object, str]]  # a result or None, and what it holds or ""


@contextmanager
def salvaging(salvage: Salvage) -> Iterator[None]:
    """Give whatever the block raises, Ctrl-C included, what `salvage` saves as its attribute `result`."""
    try:
        yield
    except BaseException as error:
        result, holds = salvage(error)
        if result is not None:
            error.result = result  # type: ignore[attr-defined]
        if holds:
            error.add_note(f"This exception's `result` holds {holds}.")
        raise
