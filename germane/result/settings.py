"""What shaped a result, in the form in which results and checkpoints record it."""

from collections.abc import Mapping

from attrs import Attribute, asdict, field, frozen

from germane.arguments import Columns, Name, several
from germane.result.record import SPARSE
from germane.table.inputs import as_name
from germane.table.options import TableOptions
from stopping import whole


@frozen(kw_only=True)
class Reading:
    """How a table was read, and the seed: the arguments of these names."""

    seed: int
    rows: str
    missing: str
    categorical: tuple[Name, ...]
    groups: tuple[tuple[Name, ...], ...]
    exclude: tuple[Name, ...]
    event: str | None = field(default=None, metadata=SPARSE)
    weights: str | None = field(default=None, metadata=SPARSE)
    coordinates: tuple[Name, ...] = field(default=(), metadata=SPARSE)
    na: tuple[str, ...] = field(default=(), metadata=SPARSE)

    @staticmethod
    def of(options: TableOptions, seed: int) -> "Reading":
        groups = options.groups.values() if isinstance(options.groups, Mapping) else several(options.groups)
        return Reading(
            seed=whole(seed, "seed"),
            rows=options.rows if isinstance(options.rows, str) else "labels",
            missing=options.missing,
            categorical=_names(options.categorical),
            groups=tuple(map(_names, groups)),
            exclude=_names(options.exclude),
            event=_column(options.event),
            weights=_column(options.weights),
            coordinates=_names(options.coordinates),
            na=options.na.words,
        )


@frozen(kw_only=True, slots=False)  # only one base of `Settings` may have slots
class Parts:
    """What a method ran, whichever arguments described it. None stands for a part that it did not use."""

    alpha: float | None
    max_features: int | None
    min_gain: float
    criterion: str | None
    search: str | None
    stop: str | None
    goal: str = field(default="needed", metadata=SPARSE)
    fdr: float | None = field(default=None, metadata=SPARSE)
    model: str | None = field(default=None, metadata=SPARSE)


def _in_json_order(cls: type, fields: list["Attribute[object]"]) -> list["Attribute[object]"]:
    """`keep` stands among the parts, after the other limits."""
    *others, keep = fields
    place = [each.name for each in others].index("criterion")
    return [*others[:place], keep, *others[place:]]


@frozen(kw_only=True, field_transformer=_in_json_order)
class Settings(Parts, Reading):
    """How the table was read, and the `Parts` that ran. What cannot change a result is not here."""

    keep: tuple[Name, ...]

    @staticmethod
    def of_run(options: TableOptions, seed: int, parts: Parts) -> "Settings":
        reading = asdict(Reading.of(options, seed), recurse=False)
        return Settings(**reading, **asdict(parts), keep=_names(options.keep))


def _column(given: object) -> str | None:
    """The name of a column, or the word "values" for one that was passed beside the table."""
    return given if given is None or isinstance(given, str) else "values"


def _names(columns: Columns) -> tuple[Name, ...]:
    return tuple(map(as_name, several(columns)))
