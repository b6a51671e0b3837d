"""How much do these columns tell about y? Immutable criteria on shared neighbour kernels.

A criterion is any callable `(X, y) -> float` for which higher is better. `scorer` binds one to data.
"""

from relevance.boosting import boosted_trees, tree_importance
from relevance.compiled import is_compiled
from relevance.delta import DeltaTest, noise_variance
from relevance.differential import entropy
from relevance.information import MutualInformation
from relevance.kernels.jit import naming_cache_faults
from relevance.linear import AdjustedR2
from relevance.local import NonlinearR2
from relevance.ridge import preconditioned_order, ridge_importance, ridge_regression
from relevance.scoring import scorer

__all__ = [
    "AdjustedR2",
    "DeltaTest",
    "MutualInformation",
    "NonlinearR2",
    "boosted_trees",
    "entropy",
    "is_compiled",
    "naming_cache_faults",
    "noise_variance",
    "preconditioned_order",
    "ridge_importance",
    "ridge_regression",
    "scorer",
    "tree_importance",
]
