"""From the caller's table to the rows and columns that are examined."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from ..core.frames import as_pandas
from ..core.linalg import Array, Indices
from ..core.settings import check_count
from ..sample.layers import Layer, layers_of
from ..sample.pooling import RowSample
from ..sample.reading import check_usable, read_rows
from ..sample.repeats import originals
from ..sample.tables import read_labels, read_table
from ..sample.together import runs
from ..sample.units import unit_factors
from .skew import transformed
from .sums import Sum, find_sums

FEWEST_ROWS = 10


@dataclass(frozen=True, eq=False)
class Prepared:
    """`X` and `tasks` hold every row, and `sample` and `layers` the distinct ones.

    `copied` gives the position of each row's original.
    """

    X: pd.DataFrame
    tasks: Indices
    copied: Indices
    sample: RowSample
    layers: list[Layer]
    sums: pd.DataFrame

    @property
    def distinct(self) -> Indices:
        return np.unique(self.copied)

    @property
    def dependence(self) -> str:
        if self.sample.groups is not None:
            return "groups"
        return "order" if self.layers[0].ordered else "none"

    @property
    def resampled(self) -> str:
        if self.sample.resampled == "rows" and self.dependence == "order":
            return "runs"
        return self.sample.resampled

    @property
    def fixed_sums(self) -> list[Indices]:
        fixed = self.sums.parts[self.sums.total.isna()]
        return [self.X.columns.get_indexer(parts) for parts in fixed]

    def to_resample(self) -> RowSample:
        """Return the sample, with the groups that folds and halves must keep whole."""
        if self.resampled == "runs":
            return self.sample.with_groups(runs(self.sample.tasks))
        return self.sample

    def innovations(self) -> "Prepared":
        """Return an ordered table with each value replaced by what is new in it."""
        layer = self.layers[0]
        new = np.empty(layer.table.shape)
        new[layer.rows] = layer.table
        gaps = np.isnan(self.sample.table)
        new[gaps] = np.nan
        # The first rows have too short a past. They count as nothing new in the fit.
        filled = np.where(gaps, np.nan, np.nan_to_num(new))
        # A counter has nothing new, and a constant column could not be standardised.
        varies = np.nanstd(filled, axis=0) > 0
        new = np.where(varies, new, self.sample.table)
        filled = np.where(varies, filled, self.sample.table)
        X = pd.DataFrame(new[np.searchsorted(self.distinct, self.copied)], *self.X.axes)
        return replace(self, X=X, sample=replace(self.sample, table=filled))


def prepare(
    X: Any, tasks: Any, groups: Any, transform: str | None, scale: bool | str
) -> Prepared:
    if issparse(X):
        raise TypeError("X cannot be a sparse matrix: pass X.toarray().")
    X = as_pandas(X)
    table = read_table(X, "pairwise", fitting=True)
    n = check_count(len(table), "The number of rows", least=FEWEST_ROWS)
    frame = pd.DataFrame(table, *(X.axes if isinstance(X, pd.DataFrame) else ()))
    codes, names = read_labels(tasks, "tasks", X, n)
    copied = originals(table, codes)
    distinct = np.unique(copied)
    check_count(len(distinct), "The number of distinct rows", least=FEWEST_ROWS)

    sums = find_sums(table[distinct], codes[distinct])
    named = _named(sums, frame.columns)
    frame = frame.drop(columns=named.total.dropna())
    values = transformed(frame.to_numpy(), transform, frame.columns)
    frame = pd.DataFrame(values, *frame.axes)

    labels = None if tasks is None else names[codes[distinct]].to_numpy()
    if groups is not None:
        groups = read_labels(groups, "groups", X, n)[0][distinct]
    rows = frame.iloc[distinct]
    match = tasks is not None and _units_differ(rows.to_numpy(), codes[distinct])
    sample = read_rows(rows, "pairwise", labels, groups, match_units=match, scale=scale)
    within = "" if tasks is None else " within tasks"
    check_usable(sample, np.arange(frame.shape[1]), within)
    layers = layers_of(sample.table, sample.tasks, sample.groups)
    return Prepared(frame, codes, copied, sample, layers, named)


def _units_differ(table: Array, tasks: Indices) -> bool:
    """Look past each task's extremes, or one wild row would flatten all its others."""
    by_task = pd.DataFrame(table).groupby(tasks)
    low = by_task.quantile(0.1, interpolation="higher").to_numpy()
    high = by_task.quantile(0.9, interpolation="lower").to_numpy()
    tamed = pd.DataFrame(table.clip(low[tasks], high[tasks])).groupby(tasks)
    factors = unit_factors(tamed.var().fillna(0).to_numpy(), tamed.count().to_numpy())
    return bool((factors != 1).any())


def _named(sums: list[Sum], names: pd.Index) -> pd.DataFrame:
    totals = [None if total is None else names[total] for total, _ in sums]
    parts = [names[positions].tolist() for _, positions in sums]
    return pd.DataFrame({"total": totals, "parts": parts}, dtype=object)
