"""Every column's evidence, alone and given the selection, and the members that explain it away."""

from collections.abc import Iterator, Mapping
from math import exp, log

import numpy as np
from attrs import frozen

from germane.arguments import Name
from germane.methods import Ending
from germane.methods.answers import Answer, Answers
from germane.methods.method import ALPHA
from germane.result import Candidate
from germane.table.data import Data, Subset

_LEAST_LOG_P = -700.0
_MOST_CONFIRMED = 5  # outsiders that only the screen calls significant, and that are then tested with care
_MAIN = 1 / 3  # of what the best member restores: without any member, a strong proxy regains a little
_CLEAR = -30.0  # a log p-value alone, on a long table's sample, which can then also show what explains it
_MOST_REFITTED = 20  # members; a larger selection is not refitted without each, unless the search did that


@frozen(eq=False)
class Evidence:
    """What the test says of each feature.

    Attributes:
        selected: The selection.
        members: Those of it that are conditioned on: all but the copies and proxies of `goal="related"`.
        alone: Each feature's answer on no base.
        given: Its answer on the members, or on the other members.
        without: For each member, answers on the other members, where they were asked for.
        bar: The log p-value under which a feature is significant.
    """

    selected: Subset
    members: Subset
    alone: Mapping[int, Answer]
    given: Mapping[int, Answer]
    without: Mapping[int, Mapping[int, Answer]]
    bar: float

    @classmethod
    def of(cls, ending: Ending, data: Data, answers: Answers, level: float) -> "Evidence":
        places, bar = {name: j for j, name in enumerate(data.names)}, log(level)
        selected = tuple(places[feature.name] for feature in ending.selected)
        members = tuple(places[feature.name] for feature in ending.selected if not feature.redundant)
        outsiders = sorted(set(data.features).difference(members))
        given, tested = answers.best(members, outsiders), answers.test.known(members)
        doubtful = sorted(
            (given[j][1], j) for j in outsiders if given[j][1] < bar and j not in (*tested, *selected)
        )
        if doubtful:
            answers.test(members, [(j,) for _, j in doubtful[:_MOST_CONFIRMED]])
            given |= answers.test.known(members)
        alone = answers.best((), data.features)
        hidden = [j for j in outsiders if alone[j][1] < bar <= given[j][1]]
        clear = [j for j, (_, log_p) in answers.glanced((), hidden).items() if log_p < _CLEAR]
        hidden, without = sorted(set(hidden).difference(clear)), {}
        for member in members:
            others = tuple(j for j in members if j != member)
            if len(members) <= _MOST_REFITTED or answers.test.known(others):
                without[member] = answers.glanced(others, clear) | answers.best(others, [member, *hidden])
                given[member] = without[member][member]
        return cls(selected, members, alone, given, without, bar)

    @property
    def settled(self) -> bool:
        """Whether features were left, and none of them is significant."""
        left = self.alone.keys() - set(self.selected)
        return bool(left) and all(self.given[j][1] >= self.bar for j in left)

    def explainers(self, feature: int, data: Data) -> Subset:
        """The members without which a feature would be significant and gain twice as much, best first.

        Where several can each account for it, that is the one that comes nearest.
        """
        least = 2 * self.given[feature][0]
        restored = sorted(
            (known[feature][1], -known[feature][0], member)
            for member, known in self.without.items()
            if known[feature][0] >= least and known[feature][1] < log(ALPHA)
        )
        if restored:
            bar, most = max(self.bar, restored[0][0]), -restored[0][1]
            return tuple(member for log_p, loss, member in restored if log_p <= bar and -loss >= _MAIN * most)
        return (_most_alike(feature, self.members, data),) if self.alone[feature][0] >= least else ()


def _most_alike(feature: int, members: Subset, data: Data) -> int:
    """The member whose first column has the largest rank correlation with the feature's, over some rows."""
    block = np.column_stack(
        [data.cells(data.groups[j][0])[:: max(len(data) // 500, 1)] for j in (feature, *members)]
    )
    ranks = block.argsort(axis=0).argsort(axis=0) - (len(block) - 1) / 2
    return members[int(np.abs(ranks[:, 0] @ ranks[:, 1:]).argmax())]


def candidates_of(evidence: Evidence, data: Data) -> tuple[Candidate, ...]:
    """The selection, then the other features from the strongest alone, then the columns set aside."""
    selected, members = set(evidence.selected), set(evidence.members)

    def candidate(j: int) -> Candidate:
        alone, given = evidence.alone[j], evidence.given.get(j)
        adds = given is not None and given[1] < evidence.bar
        hidden = j not in members and alone[1] < evidence.bar and not adds
        explainers = data.named(evidence.explainers(j, data)) if hidden else ()
        verdicts = {"selected": j in selected, "explained": explainers, "significant": adds}
        verdict = next((word for word, holds in verdicts.items() if holds), "not significant")
        return Candidate(
            data.names[j],
            j in selected,
            _read_as(j, data),
            verdict,
            *_figures(given),
            *_figures(alone),
            explainers,
        )

    others = sorted(
        evidence.alone.keys() - selected,
        key=lambda j: (max(evidence.alone[j][1], -100), -evidence.alone[j][0], j),
    )
    tested = {data.names[j]: candidate(j) for j in (*evidence.selected, *others)}
    return (*tested.values(), *left_out(data, tested))


def _figures(answer: Answer | None) -> tuple[float | None, float | None]:
    if answer is None:
        return None, None
    return answer[0] if np.isfinite(answer[0]) else None, exp(min(max(answer[1], _LEAST_LOG_P), 0))


def _read_as(feature: int, data: Data) -> str:
    first, *others = data.groups[feature]
    if others or first not in data.meanings:
        return "group" if others else "number"
    return "category" if data.meanings[first].kind == "category" else "time"


def left_out(data: Data, tested: Mapping[Name, Candidate]) -> Iterator[Candidate]:
    """The columns that were set aside while reading. An exact copy has the evidence of its original."""
    originals = {copy: tested.get(name) for name, copies in data.twins.items() for copy in copies}
    for name, why in data.left_out.items():
        if (first := originals.get(name)) is None:
            yield Candidate(name, False, None, why)
        else:
            given = (0.0, 1.0) if first.selected else (first.gain, first.p_value)
            explainers = (first.feature,) if first.selected else first.explained_by
            yield Candidate(
                name, False, first.read_as, why, *given, first.gain_alone, first.p_alone, explainers
            )
