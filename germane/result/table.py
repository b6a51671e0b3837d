"""The tables that a selection and its candidates print as, and their frames."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from germane import wording
from germane.arguments import Name
from germane.result import words
from germane.result.explanation import Effect
from germane.result.view import View

if TYPE_CHECKING:
    import pandas as pd

    from germane.result.selection import Feature, Result

FIGURES = ("size", "gain", "p-value")


def columns_of(result: "Result") -> dict[str, list[str]]:
    """The columns that have anything to show. A feature has a line for each target that it moves."""
    effects: dict[Name, list[Effect | None]] = {}
    for effect in result.member_effects or ():
        effects.setdefault(effect.feature, []).append(effect)
    several = len(result.targets) > 1
    classes = several or any(len(target.levels) > 2 for target in result.targets)
    lines = [
        _cells(feature, effect, several, classes) | ({} if place == 0 else dict.fromkeys(_OWN, ""))
        for feature in result.selected
        for place, effect in enumerate(effects.get(feature.name, [None]))
    ]
    columns = {heading: [line[heading] for line in lines] for heading in (lines[0] if lines else ["feature"])}
    return {heading: cells for heading, cells in columns.items() if any(cells) or heading == "feature"}


_OWN = ("feature", "gain", "p-value", "stand-ins", "goes with")


def _cells(feature: "Feature", effect: Effect | None, several: bool, classes: bool) -> dict[str, str]:
    return {
        "feature": f"{feature.name} (kept)" if feature.kept else str(feature.name),
        "matters for": str(effect.target) if effect and several else some(feature.targets),
        "shape": _shape(effect) if effect else "",
        "size": _size(effect) if effect else "",
        "class": (effect.level or "") if effect and classes else "",
        "with": some(
            tuple(dict.fromkeys((*(effect.interacts_with if effect else ()), *feature.team))), most=3
        ),
        "gain": wording.figure(feature.gain),
        "p-value": wording.p_value(feature.p_value),
        "stand-ins": some(feature.stand_ins),
        "goes with": some(feature.goes_with) or "(none clearly)" * feature.redundant,
    }


def _shape(effect: Effect) -> str:
    if not effect.clear:
        return "unclear"
    if effect.shape != "levels":
        return effect.shape
    top = effect.labels[effect.means.index(max(effect.means))] if effect.labels else ""
    return f"levels (top: {top if len(top) <= 16 else top[:15] + '…'})" if top else "levels (its gaps)"


def _size(effect: Effect) -> str:
    if effect.scale == "log hazard":
        return f"{effect.size:.2f} (×{words.ratio(effect.size)})"
    return (
        f"{effect.size:.{2 if effect.size >= 0.095 else 3}f}"
        if effect.level
        else words.amount(effect.size, padded=True)
    )


def candidates_view(result: "Result") -> View:
    """Every column, with its evidence alone and given the selection."""
    rows = [
        (
            *(each.feature, each.read_as or "", each.verdict, wording.p_value(each.p_alone)),
            *(wording.p_value(each.p_value), wording.figure(each.gain), some(each.explained_by)),
        )
        for each in result.all_candidates or ()
    ]
    header = ("feature", "read as", "verdict", "p alone", "p-value", "gain", "explained by")
    return View(
        "Every column. The p-value and the gain are given the selection.", header, rows, align="<<<>>><"
    )


def frame(items: Iterable[object], names: list[str], types: Mapping[str, type]) -> "pd.DataFrame":
    """Some attributes of each item. Text stays `object`, which R can convert. Several names are a list."""
    import pandas as pd

    lists = {"interacts_with", "explained_by"}
    rows = [
        [[*getattr(item, name)] if name in lists else getattr(item, name) for name in names] for item in items
    ]
    return pd.DataFrame(rows, columns=names, dtype=object).astype(types)


def some(names: tuple[Name, ...], most: int = 4) -> str:
    """The first few names."""
    return ", ".join(map(str, names[:most])) + (f" and {len(names) - most} more" if names[most:] else "")
