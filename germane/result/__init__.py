"""Results as values, their JSON and their text."""

from germane.notes import Note
from germane.result.selection import Feature, Result, Step

__all__ = ["Feature", "Note", "Result", "Step"]
