"""From the caller's table to the rows and columns that are examined."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from ..sample.dependence import runs, with_groups
from ..sample.layers import Layer, layers_of
from ..sample.pooling import RowSample
from ..sample.reading import check_usable, read_rows
from ..sample.repeats import originals
from ..sample.tables import as_pandas, read_labels, read_table
from ..solvers.linalg import Indices
from ..solvers.settings import check_count
from .skew import transformed
from .sums import Sum, find_sums

FEWEST_ROWS = 10


@dataclass(frozen=True, eq=False)
class Prepared:
    """`X` and `tasks` hold every row, and `sample` and `layers` the `distinct` ones."""

    X: pd.DataFrame
    tasks: Indices
    distinct: Indices
    sample: RowSample
    layers: list[Layer]
    sums: pd.DataFrame

    @property
    def dependence(self) -> str:
        if self.sample.groups is not None:
            return "groups"
        return "order" if self.layers[0].ordered else "none"

    @property
    def resampled(self) -> str:
        by_rows = self.sample.resampled == "rows"
        return (
            "runs" if by_rows and self.dependence == "order" else self.sample.resampled
        )

    @property
    def fixed_sums(self) -> list[Indices]:
        fixed = self.sums.parts[self.sums.total.isna()]
        return [self.X.columns.get_indexer(parts) for parts in fixed]

    def to_resample(self) -> RowSample:
        """Return the sample, with the groups that folds and halves must keep whole."""
        if self.resampled == "runs":
            return with_groups(self.sample, runs(self.sample.tasks))
        return self.sample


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
    distinct = np.unique(originals(table, codes))
    check_count(len(distinct), "The number of distinct rows", least=FEWEST_ROWS)

    sums = find_sums(table[distinct])
    named = _named(sums, frame.columns)
    frame = frame.drop(columns=named.total.dropna())
    values = transformed(frame.to_numpy(), transform, frame.columns)
    frame = pd.DataFrame(values, *frame.axes)

    labels = None if tasks is None else names[codes[distinct]].to_numpy()
    if groups is not None:
        groups = read_labels(groups, "groups", X, n)[0][distinct]
    sample = read_rows(frame.iloc[distinct], "pairwise", labels, groups, scale=scale)
    check_usable(sample, np.arange(frame.shape[1]))
    layers = layers_of(sample.table, sample.tasks, sample.groups)
    return Prepared(frame, codes, distinct, sample, layers, named)


def _named(sums: list[Sum], names: pd.Index) -> pd.DataFrame:
    totals = [None if total is None else names[total] for total, _ in sums]
    parts = [names[positions].tolist() for _, positions in sums]
    return pd.DataFrame({"total": totals, "parts": parts}, dtype=object)
