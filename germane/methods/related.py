"""`goal="related"`: the needed features, and all that they make redundant."""

from collections.abc import Iterator

from attrs import evolve, frozen

import search as searches
import stopping
from germane.arguments import Name
from germane.methods.method import Ending
from germane.methods.questions import Questions, alike_in
from germane.methods.stepwise import NOTHING, REASONS, Stepwise
from germane.result import Feature, Result, Step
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

    def parts(self) -> Parts:
        return evolve(super().parts(), goal="related")

    def run(self, data: Data, rows: stopping.Rows, runtime: Runtime, seed: int) -> Iterator[Step | Ending]:
        asked, parts = self.questions(data, rows, runtime, seed), self.parts()
        ending = yield from self.needed(asked, data, runtime, proxies_are_false=False)
        members = tuple(data.names.index(feature.name) for feature in ending.selected)
        runtime.progress.say("Looking for related features")
        found = [r for r in self._relatives(asked, data, members) if r.finding.gain >= parts.min_gain]
        taken = found if parts.max_features is None else found[: parts.max_features - len(members)]
        if taken:
            added, weakest = tuple(each.feature for each in taken), taken[-1].finding
            yield Step.of(data, members + added, added, p_value=weakest.p_value, threshold=weakest.level)
        selected = (*ending.selected, *(_redundant(data, each) for each in taken))
        if len(taken) < len(found) or ending.reason == REASONS["full"]:
            reason = REASONS["full"]
        else:
            reason = REASONS["exhausted"] if len(selected) == len(data.names) else _NO_OTHER
        selected = tuple(evolve(feature, stand_ins=()) for feature in selected)
        yield evolve(ending, selected=selected, reason=reason if selected else NOTHING, rejected=None)

    def finished(self, result: Result, data: Data) -> Result:
        """Exact copies were set aside when the table was read, and are as related as their originals."""
        most = result.settings.max_features
        pairs = [(name, first) for first in result.selected for name in data.twins.get(first.name, ())]
        originals = dict(pairs if most is None else pairs[: most - len(result.selected)])
        effects = result.member_effects or ()
        return evolve(
            result,
            n_candidates=result.n_candidates + sum(map(len, data.twins.values())),
            selected=(*result.selected, *(_copy(name, first, data) for name, first in originals.items())),
            remarks=tuple(
                note for note in result.remarks if note.kind != "copy" or not originals.keys() & note.columns
            ),
            member_effects=effects
            + tuple(
                evolve(
                    effect,
                    feature=name,
                    column=str(name),
                    text=f"An exact copy of {first.name}. {effect.text}",
                )
                for name, first in originals.items()
                for effect in effects
                if effect.feature == first.name
            ),
            all_candidates=tuple(
                evolve(each, selected=True, verdict="selected") if each.feature in originals else each
                for each in result.all_candidates or ()
            ),
        )

    def _relatives(self, asked: Questions, data: Data, members: tuple[int, ...]) -> list[searches.Relative]:
        alpha = _FURTHER_SHARE * (self.parts().alpha or self.alpha)
        threshold = stopping.FalseDiscovery(self.fdr) if self.fdr else stopping.FamilyWise(alpha)
        test, screen, alike = asked.test, asked.screen, alike_in(data)
        return searches.relatives(test, data.features, members, threshold, alike=alike, screen=screen)  # type: ignore[arg-type]


def _redundant(data: Data, relative: searches.Relative) -> Feature:
    feature = Feature.of(data, relative.feature, relative.finding.gain, relative.finding.p_value)
    return evolve(feature, redundant=True, goes_with=data.named(relative.members))


def _copy(name: Name, original: Feature, data: Data) -> Feature:
    goes_with = original.goes_with if original.redundant else (original.name,)
    place = (data.header.index(name),)
    return evolve(
        original,
        name=name,
        columns=(name,),
        indices=place,
        kept=False,
        team=(),
        redundant=True,
        goes_with=goes_with,
    )
