"""Guards against a candidate that only makes up for what the fit to the base has missed.

A total or a score of the base, or a neighbour of a member with gaps, follows the outcome's misfit without
telling anything new. So before a candidate counts:

- its own prediction from the base joins the model, with smooth functions of that prediction;
- rows are left out where a member that predicts it has a gap;
- if residuals still resemble those of the nearest rows, the direction is differenced against them, as in
  Yatchew's "An elementary estimator of the partial linear model".
"""

from functools import cached_property

import numpy as np
from attrs import frozen

from stopping.arrays import Array, Indices, Mask, Singles, group_sums, mean_square, quantiles, standardised
from stopping.conditional.fit import CANDIDATE_FUNCTIONS, Candidates, Fit
from stopping.dependence.noise import Neighbours
from stopping.dependence.spatial import moran, nearest
from stopping.regression.basis import GAPS, LINEAR, Basis, basis_of
from stopping.regression.columns import Features
from stopping.regression.model import Model, design_effect
from stopping.regression.products import inner

RELATED = 10.0  # the squared t statistic at which a member counts as predicting a candidate
LINK_FUNCTIONS = (0.25, 3), (0.5, CANDIDATE_FUNCTIONS)  # of its prediction, by the share that this explains
ROWS_PER_LINK = 5  # effective rows, of which a rare class has few
SEARCHED = 8.0  # what the best of a member's nonlinear terms reaches by chance, beyond a single one
# With a share m of gaps in a member, the bias of z is about m·t·r / √(1 − m), where t is for the candidate,
# and r is the member's effect on y over the noise. A bias below `GAP_BIAS` is ignored.
GAP_BIAS, GAP_RELATED = 0.2, 6.0
UNSEEN_EFFECT = 4.0  # r² over what the member's best single function shows, as when it also interacts
CRITICAL = 4.0  # about the z that a candidate needs
FEWEST_LEFT = 0.25  # of the rows. A member that is emptier than that is rightly helped by its neighbours.
A_LEVEL = 0.4  # of the rows. So many gaps in a category mostly mean "none", and hide nothing.
SAME = 0.99  # a direction that correlates more with the candidate's line has been adjusted along with it
MOST_COORDINATES = 4
NEIGHBOURS = 8  # differencing against so many costs 1 / 8 of the information
ROUGHLY = 1.0  # a neighbour may be twice as far as the true one, which makes the search several times faster
KEPT_NEIGHBOURHOODS = 16
FEWEST_POINTS = 100  # the basis functions span whatever happens on fewer distinct points
MORAN = 2.5  # a bias of z above 1.25 needs a normal score of Moran's I above this on one side


@frozen(eq=False)
class Guarded:
    """One candidate on a fit that takes its relation to the base into account.

    Attributes:
        candidate: It, on that fit.
        strengths: For each member, the squared t statistic with which it predicts the candidate.
        prediction: The candidate's first function as the base predicts it, or None if it does not.
        bias: The most that gaps in the rows which were kept can add to its z.
    """

    candidate: Candidates
    strengths: Array
    prediction: Array | None
    bias: float = 0.0

    @property
    def inflation(self) -> float:
        """The rise in variance that makes up for the bias."""
        return (1 + self.bias / CRITICAL) ** 2

    @classmethod
    def of(cls, features: Features, basis: Basis, fit: Fit) -> "Guarded":
        if not fit.base.features.groups:
            return cls(Candidates(features, basis, fit), np.empty(0), None)
        line = fit.model.working(basis.values[0].astype(float))
        strengths, model = _strengths(line, fit), fit.model
        used, bias = _complete_rows(strengths, fit)
        if used is not None:
            model, line = model.on(used), line * used
        own, prediction = fit.adjust(model.towards(line, auxiliary=True)), None
        if strengths.max() > RELATED or len(own.design) > len(model.design):
            prediction = own.index
            explained = 1 - own.residual.var() / (line.var() + 1e-300)
            size = max((size for least, size in LINK_FUNCTIONS if explained > least), default=0)
            spare = own.spare / own.design_effect
            size = min(size, int(spare / ROWS_PER_LINK))
            links = [basis_of(prediction, size).values] if size else []
            links += [_all_functions(fit.base.basis, strengths, spare)] if size == CANDIDATE_FUNCTIONS else []
            model = own.extended(np.concatenate(links)) if links else own
        return cls(
            Candidates(features, basis, fit if model is fit.model else fit.under(model)),
            strengths,
            prediction,
            bias,
        )

    def cleared(self, direction: Array, score: Array) -> tuple[Model, Array]:
        """A model of the base that leaves nothing predictable of a direction, and what it does leave."""
        fit = self.candidate.fit
        model = fit.model.towards(direction, auxiliary=True)
        is_line = abs(standardised(direction) @ self.candidate.residuals[0]) > SAME * len(direction)
        model = model if is_line or not len(self.strengths) else fit.adjust(model)
        scale = np.ones(len(score)) if model.scale is None else model.scale
        if (near := self._neighbourhood) is None or not near.resemble(
            np.stack([model.residual, score]) * scale
        ):
            return model, model.residual
        totals, sizes = near.sums(np.stack([model.residual * scale, scale**2]))
        differenced, used = model.residual - scale * totals / sizes, model.metric.used
        return model, model.span.residual(differenced if used is None else differenced * used)

    @cached_property
    def _neighbourhood(self) -> "_Neighbourhood | None":
        """In the space of the members that predict the candidate; of a few and its prediction, if many."""
        fit, base = self.candidate.fit, self.candidate.fit.base
        if self.prediction is None or fit.model.metric.whiten is not None:
            return None
        related = np.argsort(-self.strengths)[: max(int((self.strengths > RELATED).sum()), 2)].tolist()
        chosen, columns = sorted(related[:MOST_COORDINATES]), base.features.columns
        firsts = (base.features.groups[member][0] for member in chosen)
        axes = (
            columns.line[j] if columns.category[j] else np.arccos(columns.wave[j]) / np.pi for j in firsts
        )
        if len(related) > len(chosen):
            return _Neighbourhood.of(np.column_stack([*axes, quantiles(self.prediction.round(6))]))
        return base.memo.recent(
            tuple(base.names[member] for member in chosen),
            lambda: _Neighbourhood.of(np.column_stack(list(axes))),
            KEPT_NEIGHBOURHOODS,
        )


@frozen(eq=False)
class _Neighbourhood:
    """The distinct point of each row, and the nearest others of each point."""

    points: Indices
    neighbours: Neighbours

    @classmethod
    def of(cls, coordinates: Array) -> "_Neighbourhood | None":
        key = coordinates @ np.sqrt(
            np.arange(2, 2 + coordinates.shape[1]) + 0.123
        )  # equal only for equal rows
        _, first, points = np.unique(key, return_index=True, return_inverse=True)
        return (
            cls(points, nearest(coordinates[first], NEIGHBOURS, ROUGHLY))
            if len(first) >= FEWEST_POINTS
            else None
        )

    def sums(self, values: Array) -> Array:
        """For each row, over the rows at the neighbours of its point."""
        return group_sums(values, self.points)[:, self.neighbours].sum(axis=1)[:, self.points]

    def resemble(self, values: Array) -> bool:
        """Whether any of them is autocorrelated among neighbouring points."""
        sums = group_sums(values, self.points) / np.sqrt(np.bincount(self.points))
        return bool(moran(sums, self.neighbours).max() > MORAN)


def _all_functions(basis: Basis, strengths: Array, spare: float) -> Singles:
    """Those of a candidate's best predictor. Each may be too weak to be picked, yet all agree with y's."""
    return basis.values[(basis.owners == strengths.argmax()) & (basis.kinds > LINEAR)][: int(spare / 10)]


def _strengths(line: Array, fit: Fit) -> Array:
    """Each member's partial t² in a linear model of the candidate, or its best t² on what that leaves."""
    base, n = fit.base, len(line)
    linear = fit.model.span.head(len(base.design))
    coefficients, left = linear.coefficients(line), linear.residual(line)
    variance = left @ left / max(n - linear.rank, 1) + 1e-12
    sizes = np.abs(left)
    if (scale := fit.model.scale) is not None:
        sizes, variance = (
            sizes - scale * (sizes @ scale) / (scale @ scale),
            variance * design_effect(scale**2),
        )
    shapes = standardised(np.stack([left, sizes])).astype(np.float32)
    squares = (inner(shapes, base.basis.values, rough=True) ** 2).max(axis=0) / n - SEARCHED
    partial = (coefficients**2 / (np.sum(linear.mixing**2, axis=0) + 1e-300) / variance)[
        1 : 1 + base.basis.forced.sum()
    ]
    squares[base.basis.forced] = np.maximum(squares[base.basis.forced], partial)
    squares[base.basis.kinds == GAPS] = 0
    return np.maximum.reduceat(squares, base.basis.starts)


def _complete_rows(strengths: Array, fit: Fit) -> tuple[Mask | None, float]:
    """The rows without a gap in the members that predict the candidate, or None for all; and the bias left.

    Rows stay where that bias costs less than their loss would.
    """
    columns, groups = fit.base.features.columns, fit.base.features.groups
    used, biases = None, 0.0
    for member in np.argsort(-strengths)[: int((strengths > GAP_RELATED).sum())].tolist():
        for column in (j for j in groups[member] if columns.gapped[j] or columns.gap_code[j] >= 0):
            gaps = columns.gaps(column)
            if (whiten := fit.model.metric.whiten) is not None:  # a filter carries a gap into other rows
                gaps = gaps | (np.abs(whiten(gaps - gaps.mean())) > 0.3 + gaps.mean())
            share, left = gaps.mean(), ~gaps if used is None else used & ~gaps
            if (
                left.mean() < FEWEST_LEFT
                or (columns.category[column] and share > A_LEVEL)
                or left.sum() <= 2 * fit.model.span.rank + 10
            ):
                continue
            effect = min(UNSEEN_EFFECT * _effects(fit)[member] / (1 - share), 1)
            bias = share * np.sqrt(strengths[member] * effect / (1 - share))
            if bias > max(GAP_BIAS, CRITICAL * (1 - np.sqrt(1 - share))):
                used = left
            elif bias > GAP_BIAS:
                biases += bias
    return used, biases


def _effects(fit: Fit) -> Array:
    """For each member, the variance that its best function explains of y, over that of the noise."""
    if _effects not in fit.memo:
        model = fit.model
        target = model.working(fit.index) + model.residual
        unexplained = model.span.head(len(fit.base.design)).residual(target)
        squares = np.maximum(_strengths(target, fit), 0) + SEARCHED
        fit.memo[_effects] = (
            squares / len(target) * mean_square(unexplained) / (mean_square(model.residual) + 1e-300)
        )
    return fit.memo[_effects]
