"""The parts of a result that explain it. They hold summaries, and none of the table's rows."""

from typing import Literal

from attrs import field, frozen

from germane.arguments import Name
from germane.notes import Note

Shape = Literal["rises", "falls", "bends", "levels", "spread", "joint"]
Scale = Literal["mean", "standard deviation", "probability", "log hazard"]
Numbers = tuple[float, ...]


@frozen
class Alert(Note):
    """Something that may make the answer useless.

    Attributes:
        alternative: For the kind "order", what is selected if the rows are read the other way.
    """

    alternative: tuple[Name, ...] | None = field(default=None, kw_only=True)

    def __str__(self) -> str:
        return self.text


@frozen
class Interaction:
    """An effect's curve, with its partners held at a few values.

    Attributes:
        partners: The features that are held.
        lines: For each curve, those values in words.
        means: For each curve, one value for each point of the effect.
    """

    partners: tuple[Name, ...]
    lines: tuple[str, ...] = field(eq=False)
    means: tuple[Numbers, ...]


@frozen(kw_only=True)
class Effect:
    """What a selected feature does to one target, adjusted for the other selected features.

    Attributes:
        feature: Its name.
        target: That of the target.
        shape: "rises", "falls", "bends", "levels", "spread", or "joint" if it acts only together with others.
        size: The range of the effect over the central 90% of the column, on `scale`.
        clear: Whether that range is beyond chance. If not, the shape is a guess.
        interacts_with: The features on which its effect depends.
        scale: "mean", "standard deviation", "probability" or "log hazard".
        level: For a probability, the class that it is of.
        text: The effect as a sentence.
        column: What the curve runs along: the feature, one column of a group, or a cycle of a time.
        axis: What that holds: "number", "category", "instant", "duration" or "time of day".
        values: The points of the curve; None stands for a gap. Times are in seconds. Empty for a category.
        labels: The points of a category's curve.
        means: At each point, the mean prediction over the rows, had they all that value.
        low: With `high`, a 95% band for each point.
        interactions: One for each set of partners.
    """

    feature: Name
    target: Name
    shape: Shape
    size: float
    clear: bool
    interacts_with: tuple[Name, ...]
    scale: Scale
    level: str | None
    text: str = field(eq=False)
    column: str
    axis: str
    values: tuple[float | None, ...]
    labels: tuple[str, ...] = field(eq=False)  # how levels are spelled changes no result
    means: Numbers
    low: Numbers
    high: Numbers
    interactions: tuple[Interaction, ...]


@frozen
class Candidate:
    """One column or group of the table, selected or not.

    Attributes:
        feature: Its name.
        selected: Whether it was selected.
        read_as: "number", "category", "time" or "group"; None if it was left out while reading.
        verdict: Why it is in or out, in a word or two.
        gain: What it adds to the selection, or to the rest of it, in nats.
        p_value: The p-value of that.
        gain_alone: What it tells by itself.
        p_alone: The p-value of that.
        explained_by: The members that account for a column which is significant only alone.
    """

    feature: Name
    selected: bool
    read_as: str | None
    verdict: str
    gain: float | None = None
    p_value: float | None = None
    gain_alone: float | None = None
    p_alone: float | None = None
    explained_by: tuple[Name, ...] = ()


@frozen
class Explained:
    """How much of one target the selection explains, and what it could have missed.

    Attributes:
        target: The target's name.
        scale: That of its effects: "mean", "probability" or "log hazard".
        level: Of two classes, the one whose probability is described.
        share: The share of its variation that the selection explains.
        detectable: The size at which a further straight effect would have been found four times in five; None
            if no column is left, or one that is left is significant.
        n_rows: The rows that the effects were fitted to.
    """

    target: Name
    scale: Scale
    level: str | None
    share: float
    detectable: float | None
    n_rows: int
