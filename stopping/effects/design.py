"""The terms and the rows that all responses of an outcome share, and their fit to one response."""

from collections.abc import Sequence

import numpy as np
from attrs import evolve, frozen

from stopping.arrays import Array, Indices
from stopping.dependence.noise import White
from stopping.dependence.pilot import TURNS
from stopping.dependence.rows import Grouped, Independent, Rows, Series, layers
from stopping.effects.additive import Additive, few_clusters
from stopping.effects.likelihoods import Cox, Gaussian, Likelihood
from stopping.effects.profiles import Profiles
from stopping.effects.responses import clusters_of
from stopping.effects.terms import Block, Variable

MOST_KNOTS, FEWEST_KNOTS = 18, 3
TERMS = 120  # that the splines of all numbers share, which bounds the work
ROWS_PER_LINE = 5  # with fewer, straight lines are shrunk too
MANY_GROUPS = 30  # enough for a sandwich over groups to be stable


@frozen(eq=False)
class Design:
    """Some columns as the terms of an additive model.

    Attributes:
        variables: One for each column.
        blocks: Their main effects, after one block for any trends.
        trends: How many functions of the rows' order are taken out.
        clock: The variable that holds the time of a series, if any.
        rows: How the noise is tied. Groups that a column names are its effect, and no noise.
        clusters: Sets of rows that are nearly independent of each other, or None if all rows are.
    """

    variables: list[Variable]
    blocks: list[Block]
    trends: int
    clock: int | None
    rows: Rows
    clusters: Indices | None

    @classmethod
    def of(
        cls, columns: Array, categorical: Sequence[int], rows: Rows, origins: Sequence[int], worth: float
    ) -> "Design":
        """`worth` is that of a row, in rows of a numeric target: fewer knots suit less information."""
        count, n = columns.shape
        numbers = max(count - len(categorical), 1)
        knots = int(
            np.clip(min(TERMS, n / 3) // numbers, FEWEST_KNOTS, min(MOST_KNOTS, 4 + (worth * n) ** 0.5 / 3))
        )
        variables = [Variable.of(values, j in categorical, knots) for j, values in enumerate(columns)]
        crowded = n < ROWS_PER_LINE * count
        blocks = [block for j, each in enumerate(variables) for block in each.blocks(j, shrink_all=crowded)]
        times = {each.column for each in layers(rows) if isinstance(each, Series)}
        clock = next((j for j, origin in enumerate(origins) if origin in times), None)
        if len(trends := rows.trends(n)[: None if clock is None else 0]):
            blocks.insert(0, Block((), (), trends - trends.mean(axis=1, keepdims=True), False))
        if isinstance(rows, Grouped) and rows.owner in origins:
            rows = rows.within
        return cls(variables, blocks, len(trends), clock, rows, clusters_of(rows, n))

    def fitted(self, likelihood: Likelihood) -> Additive:
        """The main effects; for a numeric target with tied rows, by feasible generalised least squares."""
        wide = {j: each.codes for j, each in enumerate(self.variables) if each.codes is not None}
        if not isinstance(likelihood, Gaussian) or wide or type(self.rows) is Independent:
            return Additive.of(likelihood, self.blocks, wide)
        noise = self.rows.noise(likelihood.y).refitted(likelihood.y)  # or splines would follow the noise
        model = Additive.of(evolve(likelihood, noise=noise), self.blocks, wide)
        for _ in range(TURNS):
            noise = noise.refitted(likelihood.y - model.index)
            model = evolve(model, likelihood=evolve(likelihood, noise=noise)).fitted()
        return model

    def flat_groups(self, likelihood: Likelihood) -> int | None:
        """The number of groups, if the response is constant within them."""
        if not isinstance(self.rows, Grouped):
            return None
        labels = self.rows.labels
        last = np.empty(labels.max() + 1)
        last[labels] = likelihood.observed
        return len(last) if np.array_equal(last[labels], likelihood.observed) else None

    def clusters_for(self, model: Additive) -> Indices | None:
        """None if a filter has dealt with the ties. Many groups stay: each may have its own slope."""
        many = isinstance(self.rows, Grouped) and self.rows.labels.max() >= MANY_GROUPS
        filtered = model.likelihood.linear and not model.levels
        return self.clusters if many or not filtered or self.flat_groups(model.likelihood) else None

    def profiles(self, model: Additive) -> Profiles:
        """A log hazard is relative to the mean row's. A level that a filter hides comes from the rows."""
        likelihood, n = model.likelihood, len(model.index)
        uneven = likelihood.linear or bool(np.ptp(likelihood.weights))
        covariance = model.covariance(self.clusters_for(model), sandwich=uneven)
        if isinstance(likelihood, Cox):
            excess, variance = model.index, 0.0
        elif isinstance(likelihood, Gaussian) and not isinstance(likelihood.noise, White):
            excess = model.index - likelihood.y
            variance = _variance_of_mean(excess, likelihood.weights, self.clusters)
        else:
            return Profiles(model, self.variables, covariance)
        covariance[0], covariance[:, 0] = 0, 0
        covariance[0, 0] = variance
        levelled = evolve(model, index=model.index - excess @ likelihood.weights / n)
        return Profiles(levelled, self.variables, covariance)


def _variance_of_mean(values: Array, weights: Array, clusters: Indices | None) -> float:
    """From the sums of its clusters."""
    terms = (values - values @ weights / len(values)) * weights / len(values)
    sums = terms if clusters is None else np.bincount(clusters, terms)
    return float(sums @ sums) * few_clusters(len(sums))
