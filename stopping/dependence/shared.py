"""Noise in groups: a random offset for each.

The filter is that of Fuller and Battese ("Transformations for estimation of linear models with nested-error
structure"): v − v̄ + v̄ / √(1 + m · ratio), in a group of m rows whose mean is v̄.
"""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from stopping.arrays import Array, Indices, Mask, compiled, group_sums, stacked
from stopping.dependence.noise import Inflation, Noise, Sum, White, clustered
from stopping.dependence.serial import Serial
from stopping.dependence.spatial import Spatial

LASTING = 0.9  # the sum of an autoregression's coefficients, beyond which time itself tells much of y
WORTH_A_FILTER = 1.5  # m · ratio. Below it a filter gains little power, and the variance alone does the work.
CONSTANT = 1e-9  # the share of its variance that a value which is constant within groups has there


@compiled
def _shifted(values: Array, offsets: Array, labels: NDArray[np.uint32]) -> Array:
    out = np.empty_like(values)
    for t in range(len(values)):
        for i, label in enumerate(labels):
            out[t, i] = values[t, i] + offsets[t, label]
    return out


@frozen(eq=False)
class Partition:
    """Rows in groups, by codes from 0."""

    labels: Indices

    @cached_property
    def sizes(self) -> Indices:
        return np.bincount(self.labels)

    @property
    def typical_size(self) -> float:
        """The size of a random row's group."""
        return float(self.sizes @ self.sizes / len(self.labels))

    def means(self, values: Array) -> Array:
        return group_sums(values, self.labels) / self.sizes

    def within(self, values: Array) -> Array:
        return self.shifted(values, -self.means(values))

    def shifted(self, values: Array, offsets: Array) -> Array:
        """With the offset of its group added to each value."""
        return _shifted(stacked(values), stacked(offsets), self.labels.astype(np.uint32)).reshape(
            values.shape
        )

    def mean_squares(self, values: Array) -> tuple[Array, Array]:
        """Those between and within groups, of the one-way analysis of variance."""
        n, groups = len(self.labels), len(self.sizes)
        centred = values - values.mean(axis=-1, keepdims=True)
        between, total = self.means(centred) ** 2 @ self.sizes, np.vecdot(centred, centred)
        return between / max(groups - 1, 1), np.maximum(total - between, 0) / max(n - groups, 1)

    def is_constant(self, values: Array) -> Mask:
        """Whether values vary between groups alone."""
        between, within = self.mean_squares(values)
        return (within <= CONSTANT * between) & (between > 0)

    def variance_ratio(self, values: Array) -> Array:
        """The variance of the offsets over that within groups, by the method of moments."""
        between, within = self.mean_squares(values)
        usual = (len(self.labels) - self.typical_size) / max(len(self.sizes) - 1, 1)
        return np.maximum(between / (within + 1e-6 * between + 1e-300) - 1, 0) / max(usual, 1)

    def z(self, values: Array) -> Array:
        """The F test of the offsets, as a normal score by Paulson's approximation."""
        between, within = self.mean_squares(values)
        a, b = 2 / 9 / max(len(self.sizes) - 1, 1), 2 / 9 / max(len(self.labels) - len(self.sizes), 1)
        root = np.cbrt(between / (within + 1e-6 * between + 1e-300))
        return ((1 - b) * root - (1 - a)) / np.sqrt(b * root**2 + a)


@frozen(eq=False)
class Shared:
    """Offsets of groups, on top of other noise.

    Attributes:
        groups: The groups.
        within: The noise of the rows apart from the offsets.
        between: The noise of the offsets, with one row for each group.
        ratio: The variance of the offsets over that within groups.
        flat: Whether the response is constant within groups. Only their means are then evidence.
        owner: The column that names the groups, if there is one.
        own_slopes: Whether a column and y may each take a course of their own in every group, which agree by
            chance. If not, a slope that differs between groups is a real effect.
    """

    groups: Partition
    within: Noise
    between: Noise
    ratio: float = 0.0
    flat: bool = False
    owner: int | None = None
    own_slopes: bool = True

    def whiten(self, values: Array) -> Array:
        sizes, values = self.groups.sizes, self.within.whiten(values)
        means = self.groups.means(values)
        if self.flat:
            offsets = self.between.whiten(means) * np.sqrt(sizes.mean() / sizes)
            return self.groups.shifted(np.zeros_like(values), offsets)
        return self.groups.shifted(
            values, self.between.whiten(means) / np.sqrt(1 + sizes * self.ratio) - means
        )

    def dimensions(self, rows: int) -> int:
        return len(self.groups.sizes) if self.flat else self.within.dimensions(rows)

    def refitted(self, residual: Array) -> "Shared":
        between = self.between.refitted(self.groups.means(residual))
        if self.flat:
            return evolve(self, between=between)
        within = self.within.refitted(self.groups.within(residual))
        white = evolve(self, within=within, between=between, ratio=0.0).whiten(residual - residual.mean())
        ratio = float(self.groups.variance_ratio(white))
        return evolve(
            self,
            within=within,
            between=between,
            ratio=ratio * (ratio * self.groups.typical_size > WORTH_A_FILTER),
        )

    def inflation(self, total: Sum) -> Inflation:
        """Each of the two strata has its own error variance, and Satterthwaite's rule joins them.

        So a direction that lies between groups has only the groups for evidence.
        """
        labels, used = self.groups.labels, total.used
        sizes = self.groups.sizes if used is None else np.bincount(labels, used)
        roots = np.sqrt(np.maximum(sizes, 1))
        offsets, apart = group_sums(np.stack([total.errors, total.direction]), labels) / roots**2
        share = min(np.sum((apart * roots) ** 2) / (total.direction @ total.direction + 1e-300), 1)
        size = total.errors @ total.errors + 1e-300
        errors_share = min(np.sum((offsets * roots) ** 2) / size, 1)
        sums = total.span.terms.derived(self.groups, partial(group_sums, labels=labels))
        spent = (
            np.sum((total.span.mixing @ (sums / roots)) ** 2) + share * total.df
        )  # on the model, and the view
        outer = max(np.count_nonzero(sizes) - spent, 0.5) if errors_share > CONSTANT else 0.5
        inner = max(total.spare - outer, 0.5)
        above = self.between.inflation(
            evolve(total, errors=offsets * roots, direction=apart * roots, spare=outer, used=None)
        )
        errors, direction = total.errors - offsets[labels], total.direction - apart[labels]
        errors, direction = (errors, direction) if used is None else (errors * used, direction * used)
        below = self.within.inflation(evolve(total, errors=errors, direction=direction, spare=inner))
        between = share * errors_share * total.spare / outer * above.factor
        within = (1 - share) * (1 - errors_share) * total.spare / inner * below.factor
        factor = between + within + 1e-12
        dof = factor**2 / (between**2 / above.dof + within**2 / below.dof + 1e-300)
        modelled = Inflation(factor, min(dof, total.spare))
        return clustered(total, labels, modelled) if self.own_slopes else modelled


def filter_of(noise: Noise) -> Callable[[Array], Array] | None:
    """The filter of some noise, or None if it changes nothing."""
    if isinstance(noise, Shared) and not (noise.ratio or noise.flat or filter_of(noise.between)):
        return filter_of(noise.within)
    return None if isinstance(noise, White) or (isinstance(noise, Serial) and not noise.ar) else noise.whiten


def unfiltered(noise: Noise) -> Noise:
    """The same ties, allowed for by the variance alone; in groups, by the sandwich."""
    if isinstance(noise, Shared):
        within, between = unfiltered(noise.within), unfiltered(noise.between)
        return evolve(noise, within=within, between=between, ratio=0.0, own_slopes=True)
    return evolve(noise, ar=()) if isinstance(noise, Serial) else noise


def groupings(noise: Noise) -> list[Shared]:
    """The offsets in some noise, from the outermost."""
    return [noise, *groupings(noise.within)] if isinstance(noise, Shared) else []


def only(noise: Noise, place: int) -> Noise:
    """The same noise, with just one of its groupings."""
    offsets = groupings(noise)
    return evolve(offsets[place], within=offsets[-1].within) if len(offsets) > 1 else noise


def without(noise: Noise, owner: int) -> Noise:
    """The same noise, less what a column stands for: its groups, a lasting drift, or a field."""
    if isinstance(noise, Serial):
        return White() if noise.owner == owner and sum(noise.ar) > LASTING else noise
    if not isinstance(noise, Shared):
        return White() if isinstance(noise, Spatial) and owner in noise.owners else noise
    if noise.owner == owner:
        drifts = (
            isinstance(noise.within, Serial) and sum(noise.within.ar) > LASTING
        )  # its filter hides offsets too
        return White() if drifts else noise.within
    return evolve(noise, within=without(noise.within, owner), between=without(noise.between, owner))
