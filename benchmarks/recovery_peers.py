"""What other selectors choose on the recovery problems. Their answers are kept on disk, as they are slow."""

import hashlib
import json
import os
import tempfile
from pathlib import Path

import numpy as np
import peers

import germane

CACHE = Path(os.environ.get("GERMANE_CACHE", tempfile.gettempdir())) / "germane-peers"


def papers_rule(X, y):
    return germane.select(X, y, search="forward", stop="permutation", alpha=0.01, max_features=15, threads=1)


SELECTORS = {
    "papers' rule": lambda X, y, count: papers_rule(X, y).indices,
    "Boruta": lambda X, y, count: peers.boruta(X, y, jobs=1)[0],
    "LassoCV": lambda X, y, count: peers.lasso(X, y)[0],
    "MI ranking": lambda X, y, count: peers.mi_ranking(X, y, count)[0],
    "pyFOCI": lambda X, y, count: peers.foci(X, y, jobs=1)[0],
}


def chosen_by(peer, X, y, count):
    """The set of positions that a peer selects; `count` is told to the MI ranking alone."""
    X, y = np.ascontiguousarray(X, float), np.ascontiguousarray(y, float)
    told = count if peer == "MI ranking" else None
    path = CACHE / hashlib.sha256(f"{peer} {told}".encode() + X.tobytes() + y.tobytes()).hexdigest()
    if not path.exists():
        CACHE.mkdir(exist_ok=True)
        path.write_text(json.dumps([int(j) for j in SELECTORS[peer](X, y, count)]))
    return set(json.loads(path.read_text()))
