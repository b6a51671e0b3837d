"""The answers of a test, each asked for once."""

from collections.abc import Callable, Iterable
from math import exp, isnan, log

from attrs import define, field, frozen

from search.step import Subset

Test = Callable[[Subset, list[Subset]], tuple[Iterable[float], Iterable[float]]]
Threshold = Callable[[int, int], float]

LEAST_LOG_P = -700.0  # about that of the smallest float


@frozen
class Finding:
    """The test of one move: its gain, its log p-value, and the p-value that it had to beat."""

    features: Subset
    gain: float
    log_p: float
    level: float

    @property
    def p_value(self) -> float:
        """Never 0."""
        return exp(max(self.log_p, LEAST_LOG_P))

    @property
    def significant(self) -> bool:
        """Whether it beat its level."""
        return self.level > 0 and max(self.log_p, LEAST_LOG_P) < log(self.level)


def strength(finding: Finding) -> tuple[float, float]:
    """A key that sorts the strongest finding first."""
    return finding.log_p, -finding.gain


@define(eq=False)
class Findings:
    """A test that is asked about nothing twice. `level` gives the p-value to beat on a base."""

    test: Test
    level: Callable[[Subset], float]
    _known: dict[frozenset[int], dict[Subset, Finding]] = field(factory=dict)

    def __call__(self, base: Subset, additions: Iterable[Subset]) -> list[Finding]:
        additions, known = list(additions), self._known.setdefault(frozenset(base), {})
        if new := self._new(base, additions):
            level = self.level(base)
            gains, log_ps = ([float(value) for value in values] for values in self.test(base, new))
            if not len(gains) == len(log_ps) == len(new) or any(map(isnan, gains + log_ps)):
                raise ValueError(
                    "The test must give a gain and a log p-value for each addition, and never NaN."
                )
            known.update((each[0], Finding(*each, level)) for each in zip(new, gains, log_ps, strict=True))
        return [known[added] for added in additions]

    def expect(self, questions: Iterable[tuple[Subset, Iterable[Subset]]]) -> None:
        """Tell a test that has a method `expect` what it is likely to be asked next."""
        if expect := getattr(self.test, "expect", None):
            expect([(base, new) for base, additions in questions if (new := self._new(base, additions))])

    def _new(self, base: Subset, additions: Iterable[Subset]) -> list[Subset]:
        known = self._known.get(frozenset(base), {})
        return [added for added in dict.fromkeys(additions) if added not in known]
