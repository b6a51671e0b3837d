"""An array, split for training, validation and test."""

from typing import NamedTuple

from germane.table.data import Indices, Values


class Parts(NamedTuple):
    """The rows of one array, split three ways."""

    train: Values
    validation: Values
    test: Values

    @classmethod
    def of(cls, values: Values, split: list[Indices]) -> "Parts":
        return cls(*(values[rows] for rows in split))
