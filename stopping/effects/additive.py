"""An additive model, fitted by penalised likelihood.

Each block of terms has a ridge penalty λ, which maximises the marginal likelihood by the fixed point
λ = φ · (the block's effective degrees of freedom) / ‖β‖² (MacKay, "Bayesian interpolation").

The covariance is the Bayesian one, whose bands allow for the bias of smoothing (Marra and Wood, "Coverage
properties of confidence intervals for generalized additive model components"), with a sandwich in place of
the information where the errors may be uneven or clustered.

A wide category is a random effect, fitted by backfitting.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
from attrs import evolve, frozen
from scipy.linalg.lapack import dpotrf, dtrtri

from stopping.arrays import Array, Indices, group_sums, mean_square
from stopping.effects.likelihoods import Cox, Likelihood
from stopping.effects.terms import Block
from stopping.regression.model import NEWTON_STEPS

LONGEST_STEP = 4.0  # in the linear predictor of any row, beyond which the quadratic model is no guide
SMOOTHING_STEPS = 12
LEAST_DF = 1.5  # of a shrunk block. With none, a band would claim that a weak bend cannot be there
SETTLED_DF = 0.1  # a change in a block's degrees of freedom that no picture would show
CONVERGED = 1.0  # the χ² of a Newton step after which the next would be negligible
WEAKEST_PRIOR = 0.1  # precision, of a log odds or log hazard. It keeps a separated fit finite
LEAST_RIDGE = 1e-9  # of the number of rows; it keeps collinear terms apart in least squares
LEAST_DISPERSION = 1e-12  # of a target with variance 1
LOOSE = 5  # levels are shrunk so much less while fitting, lest a column that goes with them take their effect
BACKFITS = 4  # Newton steps at least, where there are wide categories


@frozen(eq=False)
class Levels:
    """The effects of a wide category's levels, as best linear unbiased predictions.

    Attributes:
        codes: The level of each row.
        effects: For each level, its effect on the index.
        information: For each level, that of its rows.
        penalty: The dispersion over the variance of the effects.
    """

    codes: Indices
    effects: Array
    information: Array
    penalty: float

    @classmethod
    def unfitted(cls, codes: Indices) -> "Levels":
        return cls(codes, np.zeros(codes.max() + 1), np.zeros(codes.max() + 1), 1.0)

    @property
    def shrinkage(self) -> Array:
        """The share of each level's own mean that is kept, which is also its degrees of freedom."""
        return self.information / (self.information + self.penalty)

    def refitted(
        self, score: Array, information: Array, dispersion: float, least: float, looseness: float
    ) -> "Levels":
        sizes: Array = np.bincount(self.codes, information).astype(float)
        totals, penalty = np.bincount(self.codes, score) + sizes * self.effects, self.penalty
        for _ in range(SMOOTHING_STEPS // 2):
            effects = totals / (sizes + penalty)
            freedom = (sizes / (sizes + penalty)).sum()
            penalty = min(max(dispersion * freedom / (effects @ effects + 1e-300), least), 1e12)
        penalty /= looseness
        change = (totals / (sizes + penalty) - self.effects).clip(-LONGEST_STEP, LONGEST_STEP)
        return Levels(self.codes, self.effects + change, sizes, penalty)

    def absorb(self, terms: Array, information: Array) -> Array:
        """Terms less the part of their level means that these effects would take (Fuller and Battese)."""
        means = group_sums(terms * information, self.codes) / (self.information + 1e-300)
        return terms - (means * (1 - np.sqrt(1 - self.shrinkage))).take(self.codes, axis=1)


@frozen(eq=False)
class Additive:
    """A model and its fit.

    Attributes:
        likelihood: What is fitted.
        blocks: Its terms, the constant first.
        levels: For each variable that is a wide category, its effects.
        terms: Those of all blocks, by rows.
        coefficients: One for each term.
        penalties: One for each block.
        index: The linear predictor of each row.
        working: The working terms of the last Newton step.
        residual: The working residual.
        root: The lower triangular M for which Mᵀ M inverts the penalised information.
        dispersion: φ, the variance of the working residual; 1 unless the likelihood is linear.
    """

    likelihood: Likelihood
    blocks: tuple[Block, ...]
    levels: Mapping[int, Levels]
    terms: Array
    coefficients: Array
    penalties: Array
    index: Array
    working: Array
    residual: Array
    root: Array
    dispersion: float = 1.0

    @classmethod
    def of(cls, likelihood: Likelihood, blocks: Sequence[Block], wide: Mapping[int, Indices]) -> "Additive":
        n, nothing = len(likelihood.weights), np.empty(0)
        ones, levels = np.ones((1, n)), {j: Levels.unfitted(codes) for j, codes in wide.items()}
        start, constant = np.array([likelihood.start]), (Block((), (), ones, False),)
        empty = cls(
            likelihood, constant, levels, ones, start, np.zeros(1), start @ ones, ones, nothing, nothing
        )
        return empty.extended(blocks)

    def extended(self, blocks: Sequence[Block]) -> "Additive":
        """Refitted with more blocks."""
        terms = np.concatenate([self.terms, *(block.values for block in blocks)])
        return evolve(
            self,
            blocks=(*self.blocks, *blocks),
            terms=terms,
            coefficients=np.concatenate([self.coefficients, np.zeros(len(terms) - len(self.terms))]),
            penalties=np.concatenate([self.penalties, [1.0 * block.shrunk for block in blocks]]),
        ).fitted()

    @cached_property
    def owners(self) -> Indices:
        """The block of each term."""
        return np.repeat(np.arange(len(self.blocks)), [len(block.values) for block in self.blocks])

    @cached_property
    def freedom(self) -> float:
        """The effective degrees of freedom."""
        own = 1 - self.penalties[self.owners] * np.vecdot(self.root.T, self.root.T)
        return float(own.sum()) + self._level_freedom

    @cached_property
    def projector(self) -> Array:
        """As `root`, but for the cross-products of the working terms: Cox's information is less."""
        if not isinstance(self.likelihood, Cox):
            return self.root
        return _inverse_root(self.working @ self.working.T, self.penalties[self.owners])

    @property
    def _level_freedom(self) -> float:
        return sum(float(each.shrinkage.sum()) for each in self.levels.values())

    @property
    def _least_penalty(self) -> float:
        return LEAST_RIDGE * len(self.index) if self.likelihood.linear else WEAKEST_PRIOR

    def fitted(self) -> "Additive":
        """By Newton's method from its present coefficients. Least squares needs one step."""
        model, least = self, BACKFITS if self.levels else 1
        for step in range(1, 1 + (least if self.likelihood.linear else NEWTON_STEPS)):
            model, gain = model._with_levels(LOOSE if self.likelihood.linear else 1)._stepped()
            if gain < CONVERGED and step >= least:
                break
        return model._with_levels(1)

    def _with_levels(self, looseness: float) -> "Additive":
        if not self.levels or not len(self.root):
            return self
        index, levels = self.index, dict(self.levels)
        for j, old in self.levels.items():
            levels[j] = old.refitted(
                *self.likelihood.moments(index), self.dispersion, self._least_penalty, looseness
            )
            index = index + (levels[j].effects - old.effects)[old.codes]
        return evolve(
            self, index=index, levels=levels, residual=self.likelihood.working(self.terms[:0], index)[1]
        )

    def _stepped(self) -> tuple["Additive", float]:
        """After one Newton step, with the χ² of that step."""
        likelihood, terms, old = self.likelihood, self.terms, self.coefficients
        working, residual = likelihood.working(terms, self.index)
        score = working @ residual
        if self.levels:
            for each in self.levels.values():
                terms = each.absorb(terms, likelihood.moments(self.index)[1])
            working = likelihood.working(terms, self.index)[0]
        information = likelihood.information(terms, working, self.index)
        step, penalties, root, dispersion = self._smoothed(information, score, float(residual @ residual))
        change = step @ self.terms
        if not likelihood.linear:
            reach = np.abs(change)[working[0] > 1e-2 * working[0].max()].max(initial=1e-300)
            step, change = (each * min(1, LONGEST_STEP / reach) for each in (step, change))
        model = Additive(
            *(likelihood, self.blocks, self.levels, self.terms, old + step, penalties, self.index + change),
            *(working, residual - step @ working, root, dispersion),
        )
        return model, float(step @ information @ step) / dispersion

    def _smoothed(
        self, information: Array, score: Array, squares: float
    ) -> tuple[Array, Array, Array, float]:
        """The step, penalties, root and dispersion that suit the quadratic model of the likelihood."""
        owners, least, old = self.owners, self._least_penalty, self.coefficients
        shrunk, sizes = np.array([block.shrunk for block in self.blocks]), np.bincount(owners)
        weights, right = self.likelihood.weights, score + information @ old
        kish, spare = float(mean_square(weights)), len(weights) - self._level_freedom
        penalties, before, dispersion = np.maximum(self.penalties, least), -np.ones(len(sizes)), 1.0
        if not self.likelihood.linear:
            penalties[0] = 1e-3  # the constant has no prior
        for remaining in reversed(range(SMOOTHING_STEPS if self.likelihood.linear else 2)):
            root = _inverse_root(information, penalties[owners])
            coefficients = (root @ right) @ root
            step = coefficients - old
            freedom = sizes - penalties * np.bincount(owners, np.vecdot(root.T, root.T))
            if self.likelihood.linear:
                left = float(squares - 2 * step @ score + step @ information @ step)
                dispersion = max(left / max(spare - float(freedom.sum()), 1), LEAST_DISPERSION)
            if not remaining or np.abs(freedom - before).max() < SETTLED_DF:
                break
            learned = kish * dispersion * freedom / (np.bincount(owners, coefficients**2) + 1e-300)
            learned = np.minimum(learned, penalties * freedom / np.minimum(LEAST_DF, sizes / 2))
            penalties, before = np.where(shrunk, learned.clip(least, 1e3 * len(weights)), penalties), freedom
        return step, penalties, root, dispersion

    def covariance(self, clusters: Indices | None, *, sandwich: bool) -> Array:
        """A⁻¹ (B + φΛ) A⁻¹, where B is the information or else the variance of the rows' scores."""
        inverse = self.root.T @ self.root
        if self.levels or not (sandwich or clusters is not None):
            return inverse * self.dispersion * mean_square(self.likelihood.weights)
        scores, count, fitted = self.working * self.residual, len(self.residual), self.freedom
        inflation = 1.0
        if clusters is not None:
            scores, sizes = group_sums(scores, clusters), np.bincount(clusters)
            count, inflation = len(sizes), few_clusters(len(sizes))
            between = self.projector @ group_sums(self.working, clusters)
            fitted = float(np.sum(between**2 / np.maximum(sizes, 1)))  # the leverage of the clusters' means
        inflation *= count / max(count - fitted, count / 2)  # as HC1 does
        meat = inflation * (scores @ scores.T) + np.diag(self.dispersion * self.penalties[self.owners])
        return inverse @ meat @ inverse


def few_clusters(count: int) -> float:
    """What a variance from so many clusters is raised by: for its bias, and for t² over z² at 95%."""
    return (count + 3) / max(count - 1, 1)


def _inverse_root(information: Array, penalties: Array) -> Array:
    """The inverse of Cholesky's factor of information + diag(penalties), with jitter against rounding."""
    for jitter in (1e-13, 1e-9, 1e-5, 1e-1, 1e3):
        penalised = information + np.diag(penalties + jitter * np.abs(information.diagonal()))
        factor, failed = dpotrf(penalised.T, lower=True, overwrite_a=True)
        if not failed:
            break
    return dtrtri(factor, lower=True, overwrite_c=True)[0]
