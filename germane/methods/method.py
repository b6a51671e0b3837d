"""What every method is, and how it reports its end."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from attrs import field, frozen

import stopping
from germane.methods.answers import Answers
from germane.notes import Note
from germane.result import Feature, Result, Step
from germane.result.path import Path
from germane.result.settings import Parts
from germane.run import Runtime
from germane.table.data import Data, Values

ALPHA = 0.05


@frozen
class Ending:
    """How a method ended.

    Attributes:
        selected: The selection, in order of entry.
        reason: Why the search stopped, as a sentence.
        rejected: The best move that was turned down.
        notes: What the method decided or cut short.
        parts: What ran, where that is less than the method holds.
        answers: The test that steered it, with what it has answered. It cannot be sent to another process.
        path: The error for each size, if sizes were compared.
    """

    selected: tuple[Feature, ...]
    reason: str
    rejected: Step | None = None
    notes: tuple[Note, ...] = ()
    parts: Parts | None = None
    answers: Answers | None = field(default=None, eq=False, repr=False, kw_only=True)
    path: Path | None = None


def _alpha(value: float) -> float:
    return stopping.fraction(value, "alpha")


def _min_gain(value: float) -> float:
    if stopping.number(value, "min_gain") < 0:
        raise ValueError(f"min_gain must be 0 or more, not {value!r}.")
    return float(value)


def _max_features(value: int | None) -> int | None:
    return None if value is None else stopping.whole(value, "max_features", least=1)


@frozen(kw_only=True)
class Method(ABC):
    """A recipe for one selection. It holds no data, so it can be stored, compared, pickled and used again."""

    alpha: float = field(default=ALPHA, converter=_alpha)
    max_features: int | None = field(default=None, converter=_max_features)
    min_gain: float = field(default=0.0, converter=_min_gain)

    @property
    def takes_sparse(self) -> bool:
        """Whether it can work on `Data` with sparse columns."""
        return False

    def ready(self, data: Data, seed: int) -> Data:
        """`data` as `run` needs it. What the method cannot take is refused here, before any work."""
        most = self.parts().max_features
        if most is not None and len(data.keep) > most:
            raise ValueError(f"keep holds {len(data.keep)} features, more than max_features allows.")
        return data

    def finished(self, result: Result, data: Data) -> Result:
        """The result, with whatever the method adds once that has been explained."""
        return result

    @abstractmethod
    def run(self, data: Data, rows: stopping.Rows, runtime: Runtime, seed: int) -> Iterator[Step | Ending]:
        """Each step as it is taken, and last the ending."""

    @abstractmethod
    def parts(self) -> Parts:
        """What `run` runs, as results and checkpoints record it."""

    @abstractmethod
    def probe(self, data: Data) -> Values:
        """A few of its answers. They tell two functions of a user's apart, even if these share a name."""
