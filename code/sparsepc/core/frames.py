"""Other libraries' tables in pandas' form, so that one set of checks serves all.

The solvers need neither pandas nor narwhals for arrays, so those are imported only when
something else arrives.
"""

from typing import Any

import numpy as np
from scipy.sparse import issparse


def as_pandas(values: Any) -> Any:
    """Convert another library's frame or series, and return anything else as it is."""
    given = _foreign(values)
    if given is None:
        return values
    import pandas as pd

    if hasattr(given, "columns"):
        return pd.DataFrame({name: _column(given[name]) for name in given.columns})
    return pd.Series(_column(given), name=given.name or None)


def axes_of(values: Any) -> Any:
    """Return the `axes` of `as_pandas(values)`, if any, without converting it."""
    given = _foreign(values)
    if given is None:
        return getattr(values, "axes", None)
    import pandas as pd

    rows = pd.RangeIndex(len(given))
    return [rows, pd.Index(given.columns)] if hasattr(given, "columns") else [rows]


def _foreign(values: Any) -> Any:
    """Return narwhals' view of a frame or series that is not pandas', or else None."""
    if isinstance(values, np.ndarray | list | tuple | None) or issparse(values):
        return None
    import narwhals.stable.v2 as nw
    import pandas as pd

    if isinstance(values, pd.DataFrame | pd.Series):
        return None
    if nw.dependencies.is_polars_lazyframe(values):
        raise TypeError("A LazyFrame holds no values yet: call its collect() first.")
    view = nw.from_native(values, eager_only=True, allow_series=True, pass_through=True)
    return None if view is values else view


def _column(series: Any) -> Any:
    """Return a narwhals series' values, in a form that keeps their kind in pandas.

    Its own `to_pandas` would need pyarrow.
    """
    import narwhals.stable.v2 as nw
    import pandas as pd

    dtype = series.dtype
    if dtype in (nw.Categorical, nw.Enum):  # as text, "1" would pass for a number
        return pd.Categorical(series.to_list())
    is_zoned = isinstance(dtype, nw.Datetime) and dtype.time_zone is not None
    if is_zoned or dtype.is_nested() or dtype in (nw.Int128, nw.UInt128):
        return pd.Series(series.to_list())  # NumPy has no type for one such value
    return series.to_numpy()
