"""Rows less their tasks' means, whether they are dense, sparse or have gaps."""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csc_array, issparse

from ..core.linalg import Array, Indices, Mask, dense
from ..core.operator import Matrix, Operator

BLUR = 1e-13  # times its mean: a constant column's spread, which is all round-off


class Means(NamedTuple):
    """Each task's column means, and the overall ones, which fill any that it lacks."""

    by_task: Array
    overall: Array


def degrees_of_freedom(rows: Any, centred: bool) -> Any:
    """Return these counts of rows, less the one that centring spends."""
    return rows - 1 if centred else rows


def task_factors(sizes: Indices, centred: bool) -> Array:
    """Return each task's share of the rows over its divisor."""
    divisors = degrees_of_freedom(sizes, centred)
    useful = np.where(divisors > 0, sizes, 0)  # a fold may leave a task one row
    shares = useful / max(useful.sum(), 1)
    return shares / np.maximum(divisors, 1)


def observed_entries(table: Matrix) -> Mask | None:
    """Return where the table is not NaN, or None if that is everywhere."""
    return ~np.isnan(table) if np.isnan(table.sum()) else None


def members_of(codes: Indices) -> list[Indices]:
    """Return the positions that hold each code."""
    order = np.argsort(codes, kind="stable")
    ends = np.bincount(codes).cumsum()
    return np.split(order, ends[:-1])


def membership(tasks: Indices, m: int | np.integer) -> Matrix:
    """Return the m x n matrix that sums the rows of each task."""
    n = len(tasks)
    ones = np.ones(n)
    if m == 1:
        return ones[None]
    return csc_array((ones, (tasks, np.arange(n))), shape=(m, n))


def _by_row(values: Array, tasks: Indices) -> Array:
    """Return each row's task's values; those of a single task are left to broadcast."""
    return values[tasks] if len(values) > 1 else values


def deviations(table: Matrix, tasks: Indices, means: Array) -> Operator:
    """Return table - means[tasks] in new memory, with a zero for each gap."""
    if not issparse(table):
        X = np.subtract(table, _by_row(means, tasks), order="C")
        X[np.isnan(X)] = 0
        return Operator(X)
    members = membership(tasks, len(means))
    # A column with no zeros may be nearly constant, and an implicit centring would
    # lose its digits. Centring it outright fills nothing in.
    sizes = members.sum(axis=1)[:, None]
    is_full = dense(members @ (table != 0)) == sizes
    outright = np.where(is_full, means, 0)
    stored = table - csc_array(members.T) @ csc_array(outright)
    return Operator(stored, (members.T, means - outright))


def standardised(
    table: Matrix, tasks: Indices, means: Array, spreads: Array
) -> Operator:
    """Return the deviations divided by their own task's spreads."""
    X = deviations(table, tasks, means)
    if not issparse(table):
        X.stored /= _by_row(spreads, tasks)
        return X
    places = X.stored.tocoo(copy=False)
    X.stored.data /= spreads[tasks[places.row], places.col]
    return Operator(X.stored, (X.left, X.right / spreads))


def task_counts(table: Matrix, tasks: Indices) -> Array:
    """Return each task's observed rows: one column, or one for each if gaps occur."""
    members = membership(tasks, tasks.max() + 1)
    observed = observed_entries(table)
    if observed is None:
        return members.sum(axis=1)[:, None]
    return members @ observed


def task_means(table: Matrix, tasks: Indices) -> Means:
    """Return the means of the observed values."""
    members = membership(tasks, tasks.max() + 1)
    counts = task_counts(table, tasks)
    has_gaps = counts.sum() < len(tasks) * counts.shape[1]
    sums = dense(members @ (np.nan_to_num(table) if has_gaps else table))
    divisors = np.maximum(counts, 1)
    means = sums / divisors
    # A second pass removes the first one's round-off.
    means += members @ deviations(table, tasks, means) / divisors
    shares = counts / np.maximum(counts.sum(axis=0), 1)
    overall = (shares * means).sum(axis=0)
    return Means(np.where(counts > 0, means, overall), overall)


def task_variances(table: Matrix, tasks: Indices, means: Array, centred: bool) -> Array:
    """Return each task's variances about its own means, or about zero."""
    X = deviations(table, tasks, means)
    members = membership(tasks, len(means))
    squares = dense(members @ X.stored**2) - members @ X.left**2 @ X.right**2
    degrees = degrees_of_freedom(task_counts(table, tasks), centred)
    variances = squares / np.maximum(degrees, 1)
    round_off = (BLUR * means) ** 2
    return np.where(variances > round_off, variances, 0)
