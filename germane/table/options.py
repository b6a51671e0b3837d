"""How to read a table, as one value."""

from attrs import field, fields_dict, frozen

from germane.arguments import Arguments, Columns, Groups
from germane.table.codes import Codes
from germane.wording import listed

ROW_KINDS = ("auto", "independent", "series")
MISSING = ("fill", "drop", "refuse")


def _missing(missing: str) -> str:
    if not (isinstance(missing, str) and missing in MISSING):
        raise ValueError(f"missing must be one of {listed(MISSING)}, not {missing!r}.")
    return missing


def _codes(na: object) -> Codes:
    return na if isinstance(na, Codes) else Codes.of(na)


@frozen(eq=False, kw_only=True)
class TableOptions:
    """The arguments of `germane.select` of the same names. Every workflow takes them."""

    rows: object = "auto"
    missing: str = field(default="fill", converter=_missing)
    na: Codes = field(factory=Codes, converter=_codes)
    categorical: Columns = ()
    groups: Groups = None
    exclude: Columns = ()
    keep: Columns = ()
    event: object = None
    weights: object = None
    coordinates: Columns = ()

    @classmethod
    def among(cls, arguments: Arguments) -> "TableOptions":
        """The options among the arguments of a workflow, which passes its `locals()`."""
        return cls(**{name: arguments[name] for name in fields_dict(cls) if name in arguments})

    @property
    def row_kind(self) -> str | None:
        """How the rows are said to depend on each other; None if `rows` gives their groups instead."""
        return self.rows if isinstance(self.rows, str) and self.rows in ROW_KINDS else None
