"""The rows of a large table from which all of it is understood.

Some are drawn at random, and some are stretches of neighbours, in which tied rows show. The others are
witnesses: for each column, two rows with each of its levels, its gaps and its outermost numbers. So a level
that first appears in the last file is known from the start, and a bad number is refused before any work.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from attrs import define, field, frozen
from numpy.typing import NDArray

from germane.arguments import Name
from germane.files.batches import Batches, joined
from germane.large.coding import is_plain, level_keys
from germane.table.cells import interpret
from germane.table.data import Indices, Values
from germane.table.inputs import as_table

ROWS, FEWEST_ROWS, CELLS = 64_000, 4_000, 4_000_000  # of the random rows, and again of the stretches
STRETCHES = 16  # the four that `infer_rows` takes of these then lie where it would take them of the whole
MOST_LEVELS = 20_000  # of a category. One with more keeps those of the random rows, and pools the others.
FEW_VALUES = 64  # a number with no more may be codes, and has a bin for each
OUTERMOST = 7  # values at each end of a number, by which codes such as -999 are told from data


@frozen(eq=False)
class Sample:
    """Rows of a table, labelled by their positions in it.

    Attributes:
        random: Those that were drawn at random.
        stretches: Those that lie in stretches.
        typical: The random rows, and the witnesses that bias no estimate: all but the outermost outcomes
            and weights.
        rows: How many rows of the table have an outcome.
    """

    frame: pd.DataFrame
    random: Indices
    stretches: Indices
    typical: Indices
    rows: int


def sample_of(
    batches: Batches,
    names: Sequence[Name],
    *,
    outcome: Sequence[Name],
    weights: Sequence[Name],
    coded: Sequence[Name],
    seed: int,
    advance: Callable[[], None],
) -> Sample:
    """A sample of the rows that have an outcome, in some columns. `coded` are declared to hold levels."""
    rows = sum(len(frame.dropna()) for frame in batches.frames(outcome))
    size = min(int(np.clip(CELLS // len(names), FEWEST_ROWS, ROWS)), rows)
    length = -(-size // STRETCHES)
    starts = np.linspace(0, rows - length, STRETCHES).astype(np.intp)
    stretches = np.unique(starts[:, None] + np.arange(length))
    random = np.sort(np.random.default_rng([seed, 6]).choice(rows, size, replace=False))
    witnesses = {name: _Witnesses(name in coded) for name in names}
    frames, drawn, seen = [], [], 0
    for batch in batches.frames(names):
        complete = batch[list(outcome)].notna().all(axis=1)
        frame = batch if complete.all() else batch[complete]
        positions = frame.index.to_numpy()
        ranks = (each[(seen <= each) & (each < seen + len(frame))] - seen for each in (random, stretches))
        drawn.append([positions[each] for each in ranks])
        order, cells = _shuffled(positions), as_table(frame).columns
        shown = [own.see(each, positions, order) for each, own in zip(cells, witnesses.values(), strict=True)]
        frames.append(frame[np.isin(positions, np.concatenate([*drawn[-1], *shown]))])
        seen += len(frame)
        advance()
    random, stretches = map(np.concatenate, zip(*drawn, strict=True))
    outermost = [own.outermost.rows for name, own in witnesses.items() if name not in (*outcome, *weights)]
    typical = np.concatenate([random, *(own.levels.rows for own in witnesses.values()), *outermost])
    wanted = np.concatenate([typical, stretches, *(own.outermost.rows for own in witnesses.values())])
    frame = joined(frames)
    return Sample(frame[frame.index.isin(wanted)], random, stretches, np.unique(typical), rows)


class _Cells(NamedTuple):
    """Some cells of a column as numbers, with NaN for gaps, and their positions."""

    keys: Values = np.empty(0)
    rows: Indices = np.empty(0, np.intp)

    def take(self, chosen: NDArray[Any]) -> "_Cells":
        return _Cells(self.keys[chosen], self.rows[chosen])

    def twice_each(self) -> "_Cells":
        again = pd.Index(self.keys).duplicated()
        again[again] = pd.Index(self.keys[again]).duplicated()
        return self.take(~again)

    def merged(self, other: "_Cells") -> "_Cells":
        """For each value, the two cells that come first in the shuffled order."""
        if not len(other.rows):
            return self
        both = _Cells(np.r_[self.keys, other.keys], np.r_[self.rows, other.rows])
        return both.take(_shuffled(both.rows)).twice_each()


@define(eq=False)
class _Witnesses:
    """Those of one column.

    Attributes:
        levels: Two cells of each value, gaps included; of a column with many values, only of a few.
        outermost: Two of each of its least and greatest numbers.
    """

    _coded: bool
    levels: _Cells = field(factory=_Cells)
    outermost: _Cells = field(factory=_Cells)
    _complete: bool = True
    _low: float = np.inf  # the innermost of the outermost
    _high: float = -np.inf

    def see(self, cells: Any, positions: Indices, order: Indices) -> Indices:
        """Take in more cells, whose `_shuffled` order is given. Returns where all the witnesses are now."""
        is_number = is_plain(cells, "category" if self._coded else "number")
        new = _Cells(
            np.asarray(interpret("", cells).values, float) if is_number else self._keys(cells), positions
        )
        if self._complete:
            new = new.take(order).twice_each()
            self.levels = self.levels.merged(new)
            if len(np.unique(keys := self.levels.keys)) > (FEW_VALUES if is_number else MOST_LEVELS):
                few = (np.arange(len(keys)) < OUTERMOST) | np.isnan(keys)
                self.levels, self._complete = self.levels.take(few), False
        elif not np.isnan(self.levels.keys).any():
            self.levels = self.levels.merged(new.take(np.isnan(new.keys)))
        if is_number and (beyond := (new.keys <= self._low) | (new.keys >= self._high)).any():
            self._see_ends(new.take(beyond))
        return np.r_[self.levels.rows, self.outermost.rows]

    def _keys(self, cells: Any) -> Values:
        """A number for each level; once there are too many, only the gaps are told apart."""
        if self._complete:
            with suppress(TypeError, NotImplementedError):  # compound values, which `prepare` refuses by name
                codes, distinct = pd.factorize(cells)
                return np.append(level_keys(np.asarray(distinct, object)), np.nan)[codes]
        return np.where(pd.isna(cells), np.nan, 0)

    def _see_ends(self, new: _Cells) -> None:
        values = np.unique(np.r_[self.outermost.keys, new.keys])
        if len(values) >= 2 * OUTERMOST:
            self._low, self._high = values[OUTERMOST - 1], values[-OUTERMOST]
        old, new = (
            each.take((each.keys <= self._low) | (each.keys >= self._high)) for each in (self.outermost, new)
        )
        self.outermost = old.merged(new)


def _shuffled(positions: Indices) -> Indices:
    """An order of rows that has nothing to do with that of the table, whose first may be its most extreme."""
    return np.argsort(pd.util.hash_array(positions))
