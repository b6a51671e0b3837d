"""What all results share: JSON that loads back, and one table for terminals and notebooks."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from types import UnionType
from typing import Any, ClassVar, Self, Union, get_args, get_origin, get_type_hints

import attrs
from rich.cells import cell_len

from germane.wording import printable

VERSION = 1


@attrs.frozen
class View:
    """A title, a table and closing remarks, all plain text.

    Attributes:
        align: For each column, "<" or ">". By default the first is on the left and the others on the right.
    """

    title: str
    header: Sequence[str] = ()
    rows: Sequence[Sequence[object]] = ()
    remarks: Sequence[str] = ()
    align: str = attrs.field()

    @align.default
    def _names_then_figures(self) -> str:
        return "<".ljust(len(self.header), ">")

    def text(self) -> str:
        """Aligned lines, in which no character can steer a terminal."""
        parts = ([printable(self.title)], list(self._lines()), list(map(printable, self.remarks)))
        return "\n\n".join("\n".join(part) for part in parts if part)

    def _lines(self) -> Iterator[str]:
        rows = [list(map(printable, row)) for row in (self.header, *self.rows)] if self.rows else []
        widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            yield ("  " + "  ".join(map(_padded, row, widths, self.align))).rstrip()

    def html(self) -> str:
        """The same as HTML. Its classes keep a notebook from typesetting what stands between dollar signs."""
        body = "".join(self._html_row("td", row) for row in self.rows)
        table = f"<table><thead>{self._html_row('th', self.header)}</thead><tbody>{body}</tbody></table>"
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p><strong>{_markup(self.title)}</strong></p>'
            f"{table if self.rows else ''}<p>{'<br>'.join(map(_markup, self.remarks))}</p></div>"
        )

    def _html_row(self, tag: str, row: Sequence[object]) -> str:
        sides = ("left" if side == "<" else "right" for side in self.align)
        cells = (
            f'<{tag} style="text-align:{s}">{_markup(c)}</{tag}>' for c, s in zip(row, sides, strict=True)
        )
        return f"<tr>{''.join(cells)}</tr>"


def _padded(cell: str, width: int, side: str) -> str:
    padding = " " * (width - cell_len(cell))
    return cell + padding if side == "<" else padding + cell


def _markup(text: object) -> str:
    return escape(printable(text)).replace("$", "<span>$</span>")


class Record:
    """The base of a frozen attrs result. A subclass sets `kind` and defines `view`."""

    __slots__ = ()
    kind: ClassVar[str]
    derived: ClassVar[tuple[str, ...]] = ()  # properties that the JSON holds beside the fields

    def view(self) -> View:
        """What is shown when the result is printed."""
        raise NotImplementedError

    def __str__(self) -> str:
        return self.view().text()

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return self.view().html()

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def to_json(self) -> str:
        """One JSON object that any parser accepts, and `from_json` loads back."""
        derived = {name: getattr(self, name) for name in self.derived}
        content = {"version": VERSION, "kind": self.kind, **plain(derived), **plain(self)}
        return json.dumps(content, indent=2, allow_nan=False)

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """The result that `to_json` wrote."""
        content = json.loads(text)
        if not isinstance(content, dict) or content.get("kind") != cls.kind:
            raise ValueError(f"This JSON is not a result of germane {cls.kind}.")
        if content.get("version") != VERSION:
            raise ValueError(
                f"This JSON has format version {content.get('version')}; only {VERSION} is known."
            )
        try:
            return _built(cls, content)
        except (TypeError, AttributeError) as error:
            raise ValueError(f"This JSON is not a complete result of germane {cls.kind}.") from error


def plain(value: Any) -> Any:
    """`value` as dicts, lists and scalars, with None for what is not finite."""
    if attrs.has(type(value)):
        return {field.alias: plain(getattr(value, field.name)) for field in attrs.fields(type(value))}
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _built(hint: Any, value: Any) -> Any:
    """The inverse of `plain`, guided by a type hint. Lists become tuples."""
    if value is None:
        return math.nan if hint is float else None
    if get_origin(hint) in (Union, UnionType):
        return _built(get_args(hint)[0], value)
    if attrs.has(hint):
        hints = get_type_hints(hint)
        fields = (field for field in attrs.fields(hint) if field.alias in value)
        return hint(**{field.alias: _built(hints[field.name], value[field.alias]) for field in fields})
    inner = get_args(hint) or (Any,)
    if isinstance(value, dict):
        return {key: _built(inner[-1], item) for key, item in value.items()}
    if isinstance(value, list):
        return tuple(_built(inner[0], item) for item in value)
    return value
