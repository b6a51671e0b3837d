"""The rows of a large table from which all of it is understood.

Some are drawn at random, and some are stretches of neighbours, in which tied rows show. The others are
witnesses: for each column, two rows with each of its levels, its gaps and its outermost numbers. So a level
that first appears in the last file is known from the start, and a bad number is refused before any work.
"""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from attrs import define, field, frozen

from germane.arguments import Name
from germane.files.batches import Batches, joined
from germane.table.data import Indices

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
        ranks = (each[(seen <= each) & (each < seen + len(frame))] - seen for each in (random, stretches))
        drawn.append([frame.index[each].to_numpy() for each in ranks])
        order = _shuffled(frame.index)
        shown = [own.see(frame[name], order) for name, own in witnesses.items()]
        frames.append(frame[frame.index.isin(np.concatenate([*drawn[-1], *shown]))])
        seen += len(frame)
        advance()
    random, stretches = map(np.concatenate, zip(*drawn, strict=True))
    outermost = [own.outermost.index for name, own in witnesses.items() if name not in (*outcome, *weights)]
    typical = np.concatenate([random, *(own.levels.index for own in witnesses.values()), *outermost])
    wanted = np.concatenate([typical, stretches, *(own.outermost.index for own in witnesses.values())])
    frame = joined([frame[frame.index.isin(wanted)] for frame in frames])
    return Sample(frame, random, stretches, np.unique(typical), rows)


def _no_cells() -> pd.Series:
    return pd.Series([], pd.Index([], dtype=np.intp), object)


@define(eq=False)
class _Witnesses:
    """Cells of one column, labelled by their positions.

    Attributes:
        levels: Two of each value, gaps included; of a column with many values, only of a few.
        outermost: Two of each of its least and greatest numbers.
    """

    _coded: bool
    levels: pd.Series = field(factory=_no_cells)
    outermost: pd.Series = field(factory=_no_cells)
    _complete: bool = True

    def see(self, cells: pd.Series, order: Indices) -> Indices:
        """Take in more cells, whose `_shuffled` order is given. Returns where all the witnesses are now."""
        is_number = cells.dtype.kind in "fiumM" and not self._coded
        try:
            if self._complete:
                self.levels = _merged(self.levels, cells.iloc[order])
            elif not self.levels.hasnans:
                self.levels = _merged(self.levels, cells[cells.isna()])
        except (TypeError, NotImplementedError):  # compound values, which `prepare` refuses by name
            self._complete = False
        if self._complete and self.levels.nunique() > (FEW_VALUES if is_number else MOST_LEVELS):
            few = (np.arange(len(self.levels)) < OUTERMOST) | self.levels.isna()
            self.levels, self._complete = self.levels[few], False
        if is_number:
            self.outermost = _outermost(_merged(self.outermost, _outermost(self._beyond(cells))))
        return np.r_[self.levels.index, self.outermost.index]

    def _beyond(self, cells: pd.Series) -> pd.Series:
        """Those that may be among the outermost."""
        if self._complete:
            return self.levels.dropna()
        if len(values := self.outermost.drop_duplicates().sort_values()) < 2 * OUTERMOST:
            return cells.dropna()
        low, high = values.iloc[OUTERMOST - 1], values.iloc[-OUTERMOST]
        return cells[((cells <= low) | (cells >= high)).to_numpy(bool, na_value=False)]


def _shuffled(positions: pd.Index) -> Indices:
    """An order of rows that has nothing to do with that of the table, whose first may be its most extreme."""
    return np.argsort(pd.util.hash_array(positions.to_numpy()))


def _merged(earlier: pd.Series, later: pd.Series) -> pd.Series:
    """For each value, the two cells that come first in the shuffled order."""
    if not len(later):
        return earlier
    both = pd.concat([earlier, _twice_each(later)]) if len(earlier) else _twice_each(later)
    both = both[~both.index.duplicated()]
    return _twice_each(both.iloc[_shuffled(both.index)])


def _twice_each(cells: pd.Series) -> pd.Series:
    again = cells.duplicated().to_numpy(copy=True)
    again[again] = cells[again].duplicated()
    return cells[~again]


def _outermost(cells: pd.Series) -> pd.Series:
    values = cells.drop_duplicates().sort_values()
    return cells[cells.isin(pd.concat([values.iloc[:OUTERMOST], values.iloc[-OUTERMOST:]]))]
