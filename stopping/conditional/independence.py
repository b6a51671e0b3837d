"""The test of conditional independence: the questions that it answers, and the rows that each needs."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, reduce
from itertools import product

import numpy as np
from attrs import evolve, frozen

from stopping.arrays import Array, Indices, Subset
from stopping.conditional import criterion
from stopping.conditional.adjustment import Adjustment
from stopping.conditional.criterion import JointCriterion
from stopping.conditional.evidence import SETTLED, Evidence, examined, pooled, screened
from stopping.conditional.fit import Fit
from stopping.conditional.layout import SAMPLE_SHARE, Block
from stopping.conditional.roles import Role, Roles, Setting
from stopping.conditional.sums import Statistic
from stopping.conditional.suspects import Scan, best_of, scans
from stopping.conditional.tails import Tail
from stopping.conditional.tasks import Map, Screen, Site, Source, run
from stopping.outcomes.protocol import LOCATION, Part
from stopping.regression.columns import Features

BATCH_CELLS = 40_000  # rows times candidates, whose functions then stay in a processor's cache
# One block in so many is tried before all are. The first share costs little; the others are tried only if
# they promise to settle every addition, since one that is left takes a pass over all the rows anyway.
STAGES = 64, 16, 4
SCANNED_RESPONSES = 4
MOST_TASKS = 32  # of a screen on one block

Judge = Callable[[list[Site], list[Subset]], Array]


@frozen(eq=False)
class ConditionalTest:
    """What `conditional_test` returns. An addition is a tuple of features, which are tested as one.

    Attributes:
        blocks: The rows, in parts whose sums add.
        sample: Of a long table, some rows that are tried first.
        roles: What the columns that show how the rows are tied mean for the test.
        parts: The hypotheses about the outcome.
    """

    blocks: Sequence[Source]
    sample: Block | None
    roles: Roles
    parts: tuple[Part, ...]
    _adjustment: Adjustment
    _statistics: tuple[Statistic, ...]
    _tail: Tail
    _criterion: JointCriterion | None
    _map: Map

    def over(self, blocks: Sequence[Source]) -> "ConditionalTest":
        """The same test on other blocks, whose columns have the same forms. The first gives the sample."""
        first = blocks[0].load()
        sample = first if len(blocks) >= SAMPLE_SHARE else first.sample(0)
        return evolve(self, blocks=blocks, sample=sample, roles=first.roles, criterion=None)

    def using(self, statistics: Callable[[tuple[Statistic, ...]], Iterable[Statistic]]) -> "ConditionalTest":
        """The same test, without the criterion, and with the statistics that a function makes of its own."""
        return evolve(self, statistics=tuple(statistics(self._statistics)), criterion=None)

    def fits(self, base: Iterable[int], part: int = 0) -> Iterator[tuple[list[Fit], Features]]:
        """For each block: the fit of each response of one part of the outcome, and the features."""
        for site in self._sites(self.blocks, part, (tuple(sorted(self._subset(base))), Role())):
            yield (given := site.given).fits, given.features

    @property
    def uses_criterion(self) -> bool:
        """Whether the criterion has a part. It needs independent rows and a continuous target."""
        return self._criterion is not None

    def __call__(self, base: Iterable[int], additions: Iterable[Iterable[int]]) -> Evidence:
        """The evidence that each addition tells something more than `base`."""
        return self._evidence(self._examine, base, additions, range(len(self.parts)))

    def screen(self, base: Iterable[int], additions: Iterable[Iterable[int]]) -> Evidence:
        """The same, far sooner but without the guards, so that it may be too strong. It ranks candidates."""
        return self._evidence(self._screen, base, additions, range(len(self.parts)))

    @property
    def glance(self) -> Callable[[Iterable[int], Iterable[Iterable[int]]], Evidence] | None:
        """For a long table, the screen on the sample alone."""
        return evolve(self, blocks=[self.sample], sample=None).screen if self.sample else None

    def by_target(self, base: Iterable[int], additions: Iterable[Iterable[int]]) -> Array:
        """For an outcome of several targets, the log p-value for each by itself: targets by additions."""
        held, added = list(base), list(additions)
        targets = [part.target for part in self.parts]
        own = (
            [place for place, target in enumerate(targets) if target == each] for each in sorted(set(targets))
        )
        return np.stack([self._evidence(self._examine, held, added, parts).log_p for parts in own])

    def suspects(self, base: Iterable[int], candidates: Iterable[int]) -> list[Subset]:
        """A few tuples of candidates that may matter only together, each with its strongest member last.

        List the most promising candidates first: a scan that is cut short keeps those.
        """
        held, outside = self._subset(base), self._subset(candidates)
        first = [next(self.fits(held, part)) for part in range(len(self.parts))]
        fits, features = [fit for each, _ in first for fit in each[::-1]], first[0][1]
        scan = Scan.within_budget(len(outside), features.rows)
        # A second score that the model implies, as for hazards that cross, is as likely to hold a pair.
        scores = [
            (fit, order)
            for fit in fits
            for order, score in fit.scores.items()
            if order == LOCATION or score.known
        ]
        tasks = (
            task for each in scores[:SCANNED_RESPONSES] for task in scans(*each, features, outside, scan)
        )
        return best_of(list(run(self._map, tasks)))

    def scan(self, candidates: int) -> Scan:
        """How far `suspects` reaches among so many candidates."""
        return Scan.within_budget(candidates, self._rows)

    @cached_property
    def _rows(self) -> int:
        """Those of one block."""
        return self.blocks[0].load().features.rows

    def _subset(self, features: Iterable[int]) -> Subset:
        subset = features if type(features) is tuple else tuple(np.ravel(list(features)))
        count = len(self.roles.groups)
        if not all(0 <= feature < count for feature in subset):
            raise ValueError(f"Features are numbered from 0 to {count - 1}, not {subset}.")
        return tuple(map(int, subset))

    def _evidence(
        self, judge: Judge, base: Iterable[int], additions: Iterable[Iterable[int]], parts: Sequence[int]
    ) -> Evidence:
        """The best over the outcome's parts. Some of the rows are tried before all of them."""
        held, added = tuple(sorted(self._subset(base))), [self._subset(addition) for addition in additions]
        settings: dict[Setting, list[int]] = defaultdict(list)
        for place, addition in enumerate(added):
            settings[self.roles.setting(held, addition)].append(place)
        best, whole = np.zeros((2, len(added))), sum(self.parts[part].share for part in parts)
        tried = 1  # blocks, in the last stage
        for blocks in self._stages():
            unsettled, count = best[1] > SETTLED, len(blocks)
            if len(self.blocks) / STAGES[0] < count < len(self.blocks) and count > 1:
                expected = best[1, unsettled] * count / tried  # a log p-value grows with the rows
                if expected.max(initial=-np.inf) > SETTLED / 2:
                    continue
            best[:, unsettled], tried = np.array([[0], [np.inf]]), count
            for part, (setting, places) in product(parts, settings.items()):
                if left := [place for place in places if best[1, place] > SETTLED]:
                    found = judge(self._sites(blocks, part, setting), [added[place] for place in left])
                    found[1] -= np.log(self.parts[part].share / whole)
                    if judge == self._screen and self.sample and blocks[0] is not self.sample:
                        found[1] = np.maximum(found[1], SETTLED)  # ranks below what the sample has settled
                    best[:, left] = np.where(found[1] < best[1, left], found, best[:, left])
        return Evidence(best[0], np.minimum(best[1], 0))

    def _stages(self) -> Iterator[Sequence[Source]]:
        """Ever more rows. All but the last can only settle an addition, by evidence far beyond any level."""
        if self.sample:
            yield [self.sample]
            yield from (self.blocks[:count] for share in STAGES if (count := len(self.blocks) // share) > 1)
        yield self.blocks

    def _sites(self, blocks: Sequence[Source], part: int, setting: Setting) -> list[Site]:
        return [Site(block, part, setting, self._adjustment) for block in blocks]

    def _screen(self, sites: list[Site], additions: list[Subset]) -> Array:
        """The cuts into batches never depend on where they run, so neither does the rounding."""
        first, size = sites[0], int(np.clip(BATCH_CELLS // self._rows, 8, 128))
        cuts = [additions[start : start + size] for start in range(0, len(additions), size)]
        statistics, base = self._statistics_for(first.setting), first.setting[0]
        if len(sites) > 1:
            blocks = run(self._map, (Screen(site, cuts, statistics) for site in sites))
            batches = reduce(lambda one, other: list(map(pooled, one, other)), blocks)
        else:
            step = -(-len(cuts) // MOST_TASKS)
            tasks = (
                Screen(first, cuts[start : start + step], statistics) for start in range(0, len(cuts), step)
            )
            batches = [batch for each in run(self._map, tasks) for batch in each]
        found = np.hstack([screened(batch) for batch in batches])
        if self._criterion and len(places := self._for_criterion(first.part, base, additions, found)):
            _improve(found, places, self._criterion.screen(base, [additions[i][0] for i in places]))
        return found

    def _examine(self, sites: list[Site], additions: list[Subset]) -> Array:
        first, answers = sites[0], []
        statistics, base = self._statistics_for(first.setting), first.setting[0]
        for addition in additions:
            answer = examined(sites, addition, statistics, self._tail, self._map if len(sites) > 1 else map)
            found = np.array([answer]).T
            if self._criterion and len(places := self._for_criterion(first.part, base, [addition], found)):
                joint = self._criterion.examine(base, addition[0], first.given.guarded(addition)[0])
                _improve(found, places, np.array([joint]).T)
            answers.append(found)
        return np.hstack(answers)

    def _statistics_for(self, setting: Setting) -> tuple[Statistic, ...]:
        """The spread of a series changes with time by itself, so its clock must move the mean."""
        return tuple(each for each in self._statistics if each.order == LOCATION or not setting[1].is_clock)

    def _for_criterion(self, part: int, base: Subset, additions: list[Subset], found: Array) -> Indices:
        """Charge the criterion's share of alpha where it applies, and say where it may still matter."""
        if self._criterion is None or part:
            return np.empty(0, np.intp)
        places = self._criterion.applies(base, additions)
        found[1, places] -= np.log1p(-criterion.SHARE)
        return places[found[1, places] > criterion.STRONG]


def _improve(found: Array, places: Indices, joint: Array) -> None:
    joint[1] -= np.log(criterion.SHARE)
    found[:, places] = np.where(joint[1] < found[1, places], joint, found[:, places])
