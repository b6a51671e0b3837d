"""What the report of a selection says of its effects and its candidates."""

from collections.abc import Sequence

from germane.result import Candidate, Effect, Result, words

MARKS = {"rises": "↗", "falls": "↘", "bends": "∿", "levels": "≠", "spread": "↕", "joint": "×"}
_VERDICTS = {
    "explained": "Related to the target, but accounted for by {}.",
    "not significant": "No clear sign that it adds anything.",
    "significant": "It adds to the selection, but was not taken.",
    "copy": "An exact copy of another column.",
    "constant": "It has only one value.",
    "empty": "It has no values.",
    "identifier": "An identifier: nearly every row has a value of its own.",
    "row names": "The names of the rows.",
    "excluded": "Excluded by request.",
}


def by_size(result: Result) -> list[Effect]:
    """Target by target, from the largest effect. Those that are unclear or redundant come last."""
    targets = [target.name for target in result.targets]
    redundant = {feature.name for feature in result.selected if feature.redundant}
    return sorted(
        result.member_effects or (),
        key=lambda each: (targets.index(each.target), each.feature in redundant, not each.clear, -each.size),
    )


def relative_size(effect: Effect, effects: Sequence[Effect]) -> float:
    """Its size, as a share of the largest on its target."""
    return effect.size / (max(each.size for each in effects if each.target == effect.target) or 1)


def why_left(candidate: Candidate) -> str:
    """Why a column was not selected, as a sentence."""
    return _VERDICTS[candidate.verdict].format(words.joined(candidate.explained_by))
