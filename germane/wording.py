"""Users' text and our figures, as they appear in messages and tables."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches


def printable(text: object) -> str:
    r"""`text` on one line, with the characters that would steer a terminal spelled out.

    >>> printable("red\x1b[31m")
    'red\\x1b[31m'
    """
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(text))


def listed(names: Sequence[object], most: int = 5) -> str:
    """The first few names, quoted.

    >>> listed(["a", "b", "c"], most=2)
    "'a', 'b' and 1 more"
    """
    shown = ", ".join(map(repr, names[:most]))
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def counted(count: int, noun: str) -> str:
    """A count with its noun, as in '1 row' or '2,000 rows'."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def nearest(name: object, known: Iterable[object]) -> object:
    """The known name most like `name`."""
    spellings = {str(other).casefold(): other for other in known}
    return spellings[get_close_matches(str(name).casefold(), spellings, n=1, cutoff=0)[0]]


def figure(value: float | None) -> str:
    """A gain or a score, for a table."""
    return "" if value is None else f"{value:.3f}" if abs(value) >= 0.001 else f"{value:.2g}"


def p_value(value: float | None) -> str:
    """A p-value, for a table. Those too small for a float have been rounded up to the smallest one."""
    return "" if value is None else "<1e-300" if value < 1e-300 else f"{value:.2g}"
