"""Rows less their tasks' means, whether they are dense, sparse or have gaps."""

import numpy as np
from scipy.sparse import csc_array, issparse

from ..core.linalg import Array, Indices, Mask, dense
from ..core.operator import Matrix, Operator

BLUR = 1e-13  # times its mean: a constant column's spread, which is all round-off


def observed_entries(table: Matrix) -> Mask | None:
    """Return where the table is not NaN, or None if that is everywhere."""
    return ~np.isnan(table) if np.isnan(table.sum()) else None


def members_of(codes: Indices) -> list[Indices]:
    """Return the positions that hold each code."""
    return np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum()[:-1])


def membership(tasks: Indices, m: int | np.integer) -> Matrix:
    """Return the m x n matrix that sums the rows of each task."""
    ones, places = np.ones(len(tasks)), (tasks, np.arange(len(tasks)))
    return ones[None] if m == 1 else csc_array((ones, places), (m, len(tasks)))


def deviations(table: Matrix, tasks: Indices, means: Array) -> Operator:
    """Return table - means[tasks] in new memory, with a zero for each gap."""
    if not issparse(table):
        X = np.subtract(table, means[tasks] if len(means) > 1 else means, order="C")
        X[np.isnan(X)] = 0
        return Operator(X)
    members = membership(tasks, len(means))
    # A column with no zeros may be nearly constant, and an implicit centring would
    # lose its digits. Centring it outright fills nothing in.
    outright = means * (dense(members @ (table != 0)) == members.sum(axis=1)[:, None])
    stored = table - csc_array(members.T) @ csc_array(outright)
    return Operator(stored, (members.T, means - outright))


def standardised(
    table: Matrix, tasks: Indices, means: Array, spreads: Array
) -> Operator:
    """Return the deviations divided by their own task's spreads."""
    X = deviations(table, tasks, means)
    if not issparse(table):
        X.stored /= spreads[tasks] if len(spreads) > 1 else spreads
        return X
    places = X.stored.tocoo(copy=False)
    X.stored.data /= spreads[tasks[places.row], places.col]
    return Operator(X.stored, (X.left, X.right / spreads))


def task_counts(table: Matrix, tasks: Indices) -> Array:
    """Return each task's observed rows: one column, or one for each if gaps occur."""
    members, observed = membership(tasks, tasks.max() + 1), observed_entries(table)
    return members.sum(axis=1)[:, None] if observed is None else members @ observed


def task_means(table: Matrix, tasks: Indices) -> tuple[Array, Array]:
    """Return each task's means, and the overall ones, which fill any that it lacks."""
    members, counts = membership(tasks, tasks.max() + 1), task_counts(table, tasks)
    has_gaps = counts.sum() < len(tasks) * counts.shape[1]
    sums = dense(members @ (np.nan_to_num(table) if has_gaps else table))
    means = sums / np.maximum(counts, 1)
    # A second pass removes the first one's round-off.
    means += members @ deviations(table, tasks, means) / np.maximum(counts, 1)
    overall = (counts / np.maximum(counts.sum(axis=0), 1) * means).sum(axis=0)
    return np.where(counts > 0, means, overall), overall


def task_variances(table: Matrix, tasks: Indices, means: Array, centred: bool) -> Array:
    """Return each task's variances about its own means, or about zero."""
    X, members = deviations(table, tasks, means), membership(tasks, len(means))
    squares = dense(members @ X.stored**2) - members @ X.left**2 @ X.right**2
    variances = squares / np.maximum(task_counts(table, tasks) - centred, 1)
    return np.where(variances > (BLUR * means) ** 2, variances, 0)
