"""From rows in tasks, or from their covariances, to one pooled covariance."""

from collections.abc import Sequence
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
    deviations,
    membership,
    observed_entries,
    standardised,
    task_means,
    task_variances,
)
from .scores import UNLIMITED, scores_about

FEWEST_UNITS = 8
# A pair is thin if seen in under ten rows and a quarter of all, or in under a tenth
# as many as the median pair.
FEWEST_PAIRS, LEAST_SHARE, THIN = 10, 0.25, 0.1
NARROW = 200  # up to this many columns, working with every pair costs little


@dataclass(eq=False, kw_only=True)
class Sample:
    """Data that have been centred, scaled and pooled.

    `covariance` averages the tasks' covariances in proportion to their sizes. Each
    has divisor n - 1, or n if the means are known to be zero. `mean`, `task_means`
    and `spread` are what was subtracted from the columns, and what divided them.
    `task_spreads` repeats `spread` for each task, unless `scale` is "task", or
    `task_units` says by task and column how many times larger the units are.
    `resampled` names the pieces that count as independent.
    """

    labels: Any = None
    task_labels: Any = ()
    sizes: Any = None
    centre: bool = True
    scale: bool | str = False
    task_units: Array | None = None

    def _standardise(self, variances: Array, blur: Array | float) -> Array:
        """Choose the spreads, and return each column's multiplier."""
        varies = variances > blur
        self.spread = np.sqrt(np.where(varies & bool(self.scale), variances, 1))
        self.task_spreads = np.broadcast_to(self.spread, (len(self.sizes), len(varies)))
        if self.task_units is not None:
            self.task_spreads = self.spread * self.task_units[: len(self.sizes)]
        return varies / self.spread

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
        n, p = self.table.shape
        self.tasks = np.zeros(n, np.intp) if self.tasks is None else self.tasks
        self.sizes = np.bincount(self.tasks)
        self.observed = observed_entries(self.table)
        ungrouped = "tasks" if len(self.sizes) >= FEWEST_UNITS else "rows"
        self.resampled = ungrouped if self.groups is None else "groups"
        self.task_means, self.mean = np.zeros((len(self.sizes), p)), np.zeros(p)
        if self.centre:
            self.task_means, self.mean = task_means(self.table, self.tasks)
        weights = np.sqrt(_task_factors(self.sizes, self.centre))[self.tasks]
        rows = self.table, self.tasks, self.task_means
        if self.task_units is None:
            X = deviations(*rows).weighted(weights)
        else:
            X = standardised(*rows, self.task_units[: len(self.sizes)]).weighted(
                weights
            )
        if self.filled is None:
            self.filled = self.observed is not None and _has_few_gaps(self.observed)
        seen = _own_coverage(self.observed, self.tasks, self.centre)
        variances = X.variances / seen
        blur = (BLUR * np.abs(self.task_means).max(axis=0)) ** 2
        factors = self._standardise(variances, blur)
        if self.scale == "task":
            self._standardise_tasks(task_variances(*rows, self.centre))
            X = standardised(*rows, self.task_spreads).weighted(weights)
            factors = np.sign(factors)
        self.X = X.T.weighted(factors / np.sqrt(seen) if self.filled else factors).T
        self.covariance: Covariance = self.X
        if self.observed is not None and not self.filled:
            self.coverage, self.thin = _coverage(self.observed, self.tasks, self.centre)
            self.covariance = MatrixCovariance(self.X.matrix() / self.coverage)

    @property
    def pairwise(self) -> bool:
        return self.observed is not None and not self.filled

    def filled_in(self) -> Operator:
        """Return rows that have the covariance, or nearly so if it is of pairs."""
        return replace(self, filled=True).X if self.pairwise else self.X

    def units(self, fewest_rows: int = 3) -> Indices:
        """Return a code for each row, shared by the rows that must stay together."""
        if (n := len(self.tasks)) < fewest_rows:
            raise ValueError(f"Resampling needs {fewest_rows} rows; n_samples = {n}.")
        if self.groups is not None and not self.groups.any():
            raise ValueError("Choosing the sparsity needs at least two groups.")
        codes = {"rows": np.arange(n), "tasks": self.tasks, "groups": self.groups}
        return np.asarray(codes[self.resampled])

    def among(self, variables: Indices) -> Self:
        if len(variables) == len(self.mean):
            return self
        units = self._units_among(variables)
        return replace(self, table=self.table[:, variables], task_units=units)

    @cached_property
    def limits(self) -> Array:
        """The least and the greatest value of each column, as two rows."""
        if issparse(self.table):
            return np.vstack([dense(self.table.min(0)), dense(self.table.max(0))])
        return np.array([np.fmin.reduce(self.table), np.fmax.reduce(self.table)])

    def standardised(self) -> Array:
        """Return dense rows less their means and over their spreads, gaps and all."""
        return (self.table - self.task_means[self.tasks]) / self.task_spreads[
            self.tasks
        ]

    def scores(self, V: Array, table: Any = None, tasks: Any = None) -> Array:
        """Return the scores of this sample's rows, or of others from the same tasks."""
        rows = (self.table, self.tasks) if table is None else (table, tasks)
        return scores_about(*rows, self.task_means, self.task_spreads, V, self.limits)

    def subset(self, rows: Indices | Mask) -> Self:
        """Return a sample of these rows, which owes nothing to the others."""
        table, tasks = self.table[rows], self.tasks[rows]
        return replace(self, table=table, tasks=tasks, groups=None)

    def held_out(self, table: Matrix, tasks: Indices) -> Covariance:
        """Return other rows' covariance about this sample's means, in its units."""
        shape = tasks.max() + 1, len(self.mean)
        means = np.full(shape, np.nan if self.centre else 0.0)
        spreads = np.full(shape, np.nan if self.scale == "task" else self.spread)
        seen = np.flatnonzero(self.sizes[: len(means)])
        means[seen], spreads[seen] = self.task_means[seen], self.task_spreads[seen]
        if self.task_units is not None:
            spreads = self.spread * self.task_units[: len(means)]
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
        factors = np.sqrt(shares)[:, None] * (own > 0) / self.task_spreads
        pairs = zip(factors, self.matrices, strict=True)
        S: Any = sum(np.asarray(S, dtype=float) * np.outer(f, f) for f, S in pairs)
        self.covariance = MatrixCovariance((S + S.T) / 2)
        self.task_means, self.mean = np.empty((0, len(S))), np.zeros(len(S))
        self.resampled = "tasks" if len(shares) >= FEWEST_UNITS else "gaussian"
        self.limits = UNLIMITED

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
        means = np.where(np.isnan(means), task_means(table, tasks)[0], means)
    if np.isnan(spreads).any():
        own = np.sqrt(task_variances(table, tasks, means, centred=True))
        spreads = np.where(np.isnan(spreads), np.where(own > 0, own, np.inf), spreads)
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
    if (observed := observed_entries(table)) is None:
        return X
    if filled:
        return X.T.weighted(_own_coverage(observed, 0 * tasks, False) ** -0.5).T
    return MatrixCovariance(X.matrix() / _coverage(observed, 0 * tasks, False)[0])


def _task_factors(sizes: Indices, centred: bool) -> Array:
    """Return each task's share of the rows over its divisor."""
    divisors = sizes - centred
    useful = np.where(divisors > 0, sizes, 0)  # a fold may leave a task one row
    return useful / max(useful.sum(), 1) / np.maximum(divisors, 1)


def _has_few_gaps(observed: Mask) -> bool:
    """Say whether the table is wide, and filling shrinks less than chance moves.

    Filling a share q of two columns shrinks their correlation by at most q / (1 - q),
    and chance moves a small one by about 1 / sqrt(n).
    """
    n, p = observed.shape
    return bool(p > NARROW and (~observed).mean(axis=0).max() <= n**-0.5)


def _own_coverage(observed: Mask | None, tasks: Indices, centred: bool) -> Any:
    """Return the factor by which gaps shrink each variance."""
    if observed is None:
        return 1.0
    counts = membership(tasks, tasks.max() + 1) @ observed
    factors = _task_factors(np.bincount(tasks), centred)
    return (factors @ (counts - centred).clip(0)).clip(1e-12)


def _coverage(observed: Mask, tasks: Indices, centred: bool) -> tuple[Array, Mask]:
    """Return the factor by which gaps shrink each entry of X'X, and the thin pairs.

    Undoing that shrinkage for a pair seen in a few rows would give an accident the
    weight of evidence. So a thin pair's factor is raised, which leaves it near zero.
    """
    (n, p), factors = observed.shape, _task_factors(np.bincount(tasks), centred)
    coverage = np.zeros((p, p))
    for task in np.flatnonzero(factors):
        seen = observed[tasks == task].astype(np.float32)
        both = (seen.T @ seen).astype(float)
        if centred:  # each mean comes from its own column's observed rows
            share = 1 / np.maximum(both.diagonal(), 1)
            both *= 1 - (share[:, None] + share) + both * np.outer(share, share)
        coverage += factors[task] * both
    least = max(min(FEWEST_PAIRS / n, LEAST_SHARE), THIN * np.median(coverage))
    least = np.where(np.eye(p, dtype=bool), 1e-12, least)
    return np.maximum(coverage, least), np.triu(coverage < least, 1)
