"""The peers of the three goals. Their answers and CPU seconds are kept on disk, as they are slow."""

import hashlib
import json
import time

import numpy as np
import peers
from goals_tables import is_binary, trees
from recovery_peers import CACHE


def knockoffs(X, y):
    """knockpy's lasso at 0.1, with Gaussian knockoffs from the covariance that it estimates by default."""
    from knockpy import KnockoffFilter

    np.random.seed(0)  # noqa: NPY002 - knockpy draws from numpy's global state
    method = "equicorrelated" if X.shape[1] > len(X) else "mvr"  # the default takes minutes on a wide table
    found = KnockoffFilter(fstat="lasso", ksampler="gaussian").forward(
        X=X, y=y, fdr=0.1, knockoff_kwargs={"method": method}
    )
    return np.flatnonzero(found)


def quick_boruta(X, y):
    """For classes: 100 trees of depth 5, the root of the number of columns at each split, and 40 rounds."""
    from boruta import BorutaPy
    from sklearn.ensemble import RandomForestClassifier

    boruta = BorutaPy(RandomForestClassifier(max_depth=5), n_estimators=100, max_iter=40, random_state=0)
    return np.flatnonzero(boruta.fit(X, y).support_)


def elimination(X, y):
    """Recursive elimination by LightGBM's gain, a third at a time, with the size from 3 folds."""
    from sklearn.metrics import r2_score, roc_auc_score
    from sklearn.model_selection import KFold

    def path(rows):
        columns = np.arange(X.shape[1])
        while len(columns):
            model = trees(y[rows]).set_params(n_estimators=60, learning_rate=0.15)
            booster = model.fit(X[np.ix_(rows, columns)], y[rows]).booster_
            yield columns, booster
            columns = columns[np.argsort(-booster.feature_importance("gain"))[: len(columns) * 2 // 3]]

    measure = roc_auc_score if is_binary(y) else r2_score
    scores = [
        [measure(y[test], booster.predict(X[np.ix_(test, columns)])) for columns, booster in path(train)]
        for train, test in KFold(3, shuffle=True, random_state=0).split(X)
    ]
    return list(path(np.arange(len(y))))[np.mean(scores, axis=0).argmax()][0]


PEERS = {
    "knockpy": knockoffs,
    "Boruta": lambda X, y: peers.boruta(X, y, jobs=1)[0],
    "Boruta, quick": quick_boruta,
    "LassoCV": lambda X, y: peers.lasso(X, y)[0],
    "elimination": elimination,
}


def timed(selector, X, y):
    """The selected positions, and the CPU seconds that it took."""
    start = time.process_time()
    return [int(j) for j in selector(X, y)], time.process_time() - start


def chosen_by(peer, X, y):
    X, y = np.ascontiguousarray(X, float), np.ascontiguousarray(y, float)
    path = CACHE / hashlib.sha256(f"goals {peer}".encode() + X.tobytes() + y.tobytes()).hexdigest()
    if not path.exists():
        CACHE.mkdir(exist_ok=True)
        path.write_text(json.dumps(timed(PEERS[peer], X, y)))
    return json.loads(path.read_text())
