"""A selection repeated on subsamples: the method of Sulaiman and Labadin, and the same for any method."""

from germane.consensus.result import Consensus
from germane.consensus.workflow import frequencies, ifsmir

__all__ = ["Consensus", "frequencies", "ifsmir"]
