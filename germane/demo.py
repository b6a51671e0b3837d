"""A generated problem whose answer is known."""

import numpy as np
import pandas as pd


def example(seed: int = 0) -> tuple[pd.DataFrame, pd.Series, tuple[str, ...], str]:
    """A table of 20 columns, a target, the four columns that it depends on, and its formula.

    One acts in a straight line, one in a curve, and two only together. `x5` is a noisy copy of `x1`: it
    predicts the target well, and adds nothing.
    """
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.uniform(-1, 1, (500, 20)), columns=[f"x{j}" for j in range(1, 21)])
    X["x5"] = X.x1 + 0.2 * X.x5
    y = X.x1 + 2 * X.x2**2 + 2 * X.x3 * X.x4 + 0.3 * rng.normal(size=len(X))
    return X, y.rename("y"), ("x1", "x2", "x3", "x4"), "y = x1 + 2 x2^2 + 2 x3 x4 + noise"
