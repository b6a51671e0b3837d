"""The columns that show how the rows are tied, and what that means for their test and for that of the others.

A column that names groups, or holds the time or the place, stands for the noise that it shows, and is tested
with that noise left in. A column that a series is sorted by is tested with the trend left in, and one that
counts through the same values again and again, with the cycles.

Once a member, a name would hide every column that is constant within its groups. So such a column is tested
without it, on the evidence of the groups alone, as in a mixed model; and so is every column, if the outcome
is constant within them. Coordinates would hide any smooth column, so only they are tested on each other.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
from attrs import frozen

from stopping.arrays import Subset
from stopping.dependence.noise import Noise
from stopping.dependence.rows import Grouped, Places, Rows, Series, layers
from stopping.dependence.shared import groupings
from stopping.regression.columns import Columns, Features

RUNS_PER_LEVEL = 8  # of a column that a table is sorted by, perhaps after others


class Role(NamedTuple):
    """What is taken out of a test.

    Attributes:
        owner: A column whose own noise is left in.
        trend: Whether the trend is taken out.
        cycles: Whether the cycles are.
        grouping: The only one of several groupings whose offsets are. To a column that is constant in its
            groups, the others are plain noise, and their means would carry its offsets into other rows.
    """

    owner: int | None = None
    trend: bool = True
    cycles: bool = True
    grouping: int | None = None

    @property
    def is_clock(self) -> bool:
        return not (self.trend or self.cycles)


Setting = tuple[Subset, Role]  # the base that an addition is tested on, and its role


@frozen(eq=False)
class Roles:
    """The roles in one table.

    Attributes:
        groups: For each feature, its columns.
        roles: For each column that has a role, that.
        hidden: For each column that would hide others, those.
    """

    groups: tuple[Subset, ...]
    roles: Mapping[int, Role]
    hidden: Mapping[int, frozenset[int]]

    @classmethod
    def of(cls, features: Features, rows: Rows, noises: Iterable[Noise]) -> "Roles":
        flat = {each.owner for noise in noises for each in groupings(noise) if each.flat}
        roles = _of_orderings(features.columns) if len(rows.trends(features.rows)) else {}
        hidden, everything = {}, frozenset(range(len(features.columns.line)))
        for layer in layers(rows):
            if isinstance(layer, Grouped) and layer.owner is not None:
                roles[layer.owner] = roles.get(layer.owner, Role())._replace(owner=layer.owner)
                hidden[layer.owner] = everything if layer.owner in flat else frozenset(layer.columns)
            elif isinstance(layer, Series) and layer.column is not None:
                roles[layer.column] = Role(layer.column, trend=False, cycles=False)
            elif isinstance(layer, Places):
                roles |= dict.fromkeys(layer.columns, Role(min(layer.columns, default=None)))
                hidden |= dict.fromkeys(layer.columns, everything.difference(layer.columns))
        for j, place in _of_one_grouping(rows).items():
            roles[j] = roles.get(j, Role())._replace(grouping=place)
            hidden |= {owner: columns | {j} for owner, columns in hidden.items()}
        return cls(features.groups, roles, hidden)

    def setting(self, base: Subset, addition: Subset) -> Setting:
        if not self.roles:
            return base, Role()
        columns = [j for feature in addition for j in self.groups[feature]]
        hiding = {owner for owner, hidden in self.hidden.items() if hidden.issuperset(columns)}
        shown = tuple(member for member in base if hiding.isdisjoint(self.groups[member]))
        return shown, self.roles.get(columns[0], Role()) if len(addition) == 1 else Role()


def _of_one_grouping(rows: Rows) -> dict[int, int]:
    """Of two groupings, the place of the only one that a column is constant in, unless it names that."""
    if not (isinstance(rows, Grouped) and isinstance(inner := rows.within, Grouped)):
        return {}
    alone = set(rows.columns).symmetric_difference(inner.columns) - {rows.owner, inner.owner}
    return {j: int(j in inner.columns) for j in alone} if rows.columns else {}


def _of_orderings(columns: Columns) -> dict[int, Role]:
    """The columns that lie in a few long runs, and those in which each value has one successor."""
    n, roles = columns.line.shape[1], {}
    for j in np.flatnonzero(columns.distinct <= n / 4).tolist():
        codes, distinct = np.unique(columns.line[j], return_inverse=True)[1], columns.distinct[j]
        runs = codes[np.diff(codes, prepend=-1) != 0]
        if len(runs) <= min(RUNS_PER_LEVEL * distinct, n / RUNS_PER_LEVEL):
            roles[j] = Role(trend=False)
        elif len(np.unique(runs[:-1] * n + runs[1:])) <= 1.5 * distinct < len(runs) and (
            distinct > 2 or len(runs) > 0.9 * n
        ):
            roles[j] = Role(cycles=False)
    return roles
