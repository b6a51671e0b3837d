"""Results as values, their JSON and their text."""

from germane.notes import Note
from germane.result.explanation import Alert, Candidate, Effect, Explained, Interaction
from germane.result.selection import Feature, Result
from germane.result.step import Step
from germane.table.target import Target

__all__ = [
    "Alert",
    "Candidate",
    "Effect",
    "Explained",
    "Feature",
    "Interaction",
    "Note",
    "Result",
    "Step",
    "Target",
]
