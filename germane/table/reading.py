"""The one way from a user's table to `Data`."""

from attrs import evolve

from germane.table.data import Data
from germane.table.draft import Draft
from germane.table.inputs import as_table
from germane.table.options import TableOptions
from germane.table.roles import roles_of

_MIN_WEIGHTED_ROWS = 5  # scikit-learn resamples by weights, and so sets many of a small table's to 0


def prepare(X: object, y: object, options: TableOptions = TableOptions(), *, sparse: bool = False) -> Data:  # noqa: B008
    """Turn a table and a target into arrays.

    Constants, identifiers and exact copies are left out, with a note. Gaps and repeated rows stay. A large
    sparse table is refused, unless the caller can take `sparse` columns.
    """
    table = as_table(X)
    roles = roles_of(table, y, options)
    draft = Draft(table, roles, notes=list(roles.notes))
    draft.choose_columns(options, sparse=sparse)
    draft.read_columns(set(table.locate_all(options.categorical)), options.na)
    draft.blank_codes(options.na)
    draft.check_coordinates()
    for incomplete, which in roles.incomplete_rows():
        draft.drop_rows(incomplete[draft.roles.source_rows], which)
    if (weights := draft.roles.weights) is not None:
        draft.drop_rows(weights == 0, "with a weight of 0", fewest=_MIN_WEIGHTED_ROWS)
    draft.roles.check()
    draft.leave_out_useless()
    if options.missing != "fill":
        draft.remove_gaps(refuse=options.missing == "refuse")
    draft.leave_out_copies()
    return evolve(draft.finish(), declared_series=options.row_kind == "series")
