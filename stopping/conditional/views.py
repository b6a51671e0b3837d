"""Ways in which a candidate's residual curves can follow what is left of y.

Each view is an F test with its own share of alpha. A candidate is judged by its best view.
"""

import numpy as np
from attrs import frozen

from stopping.conditional.curves import Array, Terms, mean_square
from stopping.conditional.noise import Noise
from stopping.conditional.regression import outside
from stopping.conditional.remainder import Remainder
from stopping.conditional.tails import log_beta_tail, unskewed
from stopping.rows import Indices

# Shares of alpha, by the highest grade of curve that the view uses.
SHIFT = {0: 0.46, 1: 0.12, 2: 0.06, 3: 0.03}
SPREAD = {0: 0.05, 1: 0.04, 2: 0.01}
INTERACTION = {0: 0.11, 1: 0.04, 2: 0.03}
ANY_SHAPE = 1 - sum(sum(shares.values()) for shares in (SHIFT, SPREAD, INTERACTION))


@frozen(eq=False)
class Views:
    """Which products of a factor and a candidate's curve each view tests.

    Factor 0 is a constant tested against the spread, factor 1 a constant against the shift, and the rest
    are curves of the base, also against the shift. Views of one family are nested.
    """

    factors: Array
    uses: Array
    grades: Indices
    shares: Array
    families: Indices

    @classmethod
    def of(cls, base: Terms) -> "Views":
        members, owners = np.unique(base.owners, return_inverse=True)
        interaction = {grade: share / max(len(members), 1) for grade, share in INTERACTION.items()}
        tables = [SPREAD, SHIFT, *[interaction] * len(members)]
        views = [(family, *view) for family, table in enumerate(tables) for view in table.items()]
        families, grades, shares = map(np.array, zip(*views, strict=True))
        uses = (families[:, None] == np.r_[0, 1, owners + 2]) & (grades[:, None] >= np.r_[0, 0, base.grades])
        factors = np.vstack([np.ones((2, base.values.shape[1])), base.values])
        shares = shares * (1 - ANY_SHAPE) / shares.sum()
        return cls(factors, uses.astype(float), grades, shares, families)

    def totals(self, cells: Array, grades: Indices) -> Array:
        """Sum `cells[candidate, curve, factor]` within each view."""
        return ((cells @ self.uses.T) * (grades[:, None] <= self.grades)).sum(axis=1)

    def merged_shares(self, df: Array) -> Array:
        """Nested views of one size are the same test, as for a binary column, and pool their shares."""
        return ((df[:, :, None] == df[:, None, :]) & (self.families[:, None] == self.families)) @ self.shares


def _screen(curves: Array, grades: Indices, left: Remainder, views: Views) -> tuple[Array, ...]:
    """Each candidate's best view of the shift, then its best other view.

    Returns the target of each, the direction that fits the target, the view's size and its share of alpha.
    """
    count, size, n = curves.shape
    flat, room = curves.reshape(-1, n), n - len(left.model)
    probes = views.factors * left.shift
    probes[0] = left.spread
    norms = (flat**2 @ (views.factors**2).T).reshape(count, size, -1)
    live = norms > 1e-3 * n
    slopes = (flat @ probes.T).reshape(norms.shape) * live / np.maximum(norms, 1e-3)
    df = views.totals(live.astype(float), grades)
    shares = views.merged_shares(df)
    log_p = log_beta_tail(views.totals(slopes**2 * norms, grades) / n, df, room) - np.log(shares)
    log_p[(df == 0) | (df > room - 2)] = 1e6
    best = np.stack(
        [np.where(kind, log_p, np.inf).argmin(axis=1) for kind in (views.families == 1, views.families != 1)]
    )
    weights = slopes * views.uses[best][:, :, None, :] * (grades <= views.grades[best, None])[..., None]
    mixed = (weights[1].reshape(len(flat), -1) @ views.factors).reshape(curves.shape)
    directions = np.vstack(
        [(weights[0, :, None, :, 1] @ curves)[:, 0], np.einsum("ckn,ckn->cn", mixed, curves)]
    )
    targets = np.where(views.families[best.ravel(), None] == 0, left.spread, left.shift)
    return targets, directions, df[np.arange(count), best].ravel(), shares[np.arange(count), best].ravel()


def _skewness(targets: Array, directions: Array) -> Array:
    """How skewed the correlation would be under shuffling. Heavy tails on both sides count as skew."""
    t2, d2, n = targets**2, directions**2, targets.shape[1]
    third = np.vecdot(t2, targets) * np.vecdot(d2, directions) / n**2.5
    fourth = np.maximum(mean_square(t2) - 3, 0) * np.maximum(mean_square(d2) - 3, 0) / n
    return np.maximum(third, np.sqrt(fourth))


def _uneven(errors: Array, directions: Array) -> Array:
    """The factor by which the variance grows when errors are clearly larger where the direction is."""
    e2, d2 = errors**2 / np.maximum(mean_square(errors), 1e-12)[:, None], directions**2
    chance = np.sqrt(e2.var(axis=1) * d2.var(axis=1) / errors.shape[1])
    return np.maximum(np.vecdot(e2, d2) / errors.shape[1] - chance, 1)


def evidence(curves: Array, grades: Indices, left: Remainder, noise: Noise) -> tuple[Array, Array]:
    """The gain in nats and the log p-value of each candidate, from its orthonormal residual curves."""
    n = curves.shape[2]
    targets, directions, df, shares = _screen(curves, grades, left, Views.of(left.factors))
    # The screen takes its products for orthogonal. The correlation along the one direction that it found
    # can only fall short of the full regression's, so the F test stays valid on it.
    directions = outside(directions, left.model)
    directions /= np.sqrt(np.maximum(mean_square(directions), 1e-30))[:, None]
    correlation = np.clip(np.vecdot(targets, directions) / n, 0, 1)
    errors = targets - correlation[:, None] * directions
    spare = np.maximum(n - len(left.model) - df, 1)
    unexplained = np.maximum(1 - correlation**2, 1e-14)
    inflation, usable = noise.inflation(errors, directions, left.model, spare)
    odds = correlation**2 / unexplained * spare / usable / inflation / _uneven(errors, directions)
    room = usable + df
    z = unskewed(np.sqrt(room * odds / (1 + odds)), _skewness(targets, directions))
    gain = np.maximum(-np.log(unexplained * (spare + df) / spare) / 2, 0)
    log_p = (log_beta_tail(z**2 / room, df, room) - np.log(shares)).reshape(2, -1)
    return np.where(log_p[0] <= log_p[1], *gain.reshape(2, -1)), log_p.min(axis=0)
