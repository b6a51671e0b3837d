"""From the batches of a large table to blocks on disk: each row is dealt to a pile, and each pile formed."""

import pickle
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing
from itertools import pairwise
from threading import Semaphore
from typing import NamedTuple
from zlib import crc32

import numpy as np
import pandas as pd
from attrs import frozen

import stopping
from germane.files.memory import tasks_within
from germane.large.coding import NEW_LEVELS, Coder
from germane.large.disk import Shelf, Stored
from germane.run import Runtime
from germane.table.data import Indices, Values

# The most rows and cells that a block is meant to have, so that a fit takes under half a gigabyte. Only
# large groups make a pile of more than `OVERSIZE` times that, which is then thinned.
MOST_ROWS, MOST_CELLS, OVERSIZE = 50_000, 2_000_000, 2
BYTES_PER_CELL = 14  # on disk at most: 13 in a block, and the piles that have yet to go
_HELD_BYTES = 2**26  # of rows that have been dealt, before they are written
_SHELVES = 16  # of piles. Each goes once its blocks are formed, so the table is never on disk twice.


def most_rows(columns: int) -> int:
    """Of a block."""
    return min(MOST_ROWS, MOST_CELLS // columns)


class Formed(NamedTuple):
    """One block, and what is counted of its rows.

    Attributes:
        copies: The rows of its pile that repeat others, and were left out.
        unused: Those that were left out for lack of room.
        gaps: For each column of features, the rows without a value.
        counts: For each target, the rows in each class, or those censored and the events.
        pooled: For each column of features, whether it has levels that the sample lacks.
    """

    block: Stored
    rows: int
    copies: int
    unused: int
    gaps: Indices
    counts: list[Indices]
    pooled: Indices
    checksum: int


@frozen(eq=False)
class Former:
    """Makes the blocks of one table.

    Attributes:
        sample: The rows of `coder.data`, as the coder reads them.
        drops_copies: Whether rows that repeat others are left out.
    """

    coder: Coder
    sample: Values
    reference: stopping.Reference
    dealer: stopping.Dealer
    drops_copies: bool
    seed: int

    def blocks(
        self, frames: Iterator[pd.DataFrame], shelf: Shelf, runtime: Runtime
    ) -> tuple[list[Formed], Counter[str]]:
        """All blocks, and how many rows could not be used for each reason."""
        with ExitStack() as stack:
            shelves = [stack.enter_context(closing(Shelf())) for _ in range(_SHELVES)]
            runtime.progress.say("Dealing the rows to blocks")
            piles, left_out = self._piles(frames, shelves, runtime)
            runtime.progress.say("Forming the blocks")
            largest = min(
                max(sum(piece.nbytes for piece in pile) for pile in piles), 8 * OVERSIZE * MOST_CELLS
            )
            turns, formed = Semaphore(tasks_within(largest)), []

            def form(number: int) -> Formed:
                with turns:
                    return self._formed(shelf, number, piles[number])

            for pile, each in zip(piles, runtime.map(form, range(len(piles))), strict=True):
                formed.append(each)
                for done in shelves[: shelves.index(pile[0].shelf)]:
                    done.close()
        return formed, left_out

    def _piles(
        self, frames: Iterator[pd.DataFrame], shelves: list[Shelf], runtime: Runtime
    ) -> tuple[list[list[Stored]], Counter[str]]:
        piles: dict[int, list[Stored]] = defaultdict(list)
        held: dict[int, list[Values]] = defaultdict(list)
        left_out, size = Counter[str](), 0

        def write() -> None:
            for number, pieces in held.items():
                piles[number].append(shelves[number * len(shelves) // self.dealer.count].add(pieces))
            held.clear()

        for rows, ends, unusable in runtime.map(self._dealt, frames):
            left_out.update(unusable)
            for number, (start, end) in enumerate(pairwise([0, *ends.tolist()])):
                if start < end:
                    held[number].append(rows[start:end])
            if (size := size + rows.nbytes) > _HELD_BYTES:
                write()
                size = 0
        write()
        return [piles[number] for number in sorted(piles)], left_out

    def _dealt(self, frame: pd.DataFrame) -> tuple[Values, Indices, Counter[str]]:
        """The rows of a batch pile by pile, and where each pile's rows end."""
        table, positions, left_out = self.coder(frame)
        numbers = self.dealer(table, positions)
        rows = np.ascontiguousarray(table.T[np.argsort(numbers, kind="stable")])
        return rows, np.cumsum(np.bincount(numbers)), left_out

    def _formed(self, shelf: Shelf, number: int, pile: list[Stored]) -> Formed:
        coder, (table, unused) = self.coder, self._read(pile, number)
        dealt = table.shape[1]
        if self.drops_copies and self.dealer.joins_copies:
            first = next(iter(coder.roles(table).targets.values())).values
            others = [column for column in table if not np.shares_memory(column, first)]
            kept = stopping.original_rows(np.array(others).T, first)
            table = table[:, kept] if len(kept) < dealt else table
        X, roles, usual = coder.features(table), coder.roles(table), coder.roles(self.sample).weights
        y, rows = coder.outcome(roles), self.dealer.ties.on(table)
        weights = None if coder.data.weights is None else roles.weights / usual.mean()  # type: ignore[operator, union-attr]
        block = self.reference.block(X, y, weights, rows, keeps=number == 0)
        coded = np.isin(np.arange(X.shape[1]), coder.data.categorical)
        return Formed(
            shelf.add([pickle.dumps(block, pickle.HIGHEST_PROTOCOL)]),
            len(X),
            dealt - len(X),
            unused,
            np.isnan(X).sum(axis=0),
            self._counts(table),
            coded & (np.fmax.reduce(X) >= NEW_LEVELS),
            crc32(np.ascontiguousarray(table).data),
        )

    def _read(self, pile: list[Stored], number: int) -> tuple[Values, int]:
        """A pile as columns by rows, and how many of its rows there was no room for."""
        width = self.coder.width
        dealt, most = sum(piece.nbytes for piece in pile) // (8 * width), OVERSIZE * most_rows(width)
        pieces = (np.frombuffer(piece.read()).reshape(-1, width) for piece in pile)
        if dealt > most:
            rng = np.random.default_rng([self.seed, 7, number])
            pieces = (rows[rng.random(len(rows)) < most / dealt] for rows in pieces)
        table = np.ascontiguousarray(np.concatenate(list(pieces)).T)
        return table, dealt - table.shape[1]

    def _counts(self, table: Values) -> list[Indices]:
        """The sample shows which number stands for each class."""
        data, roles, known = self.coder.data, self.coder.roles(table), self.coder.roles(self.sample)
        if roles.event is not None:
            return [np.bincount(roles.event.astype(np.intp), minlength=2)]
        counts = []
        for target, outcome, name in zip(data.targets, data.outcomes, roles.targets, strict=True):
            rows = [(outcome.values == code).argmax() for code in range(len(target.levels))]
            values = roles.targets[name].values
            counts.append(np.array([np.count_nonzero(values == v) for v in known.targets[name].values[rows]]))
        return counts
