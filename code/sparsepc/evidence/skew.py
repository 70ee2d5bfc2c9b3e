"""Columns with a long tail, and the transforms that shorten it."""

from typing import Any

import numpy as np
import pandas as pd

from ..core.linalg import Array
from ..core.messages import InputError, listing
from ..sample.pooling import RowSample

TRANSFORMS = (None, "log", "rank")
STRONG = 2  # the skewness of the exponential distribution


def transformed(table: Array, transform: str | None, names: Any) -> Array:
    if transform == "rank":
        return np.asarray(pd.DataFrame(table).rank())
    if transform == "log":
        unfit = names[(table <= 0).any(axis=0)]
        if len(unfit):
            raise InputError(
                "transform='log' needs positive values, but there are zeros or "
                f"negative ones in {listing(unfit)}. Use transform='rank'.",
                "not_positive",
                columns=list(unfit),
            )
        return np.log(table)
    return table


def strongly_skewed(sample: RowSample, names: Any) -> pd.DataFrame:
    """Return such columns' `skewness`, largest first, and the table's `remedy`."""
    columns = pd.DataFrame(sample.standardised(), columns=names)
    skewness = (columns / columns.std()).skew()
    beyond_chance = skewness.abs() > 5 * np.sqrt(6 / columns.count())
    # No transform changes a column of two values.
    mendable = pd.DataFrame(sample.table, columns=names).nunique() > 2
    strong = skewness[(skewness.abs() > STRONG) & beyond_chance & mendable]
    strong = strong.sort_values(key=abs, ascending=False, kind="stable")
    logs_help = np.nanmin(sample.table) > 0 and (strong > 0).all()
    return pd.DataFrame({"skewness": strong, "remedy": "log" if logs_help else "rank"})
