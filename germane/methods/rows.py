"""How the rows of a table are tied to each other, and one plain line that says so."""

import re
from collections.abc import Iterator

import numpy as np

import relevance
import stopping
from germane.notes import Note
from germane.table.data import Data, Subset
from germane.table.options import TableOptions
from germane.table.reading import prepare
from germane.wording import counted, listed

# The usual names, as words of a column's name. Both of a pair must have the same other words.
_MAP_AXES = (
    ({"lat", "latitude"}, {"lon", "long", "lng", "longitude"}),
    ({"northing", "north"}, {"easting", "east"}),
    ({"y", "ycoord"}, {"x", "xcoord"}),
)
CLOCKS = {
    "time",
    "timestamp",
    "t",
    "date",
    "year",
    "yr",
    "quarter",
    "month",
    "week",
    "day",
    "period",
    "wave",
}
_INDEPENDENT = {
    None: "The rows were taken as independent.",
    "sorted": "The rows were taken as independent: their order comes from the target, as in a sorted table.",
    "explained": "The rows were taken as independent: the columns explain why neighbouring rows are alike.",
}


@relevance.naming_cache_faults()
def read(
    X: object, y: object, options: TableOptions, seed: int, *, sparse: bool = False
) -> tuple[Data, stopping.Rows]:
    """A table as `Data` without its copied rows, and how the others relate. Every workflow starts here."""
    stopping.whole(seed, "seed")
    data = prepare(X, y, options, sparse=sparse)
    if options.row_kind == "independent":
        return data, stopping.Independent()
    data = without_copies(data)
    rows, note = related(data, options)
    return data.noted(note), rows


def related(data: Data, options: TableOptions, *, counting: bool = True) -> tuple[stopping.Rows, Note]:
    """How the rows relate, and a note that says so. Without `counting`, it gives no number of groups."""
    rows = stopping.infer_rows(
        data.X,
        data.y,
        categorical=data.categorical,
        times=data.times,
        clocks=[j for j, words in _numbers(data).items() if len(words) <= 2 and CLOCKS.intersection(words)],
        coordinates=data.coordinates or _coordinates(data),
        labels=data.labels,
        series=options.row_kind == "series",
    )
    return rows, _note(rows, data, options, counting)


def without_copies(data: Data) -> Data:
    """Rows that differ in a label, a weight or any target are no copies."""
    others = [data.labels, data.weights, *(outcome.values for outcome in data.outcomes[1:])]
    others += [data.y.event] if isinstance(data.y, stopping.Survival) else []
    others += [] if data.sparse is None else list(stopping.row_fingerprints(data.sparse))
    extra = [values for values in others if values is not None]
    kept = stopping.original_rows(np.column_stack([data.X, *extra]) if extra else data.X, data.y.values)
    if not (copies := len(data) - len(kept)):
        return data
    if len(kept) < 3:
        raise ValueError(f"The table is copies of only {len(kept)} rows, which is too few to select from.")
    return data.take(kept).noted(copies_note(copies))


def copies_note(copies: int) -> Note:
    rows = "1 row repeats" if copies == 1 else f"{copies} rows repeat"
    return Note("copied_rows", f"{rows} an earlier row; each distinct row was counted once.")


def _numbers(data: Data) -> dict[int, list[str]]:
    """The words in the name of each column of plain numbers."""
    others = {*data.categorical, *data.times}
    return {
        j: words_in(name)
        for j, name in enumerate(data.column_names)
        if j not in others and isinstance(name, str)
    }


def words_in(name: object) -> list[str]:
    """The words and numbers of a column's name, in small letters."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", str(name))]


def _coordinates(data: Data) -> Subset:
    """The first two columns that are named as the axes of a map. Beside a z, x and y are rather lengths."""
    numbers = _numbers(data)
    for axes in _MAP_AXES[: 2 if ["z"] in numbers.values() else 3]:
        first, second = (
            {frozenset(words) - axis: j for j, words in numbers.items() if axis.intersection(words)}
            for axis in axes
        )
        for rest in (rest for rest in first if rest in second and not any(map(str.isdigit, rest))):
            return first[rest], second[rest]
    return ()


def _note(rows: stopping.Rows, data: Data, options: TableOptions, counting: bool) -> Note:
    ties = list(_ties(rows, data, "the rows", counting, labelled=data.labels is not None))
    if not ties:
        return Note("rows", _INDEPENDENT[getattr(rows, "order", None)])
    text = f"The rows were taken as {' and '.join(words for words, _ in ties)}"
    if options.row_kind == "auto" and data.labels is None:
        text += ", since such rows are more alike than the columns explain. "
        text += 'If that is chance, set rows="independent"'
    names = data.column_names
    return Note("rows", f"{text}.", tuple(dict.fromkeys(names[j] for _, columns in ties for j in columns)))


def _ties(
    rows: stopping.Rows, data: Data, what: str, counting: bool, *, labelled: bool = False
) -> Iterator[tuple[str, Subset]]:
    """Each way in which the rows are tied, in words, with the columns that show it."""
    names = data.column_names
    if isinstance(rows, stopping.Grouped):
        columns = rows.columns if rows.owner is None else (rows.owner,)
        shown = f"with equal {listed([names[j] for j in columns], most=3)}" if columns else "of equal targets"
        groups = counted(int(rows.labels.max()) + 1, "group") if counting else "groups"
        yield f"{groups} {'by their labels' if labelled else shown}", columns
        yield from _ties(rows.within, data, what, counting)
        yield from _ties(rows.between, data, "the groups", counting)
    elif isinstance(rows, stopping.Series):
        columns = () if rows.column is None or rows.clock is None else (rows.column,)
        order = f"in order of {names[columns[0]]!r}" if columns else "in the order of the table"
        kind = "a series" if what == "the rows" else "a series of those groups"
        yield f"{kind}{'' if rows.units is None else ' for each unit'}, {order}", columns
    elif isinstance(rows, stopping.Places):
        yield f"places on a map of {listed([names[j] for j in rows.columns])}", rows.columns
