"""How far a novel task should trust its own covariance, and how far the pool's.

The blend w S + (1 - w) P has its least expected squared error at w = 1 - e / d, where
e is the expected squared error of S, and d its expected squared distance from P.
"""

from dataclasses import dataclass, replace

import numpy as np

from .sample.noise import noise_maxima
from .sample.pooling import AnySample, RowSample
from .solvers.covariance import MatrixCovariance
from .solvers.linalg import Array, Indices, strips, submatrix
from .solvers.messages import StructureWarning, warn

# A ratio of two sums over all pairs of columns is known well enough from this many.
MOST_COLUMNS, MOST_TASKS = 300, 50


def squared_error(sample: RowSample) -> float:
    """Estimate e from the scatter of one task's rows or groups; NaN if they are few."""
    groups, (n, p), total = sample.groups, sample.X.shape, sample.X.covariance()
    units = n if groups is None else len(np.unique(groups))
    if units < 2 or n < 2 + sample.centre:
        return np.nan
    if groups is None or units == n:
        squares = (sample.X.T.part(run).dense() ** 2 for run in strips(n, p))
        scatter = sum(part @ part.T for part in squares) - total**2 / n
    else:
        members = (np.flatnonzero(groups == group) for group in np.unique(groups))
        parts = (sample.X.T.part(rows).dense() for rows in members)
        scatter = sum((A @ A.T - A.shape[1] / n * total) ** 2 for A in parts)
    if sample.observed is not None:
        scatter /= sample.coverage**2
    if sample.scale:  # the variances are then 1, with no error
        np.fill_diagonal(scatter, 0)
    # These factors remove the bias, exactly so for independent Gaussian rows.
    unbiased = units / (units - 1) * (n - 1) / (n - 1 - sample.centre)
    return float(scatter.sum() * unbiased)


@dataclass(frozen=True)
class Pool:
    """The pooled covariance P, its rows, and how many of a group's rows equal it."""

    P: Array
    rows: int
    worth: float | None = None

    def among(self, variables: Indices) -> "Pool":
        return replace(self, P=submatrix(self.P, variables))

    def weigh(self, sample: RowSample) -> tuple[float, float]:
        """Return a novel task's weight w, and its squared error e."""
        n, error = len(sample.tasks), squared_error(sample)
        distance = ((sample.covariance.covariance() - self.P) ** 2).sum()
        least = n / (n + self.rows)  # what it would get by joining the pool
        if not np.isnan(error):
            return float(1 - error / max(distance, error / (1 - least), 1e-300)), error
        if self.worth is None:
            warn(
                "Two rows, or one group, cannot show their own noise, and the fit had "
                "no groups from which to learn it. They get only their share of the "
                "pool. Add rows, or label independent runs as separate groups.",
                StructureWarning,
            )
        weight = least if self.worth is None else max(n / (n + self.worth), least)
        return weight, (1 - weight) * distance

    def blended(self, sample: RowSample, weight: float) -> MatrixCovariance:
        S = sample.covariance.covariance()
        return MatrixCovariance(weight * S + (1 - weight) * self.P)


def pool_of(sample: AnySample) -> Pool:
    pool = Pool(sample.covariance.covariance(), int(sample.sizes.sum()))
    if not isinstance(sample, RowSample) or sample.groups is None:
        return pool
    columns = np.arange(len(pool.P))[:: 1 + len(pool.P) // MOST_COLUMNS]
    return replace(pool, worth=_worth(sample.among(columns), sample.groups))


def _worth(sample: RowSample, groups: Indices) -> float | None:
    """Return the rows at which a known task's noise equals its true distance."""
    P, noise, difference = sample.covariance.covariance(), [], []
    for task in np.argsort(-sample.sizes, kind="stable")[:MOST_TASKS]:
        rows = sample.tasks == task
        own = replace(sample, table=sample.table[rows], tasks=None, groups=groups[rows])
        if rows.all() or np.isnan(error := squared_error(own)):
            continue
        # Dividing by the others' share takes the task out of the pool.
        apart = (own.covariance.covariance() - P) / (1 - rows.mean())
        noise.append(error * rows.sum())
        difference.append((apart**2).sum() - error)
    return sum(noise) / max(sum(difference), 1e-300) if noise else None


def noise_level(sample: RowSample, error: float, rng: np.random.Generator) -> float:
    """Return the largest error that the rows suggest, scaled up to their true error."""
    rows = replace(sample, groups=None)
    if not (independent := squared_error(rows)) > 0:
        return 0.0
    level = np.median(noise_maxima(rows, rng).max(axis=1))
    return float(level * np.sqrt(error / independent))
