"""How many features to keep, from cross-validated errors. An error of 1 is that of predicting from none."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

Errors = Mapping[int, ArrayLike]  # for each size, the error in each fold

GROWTH = 1.25  # from one size to the next, once that is more than one feature
PATIENCE = 3  # sizes without a gain that counts, after which the path ends
NEGLIGIBLE = 0.005  # a difference in error that does not count
NEGLIGIBLE_SHARE = 0.1  # unless it is more than this share of the least error
MOST_DOUBT = 0.02  # a larger difference counts even if it may be chance, as on few rows nearly any may


def choose_size(errors: Errors) -> int:
    """The smallest size that predicts as well as the best.

    Its error exceeds the least by a negligible amount, or by less than the standard error of that difference
    over the folds: the paired form of the rule in Breiman, Friedman, Olshen and Stone's "Classification and
    Regression Trees".

    >>> choose_size({0: [1.0, 1.0], 1: [0.5, 0.6], 2: [0.301, 0.402], 3: [0.3, 0.4]})
    2
    """
    sizes = sorted(errors)
    table = np.array([errors[size] for size in sizes], float)
    best = table[table.mean(axis=1).argmin()]
    excess = table - best
    doubt = excess.std(axis=1) / np.sqrt(max(len(best) - 1, 1))
    allowed = np.maximum(min(NEGLIGIBLE, NEGLIGIBLE_SHARE * best.mean()), np.minimum(doubt, MOST_DOUBT))
    return sizes[int(np.argmax(excess.mean(axis=1) <= allowed))]


def next_size(errors: Errors, size: int, most: int) -> int | None:
    """The size to try after `size`; None at `most`, or once several larger sizes did no better.

    `errors` holds those up to `size`, and that of all features.
    """
    chosen = choose_size(errors)
    beyond = sum(chosen < other <= size for other in errors)
    if size >= most or (beyond >= PATIENCE and size >= 2 * PATIENCE):
        return None
    return min(max(size + 1, round(GROWTH * size)), most)
