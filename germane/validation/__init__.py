"""How well subsets of the columns predict rows that played no part in choosing them."""

from germane.validation.result import Validation
from germane.validation.workflow import validate

__all__ = ["Validation", "validate"]
