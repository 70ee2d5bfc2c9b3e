"""The one way in: users' rows or covariances become a `Sample`, or are refused."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..core.checks import warn_if_covariance
from ..core.covariance import checked_covariance
from ..core.frames import as_pandas
from ..core.linalg import Array, Indices, dense
from ..core.messages import StructureWarning, listing, warn
from ..core.operator import Matrix
from ..core.settings import check_count
from .centring import task_counts, task_variances
from .pooling import AnySample, CovarianceSample, RowSample
from .tables import check_same_columns, read_labels, read_table
from .units import in_one_unit, unit_factors


def read_rows(
    X: Any,
    missing: str | None,
    tasks: Any = None,
    groups: Any = None,
    name: str = "X",
    match_units: bool = True,
    **options: Any,
) -> RowSample:
    """Check and pool a table; the options are `centre` and `scale`."""
    X = as_pandas(X)
    table = read_table(X, missing, fitting=True, name=name)
    n = table.shape[0]
    labels = X.columns if isinstance(X, pd.DataFrame) else None
    codes, names = read_labels(tasks, "tasks", X, n)
    lone = names[np.bincount(codes) < 2]
    if len(lone):
        raise ValueError(f"Each task needs two rows; these have one: {listing(lone)}.")
    warn_if_covariance(table)
    _warn_of_totals(table, name)
    blocks = None if groups is None else read_labels(groups, "groups", X, n).codes

    sample = RowSample(
        table, codes, blocks, labels=labels, task_labels=names, **options
    )
    if len(names) == 1 or sample.scale == "task":
        return sample
    variances = task_variances(table, codes, sample.task_means, sample.centre)
    factors = unit_factors(variances, task_counts(table, codes))
    return in_one_unit(sample, factors, names, match_units)


def read_covariances(
    matrices: Sequence[Any],
    sizes: Sequence[int],
    missing: str,
    match_units: bool = True,
    **options: Any,
) -> CovarianceSample:
    """Check and pool covariances, one at a time, so that they may be memory-mapped."""
    if len(matrices) != len(sizes) or not len(sizes):
        raise ValueError(
            f"There are {len(matrices)} covariances and {len(sizes)} sizes; each task "
            "needs one of each."
        )
    counts = np.array([check_count(n, "Each task's size", least=2) for n in sizes])
    matrices = [as_pandas(S) for S in matrices]
    named = (S.columns.unique() for S in matrices if isinstance(S, pd.DataFrame))
    labels = next(named, None)
    variances = []
    for task, matrix in enumerate(matrices):
        name = f"covariance {task}" if len(matrices) > 1 else "S"
        variances.append(_checked_variances(matrix, name, labels, missing))
        if len(variances[task]) != len(variances[0]):
            raise ValueError(
                f"Covariance {task} has {len(variances[task])} columns, but the first "
                f"has {len(variances[0])}."
            )
    sample = CovarianceSample(matrices, sizes=counts, labels=labels, **options)
    if sample.scale == "task":
        return sample
    factors = unit_factors(np.array(variances), counts[:, None])
    return in_one_unit(sample, factors, range(len(counts)), match_units)


def check_usable(sample: AnySample, among: Indices, of: str = "") -> None:
    """Refuse or flag what is wrong with the variables that may be selected."""
    variances = sample.covariance.variances[among]
    labels = among if sample.labels is None else sample.labels[among]
    if isinstance(sample, RowSample):
        check_gaps(sample, among)
    if not variances.any():
        raise ValueError(
            f"Every column{of} is constant: there is no variance to explain."
        )
    flat = labels[variances == 0]
    if sample.scale and len(flat):
        raise ValueError(
            f"For scale={sample.scale!r}, drop the constant columns{of}: "
            f"{listing(flat)}."
        )


def check_gaps(sample: RowSample, among: Indices) -> None:
    """Refuse columns that are seldom observed, and flag pairs that are."""
    if sample.observed is None:
        return
    labels = among if sample.labels is None else sample.labels[among]
    counts = sample.observed.sum(axis=0)[among]
    unseen = labels[counts < 2]
    if len(unseen):
        raise ValueError(
            f"These columns have fewer than two observed values: {listing(unseen)}."
        )
    if not sample.pairwise:
        return
    pairs = np.argwhere(sample.thin[np.ix_(among, among)])
    if len(pairs):
        example = labels[pairs[0]]
        warn(
            f"{len(pairs)} pair(s) of columns, such as {listing(example)}, "
            "share too few observed rows, so their covariance is shrunk.",
            StructureWarning,
            code="thin_pairs",
            count=len(pairs),
            example=list(example),
        )


def _checked_variances(matrix: Any, name: str, labels: Any, missing: str) -> Array:
    if isinstance(matrix, pd.DataFrame):
        check_same_columns(labels, matrix.columns, f"columns of {name}")
        if set(matrix.index) == set(labels):
            check_same_columns(labels, matrix.index, f"rows of {name}")
    S = checked_covariance(matrix, name).S
    if (S.diagonal() < 0).any():
        raise ValueError(f"The diagonal of {name} has a negative variance.")
    spread = np.sqrt(S.diagonal())
    # There is room for rounded entries, and for a constant column's round-off.
    excess = np.abs(S) - np.outer(spread, 1.01 * spread) - 1e-14 * spread.max() ** 2
    if missing == "error" and excess.max() > 0:
        i, j = np.unravel_index(excess.argmax(), S.shape)
        raise ValueError(
            f"Entry ({i}, {j}) of {name} implies a correlation beyond 1. If the "
            "matrix comes from observed pairs, set missing='pairwise'."
        )
    return spread**2


def _warn_of_totals(table: Matrix, name: str) -> None:
    """A spreadsheet's row of totals would dominate every component."""
    last = dense(table[-1:])[0]
    if table.shape[0] <= 4 or not last.all():
        return
    if np.allclose(table.sum(axis=0), 2 * last, rtol=5e-5, atol=0):
        advice = "If it holds totals, drop it."
        warn(
            f"The last row of {name} is the sum of the others. {advice}",
            code="totals_row",
            name=name,
        )
