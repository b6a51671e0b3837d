"""The effects of the selected features, in the user's names and labels."""

from collections.abc import Iterator, Sequence

import numpy as np
from attrs import evolve, frozen

import stopping
from germane.arguments import Name
from germane.result import Effect, Explained, Feature, Interaction, Target, words
from germane.table.data import Data, Meaning, Values

_DAY = 86_400.0
_YEAR = 365.2425 * _DAY
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_NUMBER = Meaning("number")
_DIGITS = 5  # that are kept of a curve, counted on its range


@frozen(eq=False)
class _Column:
    """One input of the model: a column, a group of indicators as one category, or a cycle of a time."""

    feature: Name
    name: str
    values: Values
    meaning: Meaning
    origin: int = -1

    def label(self, value: float, span: float) -> str:
        if self.meaning.kind != "category" or np.isnan(value):
            return words.point(None if np.isnan(value) else value, self.meaning.kind, span)
        return self.meaning.labels[self.meaning.places[int(value)]]


def effects_of(
    selected: Sequence[Feature], data: Data, rows: stopping.Rows, seed: int, z: float | None
) -> tuple[tuple[Effect, ...], tuple[Explained, ...], float]:
    """Each feature's effects; how much of each target they explain; and the information in the rows.

    A copy or proxy of `goal="related"` gets its effect alone. `z` is what a further effect needs to be found.
    """
    columns = {feature.name: list(_columns(data.names.index(feature.name), data)) for feature in selected}
    effects: list[Effect] = []
    explained, information = [], []
    for target, outcome in zip(data.targets, data.outcomes, strict=True):
        own = [feature for feature in selected if target.name in feature.targets or not feature.targets]
        joint = [column for feature in own if not feature.redundant for column in columns[feature.name]]
        for inputs in (joint, *(columns[feature.name] for feature in own if feature.redundant)):
            fit = stopping.estimate_effects(
                np.array([column.values for column in inputs]).reshape(len(inputs), len(data)).T,
                outcome,
                categorical=[j for j, column in enumerate(inputs) if column.meaning.kind == "category"],
                weights=data.weights,
                rows=rows,
                origins=[column.origin for column in inputs],
                level=target.described,
                seed=seed,
            )
            effects += _effects(fit, inputs, target)
            if inputs is joint:
                detectable = None if z is None else fit.detectable(z)
                level = _level(target, target.described)
                explained.append(
                    Explained(target.name, fit.scale, level, fit.explained, detectable, fit.rows)
                )
                information.append(fit.information)
    order = {feature.name: place for place, feature in enumerate(selected)}
    return (
        tuple(sorted(effects, key=lambda effect: order[effect.feature])),
        tuple(explained),
        max(information),
    )


def _columns(feature: int, data: Data) -> Iterator[_Column]:
    name, own, names = data.names[feature], data.groups[feature], data.columns([feature])
    numbers = len(own) > 1 and data.meanings.keys().isdisjoint(own)
    if numbers and np.isin(block := data.X[:, own], (0, 1)).all() and block.sum(axis=1).max() == 1:
        labels = Meaning("category", ("none", *map(str, names)), np.arange(len(own) + 1))
        yield _Column(name, str(name), block @ np.arange(1.0, len(own) + 1), labels)
        return
    for j, column in zip(own, names, strict=True):
        yield _Column(name, str(column), data.cells(j), data.meanings.get(j, _NUMBER), j)
        if j in data.times:
            yield from _cycles(name, column, data.X[:, j])


def _cycles(feature: Name, column: Name, seconds: Values) -> Iterator[_Column]:
    """The cycles of the calendar that a column of instants runs through at least twice."""
    weekdays = Meaning("category", _WEEKDAYS, np.arange(7), ordered=True)
    cycles = (
        ("time of day", _DAY, seconds % _DAY, Meaning("time of day")),
        ("day of the week", 7 * _DAY, (seconds // _DAY + 3) % 7, weekdays),  # 1970 began on a Thursday
        ("day of the year", _YEAR, seconds % _YEAR // _DAY + 1, _NUMBER),
    )
    seen = np.unique(seconds[~np.isnan(seconds)])
    step = np.median(np.diff(seen)) if len(seen) > 1 else np.inf
    for words_for_it, period, values, meaning in cycles:
        if 3 * step < period < np.ptp(seen) / 2:
            yield _Column(feature, f"{column} ({words_for_it})", values, meaning)


def _effects(fit: stopping.Effects, columns: list[_Column], target: Target) -> Iterator[Effect]:
    """One for each feature: of several columns, that with the largest effect."""
    for feature in dict.fromkeys(column.feature for column in columns):
        own = [j for j, column in enumerate(columns) if column.feature == feature]
        j = max(own, key=lambda j: (fit.columns[j].clear, fit.columns[j].size))
        found, column = fit.columns[j], columns[j]
        partners = (columns[k].feature for i in own for each in fit.columns[i].surfaces for k in each.columns)
        order = _order(found, column.meaning)
        is_category, span = column.meaning.kind == "category", float(np.ptp(found.means))
        means, low, high = _rounded(np.array([found.means, found.low, found.high])[:, order], span)
        effect = Effect(
            feature=feature,
            target=target.name,
            shape=found.shape,
            size=float(found.size),
            clear=bool(found.clear),
            interacts_with=tuple(other for other in dict.fromkeys(partners) if other != feature),
            scale="standard deviation" if found.shape == "spread" else fit.scale,
            level=_level(target, found.level),
            text="",
            column=column.name,
            axis=column.meaning.kind,
            values=()
            if is_category
            else tuple(None if v != v else float(f"{v:.13g}") for v in found.values.tolist()),
            labels=tuple(column.label(value, 0) for value in found.values[order]) if is_category else (),
            means=means,
            low=low,
            high=high,
            interactions=tuple(_interaction(surface, columns, order) for surface in found.surfaces),
        )
        yield evolve(effect, text=words.sentence(effect))


def _order(effect: stopping.ColumnEffect, meaning: Meaning) -> list[int]:
    """Levels stand in their declared order or else in that of their effects, and a gap last."""
    values = effect.values.tolist()
    if meaning.kind != "category":
        return list(range(len(values)))
    keys = [
        np.inf if value != value else meaning.places[int(value)] if meaning.ordered else mean
        for value, mean in zip(values, effect.means, strict=True)
    ]
    return np.argsort(keys, kind="stable").tolist()


def _level(target: Target, code: int | None) -> str | None:
    if code is None:
        return None
    upwards = target.kind == "ordered classes" and code < len(target.levels) - 1
    return f"{target.levels[code]} or higher" if upwards else target.levels[code]


def _interaction(surface: stopping.Surface, columns: list[_Column], order: list[int]) -> Interaction:
    partners = [columns[j] for j in surface.columns[1:]]
    spans = np.ptp(np.nan_to_num(surface.held), axis=0).tolist()
    unordered = any(each.meaning.kind == "category" and not each.meaning.ordered for each in partners)
    rank = np.argsort(-surface.means.mean(axis=1), kind="stable") if unordered else slice(None)
    lines = (
        ", ".join(
            f"{each.name} = {each.label(v, span)}"
            for each, v, span in zip(partners, held, spans, strict=True)
        )
        for held in surface.held[rank].tolist()
    )
    means = _rounded(surface.means[rank][:, order], float(np.ptp(surface.means)))
    return Interaction(tuple(each.feature for each in partners), tuple(lines), means)


def _rounded(curves: Values, span: float) -> tuple[tuple[float, ...], ...]:
    digits = _DIGITS - int(np.floor(np.log10(span))) - 1 if span > 0 else 20
    return tuple(map(tuple, (curves.round(digits) if abs(digits) < 15 else curves).tolist()))
