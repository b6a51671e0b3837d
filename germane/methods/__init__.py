"""Frozen recipes for a selection, and the way from the arguments of `select` to one."""

from germane.methods.method import Ending, Method
from germane.methods.predictive import Predictive
from germane.methods.related import Related
from germane.methods.scored import Scored
from germane.methods.shorthand import method_for
from germane.methods.stepwise import Stepwise

__all__ = ["Ending", "Method", "Predictive", "Related", "Scored", "Stepwise", "method_for"]
