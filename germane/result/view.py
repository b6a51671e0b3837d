"""One table, for terminals and notebooks."""

from collections.abc import Sequence
from html import escape

import attrs

from germane.wording import printable

_ANY_WIDTH = 1_000_000  # a name is never cut or wrapped, whatever the terminal


@attrs.frozen
class View:
    """A title, a table and closing sentences, all plain text.

    Attributes:
        warnings: Sentences that stand between the title and the table.
        align: For each column, "<" or ">". By default the first is on the left and the others on the right.
    """

    title: str
    header: Sequence[str] = ()
    rows: Sequence[Sequence[object]] = ()
    footer: Sequence[str] = ()
    align: str = attrs.field()
    warnings: Sequence[str] = ()

    @align.default
    def _names_then_figures(self) -> str:
        return "<".ljust(len(self.header), ">")

    def text(self) -> str:
        """Aligned lines, in which no character can steer a terminal."""
        warnings = [f"Warning: {printable(text)}" for text in self.warnings]
        parts = ([printable(self.title)], warnings, self._lines(), list(map(printable, self.footer)))
        return "\n\n".join("\n".join(part) for part in parts if part)

    def _lines(self) -> list[str]:
        from rich.console import Console
        from rich.table import Column, Table
        from rich.text import Text

        if not self.rows:
            return []
        sides = (Column(justify="left" if side == "<" else "right", no_wrap=True) for side in self.align)
        table = Table(*sides, box=None, show_header=False, padding=(0, 0, 0, 2))
        # A column is one cell of many lines, which rich lays out far faster than many cells.
        columns = zip(self.header, *self.rows, strict=True)
        table.add_row(*(Text("\n".join(map(printable, column))) for column in columns))
        lines = Console(width=_ANY_WIDTH, force_jupyter=False).render_lines(table, pad=False)
        return ["".join(segment.text for segment in line).rstrip() for line in lines]

    def html(self) -> str:
        """The same as HTML. Its classes keep a notebook from typesetting what stands between dollar signs."""
        body = "".join(self._html_row("td", row) for row in self.rows)
        table = f"<table><thead>{self._html_row('th', self.header)}</thead><tbody>{body}</tbody></table>"
        warnings = "".join(f"<p><strong>Warning:</strong> {_markup(text)}</p>" for text in self.warnings)
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p><strong>{_markup(self.title)}</strong></p>'
            f"{warnings}{table if self.rows else ''}<p>{'<br>'.join(map(_markup, self.footer))}</p></div>"
        )

    def _html_row(self, tag: str, row: Sequence[object]) -> str:
        sides = ("left" if side == "<" else "right" for side in self.align)
        cells = (
            f'<{tag} style="text-align:{s}">{_markup(c)}</{tag}>' for c, s in zip(row, sides, strict=True)
        )
        return f"<tr>{''.join(cells)}</tr>"


def _markup(text: object) -> str:
    return escape(printable(text)).replace("$", "<span>$</span>")
