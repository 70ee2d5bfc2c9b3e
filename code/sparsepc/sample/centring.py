"""Rows less their tasks' means, whether they are dense, sparse or have gaps."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, issparse

from ..solvers.linalg import Array, Indices, dense
from ..solvers.operator import Matrix, Operator

Mask = NDArray[np.bool_]


def observed_entries(table: Matrix) -> Mask | None:
    """Return where the table is not NaN, or None if that is everywhere."""
    return ~np.isnan(table) if np.isnan(table.sum()) else None


def _membership(tasks: Indices, m: int | np.integer) -> Matrix:
    """Return the m x n matrix that sums the rows of each task."""
    ones, places = np.ones(len(tasks)), (tasks, np.arange(len(tasks)))
    return ones[None] if m == 1 else csc_array((ones, places), (m, len(tasks)))


def deviations(table: Matrix, tasks: Indices, means: Array) -> Operator:
    """Return table - means[tasks] in new memory, with a zero for each gap."""
    if not issparse(table):
        X = means[tasks]
        np.subtract(table, X, out=X)
        X[np.isnan(X)] = 0
        return Operator(X)
    members = _membership(tasks, len(means))
    # A column with no zeros may be nearly constant, and an implicit centring would
    # lose its digits. Centring it outright fills nothing in.
    outright = means * (dense(members @ (table != 0)) == members.sum(axis=1)[:, None])
    stored = table - csc_array(members.T) @ csc_array(outright)
    return Operator(stored, (members.T, means - outright))


def task_means(table: Matrix, tasks: Indices) -> tuple[Array, Array]:
    """Return each task's means, and the overall ones, which fill any that it lacks."""
    members, observed = _membership(tasks, tasks.max() + 1), observed_entries(table)
    counts = members.sum(axis=1)[:, None] if observed is None else members @ observed
    means = np.zeros((len(counts), table.shape[1]))
    for _ in range(2):  # the second pass removes the first one's round-off
        means += members @ deviations(table, tasks, means) / np.maximum(counts, 1)
    overall = (counts / np.maximum(counts.sum(axis=0), 1) * means).sum(axis=0)
    return np.where(counts > 0, means, overall), overall


def task_squares(X: Operator, tasks: Indices) -> Array:
    """Return each task's column sums of squares, for rows centred within tasks."""
    members = _membership(tasks, tasks.max() + 1)
    return dense(members @ X.stored**2) - members @ X.left**2 @ X.right**2
