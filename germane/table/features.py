"""Which columns of a table make up which feature."""

from collections.abc import Mapping

import numpy as np

from germane.arguments import Groups, Name, several
from germane.table.inputs import Table, as_name

Features = dict[Name, tuple[int, ...]]


def features_of(table: Table, groups: Groups, set_aside: set[int]) -> Features:
    """Each feature's name and columns, in the order of the table."""
    owners: dict[int, Name] = {}
    for name, members in _named_groups(table, groups):
        if name in owners.values() or (name in table.names and table.locate(name) not in members):
            raise ValueError(f"The name {name!r} of a group is already taken.")
        if twice := owners.keys() & members:
            raise ValueError(f"Column {table.names[min(twice)]!r} is in two groups.")
        owners |= dict.fromkeys(members, name)
    features: Features = {}
    for position, name in enumerate(table.names):
        if position not in set_aside:
            owner = owners.get(position, name)
            features[owner] = (*features.get(owner, ()), position)
    if not features:
        raise ValueError("The table has no column to select from.")
    return features


def _named_groups(table: Table, groups: Groups) -> list[tuple[Name, tuple[int, ...]]]:
    if isinstance(groups, Mapping):
        return [(as_name(name), table.locate_all(members)) for name, members in groups.items()]
    if any(map(np.isscalar, several(groups))):
        raise TypeError("groups holds lists of columns that go together; pass labels of rows as rows=.")
    located = map(table.locate_all, several(groups))
    return [("+".join(str(table.names[j]) for j in members), members) for members in located]
