"""What the commands that read a table share: their options, and the way from the file to the output."""

import inspect
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from attrs import define, evolve, field
from typer import Argument, Option

from germane.extras import require
from germane.notes import Note
from germane.wording import printable

if TYPE_CHECKING:
    from concurrent.futures import Executor

    import pandas as pd

    from germane.files.batches import Batches
    from germane.files.source import Source
    from germane.result.record import Record

Columns = list[str] | None

_SHOWN_CELLS = 2_000_000  # of a large table, from which a report draws its pictures


def columns_option(text: str) -> object:
    """An option that names columns. It may be repeated, or hold several names between commas."""
    return Option(metavar="A,B", help=text, show_default=False)


@define
class Job:
    """The options common to the commands. They are declared here once, and `table_command` adds them."""

    file: Annotated[
        str,
        Argument(
            metavar="FILE",
            help="Text, Excel, Parquet, Stata, SPSS or SAS; a Parquet folder; - for standard input.",
        ),
    ]
    target: Annotated[
        list[str],
        Option("--target", "-t", metavar="NAME", help="The column to explain; once for each of several."),
    ]
    event: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="For a time to an event: the yes/no column that says it was seen, or NAME=VALUE.",
        ),
    ] = None
    weights: Annotated[str | None, Option(metavar="NAME", help="The column of sampling weights.")] = None
    json: Annotated[bool, Option("--json", help="Print one JSON object instead of a table.")] = False
    columns: Annotated[Columns, columns_option("Use only these columns.")] = None
    exclude: Annotated[Columns, columns_option("Ignore these columns.")] = None
    categorical: Annotated[Columns, columns_option("Columns whose numbers are codes without an order.")] = (
        None
    )
    group: Annotated[Columns, columns_option("Columns that enter and leave together; once a group.")] = None
    coordinates: Annotated[Columns, columns_option("Two or three columns that place a row on a map.")] = None
    rows: Annotated[str, Option(help="auto, independent, series, or the column of group labels.")] = "auto"
    missing: Annotated[str, Option(help="For gaps in features: fill, drop or refuse.")] = "fill"
    na: Annotated[
        list[str] | None,
        Option(metavar="TEXT", help="What else stands for a gap; none keeps codes such as -999 as data."),
    ] = None
    header: Annotated[
        bool | None,
        Option(
            "--header/--no-header",
            help="Without a header, columns are named 0, 1, 2 and so on.",
            show_default=False,
        ),
    ] = None
    sheet: Annotated[str | None, Option(help="The sheet of a workbook, if several hold the target.")] = None
    decimal: Annotated[str | None, Option(help="The decimal mark, if the file does not show it.")] = None
    encoding: Annotated[str, Option(help="The encoding of a text file.")] = "utf-8"
    seed: Annotated[int, Option(help="Fixes every random draw.")] = 0
    threads: Annotated[int | None, Option(help="The most threads to use.  [default: all cores]")] = None
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None
    _source: "Source | None" = field(default=None, init=False)
    _batches: "Batches | None" = field(default=None, init=False)

    def leave_large_on_disk(self) -> None:
        """Of large Parquet data, read only the first rows as `source`, and hand on the whole as batches."""
        from germane.files.batches import batches_of
        from germane.files.source import Request, Source

        batches = None if self.file == "-" or self.decimal else batches_of(self.file)
        if batches is not None and batches.is_large:
            batches.check_size()
            first = next(batches.frames(batches.names)).iloc[:1].copy()
            self._batches, self._source = batches, Source.of(first, Request(self.target[0].strip()))

    @property
    def contents(self) -> "Source | Batches":
        """All the rows of the file."""
        return self._batches or self.source

    @property
    def source(self) -> "Source":
        """The file, read when first needed."""
        from germane.files.reading import read
        from germane.table.options import ROW_KINDS

        if self._source is None:
            self._source = read(
                self.file,
                self.target[0],
                sheet=self.sheet,
                decimal=self.decimal,
                encoding=self.encoding,
                header=self.header,
            )
            has_labels = self.rows not in ROW_KINDS and self.rows in self._source.frame
            self._source = self._source.with_labels(self.names(self.categorical) + [self.rows] * has_labels)
        return self._source

    @property
    def targets(self) -> list[str]:
        """The names of the targets, as the file spells them."""
        return self._spelled(self.target)

    def _spelled(self, names: list[str]) -> list[str]:
        from germane.table.inputs import name_among

        return [name_among(name.strip(), self.source.frame.columns.tolist()) for name in names]

    def roles(self) -> list[str]:
        """The columns that make up the outcome, and the weights."""
        return self._spelled(
            [name for name in (*self.target, self._event()[0], self.weights) if name is not None]
        )

    def _event(self) -> tuple[str | None, str | None]:
        """The column of events, and the value that stands for one, if that was given."""
        if self.event is None or self.event in self.source.frame.columns or "=" not in self.event:
            return self.event, None
        name, _, value = self.event.rpartition("=")
        return self._spelled([name.rstrip("=")])[0], value.strip()

    def _table(self) -> "pd.DataFrame | Batches":
        from germane.table.target import where_equal

        (name, value), frame = self._event(), self.source.frame
        if name is None or value is None:
            return self._batches or frame
        if self._batches:
            return self._batches.changed(name, partial(_where_equal_if_ever, name=name, value=value))
        return frame.assign(**{name: where_equal(frame, name, value)})

    def _na(self) -> list[str]:
        """What --na names. A comma parts two codes, unless the file has decimal commas."""
        if self.source.decimal == ",":
            return [re.sub(r"(?<=\d),(?=\d+$)", ".", text) for text in self.na or ["auto"]]
        return [part for text in self.na or ["auto"] for part in text.split(",")]

    def names(self, given: Columns) -> list[str]:
        """The columns that an option names. A column's own name may hold commas."""
        known = self.source.frame.columns
        parts = ([text] if text in known else text.split(",") for text in given or ())
        return [name if name in known else name.strip() for part in parts for name in part]

    @contextmanager
    def arguments(self, *outputs: Path | None) -> Iterator[dict[str, Any]]:
        """The keywords that every workflow takes. The files in `outputs` are checked before any work."""
        from germane.files.writing import check_destinations

        check_destinations([path for path in outputs if path], self.file)
        table = self.table()
        announce_compiling()
        with _cluster(self.scheduler) as executor:
            yield {
                **table,
                "seed": self.seed,
                "threads": self.threads,
                "executor": executor,
                "progress": None,
            }

    def table(self) -> dict[str, object]:
        """The data, and how to read its columns."""
        from germane.table.inputs import as_table

        frame, exclude = self.source.frame, self.names(self.exclude)
        if self.columns:
            wanted = set(as_table(frame).locate_all(self.names(self.columns) + self.names(self.coordinates)))
            exclude += [name for position, name in enumerate(frame.columns) if position not in wanted]
        return {
            "X": self._table(),
            "y": self.targets,
            "event": self._event()[0],
            "weights": self.weights,
            "coordinates": self.names(self.coordinates),
            "exclude": exclude,
            "categorical": self.names(self.categorical),
            "groups": [self.names([members]) for members in self.group or ()],
            "rows": self.rows,
            "missing": self.missing,
            "na": self._na(),
        }

    def deliver(self, result: "Record", report: Path | None = None) -> None:
        """Print a result, with the notes on how the file was read, and write its report."""
        on_file = (Note("file", text) for text in self.source.notes)
        result = evolve(result, remarks=(*on_file, *result.remarks))  # type: ignore[misc]
        show(result, json=self.json)
        if report:
            from germane.files.writing import replacing
            from germane.report import page

            table = self._table()
            shown = table.spread(_SHOWN_CELLS // len(table.names)) if self._batches else table
            with replacing(report) as draft:
                draft.write_text(page(result, shown, self.targets), encoding="utf-8")


def _where_equal_if_ever(frame: "pd.DataFrame", name: str, value: str) -> object:
    """One batch may well be without an event."""
    from germane.table.target import where_equal

    try:
        return where_equal(frame[[name]], name, value)
    except ValueError:
        return frame[name].isna().map({True: float("nan"), False: 0.0})


def table_command(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options of `Job`, in place of its first parameter."""
    shared = inspect.signature(Job).parameters
    own = list(inspect.signature(command).parameters.values())[1:]

    @wraps(command)
    def with_job(**options: Any) -> None:
        command(Job(**{name: options.pop(name) for name in shared}), **options)

    file, target, *others = shared.values()
    parameters = [file, target, *own, *others]
    with_job.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_job.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return with_job


def show(result: "Record", *, json: bool) -> None:
    """The result on standard output, and its notes on standard error."""
    print(result.to_json() if json else result.view().text(), flush=True)
    for warning in getattr(result, "warnings", ()) if json else ():
        tell(f"Warning: {warning}")
    for note in result.notes:
        tell(f"Note: {note}")


def tell(message: str) -> None:
    """A line on standard error."""
    print(printable(message), file=sys.stderr, flush=True)


def announce_compiling() -> None:
    """Explain the wait of the first run, and make sure that it is the only one to wait."""
    import relevance

    if not relevance.is_compiled():
        tell("First run: compiling the numerical code, which is kept for later runs.")
        relevance.MutualInformation()(range(50), range(50))


@contextmanager
def _cluster(address: str | None) -> Iterator["Executor | None"]:
    if address is None:
        yield None
        return
    try:
        client = require("distributed", "dask").Client(address, timeout=10, set_as_default=False)
    except OSError:
        raise ValueError(f"No Dask scheduler answers at {address}.") from None
    with client:
        yield client.get_executor()
