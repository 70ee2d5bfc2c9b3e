"""How far a new task should trust its own covariance, and how far the pool's.

The blend w S + (1 - w) P has its least expected squared error at w = 1 - e / d, where
e is the expected squared error of S, and d its expected squared distance from P.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..core.covariance import MatrixCovariance
from ..core.linalg import Array, Indices, submatrix
from ..core.messages import StructureWarning, warn
from ..sample.centring import degrees_of_freedom, members_of, task_counts
from ..sample.pooling import AnySample, CovarianceSample, RowSample
from ..sample.units import in_one_unit, unit_factors
from ..tuning.noise import noise_maxima

# Independent units can be merged without bias, which bounds the work on many of them.
FEWEST_MERGED = 32
MOST_MERGED = 2000
MOST_ENTRIES = 1e8
# A ratio of two sums over all pairs of columns is known well enough from this many.
MOST_COLUMNS = 300
MOST_TASKS = 50


def _codes(sample: RowSample) -> Indices:
    """Number the groups, or else the rows, from zero."""
    given = np.arange(len(sample.tasks)) if sample.groups is None else sample.groups
    return np.unique(given, return_inverse=True)[1]


def _count_units(sample: RowSample) -> int:
    return int(_codes(sample).max()) + 1


def _contribution(sample: RowSample, rows: Indices | slice, P: Array) -> Array:
    """Return what these rows add to the sample's covariance."""
    C = sample.X.T.part(rows).T.matrix()
    if sample.pairwise:
        C = C / sample.coverage
    if not sample.scale:
        return C
    # A unit that adds to two variances takes that much from their correlation.
    added = C.diagonal()
    return C - P * (added + added[:, None]) / 2


def squared_error(sample: RowSample, P: Array) -> float:
    """Estimate e from the scatter of one task's rows or groups; NaN if they are few."""
    n, p = sample.X.shape
    most = int(np.clip(MOST_ENTRIES / p**2, FEWEST_MERGED, MOST_MERGED))
    units = members_of(_codes(sample) % most)
    degrees = degrees_of_freedom(n, sample.centre)
    if len(units) < 2 or degrees < 2:
        return np.nan
    total = _contribution(sample, slice(None), P)
    shares = np.array([len(unit) / n for unit in units])
    scatter = 0.0
    for unit, share in zip(units, shares, strict=True):
        scatter += ((_contribution(sample, unit, P) - share * total) ** 2).sum()
    # These factors remove the bias, exactly so for independent Gaussian rows.
    return float(scatter / (1 - shares @ shares) * (n - 1) / (degrees - 1))


@dataclass(frozen=True)
class Pool:
    """The pooled covariance P, and the number of rows or groups behind it.

    `one_group` is the weight that a single group deserves among the known tasks.
    """

    P: Array
    units: int
    one_group: float | None = None

    def among(self, variables: Indices) -> "Pool":
        return replace(self, P=submatrix(self.P, variables))

    def weigh(self, sample: RowSample) -> tuple[float, float]:
        """Return a new task's proportion w, and its squared error e."""
        units = _count_units(sample)
        error = squared_error(sample, self.P)
        distance = ((sample.covariance.matrix() - self.P) ** 2).sum()
        least = float(units / (units + self.units))  # as if it joined the pool
        if not np.isnan(error):
            best = 1 - error / distance if distance else 0
            return float(max(best, least)), error
        if self.one_group is None:
            warn(
                "Two rows, or one group, cannot show their own noise, and the fit had "
                "no tasks of several groups to learn it from. They get only their share"
                " of the pool. Add rows, or label independent runs as separate groups.",
                StructureWarning,
                code="unknown_noise",
            )
        weight = max(self.one_group or 0, least)
        return weight, (1 - weight) * distance

    def in_its_units(self, sample: RowSample, match: bool) -> RowSample:
        """Set the new task beside two copies of the pool, which make it typical."""
        pooled = self.P.diagonal()
        variances = np.array([pooled, pooled, sample.covariance.variances])
        own_counts = task_counts(sample.table, sample.tasks)
        pool_counts = np.full_like(own_counts, self.units)
        counts = np.vstack([pool_counts, pool_counts, own_counts])
        factors = unit_factors(variances, counts)[2:]
        return in_one_unit(sample, factors, ["novel"], match)

    def noise(self, sample: RowSample, error: float, seed: int | None) -> float:
        """Return the largest error that the rows suggest, scaled to their true one."""
        rows = sample
        independent = error  # what the error would be if the rows were independent
        if sample.groups is not None:
            rows = replace(sample, groups=None)
            independent = squared_error(rows, self.P)
        degrees = degrees_of_freedom(len(rows.tasks), rows.centre)
        if degrees < 2 or not independent > 0:
            return 0.0
        maxima = noise_maxima(rows, np.random.default_rng(seed)).max(axis=1)
        return float(np.median(maxima) * np.sqrt(error / independent))


def pool_of(sample: AnySample) -> Pool:
    P = sample.covariance.matrix()
    rows = int(sample.sizes.sum())
    if not isinstance(sample, RowSample) or sample.groups is None:
        return Pool(P, rows)
    groups = int(sample.groups.max()) + 1
    if groups == rows:
        return Pool(P, rows)
    stride = 1 + len(P) // MOST_COLUMNS
    thinned = sample.among(np.arange(0, len(P), stride))
    return Pool(P, groups, _one_group(thinned, sample.groups))


def _task_alone(sample: RowSample, rows: Indices, groups: Indices) -> RowSample:
    """Return a sample of one task, given its rows and their groups."""
    task = sample.tasks[rows[:1]]
    units = None if sample.task_units is None else sample.task_units[task]
    table = sample.table[rows]
    return replace(sample, table=table, tasks=None, groups=groups, task_units=units)


def _one_group(sample: RowSample, groups: Indices) -> float | None:
    """Return t / (t + v), from known tasks' true distances t and a group's noise v."""
    P = sample.covariance.matrix()
    t = 0.0
    v = 0.0
    largest_tasks = sorted(members_of(sample.tasks), key=len)[-MOST_TASKS:]
    for rows in largest_tasks:
        others = 1 - len(rows) / len(groups)  # dividing by it takes the task out of P
        if not others:
            continue
        own = _task_alone(sample, rows, groups[rows])
        error = squared_error(own, P)
        if np.isnan(error):
            continue
        apart = (own.covariance.matrix() - P) / others
        t += float((apart**2).sum() - error)
        v += error * _count_units(own)
    t = max(t, 0)
    return t / (t + v) if t + v else None


@dataclass(eq=False)
class Blend(CovarianceSample):
    """One covariance that stands in for that of some `rows`, in their units."""

    rows: RowSample
    pool_spread: Array  # for the columns that are constant in those rows

    def __post_init__(self) -> None:
        rows = self.rows
        self.covariance = MatrixCovariance(self.matrices[0])
        self.mean = rows.mean
        self.limits = rows.limits
        varies = rows.X.variances > 0
        self.spread = np.where(varies, rows.task_spreads[0], self.pool_spread)


def blended(rows: RowSample, pool: Pool, weight: float, pool_spread: Array) -> Blend:
    S = weight * rows.covariance.matrix() + (1 - weight) * pool.P
    return Blend([S], rows, pool_spread, labels=rows.labels, scale=rows.scale)
