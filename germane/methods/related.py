"""`goal="related"`: the needed features, and all that they make redundant."""

from collections.abc import Iterator
from itertools import chain

from attrs import evolve, frozen

import search as searches
import stopping
from germane.methods.method import Ending
from germane.methods.questions import Questions, alike_in
from germane.methods.stepwise import NOTHING, REASONS, Stepwise
from germane.result import Feature, Step
from germane.result.settings import Parts
from germane.run import Runtime
from germane.table.data import Data

_NO_OTHER = "No other column tells anything about the target, alone or in place of a needed one."
_FURTHER_SHARE = 0.5  # of alpha. The needed features are found at all of it, so that they are the default's.


@frozen
class Related(Stepwise):
    """Every feature that tells something about the target, alone or with others: `goal="related"`.

    It finds the needed features as `Stepwise` does, whose arguments it takes. Then it tests each other
    feature alone, and in place of the needed ones that it resembles.

    Examples:
        >>> import germane, numpy as np
        >>> X = np.random.default_rng(0).normal(size=(300, 6))
        >>> y, X[:, 2] = X[:, 1].copy(), X[:, 1] + X[:, 2]
        >>> sorted((f.name, f.goes_with) for f in germane.select(X, y + X[:, 4], method=Related()).selected)
        [(1, ()), (2, (1,)), (4, ())]
    """

    def ready(self, data: Data, seed: int) -> Data:
        data = super().ready(data, seed)  # exact copies are not left out here
        return evolve(data, notes=tuple(note for note in data.notes if note.kind != "copy"))

    def candidates(self, data: Data) -> int:
        return len(data.names) + sum(map(len, data.twins.values()))

    def parts(self) -> Parts:
        return evolve(super().parts(), goal="related")

    def run(self, data: Data, rows: stopping.Rows, runtime: Runtime, seed: int) -> Iterator[Step | Ending]:
        asked, parts = self.questions(data, rows, runtime, seed), self.parts()
        ending = yield from self.needed(asked, data, runtime, proxies_are_false=False)
        members = tuple(data.names.index(feature.name) for feature in ending.selected)
        runtime.progress.say("Looking for related features")
        found = [
            each for each in self._relatives(asked, data, members) if each.finding.gain >= parts.min_gain
        ]
        others = (_redundant(data, each) for each in found)
        everything = list(chain.from_iterable(_with_copies(f, data) for f in (*ending.selected, *others)))
        needed = [evolve(feature, stand_ins=()) for feature in ending.selected]
        selected = (*needed, *(each for each in everything if each.redundant))[: parts.max_features]
        if further := selected[len(needed) :]:
            weakest = found[-1].finding if found else None
            figures = (None, weakest.p_value, weakest.level) if weakest else (None, None, None)
            yield Step(tuple(f.name for f in further), (), tuple(f.name for f in selected), *figures, None)
        if len(selected) < len(everything):
            reason = REASONS["full"]
        else:
            reason = REASONS["exhausted"] if len(members) + len(found) == len(data.names) else _NO_OTHER
        yield evolve(ending, selected=selected, reason=reason if selected else NOTHING, rejected=None)

    def _relatives(self, asked: Questions, data: Data, members: tuple[int, ...]) -> list[searches.Relative]:
        alpha = self.parts().alpha
        threshold = (
            stopping.FamilyWise(_FURTHER_SHARE * alpha) if alpha else stopping.FalseDiscovery(self.fdr)
        )  # type: ignore[arg-type]
        return searches.relatives(
            asked.test, data.features, members, threshold, alike=alike_in(data), screen=asked.screen
        )


def _redundant(data: Data, relative: searches.Relative) -> Feature:
    feature = Feature.of(data, relative.feature, relative.finding.gain, relative.finding.p_value)
    return evolve(feature, stand_ins=(), redundant=True, goes_with=data.named(relative.members))


def _with_copies(feature: Feature, data: Data) -> Iterator[Feature]:
    """Exact copies were left out when the table was read, and are as related as their original."""
    yield feature
    goes_with = feature.goes_with if feature.redundant else (feature.name,)
    for name in data.twins.get(feature.name, ()):
        own = {"name": name, "columns": (name,), "indices": (data.header.index(name),), "stand_ins": ()}
        yield evolve(feature, **own, kept=False, redundant=True, goes_with=goes_with)  # type: ignore[arg-type]
