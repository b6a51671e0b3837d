"""From whatever `select` is given to `Data`: a table in memory, a file, or a lazy frame."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Any

from attrs import evolve

import relevance
import stopping
from germane.arguments import several
from germane.large.disk import Shelf
from germane.methods import Method, Stepwise
from germane.methods.names import bare
from germane.methods.rows import read
from germane.notes import Note
from germane.result import Result
from germane.run import Runtime
from germane.table.data import Data
from germane.table.options import TableOptions

_LAZY_LIBRARIES = ("germane", "pyarrow", "polars", "dask")
_IN_BLOCKS = (
    "A table is read in blocks only by the default test, for the goals 'needed' and 'related', and only if "
    "its target, event, weights and labels are given as names of columns. Otherwise, pass a sample of it."
)


@contextmanager
def opened(
    X: object, y: object, options: TableOptions, method: Method, seed: int, reader: Runtime
) -> Iterator[tuple[Data, stopping.Rows]]:
    """The table, and how its rows relate. Of a large one that is a sample, whose blocks go at the end."""
    with ExitStack() as stack:
        yield _read(X, y, options, method, seed, reader, stack)


def _read(
    X: Any, y: object, options: TableOptions, method: Method, seed: int, reader: Runtime, stack: ExitStack
) -> tuple[Data, stopping.Rows]:
    notes: tuple[str, ...] = ()
    if (is_path := isinstance(X, str | os.PathLike)) or _library(X) in _LAZY_LIBRARIES:
        from germane.files.batches import batches_of
        from germane.large.reading import header_of, read_in_blocks, role_columns

        if _library(X) == "dask" and hasattr(X, "assign"):
            X, y, options = _with_own_columns(X, y, options)
        if (batches := batches_of(X)) is None:
            X, notes = _other_file(os.path.expanduser(X), y) if is_path else (X, ())
        elif batches.is_large and _takes_blocks(method) and role_columns(header_of(batches), y, options):
            with reader, relevance.naming_cache_faults():
                return read_in_blocks(
                    batches, y, options, seed, stack.enter_context(closing(Shelf())), reader
                )
        else:
            X = batches.whole(_IN_BLOCKS)
    data, rows = read(X, y, options, seed, sparse=method.takes_sparse)
    return evolve(data, notes=(*(Note("file", text) for text in notes), *data.notes)), rows


def _library(value: object) -> str:
    return type(value).__module__.partition(".")[0]


def _takes_blocks(method: Method) -> bool:
    return isinstance(method, Stepwise) and bare(method.test) is stopping.conditional_test


def _with_own_columns(X: Any, y: object, options: TableOptions) -> tuple[Any, object, TableOptions]:
    """A Dask frame that holds the Dask series which were passed beside it, and their names in their place."""
    given = {"y": y, "event": options.event, "weights": options.weights, "rows": options.rows}
    taken: list[object] = [each for each in given.values() if isinstance(each, str)]
    for role, value in given.items():
        if _library(value) == "dask" and getattr(value, "ndim", 0) == 1:
            name = getattr(value, "name", None) if hasattr(value, "to_frame") else None
            name = name if isinstance(name, str) and name not in taken else role
            X, given[role] = X.assign(**{name: value}), name
            taken.append(name)
    return X, given.pop("y"), evolve(options, **given)  # type: ignore[arg-type]


def _other_file(path: str, y: object) -> tuple[object, tuple[str, ...]]:
    """A file in any other format of the command line, and the notes on reading it."""
    from germane.files.reading import read as read_file

    if not (isinstance(y, str | list | tuple) and len(y) and isinstance(target := several(y)[0], str)):
        raise TypeError("With a file as X, y must be the name of a column in it.")
    source = read_file(path, target)
    return source.frame, source.notes


def for_the_whole(result: Result, data: Data) -> Result:
    """A result that was explained from a sample, with what could be missed scaled to all the rows."""
    if data.whole is None or data.whole.rows <= len(data):
        return result
    shrunk = (len(data) / data.whole.rows) ** 0.5
    return evolve(
        result,
        explained=tuple(
            evolve(each, detectable=each.detectable and each.detectable * shrunk) for each in result.explained
        ),
        warnings=tuple(each for each in result.warnings if each.kind != "few_rows"),
    )
