"""Is that more than chance? Tests, stopping rules, the choice of k, and consensus."""

from stopping.arrays import by_first_appearance
from stopping.association import likeness
from stopping.checks import fraction, number, whole
from stopping.conditional.adjustment import BasisRegression, Regressor
from stopping.conditional.assembly import conditional_test
from stopping.conditional.inclusion import inclusion
from stopping.conditional.independence import ConditionalTest
from stopping.conditional.layout import Block
from stopping.conditional.location import for_prediction
from stopping.conditional.reference import Reference
from stopping.conditional.suspects import Scan
from stopping.dependence.copies import original_rows
from stopping.dependence.dealing import Dealer
from stopping.dependence.recognition import infer_rows
from stopping.dependence.rows import Grouped, Independent, Places, Rows, Series, layers
from stopping.dependence.ties import Ties
from stopping.effects.estimate import estimate_effects
from stopping.effects.leaks import Leak, find_leak
from stopping.effects.order import order_is_ambiguous
from stopping.effects.power import detectable_z
from stopping.effects.values import ColumnEffect, Effects, Surface
from stopping.folds import Fold, folds, stretches
from stopping.multiplicity import FalseDiscovery, FamilyWise
from stopping.outcomes.classes import Classes
from stopping.outcomes.number import Number
from stopping.outcomes.protocol import Outcome
from stopping.outcomes.several import Several
from stopping.outcomes.survival import Survival
from stopping.rules.claims import AllOf, Claim, FixedSize, LeastGain, Rising, Rule, Ruling, ask
from stopping.rules.shuffles import MaxPermutationTest, PermutationTest, ResampledTTest
from stopping.rules.smoothing import KChoice, choose_k
from stopping.rules.verdicts import Verdict, follow
from stopping.rules.votes import consensus, counts
from stopping.sizes import choose_size, contenders, next_size, standard_error
from stopping.sparse.likeness import sparse_likeness
from stopping.sparse.rows import row_fingerprints, telling_columns
from stopping.sparse.working_set import SparseTest
from stopping.trial import Trial

__all__ = [
    "AllOf",
    "BasisRegression",
    "Block",
    "Claim",
    "Classes",
    "ColumnEffect",
    "ConditionalTest",
    "Dealer",
    "Effects",
    "FalseDiscovery",
    "FamilyWise",
    "FixedSize",
    "Fold",
    "Grouped",
    "Independent",
    "KChoice",
    "Leak",
    "LeastGain",
    "MaxPermutationTest",
    "Number",
    "Outcome",
    "PermutationTest",
    "Places",
    "Reference",
    "Regressor",
    "ResampledTTest",
    "Rising",
    "Rows",
    "Rule",
    "Ruling",
    "Scan",
    "Series",
    "Several",
    "SparseTest",
    "Surface",
    "Survival",
    "Ties",
    "Trial",
    "Verdict",
    "ask",
    "by_first_appearance",
    "choose_k",
    "choose_size",
    "conditional_test",
    "consensus",
    "contenders",
    "counts",
    "detectable_z",
    "estimate_effects",
    "find_leak",
    "folds",
    "follow",
    "for_prediction",
    "fraction",
    "inclusion",
    "infer_rows",
    "layers",
    "likeness",
    "next_size",
    "number",
    "order_is_ambiguous",
    "original_rows",
    "row_fingerprints",
    "sparse_likeness",
    "standard_error",
    "stretches",
    "telling_columns",
    "whole",
]
