"""The frames and columns of polars and Arrow, in the types of numpy and pandas."""

import sys
from typing import Any

import numpy as np


def is_arrow(value: Any) -> bool:
    arrow = sys.modules.get("pyarrow")
    return arrow is not None and isinstance(value, arrow.RecordBatch | arrow.Array)


def as_narwhals(value: Any) -> Any:
    """A polars or Arrow frame or series as a narwhals frame; None for anything else."""
    if isinstance(value, np.ndarray | list | tuple):
        return None
    import narwhals as nw

    if is_arrow(value):  # narwhals takes these only in their chunked forms
        arrow = sys.modules["pyarrow"]
        value = arrow.chunked_array([value]) if isinstance(value, arrow.Array) else arrow.table(value)
    wrapped = nw.from_native(value, pass_through=True, allow_series=True)
    if isinstance(wrapped, nw.LazyFrame):
        return wrapped.collect()
    if isinstance(wrapped, nw.Series):
        return wrapped.to_frame()
    return wrapped if isinstance(wrapped, nw.DataFrame) else None


def cells_of(series: Any) -> Any:
    """A narwhals series as a numpy array or a pandas series."""
    import narwhals as nw

    is_too_long = series.dtype in (nw.Int128, nw.UInt128)  # for numpy
    if (series.dtype.is_integer() or series.dtype.is_float()) and not is_too_long:
        return series.to_numpy()
    if series.dtype == nw.Boolean and not series.null_count():
        return series.to_numpy()
    if series.dtype in (nw.Date, nw.Datetime):
        instants = series.cast(nw.Datetime("us")) if series.dtype == nw.Date else series
        ticks = instants.dt.timestamp("us").fill_null(0).to_numpy().astype("datetime64[us]")
        return np.where(series.is_null().to_numpy(), np.datetime64("NaT"), ticks)
    import pandas as pd

    if series.implementation.is_pyarrow() and series.dtype == nw.Categorical:
        return series.to_native().to_pandas()
    if series.dtype == nw.Enum:
        return pd.Series(pd.Categorical(series.to_list(), series.dtype.categories, ordered=True))
    if series.dtype == nw.String:  # equal cells share one object, which takes an eighth of the memory
        codes, texts = pd.factorize(np.array(series.to_list(), object))
        return pd.Series(np.array([*texts, None], object)[codes], dtype=object)
    return pd.Series(series.to_list(), dtype="category" if series.dtype == nw.Categorical else object)


def decoded(series: Any) -> Any:
    """A pandas series that holds an Arrow dictionary as a factor; any other as it is."""
    if not hasattr(getattr(series.dtype, "pyarrow_dtype", None), "index_type"):
        return series
    import pyarrow as pa

    return pa.array(series).to_pandas()
