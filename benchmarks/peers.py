"""Other selectors. Each returns the selected positions and the seconds that it took."""

import json
import os
import subprocess
import sys
import tempfile
import time
from functools import wraps

import numpy as np

FOCI = """
import json, sys, time, numpy, pyFOCI
data = numpy.load(sys.argv[1])
selector = pyFOCI.FOCISelector(random_state=0, n_jobs=int(sys.argv[2]))
selector.fit(data["X"][:50, :8], data["y"][:50])  # start its workers before the clock does
start = time.perf_counter()
selector.fit(data["X"], data["y"])
print(json.dumps([selector.get_support(indices=True).tolist(), time.perf_counter() - start]))
"""


def timed(selector):
    @wraps(selector)
    def run(*args, **options):
        start = time.perf_counter()
        return [int(j) for j in selector(*args, **options)], time.perf_counter() - start

    return run


@timed
def boruta(X, y, seed=0, jobs=-1):
    """100 trees of depth 6, a third of the columns a split, 40 rounds."""
    from boruta import BorutaPy
    from sklearn.ensemble import RandomForestRegressor

    forest = RandomForestRegressor(max_depth=6, max_features=1 / 3, n_jobs=jobs)
    return np.flatnonzero(
        BorutaPy(forest, n_estimators=100, max_iter=40, random_state=seed).fit(X, y).support_
    )


@timed
def lasso(X, y):
    from sklearn.linear_model import LassoCV
    from sklearn.preprocessing import scale

    return np.flatnonzero(LassoCV().fit(scale(X), scale(y)).coef_)


@timed
def mi_ranking(X, y, count):
    from sklearn.feature_selection import mutual_info_regression

    return np.argsort(-mutual_info_regression(X, y, random_state=0))[:count]


def foci(X, y, jobs=-1):
    """pyFOCI needs Python 3.12, so it runs in the interpreter that GERMANE_FOCI_PYTHON names."""
    with tempfile.TemporaryDirectory() as folder:
        np.savez(path := os.path.join(folder, "data.npz"), X=X, y=y)
        command = [os.environ.get("GERMANE_FOCI_PYTHON", sys.executable), "-c", FOCI, path, str(jobs)]
        return tuple(json.loads(subprocess.run(command, check=True, capture_output=True).stdout))
