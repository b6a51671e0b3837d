"""The work on one block of rows, as tasks that hold little and can run anywhere."""

from collections.abc import Callable, Iterable, Iterator
from operator import methodcaller
from typing import Any, Protocol

from attrs import field, frozen

from stopping.arrays import Array, Subset
from stopping.cache import Cache
from stopping.conditional.adjustment import Adjustment
from stopping.conditional.blocks import Along, Given, Screened
from stopping.conditional.layout import Block
from stopping.conditional.roles import Setting
from stopping.conditional.sums import Statistic

Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]


def run(map: Map, tasks: Iterable[Any]) -> Iterator[Any]:
    return iter(map(methodcaller("run"), tasks))


class Source(Protocol):
    """A block of rows, wherever it is kept."""

    def load(self) -> Block:
        """The block itself."""


@frozen(eq=False)
class Site:
    """One part of the outcome on a base, in one block. It holds on to a fit that its block would keep."""

    source: Source
    part: int
    setting: Setting
    adjustment: Adjustment
    _held: Cache[None, Given] = field(factory=Cache)

    @property
    def given(self) -> Given:
        given = self._held.get(None) or self.source.load().given(self.part, self.setting, self.adjustment)
        self._held.update({None: given} if given.keeps else {})
        return given


@frozen(eq=False)
class Screen:
    """The sums of batches of candidates, for every response."""

    site: Site
    batches: list[list[Subset]]
    statistics: tuple[Statistic, ...]

    def run(self) -> list[list[Screened]]:
        given = self.site.given
        return [given.screened(batch, self.statistics) for batch in self.batches]


@frozen(eq=False)
class Guard:
    """The sums of one candidate on a fit that is guarded against it, for every response."""

    site: Site
    addition: Subset
    statistics: tuple[Statistic, ...]

    def run(self) -> list[Screened]:
        guarded = self.site.given.guarded(self.addition)
        return [Screened.of(each.candidate, self.statistics) for each in guarded]


@frozen(eq=False)
class Measure:
    """The sum of one candidate along the direction of some slopes, for each response that has any."""

    site: Site
    addition: Subset
    statistic: Statistic
    slopes: dict[int, Array]
    df: float

    def run(self) -> list[Along]:
        guarded = self.site.given.guarded(self.addition)
        return [
            Along.of(guarded[response], self.statistic, slopes, self.df)
            for response, slopes in self.slopes.items()
            if self.statistic.order in guarded[response].candidate.fit.scores
        ]
