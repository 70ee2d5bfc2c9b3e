"""From rows in tasks, or from their covariances, to one pooled covariance."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.sparse import issparse

from ..core.covariance import Covariance, MatrixCovariance
from ..core.linalg import Array, Indices, Mask, dense, submatrix
from ..core.operator import Matrix, Operator
from .centring import (
    BLUR,
    Means,
    degrees_of_freedom,
    deviations,
    observed_entries,
    standardised,
    task_factors,
    task_means,
    task_variances,
)
from .coverage import has_few_gaps, own_coverage, pair_coverage
from .scores import UNLIMITED, scores_about

FEWEST_UNITS = 8


@dataclass(eq=False, kw_only=True)
class Sample:
    """Data that have been centred, scaled and pooled.

    `covariance` averages the tasks' covariances in proportion to their sizes. Each
    has divisor n - 1, or n if the means are known to be zero. `mean`, `task_means`
    and `spread` are what was subtracted from the columns, and what divided them.
    `task_spreads` repeats `spread` for each task, unless `scale` is "task", or
    `task_units` says by task and column how many times larger the units are.
    `resampled` names the pieces that count as independent.

    A sample never changes once it is made, so several may share their arrays.
    """

    labels: Any = None
    task_labels: Any = ()
    sizes: Any = None
    centre: bool = True
    scale: bool | str = False
    task_units: Array | None = None

    @property
    def degrees(self) -> int:
        """The number of rows, less one for each task if it is centred."""
        return int(degrees_of_freedom(self.sizes, self.centre).sum())

    def _standardise(self, variances: Array, blur: Array | float) -> Array:
        """Choose the spreads, and return each column's multiplier."""
        m = len(self.sizes)
        p = len(variances)
        varies = variances > blur
        self.spread = np.ones(p)
        if self.scale:
            self.spread = np.sqrt(np.where(varies, variances, 1))
        self.task_spreads = np.broadcast_to(self.spread, (m, p))
        if self.task_units is not None:
            self.task_spreads = self.spread * self.task_units[:m]
        return np.where(varies, 1 / self.spread, 0)

    def _units_among(self, variables: Indices) -> Array | None:
        return None if self.task_units is None else self.task_units[:, variables]

    def _standardise_tasks(self, variances: Array) -> None:
        """Give each task its own spreads, wherever it varies."""
        self.task_spreads = np.where(variances > 0, np.sqrt(variances), self.spread)


@dataclass(eq=False)
class RowSample(Sample):
    """A table, in which NaN marks a gap, with a task's and a group's code for each row.

    `X` holds the rows weighted so that the covariance is X'X, divided by `coverage`
    if there are gaps. If those are `filled`, each stands at its column's mean, and
    the column is stretched back to its observed variance. No p x p matrix is then
    needed. By default that is done if the gaps are few and the table is wide.
    """

    table: Matrix
    tasks: Any = None
    groups: Indices | None = None
    filled: bool | None = None

    def __post_init__(self) -> None:
        if self.tasks is None:
            self.tasks = np.zeros(self.table.shape[0], np.intp)
        self.sizes = np.bincount(self.tasks)
        self.observed = observed_entries(self.table)
        if self.filled is None:
            self.filled = self.observed is not None and has_few_gaps(self.observed)
        self.task_means, self.mean = self._means()
        self.X = self._scaled_rows()
        self.covariance: Covariance = self.X
        if self.observed is not None and not self.filled:
            pairs = pair_coverage(self.observed, self.tasks, self.centre)
            self.coverage = pairs.factors
            self.thin = pairs.thin
            self.covariance = MatrixCovariance(self.X.matrix() / self.coverage)

    def _means(self) -> Means:
        if self.centre:
            return task_means(self.table, self.tasks)
        p = self.table.shape[1]
        return Means(np.zeros((len(self.sizes), p)), np.zeros(p))

    def _pooled_rows(self, units: Array | None) -> Operator:
        """Return the deviations, over any `units`, weighted so that X'X pools them."""
        if units is None:
            X = deviations(self.table, self.tasks, self.task_means)
        else:
            units = units[: len(self.sizes)]
            X = standardised(self.table, self.tasks, self.task_means, units)
        weights = np.sqrt(task_factors(self.sizes, self.centre))
        return X.weighted(weights[self.tasks])

    def _scaled_rows(self) -> Operator:
        """Choose the spreads, and return the pooled rows in those units."""
        X = self._pooled_rows(self.task_units)
        seen = own_coverage(self.observed, self.tasks, self.centre)
        blur = (BLUR * np.abs(self.task_means).max(axis=0)) ** 2
        multipliers = self._standardise(X.variances / seen, blur)
        if self.scale == "task":
            own = task_variances(self.table, self.tasks, self.task_means, self.centre)
            self._standardise_tasks(own)
            X = self._pooled_rows(self.task_spreads)
            multipliers = np.sign(multipliers)  # only constant columns are left to zero
        if self.filled:
            multipliers = multipliers / np.sqrt(seen)
        return X.T.weighted(multipliers).T

    @property
    def resampled(self) -> str:
        if self.groups is not None:
            return "groups"
        return "tasks" if len(self.sizes) >= FEWEST_UNITS else "rows"

    @property
    def pairwise(self) -> bool:
        return self.observed is not None and not self.filled

    def filled_in(self) -> Operator:
        """Return rows that have the covariance, or nearly so if it is of pairs."""
        return replace(self, filled=True).X if self.pairwise else self.X

    def units(self, fewest_rows: int = 3) -> Indices:
        """Return a code for each row, shared by the rows that must stay together."""
        n = len(self.tasks)
        if n < fewest_rows:
            raise ValueError(f"Resampling needs {fewest_rows} rows; n_samples = {n}.")
        if self.groups is not None and not self.groups.any():
            raise ValueError("Choosing the sparsity needs at least two groups.")
        codes = {"rows": np.arange(n), "tasks": self.tasks, "groups": self.groups}
        return np.asarray(codes[self.resampled])

    def with_groups(self, groups: Indices) -> Self:
        """Return the same rows in these groups, which are numbered afresh."""
        grouped = copy(self)  # groups change nothing that was computed
        grouped.groups = np.unique(groups, return_inverse=True)[1]
        return grouped

    def among(self, variables: Indices) -> Self:
        if len(variables) == len(self.mean):
            return self
        units = self._units_among(variables)
        return replace(self, table=self.table[:, variables], task_units=units)

    def reordered(self, order: Indices) -> Self:
        """Return the sample with its columns, and their labels, in this order."""
        labels = None if self.labels is None else self.labels[order]
        units = self._units_among(order)
        table = self.table[:, order]
        return replace(self, table=table, labels=labels, task_units=units)

    @cached_property
    def limits(self) -> Array:
        """The least and the greatest value of each column, as two rows."""
        if issparse(self.table):
            return np.vstack([dense(self.table.min(0)), dense(self.table.max(0))])
        return np.array([np.fmin.reduce(self.table), np.fmax.reduce(self.table)])

    def standardised(self) -> Array:
        """Return dense rows less their means and over their spreads, gaps and all."""
        centred = self.table - self.task_means[self.tasks]
        return centred / self.task_spreads[self.tasks]

    def scores(self, V: Array, table: Any = None, tasks: Any = None) -> Array:
        """Return the scores of this sample's rows, or of others from the same tasks."""
        if table is None:
            table = self.table
            tasks = self.tasks
        return scores_about(
            table, tasks, self.task_means, self.task_spreads, V, self.limits
        )

    def subset(self, rows: Indices | Mask) -> Self:
        """Return a sample of these rows, which owes nothing to the others."""
        table = self.table[rows]
        return replace(self, table=table, tasks=self.tasks[rows], groups=None)

    def held_out(self, table: Matrix, tasks: Indices) -> Covariance:
        """Return other rows' covariance about this sample's means, in its units."""
        m = tasks.max() + 1
        shape = (m, len(self.mean))
        # NaN marks what must be measured on the rows of a task that is new.
        means = np.full(shape, np.nan if self.centre else 0.0)
        spreads = np.full(shape, np.nan if self.scale == "task" else self.spread)
        known = np.flatnonzero(self.sizes[:m])
        means[known] = self.task_means[known]
        spreads[known] = self.task_spreads[known]
        if self.task_units is not None:
            spreads = self.spread * self.task_units[:m]
        means, spreads = own_where_unknown(table, tasks, means, spreads)
        return covariance_about(table, tasks, means, spreads, self.filled)


@dataclass(eq=False)
class CovarianceSample(Sample):
    """Each task's covariance and number of rows. The means are taken to be zero."""

    matrices: Sequence[Any]

    def __post_init__(self) -> None:
        shares = self.sizes / self.sizes.sum()
        own = np.array([np.diagonal(matrix) for matrix in self.matrices], dtype=float)
        own[own <= 1e-28 * own.max(axis=1, keepdims=True)] = 0  # round-off
        units = 1 if self.task_units is None else self.task_units
        self._standardise(shares @ (own / units**2), 0)
        if self.scale == "task":
            self._standardise_tasks(own)
        self.covariance = MatrixCovariance(self._pooled(shares, varies=own > 0))
        p = own.shape[1]
        self.task_means = np.empty((0, p))
        self.mean = np.zeros(p)
        self.resampled = "tasks" if len(shares) >= FEWEST_UNITS else "gaussian"
        self.limits = UNLIMITED

    def _pooled(self, shares: Array, varies: Mask) -> Array:
        """Return the weighted mean of the tasks' covariances, in the chosen units."""
        multipliers = np.where(varies, np.sqrt(shares)[:, None] / self.task_spreads, 0)
        S: Any = sum(
            np.asarray(matrix, dtype=float) * np.outer(f, f)
            for f, matrix in zip(multipliers, self.matrices, strict=True)
        )
        return (S + S.T) / 2

    def among(self, variables: Indices) -> Self:
        if len(variables) == len(self.mean):
            return self
        parts = [submatrix(np.asarray(S), variables) for S in self.matrices]
        return replace(self, matrices=parts, task_units=self._units_among(variables))


AnySample = RowSample | CovarianceSample


def own_where_unknown(
    table: Matrix, tasks: Indices, means: Array, spreads: Array
) -> tuple[Array, Array]:
    """Put a task's own mean or spread in the place of each NaN."""
    if np.isnan(means).any():
        means = np.where(np.isnan(means), task_means(table, tasks).by_task, means)
    if np.isnan(spreads).any():
        own = np.sqrt(task_variances(table, tasks, means, centred=True))
        own = np.where(own > 0, own, np.inf)  # so a constant column counts for nothing
        spreads = np.where(np.isnan(spreads), own, spreads)
    return means, spreads


def covariance_about(
    table: Matrix,
    tasks: Indices,
    means: Array,
    spreads: Array,
    filled: bool | None = False,
) -> Covariance:
    """Return a multiple of the covariance about these means, in these units."""
    X = standardised(table, tasks, means, spreads)
    observed = observed_entries(table)
    if observed is None:
        return X
    one_task = np.zeros_like(tasks)
    if filled:
        seen = np.asarray(own_coverage(observed, one_task, centred=False))
        return X.T.weighted(seen**-0.5).T
    coverage = pair_coverage(observed, one_task, centred=False).factors
    return MatrixCovariance(X.matrix() / coverage)
