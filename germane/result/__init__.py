"""Results as values, their JSON and their text."""

from germane.notes import Note
from germane.result.selection import Feature, Result, Step
from germane.table.target import Target

__all__ = ["Feature", "Note", "Result", "Step", "Target"]
