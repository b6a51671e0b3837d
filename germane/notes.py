"""What was left out, reinterpreted or decided, as data."""

from attrs import field, frozen

from germane.arguments import Name, several


def _columns(columns: Name | list[Name] | tuple[Name, ...]) -> tuple[Name, ...]:
    return several(columns)


@frozen
class Note:
    """One remark on the data or the run.

    Attributes:
        kind: What it is about, in a word that programs can rely on.
        text: A sentence for people, which may be reworded.
        columns: All the columns that it concerns, even if the sentence names only a few.
    """

    kind: str
    text: str
    columns: tuple[Name, ...] = field(default=(), converter=_columns)
