"""How the rows of a table are tied to each other."""

import numpy as np

import relevance
import stopping
from germane.methods.gaps import filled
from germane.notes import Note
from germane.table.data import Data
from germane.table.options import TableOptions
from germane.table.reading import prepare

SERIES = (
    "The rows were taken as a series, since neighbouring rows resemble each other more than the columns "
    'explain. If their order means nothing, set rows="independent".'
)
INDEPENDENT = "The rows were taken as independent."


@relevance.naming_cache_faults()
def read(X: object, y: object, options: TableOptions, seed: int) -> tuple[Data, stopping.Rows]:
    """A table as `Data` without its copied rows, and how the others relate. Every workflow starts here."""
    seed, data = stopping.whole(seed, "seed"), prepare(X, y, options)
    if options.row_kind == "independent":
        return data, stopping.Independent()
    data = _without_copies(data)
    if data.labels is not None:
        return data, stopping.Grouped(data.labels)
    if options.row_kind == "series":
        return data, stopping.Series()
    rows = stopping.infer_rows(filled(data, seed).X, data.y.values, categorical=data.categorical)
    return data.noted(Note("rows", SERIES if isinstance(rows, stopping.Series) else INDEPENDENT)), rows


def _without_copies(data: Data) -> Data:
    gaps = np.isnan(data.X)
    X = np.where(gaps, np.finfo(float).min, data.X) if gaps.any() else data.X  # one gap equals another
    X = X if data.labels is None else np.column_stack([X, data.labels])
    kept = stopping.original_rows(X, data.y.values)
    if not (copies := len(data) - len(kept)):
        return data
    if len(kept) < 3:
        raise ValueError(f"The table is copies of only {len(kept)} rows, which is too few to select from.")
    rows = "1 row repeats" if copies == 1 else f"{copies} rows repeat"
    note = Note("copied_rows", f"{rows} an earlier row; each distinct row was counted once.")
    return data.take(kept).noted(note)
