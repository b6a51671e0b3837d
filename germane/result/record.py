"""What all results share: notes, a table to print, and JSON that loads back."""

import json
import math
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Self

import attrs

from germane.arguments import Name
from germane.notes import Note
from germane.result.view import View

if TYPE_CHECKING:
    from cattrs import Converter
    from IPython.lib.pretty import RepresentationPrinter

VERSION = 1
SPARSE = {"sparse": True}  # as the metadata of a field: the JSON has its key only where it is not the default
KEY = "key"  # in the metadata of a field: its key in the JSON, where that is not its name


class Record:
    """The base of a frozen attrs result. A subclass sets `kind`, has `remarks`, and defines `view`."""

    __slots__ = ()
    kind: ClassVar[str]
    derived: ClassVar[tuple[str, ...]] = ()  # properties that the JSON holds beside the fields
    remarks: tuple[Note, ...]

    @property
    def notes(self) -> tuple[str, ...]:
        """What was left out, reinterpreted or decided, as sentences. `remarks` has the same as data."""
        return tuple(note.text for note in self.remarks)

    def view(self) -> View:
        """What is shown when the result is printed, above its notes."""
        raise NotImplementedError

    def _with_notes(self) -> View:
        view = self.view()
        return attrs.evolve(view, footer=[*view.footer, *(f"Note: {note}" for note in self.notes)])

    def __str__(self) -> str:
        return self._with_notes().text()

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return self._with_notes().html()

    def _repr_pretty_(self, printer: "RepresentationPrinter", cycle: bool) -> None:
        printer.text(str(self))

    def to_json(self) -> str:
        """One JSON object that any parser accepts, and `from_json` loads back."""
        derived = {name: _with_text_keys(getattr(self, name)) for name in (*self.derived, "notes")}
        content = {"version": VERSION, "kind": self.kind, **derived, **plain(self)}
        return json.dumps(content, indent=2, allow_nan=False)

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """The result that `to_json` wrote."""
        from cattrs import BaseValidationError

        content = json.loads(text)
        if not isinstance(content, dict) or content.get("kind") != cls.kind:
            raise ValueError(f"This JSON is not a result of germane {cls.kind}.")
        if content.get("version") != VERSION:
            raise ValueError(
                f"This JSON has format version {content.get('version')}; only {VERSION} is known."
            )
        try:
            if "remarks" not in content:  # germane 0.1.0 wrote only the sentences
                content["remarks"] = [{"kind": "other", "text": note} for note in content["notes"]]
            return _converter().structure(content, cls)
        except (BaseValidationError, KeyError, TypeError) as error:
            raise ValueError(f"This JSON is not a complete result of germane {cls.kind}.") from error


def _with_text_keys(value: object) -> object:
    """JSON has no tuples as keys, which the names of columns on two levels are."""
    return {str(key): item for key, item in value.items()} if isinstance(value, dict) else value


def plain(value: object) -> dict[str, Any]:
    """An attrs value as dicts, lists and scalars, with None for what is not finite."""
    return _converter().unstructure(value)


@cache
def _converter() -> "Converter":
    from cattrs import Converter, override
    from cattrs.gen import make_dict_structure_fn, make_dict_unstructure_fn

    converter = Converter(unstruct_collection_overrides={tuple: list})
    converter.register_unstructure_hook(float, lambda value: float(value) if math.isfinite(value) else None)
    converter.register_unstructure_hook(bool, bool)  # numpy's scalars are no JSON
    converter.register_unstructure_hook(int, int)
    converter.register_structure_hook(float, lambda value, _: math.nan if value is None else float(value))
    converter.register_structure_hook_func(lambda hint: hint in (Name, Name | None), _name)

    def overrides(cls: type) -> dict[str, Any]:
        marked = (field for field in attrs.fields(cls) if field.metadata)
        return {
            f.name: override(omit_if_default=f.metadata == SPARSE, rename=f.metadata.get(KEY)) for f in marked
        }

    @converter.register_unstructure_hook_factory(attrs.has)
    def _unstructure(cls: type) -> Callable[[object], object]:
        return make_dict_unstructure_fn(cls, converter, **overrides(cls))

    converter.register_structure_hook_factory(
        attrs.has, lambda cls: make_dict_structure_fn(cls, converter, **overrides(cls))
    )
    return converter


def _name(value: object, hint: object) -> object:
    """A name keeps its JSON type: "1" is not column 1."""
    return tuple(value) if isinstance(value, list) else value
