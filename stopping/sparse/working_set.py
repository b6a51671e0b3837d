"""The default test on a working set of columns, which are made dense as they are asked about.

Every column is screened from its non-zeros. One that may pass joins the working set, and is judged there by
the dense test, guards and all. So no column enters on other evidence than it would have in a dense table, and
the search still splits alpha among them all. The lasso's solvers work likewise (Tibshirani and others,
"Strong rules for discarding predictors in lasso-type problems").
"""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from attrs import define, field

from stopping.arrays import Array, Indices, Subset, strongest
from stopping.conditional.evidence import Evidence
from stopping.conditional.independence import ConditionalTest
from stopping.conditional.suspects import Scan
from stopping.sparse.functions import Functions
from stopping.sparse.screen import screened

if TYPE_CHECKING:
    from scipy.sparse import csc_array

SPARE_CELLS = 2_000_000  # of the columns that join the working set before they are asked about
SPARE_COLUMNS = 16, 256  # and the fewest and most of them
HOPEFUL = np.log(0.01)  # a log p-value on the screen, above which a column is unlikely to be asked about


@define(eq=False)
class SparseTest:
    """A `ConditionalTest` of the features of a dense table, followed by the columns of a sparse one.

    Args:
        make: `make(X, groups=)` gives the dense test. The first columns of its table are always `X`.
        X: Rows by columns. There may be none.
        matrix: The same rows by further columns of numbers, with NaN for gaps and no stored zeros.
        groups: For each feature of `X`, its columns.

    >>> from functools import partial
    >>> from scipy.sparse import random_array
    >>> import relevance, stopping
    >>> matrix = random_array((2000, 5000), density=0.01, format="csc", random_state=0)
    >>> y = 9 * matrix[:, [7]].toarray()[:, 0] + np.random.default_rng(0).normal(size=2000)
    >>> bind = partial(relevance.scorer, relevance.MutualInformation())
    >>> test = SparseTest(partial(stopping.conditional_test, bind, y=y), np.empty((2000, 0)), matrix, ())
    >>> int(test.screen((), zip(range(5000))).log_p.argmin()), test((), [(7,), (8,)]).log_p < -15
    (7, array([ True, False]))
    """

    _make: Callable[..., ConditionalTest]
    _X: Array
    _matrix: "csc_array"
    _groups: Sequence[Subset]
    _test: ConditionalTest | None = field(init=False, default=None)
    _places: dict[int, int] = field(init=False, factory=dict)  # of each feature in the working set
    _conditioned: set[int] = field(init=False, factory=set)  # the features of recent bases
    _promise: Array = field(init=False)  # each sparse column's last log p-value, or 0 once it was tested
    _blocks: list[Functions] = field(init=False, factory=list)

    @_promise.default
    def _no_promise(self) -> Array:
        return np.zeros(self._matrix.shape[1])

    @property
    def uses_criterion(self) -> bool:
        """As for `ConditionalTest`."""
        return self._holding((), [])[0].uses_criterion

    def __call__(self, base: Iterable[int], additions: Iterable[Iterable[int]]) -> Evidence:
        """The evidence that each addition tells something more than `base`."""
        return Evidence(*self._densely(ConditionalTest.__call__, base, additions))

    def by_target(self, base: Iterable[int], additions: Iterable[Iterable[int]]) -> Array:
        """As for `ConditionalTest`."""
        return self._densely(ConditionalTest.by_target, base, additions)

    def screen(self, base: Iterable[int], additions: Iterable[Iterable[int]]) -> Evidence:
        """The same, far sooner, and perhaps too strong. A single sparse column is not made dense."""
        held, added, first = tuple(base), list(map(tuple, additions)), len(self._groups)
        columns = np.array([each[0] - first if len(each) == 1 else -1 for each in added], np.intp)
        found, sparse = np.zeros((2, len(added))), columns >= 0
        if others := [added[place] for place in np.flatnonzero(~sparse)]:
            found[:, ~sparse] = self._densely(ConditionalTest.screen, held, others)
        if sparse.any():
            found[:, sparse] = self._screened(held, columns[sparse])
            self._promise[columns[sparse]] = found[1, sparse]
        return Evidence(*found)

    def suspects(self, base: Iterable[int], candidates: Iterable[int]) -> list[Subset]:
        """As for `ConditionalTest`, among the dense candidates and the first of the sparse ones."""
        outside, first = list(candidates), len(self._groups)
        reached = {*range(first), *[feature for feature in outside if feature >= first][: self._spare]}
        test, held, (scanned,) = self._holding(tuple(base), [tuple(f for f in outside if f in reached)])
        features = list(self._places)
        return [tuple(features[place] for place in each) for each in test.suspects(held, scanned)]

    def scan(self, candidates: int) -> Scan:
        """How far `suspects` reaches among so many candidates."""
        return self._holding((), [])[0].scan(min(candidates, len(self._groups) + self._spare))

    @property
    def _spare(self) -> int:
        return int(np.clip(SPARE_CELLS // len(self._X), *SPARE_COLUMNS))

    def _densely(
        self, ask: Callable[..., Evidence | Array], base: Iterable[int], additions: Iterable[Iterable[int]]
    ) -> Array:
        held, added, answers = tuple(base), list(map(tuple, additions)), []
        for start in range(0, max(len(added), 1), size := len(self._groups) + self._spare):
            answers.append(np.asarray(ask(*self._holding(held, added[start : start + size]))))
        self._promise[self._columns(feature for each in added for feature in each)] = 0
        return np.hstack(answers)

    def _screened(self, base: Subset, columns: Indices) -> Array:
        """The best over the outcome's parts."""
        test, held, _ = self._holding(base, [])
        if not self._blocks:
            whole = Functions.of(self._matrix)
            positions = (block.load().positions for block in test.blocks)
            self._blocks = [whole if rows is None else whole.on(rows) for rows in positions]
        blocks, best = [block.take(columns) for block in self._blocks], np.zeros((2, len(columns)))
        for number, part in enumerate(test.parts):
            responses = list(zip(*(fits for fits, _ in test.fits(held, number)), strict=True))
            gains, log_p = screened(blocks, responses)
            found = np.stack([gains, np.minimum(log_p - np.log(part.share), 0)])
            best = np.where(found[1] < best[1], found, best) if number else found
        return best

    def _columns(self, features: Iterable[int]) -> list[int]:
        """The columns of the matrix among some features."""
        return [feature - len(self._groups) for feature in features if feature >= len(self._groups)]

    def _holding(self, base: Subset, additions: list[Subset]) -> tuple[ConditionalTest, Subset, list[Subset]]:
        """A dense test that holds these features, and the same in its own numbers."""
        asked = {feature for each in additions for feature in each}
        self._conditioned.update(base)
        if self._test is None or not self._places.keys() >= {*base, *asked}:
            self._test = None  # its memory is free before the next is made
            self._test = self._remade(self._columns(asked), self._columns(self._conditioned))
            self._conditioned = set(base)
        held, *added = (tuple(self._places[feature] for feature in each) for each in (base, *additions))
        return self._test, held, added

    def _remade(self, asked: list[int], conditioned: list[int]) -> ConditionalTest:
        """With those that may be asked about next: a search goes by promise, or else in the table's order."""
        likeliest = strongest(-self._promise, self._spare // 2)
        hopeful = np.flatnonzero(self._promise < HOPEFUL)
        following = hopeful[hopeful > max(asked, default=-1)]
        following = following[self._promise[following] <= self._promise[asked].max(initial=-np.inf) / 4]
        columns = sorted({*asked, *conditioned, *likeliest.tolist(), *following[: self._spare // 2].tolist()})
        first, width = len(self._groups), self._X.shape[1]
        features = [*range(first), *(first + column for column in columns)]
        self._places = {feature: place for place, feature in enumerate(features)}
        table = np.concatenate([self._X.T, self._matrix[:, columns].T.toarray()]).T
        return self._make(table, groups=(*self._groups, *zip(range(width, table.shape[1]))))
