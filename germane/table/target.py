"""What the target is: numbers, classes, times to an event, or several of these."""

from collections.abc import Iterator, Mapping
from typing import Literal

import numpy as np
from attrs import frozen

import stopping
from germane.arguments import Name
from germane.notes import Note
from germane.table import screening
from germane.table.cells import Column, interpret
from germane.table.inputs import Table, as_table
from germane.wording import counted, listed

_NO_AND_YES = [("false", "true"), ("no", "yes"), ("n", "y"), ("f", "t"), ("0", "1"), ("0.0", "1.0")]
_YES = {word: bool(place) for pair in _NO_AND_YES for place, word in enumerate(pair)}
_MOST_LISTED = 6


@frozen
class Target:
    """How one target was read.

    Attributes:
        name: What the user calls it.
        kind: "number", "classes", "ordered classes" or "survival".
        levels: The labels of the classes, by their codes from 0. Of yes and no, yes comes last.
        counts: The rows in each class; for survival, the censored rows and the events.
    """

    name: Name
    kind: Literal["number", "classes", "ordered classes", "survival"] = "number"
    levels: tuple[str, ...] = ()
    counts: tuple[int, ...] = ()

    @property
    def is_ranked(self) -> bool:
        """Whether the order of the levels means something: a declared one, no and yes, or two numbers."""
        plain = (
            level.casefold() in _YES or level.lstrip("-").replace(".", "").isdigit() for level in self.levels
        )
        return self.kind == "ordered classes" or (len(self.levels) == 2 and all(plain))

    @property
    def described(self) -> int | None:
        """Of two classes, the one whose probability is shown: the yes, the higher or the rarer."""
        if len(self.levels) != 2:
            return None
        return 1 if self.is_ranked else int(np.argmin(self.counts))

    def notes(self) -> Iterator[Note]:
        """How it was read, unless it is plain numbers."""
        if self.kind == "survival":
            censored, events = self.counts
            how = f"a time to an event: {counted(events, 'event')}, and {counted(censored, 'row')} censored"
        elif self.levels:
            sizes = list(zip(self.levels, self.counts, strict=True))
            sizes = sorted(sizes, key=lambda size: -size[1]) if self.kind == "classes" else sizes
            shown = (", " if self.kind == "classes" else " < ").join(
                f"{level!r} ({count:,})" for level, count in sizes[:_MOST_LISTED]
            )
            more = f" and {len(sizes) - _MOST_LISTED} more" if sizes[_MOST_LISTED:] else ""
            how = f"{len(sizes)} {self.kind}: {shown}{more}"
        else:
            return
        yield Note("target", f"Read {self.name!r} as {how}.", (self.name,))


def names_of_targets(y: object, table: Table) -> list[Name] | None:
    """The columns that `y` names; None if it holds values, such as a list of the rows' classes."""
    if table.is_name(y):
        return [table.names[table.locate(y)]]
    listing = isinstance(y, list | tuple) or (getattr(y, "ndim", 0) == 1 and not hasattr(y, "iloc"))
    words = list(y) if listing and 0 < len(y) <= len(table.names) else [0]  # type: ignore[arg-type, call-overload]
    if not all(map(table.is_name, words)):
        return None
    if len(words) == table.length and not set(words) <= set(table.names):
        return None
    return [table.names[position] for position in table.locate_all(words)]


def given_targets(y: object, table: Table) -> dict[Name, object]:
    """The name and the cells of each target that was passed beside the table."""
    rows_of_cells = isinstance(y, list | tuple) and len(y) > 0 and np.ndim(y[0]) == 1
    shape = np.shape(np.asarray(y, object)) if rows_of_cells else getattr(y, "shape", ())
    if not (isinstance(y, Mapping) or len(shape) == 2):
        name = getattr(y, "name", None)
        return {"y" if name is None or name == "" else str(name): table.beside(y, "y")}
    if len(shape) == 2 and shape[1] == 0:
        raise ValueError("y has no columns.")
    if hasattr(y, "iloc"):
        table.beside(y.iloc[:, 0], "y")  # its index must be that of the table
    own = as_table(y)
    if own.length != table.length:
        raise ValueError(f"X has {table.length:,} rows but y has {own.length:,}.")
    unnamed = own.names == tuple(range(len(own.names)))
    names = [f"y{j}" if own.names[1:] else "y" for j in own.names] if unnamed else own.names
    return dict(zip(names, own.columns, strict=True))


def split_survival(y: object) -> tuple[object, object] | None:
    """The times and the events of a record array as scikit-survival has it: a boolean field, and a time."""
    if not (isinstance(y, np.ndarray) and y.dtype.names and len(y.dtype.names) == 2):
        return None
    flags = [name for name in y.dtype.names if y.dtype[name].kind == "b"]
    times = [name for name in y.dtype.names if name not in flags]
    return ({times[0]: y[times[0]]}, y[flags[0]]) if len(flags) == 1 else None


def yes_or_no(column: Column) -> np.ndarray | None:
    """A column as 1 and 0, with NaN for gaps, if it plainly says yes and no."""
    values = np.asarray(column.values, float)
    seen = ~np.isnan(values)
    if column.kind != "category":
        return values if column.kind == "number" and np.isin(values[seen], (0, 1)).all() else None
    words = {level.casefold() for level in column.levels}
    if not any(words <= set(pair) for pair in _NO_AND_YES):
        return None
    answers = np.array([*(_YES[level.casefold()] for level in column.levels), np.nan])
    return answers[np.where(seen, values, -1).astype(np.intp)]


def events(name: Name, column: Column) -> np.ndarray:
    """1 where the event was seen, and 0 where the row was censored."""
    if (answers := yes_or_no(column)) is not None:
        return answers
    seen = np.unique(column.values[~np.isnan(column.values)])
    values = column.levels or [int(value) if value % 1 == 0 else value for value in seen.tolist()]
    raise ValueError(
        f"The event must be true or false, 1 or 0, or yes or no, but {name!r} holds {listed(values)}. "
        "Say which value is the event: event=(status == VALUE), or --event status=VALUE."
    )


def where_equal(X: object, name: str, value: str) -> np.ndarray:
    """1 where a column holds the level or the number that `value` spells, and 0 elsewhere. Gaps stay."""
    table = as_table(X)
    column = interpret(name, table.columns[table.locate(name)], categorical=True)
    codes = [code for code, level in enumerate(column.levels) if level in (value, f"{value}.0")]
    if not codes:
        raise ValueError(f"Column {name!r} never holds {value!r}; it holds {listed(column.levels)}.")
    return np.where(np.isnan(column.values), np.nan, np.isin(column.values, codes))


def outcome_of(name: Name, column: Column, event: np.ndarray | None) -> tuple[stopping.Outcome, Target]:
    """A column without gaps as an outcome, and how it was read."""
    values = np.asarray(column.values, float)
    if event is not None:
        return _survival(name, column, event)
    if (least := values.min()) == (most := values.max()):
        raise _constant(name)
    if column.kind == "category":
        return _classes(name, column)
    if column.kind == "number" and ((values == least) | (values == most)).all():
        return _coded(
            name, (values == most).astype(np.intp), [f"{least:.12g}", f"{most:.12g}"], ordered=False
        )
    return stopping.Number(values), Target(name)


def _survival(name: Name, column: Column, event: np.ndarray) -> tuple[stopping.Outcome, Target]:
    if column.kind == "category":
        raise ValueError(
            f"With an event, the target must be a time, but {name!r} holds {listed(column.levels)}."
        )
    if not (seen := int(event.sum())):
        raise ValueError(
            f"Every value of {name!r} is censored: without an event there is nothing to explain."
        )
    if seen == len(event) and np.ptp(column.values) == 0:
        raise _constant(name)
    return stopping.Survival(column.values, event), Target(name, "survival", counts=(len(event) - seen, seen))


def _classes(name: Name, column: Column) -> tuple[stopping.Outcome, Target]:
    if not column.ordered and screening.is_identifier(column.values):
        raise ValueError(
            f"The target {name!r} is an identifier: nearly every row has a value of its own, such as "
            f"{column.levels[int(column.values[0])]!r}."
        )
    own = np.asarray(column.values, np.intp)
    keys = own if column.ordered else yes_or_no(column)
    # Without an order of their own, classes are numbered as they appear, so that their names change nothing.
    keys = stopping.by_first_appearance(own) if keys is None else keys
    _, first, codes = np.unique(keys, return_index=True, return_inverse=True)
    if len(first) == 1:
        raise _constant(name)
    return _coded(name, codes, [column.levels[code] for code in own[first]], ordered=column.ordered)


def _coded(
    name: Name, codes: np.ndarray, levels: list[str], *, ordered: bool
) -> tuple[stopping.Outcome, Target]:
    counts = tuple(np.bincount(codes).tolist())
    return stopping.Classes(codes, ordered), Target(
        name, "ordered classes" if ordered else "classes", tuple(levels), counts
    )


def _constant(name: Name) -> ValueError:
    return ValueError(f"The target {name!r} is constant, so no column can tell anything of it.")
