"""Is that more than chance? Tests, stopping rules, the choice of k, and consensus."""

from stopping.checks import fraction, number, whole
from stopping.conditional.order import infer_rows
from stopping.conditional.pooling import conditional_test
from stopping.conditional.suspects import Scan
from stopping.copies import original_rows
from stopping.outcomes.classes import Classes
from stopping.outcomes.number import Number
from stopping.outcomes.protocol import Outcome
from stopping.outcomes.several import Several
from stopping.outcomes.survival import Survival
from stopping.rows import Grouped, Independent, Rows, Series, by_first_appearance
from stopping.rules import AllOf, Claim, FixedSize, LeastGain, Rising, Rule, Ruling, ask
from stopping.shuffles import MaxPermutationTest, PermutationTest, ResampledTTest
from stopping.smoothing import KChoice, choose_k
from stopping.trial import Trial
from stopping.verdicts import Verdict, follow
from stopping.votes import consensus, counts

__all__ = [
    "AllOf",
    "Claim",
    "Classes",
    "FixedSize",
    "Grouped",
    "Independent",
    "KChoice",
    "LeastGain",
    "MaxPermutationTest",
    "Number",
    "Outcome",
    "PermutationTest",
    "ResampledTTest",
    "Rising",
    "Rows",
    "Rule",
    "Ruling",
    "Scan",
    "Series",
    "Several",
    "Survival",
    "Trial",
    "Verdict",
    "ask",
    "by_first_appearance",
    "choose_k",
    "conditional_test",
    "consensus",
    "counts",
    "follow",
    "fraction",
    "infer_rows",
    "number",
    "original_rows",
    "whole",
]
