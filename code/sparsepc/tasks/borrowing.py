"""How far a novel task should trust its own covariance, and how far the pool's.

The blend w S + (1 - w) P has its least expected squared error at w = 1 - e / d, where
e is the expected squared error of S, and d its expected squared distance from P.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..core.covariance import MatrixCovariance
from ..core.linalg import Array, Indices, submatrix
from ..core.messages import StructureWarning, warn
from ..sample.centring import members_of, task_counts
from ..sample.pooling import AnySample, CovarianceSample, RowSample
from ..sample.units import in_one_unit, unit_factors
from ..tuning.noise import noise_maxima

# Independent units can be merged without bias, which bounds the work on many of them.
FEWEST_MERGED, MOST_MERGED, MOST_ENTRIES = 32, 2000, 1e8
# A ratio of two sums over all pairs of columns is known well enough from this many.
MOST_COLUMNS, MOST_TASKS = 300, 50


def _codes(sample: RowSample) -> Indices:
    """Number the groups, or else the rows, from zero."""
    given = np.arange(len(sample.tasks)) if sample.groups is None else sample.groups
    return np.unique(given, return_inverse=True)[1]


def squared_error(sample: RowSample, P: Array) -> float:
    """Estimate e from the scatter of one task's rows or groups; NaN if they are few."""
    n, p = sample.X.shape
    most = int(np.clip(MOST_ENTRIES / p**2, FEWEST_MERGED, MOST_MERGED))
    units = members_of(_codes(sample) % most)
    if len(units) < 2 or n < 2 + sample.centre:
        return np.nan

    def contribution(rows: Indices | slice) -> Array:
        C = sample.X.T.part(rows).T.matrix()
        C = C / sample.coverage if sample.pairwise else C
        # A unit that adds to two variances takes that much from their correlation.
        return C - P * (C.diagonal() + C.diagonal()[:, None]) / 2 if sample.scale else C

    total, shares = contribution(slice(None)), np.array([len(u) / n for u in units])
    pairs = zip(units, shares, strict=True)
    scatter = sum(((contribution(unit) - a * total) ** 2).sum() for unit, a in pairs)
    # These factors remove the bias, exactly so for independent Gaussian rows.
    return float(scatter / (1 - shares @ shares) * (n - 1) / (n - 1 - sample.centre))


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
        """Return a novel task's weight w, and its squared error e."""
        units, error = _codes(sample).max() + 1, squared_error(sample, self.P)
        distance = ((sample.covariance.matrix() - self.P) ** 2).sum()
        least = float(units / (units + self.units))  # as if it joined the pool
        if not np.isnan(error):
            return float(max(1 - error / distance if distance else 0, least)), error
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
        """Set the novel task beside two copies of the pool, which make it typical."""
        variances = [self.P.diagonal()] * 2 + [sample.covariance.variances]
        own = task_counts(sample.table, sample.tasks)
        counts = np.vstack([np.full_like(own, self.units)] * 2 + [own])
        factors = unit_factors(np.array(variances), counts)[2:]
        return in_one_unit(sample, factors, ["novel"], match)

    def noise(self, sample: RowSample, error: float, seed: int | None) -> float:
        """Return the largest error that the rows suggest, scaled to their true one."""
        rows, independent = sample, error
        if sample.groups is not None:
            rows = replace(sample, groups=None)
            independent = squared_error(rows, self.P)
        if len(rows.tasks) < 2 + rows.centre or not independent > 0:
            return 0.0
        maxima = noise_maxima(rows, np.random.default_rng(seed)).max(axis=1)
        return float(np.median(maxima) * np.sqrt(error / independent))


def pool_of(sample: AnySample) -> Pool:
    P, rows = sample.covariance.matrix(), int(sample.sizes.sum())
    if not isinstance(sample, RowSample) or sample.groups is None:
        return Pool(P, rows)
    if (groups := int(sample.groups.max()) + 1) == rows:
        return Pool(P, rows)
    thinned = sample.among(np.arange(0, len(P), 1 + len(P) // MOST_COLUMNS))
    return Pool(P, groups, _one_group(thinned, sample.groups))


def _one_group(sample: RowSample, groups: Indices) -> float | None:
    """Return t / (t + v), from known tasks' true distances t and a group's noise v."""
    P, noise, difference = sample.covariance.matrix(), [], []
    for rows in sorted(members_of(sample.tasks), key=len)[-MOST_TASKS:]:
        task = sample.tasks[rows[:1]]
        units = None if sample.task_units is None else sample.task_units[task]
        alone = {"table": sample.table[rows], "tasks": None, "task_units": units}
        own = replace(sample, groups=groups[rows], **alone)
        others = 1 - len(rows) / len(groups)  # dividing by it takes the task out of P
        if others and not np.isnan(error := squared_error(own, P)):
            apart = (own.covariance.matrix() - P) / others
            noise.append(error * (_codes(own).max() + 1))
            difference.append((apart**2).sum() - error)
    t, v = max(float(sum(difference)), 0), float(sum(noise))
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
