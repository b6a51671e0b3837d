"""From a large table to a sample of it as `Data`, which holds all its rows as blocks on disk."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import ceil
from zlib import crc32

import numpy as np
from attrs import evolve

import stopping
from germane.arguments import Name
from germane.files.batches import Batches
from germane.large.blocks import BYTES_PER_CELL, Formed, Former, most_rows
from germane.large.coding import Coder, numbered
from germane.large.disk import Shelf, require_space
from germane.large.sample import MOST_LEVELS, Sample, sample_of
from germane.methods.rows import copies_note, related, without_copies
from germane.notes import Note
from germane.run import Runtime
from germane.table.data import Data, Indices, Whole
from germane.table.features import features_of
from germane.table.inputs import Table, as_name
from germane.table.options import TableOptions
from germane.table.reading import prepare
from germane.table.target import names_of_targets
from germane.wording import counted, listed

_BYTES_PER_ROW = 32  # on disk, for its outcome and its ties


def role_columns(header: Table, y: object, options: TableOptions) -> list[Name] | None:
    """The columns of the outcome; None if any column that has a role is passed beside the table."""
    given = [options.event, options.weights, None if options.row_kind else options.rows]
    targets = names_of_targets(y, header)
    if targets is None or not all(each is None or header.is_name(each) for each in given):
        return None
    return list(dict.fromkeys([*targets, *_names(header, options.event)]))


def header_of(batches: Batches) -> Table:
    """A table that only has the names."""
    return Table(tuple(map(as_name, batches.names)), [range(batches.rows)] * len(batches.names))


def _names(header: Table, columns: object) -> list[Name]:
    return [header.names[j] for j in header.locate_all(columns)]


def read_in_blocks(
    batches: Batches, y: object, options: TableOptions, seed: int, shelf: Shelf, runtime: Runtime
) -> tuple[Data, stopping.Rows]:
    """As `methods.rows.read` does for a table in memory. The blocks last as long as the shelf is open."""
    former, rows, tied = _former(_sample(batches, y, options, seed, runtime), batches.names, y, options, seed)
    formed, left_out = former.blocks(batches.frames(former.coder.names), shelf, runtime)
    return _of_the_whole(former.coder.data, formed, left_out).noted(*tied), rows


def _former(
    sample: Sample, names: Sequence[Name], y: object, options: TableOptions, seed: int
) -> tuple[Former, stopping.Rows, list[Note]]:
    """All that the sample decides; how its rows are tied; and a note on that."""
    frame = sample.frame.reindex(columns=names)
    with numbered(frame.index):
        prepared = prepare(frame, y, options)
    prepared = evolve(prepared, source_rows=frame.index.to_numpy()[prepared.source_rows])
    coder = Coder.of(frame, y, options, _on(prepared, sample.typical))

    def coded(data: Data) -> np.ndarray:
        return coder(sample.frame.loc[data.source_rows]).table

    neighbours, rows, tied = _neighbours(_on(prepared, sample.stretches), sample, options)
    ties, data, random = stopping.Ties.of(rows, coded(neighbours)), coder.data, _on(prepared, sample.random)
    table = coded(data)
    roles, rows = coder.roles(table), ties.on(table)
    reference = stopping.Reference.of(
        coder.features(table),
        coder.outcome(roles),
        **data.layout,
        times=data.times,
        weights=data.weights,
        rows=rows,
    )
    usable = sample.rows * len(random) // len(sample.random)
    count = max(reference.count(usable), ceil(usable / most_rows(coder.width)))
    dealer = stopping.Dealer.of(ties, coded(random), random.source_rows, usable, count, seed)
    return Former(coder, table, reference, dealer, options.row_kind != "independent", seed), rows, tied


def _sample(batches: Batches, y: object, options: TableOptions, seed: int, runtime: Runtime) -> Sample:
    """What the names alone show to be wrong is refused before any row is read."""
    batches.check_size()
    header = header_of(batches)
    outcome, weights = role_columns(header, y, options) or [], _names(header, options.weights)
    labels = [] if options.row_kind else _names(header, options.rows)
    unread = set(_names(header, options.exclude)).difference(outcome, weights, labels)
    names = [name for name in header.names if name not in unread]
    features_of(header, options.groups, set(header.locate_all([*unread, *outcome])))
    coded = [*_names(header, options.categorical), *labels]
    header.locate_all(options.keep), header.locate_all(options.coordinates)
    require_space(batches.rows * (BYTES_PER_CELL * len(names) + _BYTES_PER_ROW))
    runtime.progress.say(f"Sampling {counted(batches.rows, 'row')}")
    advance = runtime.progress.advance
    return sample_of(
        batches, names, outcome=outcome, weights=weights, coded=coded, seed=seed, advance=advance
    )


def _on(data: Data, positions: Indices) -> Data:
    return data.take(np.flatnonzero(np.isin(data.source_rows, positions)))


def _neighbours(data: Data, sample: Sample, options: TableOptions) -> tuple[Data, stopping.Rows, list[Note]]:
    """The stretches without their copies, how their rows are tied, and a note that says so."""
    if options.row_kind == "independent":
        return data, stopping.Independent(), []
    data = without_copies(data)
    rows, note = related(data, options, counting=False)
    return data, rows, [note]


def _of_the_whole(data: Data, formed: list[Formed], left_out: Counter[str]) -> Data:
    """The sample with its blocks, and with every count that of the whole table."""
    total = Formed(*zip(*formed, strict=True))  # type: ignore[arg-type]
    checksum = crc32(np.array(total.checksum).data)
    whole = Whole(
        int(np.sum(total.rows)), np.sum(total.gaps, axis=0), [each.block for each in formed], checksum
    )
    targets = tuple(
        evolve(target, counts=tuple(np.sum(counts, axis=0).tolist()))
        for target, counts in zip(data.targets, zip(*total.counts, strict=True), strict=True)
    )
    notes = (
        *(note for target in targets for note in target.notes()),
        *(note for note in data.notes if note.kind not in ("target", "rows_left_out")),
        *(
            Note("rows_left_out", f"Left out {counted(n, 'row')} {which}.")
            for which, n in left_out.items()
            if n
        ),
        *_notes(data, total),
    )
    return evolve(data, whole=whole, targets=targets, notes=notes)


def _notes(data: Data, total: Formed) -> Iterator[Note]:
    """`total` has in each field the values of all blocks."""
    rows, copies, unused = (int(np.sum(each)) for each in (total.rows, total.copies, total.unused))
    if copies:
        yield copies_note(copies)
    if unused:
        yield Note(
            "sample",
            f"The groups of rows are too large for blocks that fit in memory, so the tests used a random "
            f"{rows:,} of the {rows + unused:,} rows, from all groups. A frame in memory is used whole.",
        )
    pooled = [name for name, has in zip(data.column_names, np.any(total.pooled, axis=0), strict=True) if has]
    if pooled:
        text = f"Of over {MOST_LEVELS:,} levels, those that the sample lacks count as one: {listed(pooled)}."
        yield Note("levels", text, pooled)
    tests = "" if unused else f" The tests used all {rows:,} rows."
    sample = f"The effects were described from a sample of {len(data):,}."
    yield Note("blocks", f"Read the table in blocks.{tests} {sample}")
