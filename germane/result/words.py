"""Effects in plain words."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from math import exp, floor, log10

from germane.arguments import Name
from germane.result.explanation import Effect, Explained, Scale

_DAY = 86_400
_MOST_OF_IT = 0.7  # of an effect's size
_MOST_LOG = 9.2  # a hazard ratio beyond 10,000 says only that the groups are separated


def amount(value: float, span: float | None = None, *, padded: bool = False) -> str:
    """A number with three significant digits, or with as many as show a change of `span`.

    Final zeros are dropped, unless it is `padded`.

    >>> amount(1234.5), amount(0.012345), amount(1013.26, 2.5)
    ('1,230', '0.0123', '1,013.3')
    """
    if not value:
        return "0"
    digits = 2 - floor(log10(abs(value)))
    digits = min(max(digits, 1 - floor(log10(span))), 2 - floor(log10(span))) if span else digits
    if not -9 < digits < 8:
        return f"{value:.3g}"
    text = f"{round(value, digits) + 0.0:,.{max(digits, 0)}f}"
    return text.rstrip("0").rstrip(".") if "." in text and not padded else text


def percent(share: float) -> str:
    """A share, which is not rounded to all or nothing."""
    if share < 0.001 or share > 0.999:
        return "under 0.1%" if share < 0.5 else "over 99.9%"
    return f"{share:.0%}" if 0.095 <= share <= 0.985 else f"{share:.1%}"


def ratio(log_hazard: float) -> str:
    """A hazard ratio."""
    return "over 10,000" if log_hazard > _MOST_LOG else amount(exp(log_hazard))


def point(value: float | None, axis: str, span: float) -> str:
    """A value of a column whose values spread over `span`."""
    if value is None:
        return "missing"
    if axis == "instant" and abs(value) < 6e10:
        moment = datetime(1970, 1, 1) + timedelta(seconds=value)
        return (
            moment.date().isoformat()
            if span > 10 * _DAY
            else moment.isoformat(" ", "minutes" if span > 600 else "seconds")
        )
    if axis == "time of day":
        return f"{int(value // 3600):02}:{int(value % 3600 // 60):02}"
    if axis == "duration":
        unit, name = next(
            each
            for each in ((_DAY, "days"), (3600, "h"), (60, "min"), (1, "s"))
            if span > 2 * each[0] or each[0] == 1
        )
        return f"{amount(value / unit, span / unit)} {name}"
    text = amount(value, span)
    return text.replace(",", "") if 1000 <= value < 10_000 else text  # it may be a year


def quoted(label: str | None) -> str:
    """A label within a sentence."""
    return f"'{label}'"


def span_of(values: Sequence[float | None]) -> float:
    seen = [value for value in values if value is not None]
    return max(seen) - min(seen) if seen else 0.0


def subject(scale: Scale, target: Name, level: str | None) -> str:
    """What an effect moves."""
    return {
        "mean": f"the average of {target}",
        "standard deviation": f"the scatter (standard deviation) of {target}",
        "probability": f"the chance that {target} is {quoted(level)}",
        "log hazard": "the risk (hazard) of the event",
    }[scale]


def size(value: float, scale: Scale) -> str:
    """A size for a sentence."""
    if scale == "probability":
        return f"{100 * min(value, 1):.{0 if value >= 0.095 else 1}f} percentage points"
    return f"a factor of {ratio(value)}" if scale == "log hazard" else amount(value)


def sentence(effect: Effect) -> str:
    """What a feature does: in which direction, and how much."""
    what, partners = subject(effect.scale, effect.target, effect.level), joined(effect.interacts_with)
    by = size(effect.size, effect.scale)
    if not effect.clear:
        return f"It has no clear effect of its own on {what}."
    if effect.shape == "joint":
        how = _by_partner(effect, what) or f", and can then move {what} by {by}"
        return f"It acts only together with {partners or 'its other parts'}{how}."
    text = _course(effect, what, by)
    return f"{text[0].upper()}{text[1:]}.{f' How much depends on {partners}.' if partners else ''}"


def _by_partner(effect: Effect, what: str) -> str:
    """Its largest rise and fall from end to end, if those tell most of the story."""
    seen = [value for value in effect.values if value is not None]
    lines = (line for each in effect.interactions for line in zip(each.means, each.lines, strict=True))
    changes = sorted((means[len(seen) - 1] - means[0], where) for means, where in lines)
    if not seen or max(-changes[0][0], changes[-1][0]) < _MOST_OF_IT * effect.size:
        return ""
    up, down = (
        f"{'rises' if change > 0 else 'falls'} by {size(abs(change), effect.scale)} where {where}"
        for change, where in (changes[-1], changes[0])
    )
    start, end = (point(value, effect.axis, span_of(seen)) for value in (seen[0], seen[-1]))
    return f". As it goes from {start} to {end}, {what} {up}, and {down}"


def _course(effect: Effect, what: str, by: str) -> str:
    means, span = effect.means, span_of(effect.values)
    places = range(len(means))
    if effect.values and effect.values[-1] is None and effect.shape != "levels":
        places = places[:-1]

    def at(place: int) -> str:
        return (
            quoted(effect.labels[place]) if effect.labels else point(effect.values[place], effect.axis, span)
        )

    def level(place: int) -> str:
        return percent(means[place]) if effect.scale == "probability" else amount(means[place], effect.size)

    relative, named = effect.scale == "log hazard", effect.column != str(effect.feature)
    column = effect.column if named else "it"
    if effect.shape in ("rises", "falls"):
        change = f"by {by}" if relative else f"from {level(places[0])} to {level(places[-1])}"
        return f"as {column} goes from {at(places[0])} to {at(places[-1])}, {what} {effect.shape} {change}"
    if effect.shape == "levels" and not effect.labels:
        middle = len(means) // 2 - 1
        side = "higher" if means[-1] > means[middle] else "lower"
        return f"where {column} is missing, {what} is {side} by {by}"
    low, high = min(places, key=means.__getitem__), max(places, key=means.__getitem__)
    near, lead = "for" if effect.labels else "near", f"by {effect.column}, " if named else ""
    if relative:
        return (
            f"{lead}{what} is lowest {near} {at(low)}, and {ratio(effect.size)} times that {near} {at(high)}"
        )
    top, bottom = (f"{near} {at(place)} ({level(place)})" for place in (high, low))
    return f"{lead}{what} is highest {top} and lowest {bottom}"


def joined(names: Sequence[object], most: int = 4) -> str:
    """Names as in a sentence.

    >>> joined("abc"), joined("abcdef", most=2)
    ('a, b and c', 'a, b and 4 more')
    """
    words = [*map(str, names[:most]), *([f"{len(names) - most:,} more"] if names[most:] else [])]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def share_explained(fits: Sequence[Explained]) -> str:
    """How much of each target the selection explains."""
    shares = [f"{percent(fit.share)} of the variation in {fit.target}" for fit in fits]
    return f"The selection explains {joined(shares, most=6)}."


def could_have_missed(fits: Sequence[Explained]) -> str:
    """How large an effect may be among the columns that were left."""

    def limit(fit: Explained, detectable: float) -> str:
        chance = (
            subject(fit.scale, fit.target, fit.level) if fit.level else f"a class's share of {fit.target}"
        )
        moved = {"probability": chance, "log hazard": "the hazard"}.get(fit.scale, fit.target)
        return f"{moved} by less than {size(float(f'{detectable:.2g}'), fit.scale)}"

    limits = [limit(fit, fit.detectable) for fit in fits if fit.detectable is not None]
    return f"A column that moves {', or '.join(limits[:4])} could have been missed." if limits else ""


def meaning_of_size(effects: Sequence[Effect]) -> str:
    """What the sizes of a table measure."""
    several = len({(effect.target, effect.level) for effect in effects}) > 1

    def moved(effect: Effect) -> str:
        if effect.scale == "log hazard":
            return "the log hazard (in brackets, the hazard ratio)"
        if effect.scale == "probability":
            named = f"that {effect.target} is {quoted(effect.level)}"
            return f"the probability {'of the class' if several else named}"
        return f"the {effect.scale} of {'the target' if several else effect.target}"

    return (
        f"Size is how far {' or '.join(sorted(set(map(moved, effects))))} moves over a column's central 90%."
    )
