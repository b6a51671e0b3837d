"""The experiments behind the six properties. Every criterion meets the same draws."""

import timeit
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any, TypeVar

import numpy as np
from attrs import evolve, frozen
from numpy.random import Generator

import relevance
from germane.arguments import Name
from germane.grid.result import Point
from germane.methods.names import Criterion, criterion_named, with_k
from germane.run.runtime import Score
from germane.table.data import Values
from stopping import Claim, PermutationTest, Trial

AMPLITUDES = (1 / 3, 2 / 3, 1.0)
NOISY_SHARES = (0.1, 0.2, 0.3, 0.4)
FEWEST_ROWS = 20
_PROBE_ROWS = 200
_TIMED_ROWS = (
    125,
    250,
    500,
    1000,
    2000,
    4000,
    8000,
    16000,
)  # on a small table, overhead would hide the growth
_SLOW = 0.1  # seconds for all features

T = TypeVar("T")
Probe = Callable[[Values, Values], tuple[list[Values], Values]]
Experiment = Callable[[], list[Point]]


def bound(criterion: Criterion) -> Callable[..., Score]:
    """A criterion on one thread: experiments run side by side, and timings compare like with like."""
    return partial(relevance.scorer, criterion, threads=1)


def _difference(a: Values, b: Values) -> tuple[list[Values], Values]:
    return [a, a + 0.2 * b], b


# From two uniform draws on (-1, 1): columns, and a target that none of them correlates much with.
PROBES: dict[tuple[str, str], Probe] = {
    ("P1", "difference"): _difference,
    ("P1", "product"): lambda a, b: ([a, b], a * b),
    ("P2", "square"): lambda a, b: ([a], a**2),
    ("P2", "bump"): lambda a, b: ([a], np.exp(-20 * a**2)),
    ("P2", "wave"): lambda a, b: ([a], np.cos(3 * np.pi * a)),
}


@frozen(eq=False)
class Study:
    """One criterion on one table.

    Attributes:
        clean: Each feature's score on the whole table.
        chance: The same with y permuted: draws by features.
    """

    label: str
    criterion: Criterion
    trial: Trial
    names: tuple[Name, ...]
    repeats: int
    clean: Values
    chance: Values

    @classmethod
    def of(
        cls, label: str, criterion: Criterion, trial: Trial, names: tuple[Name, ...], repeats: int
    ) -> "Study":
        """Take the scores that all others are compared with."""
        trial, rng = evolve(trial, bind=bound(criterion)), np.random.default_rng(trial.seed)
        chance = np.array([trial.permuted(rng).alone() for _ in range(repeats)])
        return cls(label, criterion, trial, names, repeats, trial.alone(), chance)

    def experiments(self) -> Iterator[Experiment]:
        """All but the timing, as pieces of work that can run anywhere."""
        n = len(self.trial.y)
        yield from (partial(self._probe, *probe) for probe in PROBES)
        yield from (partial(self._with_k, k) for k in self.ks())
        yield from (partial(self._few_rows, rows) for rows in self.sizes())
        yield partial(self._points, "P5", [self.clean], rows=n)
        for place, amplitude in product(("X", "y"), AMPLITUDES):
            yield partial(self._points, "P6", [self.clean], noise_in=place, amplitude=amplitude, share=0.0)
            yield from (partial(self._noisy, place, amplitude, share) for share in NOISY_SHARES)

    def ks(self) -> list[int]:
        """The numbers of neighbours to try, if the criterion has that parameter."""
        return [] if with_k(self.criterion, 4) is None else _geometric(4, len(self.trial.y) - 1, 12)

    def sizes(self) -> list[int]:
        """The sizes of the subsamples."""
        return _geometric(FEWEST_ROWS, len(self.trial.y), 8)[:-1]

    def timing(self) -> list[Point]:
        """The least of three times to score a feature, on twice the rows each time, until that gets slow."""
        points: list[Point] = []
        for rows in _TIMED_ROWS:
            if times := _unless_refused(partial(_three_times, _resized(self.trial, rows).alone)):
                points.append(Point("P4", self.label, rows=rows, seconds=min(times) / len(self.names)))
                if len(points) >= 3 and min(times) > _SLOW:
                    break
        return points

    def _draws(self, *key: int) -> list[Generator]:
        return [np.random.default_rng([self.trial.seed, *key, repeat]) for repeat in range(self.repeats)]

    def _probe(self, property: str, probe: str) -> list[Point]:
        found = [self._finds(PROBES[property, probe], rng) for rng in self._draws(1)]
        return [Point(property, self.label, probe=probe, found=float(np.mean(found)))]

    def _finds(self, probe: Probe, rng: Generator) -> bool:
        """Whether each column of a probe, beside the others, beats all of 19 shuffles of itself."""
        columns, signal = probe(*rng.uniform(-1, 1, (2, _PROBE_ROWS)))
        y = signal + 0.2 * signal.std() * rng.normal(size=_PROBE_ROWS)
        trial = Trial(self.trial.bind, np.column_stack(columns), y, seed=int(rng.integers(2**32)))
        return PermutationTest(0.05, permutations=19)(Claim(tuple(range(len(columns))), (), 0.0), trial).holds

    def _with_k(self, k: int) -> list[Point]:
        trial = evolve(self.trial, bind=bound(criterion_named(self.criterion, k)))
        return self._points("P3", _unless_refused(lambda: [trial.alone()]), k=k)

    def _few_rows(self, rows: int) -> list[Point]:
        parts = (self.trial.subsample(rows / len(self.trial.y), rng) for rng in self._draws(5, rows))
        return self._points("P5", _unless_refused(lambda: [part.alone() for part in parts]), rows=rows)

    def _noisy(self, place: str, amplitude: float, share: float) -> list[Point]:
        draws = self._draws(6)[: max(2, self.repeats // 2)]  # these vary little, and cost the most
        scores = [_with_noise(self.trial, place, amplitude, share, rng).alone() for rng in draws]
        return self._points("P6", scores, noise_in=place, amplitude=amplitude, share=share)

    def _points(self, property: str, draws: list[Values], **where: Any) -> list[Point]:
        if not draws:
            return []
        scores, agreement = np.array(draws), _agreement(np.array(draws), self.clean)
        spreads = scores.std(axis=0, ddof=min(1, len(draws) - 1))
        return [
            Point(
                property, self.label, feature=name, score=score, spread=spread, agreement=agreement, **where
            )
            for name, score, spread in zip(
                self.names, scores.mean(axis=0).tolist(), spreads.tolist(), strict=True
            )
        ]


def _geometric(first: int, last: int, count: int) -> list[int]:
    return np.unique(np.geomspace(first, last, count).round().astype(int)).tolist()


def _three_times(work: Callable[[], object]) -> list[float]:
    return timeit.repeat(work, number=1, repeat=3)


def _resized(trial: Trial, size: int) -> Trial:
    """The trial on so many rows. Too few are used again, with a little noise so that they do not tie."""
    n, rng = len(trial.y), np.random.default_rng(trial.seed)
    rows = np.resize(rng.permutation(n), size)
    resized = evolve(trial, X=trial.X[rows], y=trial.y[rows])
    return resized if size <= n else _with_noise(_with_noise(resized, "X", 0.1, 1, rng), "y", 0.1, 1, rng)


def _unless_refused(measure: Callable[[], list[T]]) -> list[T]:
    """A criterion may refuse so few rows, or such a k. The gap in its curve counts against it."""
    try:
        return measure()
    except ValueError:
        return []


def _with_noise(trial: Trial, place: str, amplitude: float, share: float, rng: Generator) -> Trial:
    """Uniform noise on a share of the rows, in y or in every numeric column."""
    values = getattr(trial, place)
    noise = amplitude * values.std(axis=0) * rng.uniform(-1, 1, values.shape)
    noise[rng.permutation(len(values))[round(share * len(values)) :]] = 0
    if place == "X":
        noise[:, list(trial.categorical)] = 0
    return evolve(trial, **{place: values + noise})


def _agreement(draws: Values, clean: Values) -> float | None:
    """The share of pairs of features that the draws order as `clean` does; a tie counts half.

    A pair weighs as much as the gap between its clean scores, since swapping near equals does no harm.
    """
    gaps = clean[:, None] - clean
    if not gaps.any():
        return None
    orders = np.sign(draws[:, :, None] - draws[:, None, :]).mean(axis=0)
    return float(1 + np.sum(orders * gaps) / np.abs(gaps).sum()) / 2
