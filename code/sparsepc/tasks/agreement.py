"""Do the tasks agree? Leave-one-out scores, against those of tasks dealt at random."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..core.linalg import Array, Indices, eigenpairs
from ..core.ties import largest
from ..sample.centring import degrees_of_freedom, members_of, task_means
from ..sample.pooling import RowSample

MOST_VARIABLES = 100
# The real labels are one deal in 100, so they are among the five worst 5% of the time.
DEALS = 99
WORST = 5


class Range(NamedTuple):
    """Each task's expected score if all are alike, and the limits that chance sets."""

    expected: Array
    low: Array
    high: Array


def dealt_units(sample: RowSample) -> Indices:
    """Return a code for each row, shared by the rows of one group in one task."""
    m = len(sample.sizes)
    n = len(sample.tasks)
    if m < 2:
        raise ValueError("A task report needs at least two tasks.")
    groups = np.arange(n) if sample.groups is None else sample.groups
    units = np.unique(sample.tasks * n + groups, return_inverse=True)[1]
    if units.max() < m:
        raise ValueError(
            "Each task is a single group, so nothing shows how far groups differ by "
            "chance. Label independent runs within the tasks as separate groups."
        )
    return units


def _covariance(rows: Array, sample: RowSample) -> Array:
    """Return one task's covariance, from its observed pairs."""
    pairs: Array | int
    if sample.observed is None:
        X = rows - rows.mean(axis=0) if sample.centre else rows
        pairs = len(rows)
    else:
        seen = (~np.isnan(rows)).astype(float)
        means = np.nansum(rows, axis=0) / seen.sum(axis=0).clip(1)
        X = np.nan_to_num(rows - means if sample.centre else rows)
        pairs = seen.T @ seen
    S = X.T @ X / np.maximum(degrees_of_freedom(pairs, sample.centre), 1)
    if sample.scale != "task":
        return S
    spread = np.sqrt(S.diagonal().clip(1e-12 * S.max() + 1e-300))
    return S / np.outer(spread, spread)


def _scores(rows: Array, tasks: Indices, sample: RowSample, k: int) -> Array:
    """Score each task on the first k principal components of all the others."""
    sizes = np.bincount(tasks)
    own = np.array([_covariance(rows[part], sample) for part in members_of(tasks)])
    pooled = np.tensordot(sizes, own, 1)
    captured = []
    for size, S in zip(sizes, own, strict=True):
        V = eigenpairs(pooled - size * S, k)[1]
        captured.append((S @ V * V).sum() / max(S.trace(), 1e-300))
    return np.array(captured)


def _heaviest_columns(sample: RowSample, leverages: Array, k: int) -> Array:
    """Return the rows in the columns of most leverage, with NaN for each gap."""
    if np.count_nonzero(leverages) <= k:  # k components would capture all of these
        leverages = sample.covariance.variances
    most = max(MOST_VARIABLES, 2 * k)
    count = min(int(np.count_nonzero(leverages)), most)
    if count <= k:
        raise ValueError(f"A task report needs more than {k} column(s) that vary.")
    kept = largest(leverages, count)
    rows = sample.X.among(kept).dense()
    if sample.observed is not None:
        rows = np.where(sample.observed[:, kept], rows, np.nan)
    return np.ascontiguousarray(rows)


def _spread_apart(rows: Array, units: Indices, owners: Indices) -> Array:
    """Undo the pull of centring on each task's groups, which every deal will repeat."""
    sizes = np.bincount(owners)
    stretch = np.sqrt(sizes / np.maximum(sizes - 1, 1))[owners, None] - 1
    shifts = stretch * task_means(rows, units).by_task
    return rows + shifts[units]


def _range_by_chance(scores: Array) -> Range:
    """One half of the deals gives each task's mean and spread, and one the limits."""
    first, second = np.split(scores, 2)
    expected = first.mean(axis=0)
    spread = first.std(axis=0) + 1e-12
    z = (second - expected) / spread
    # Each deal gives its most extreme task, which allows for the number of tasks.
    z_low = np.sort(z.min(axis=1))[WORST - 1]
    z_high = np.sort(z.max(axis=1))[-WORST]
    return Range(expected, expected + spread * z_low, expected + spread * z_high)


def agreement(
    sample: RowSample,
    units: Indices,
    leverages: Array,
    k: int,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """Compare each task's score with a range that allows for the number of tasks."""
    rows = _heaviest_columns(sample, leverages, k)
    score = _scores(rows, sample.tasks, sample, k)

    owners = np.zeros(units.max() + 1, np.intp)  # the task of each unit
    owners[units] = sample.tasks
    if sample.groups is not None and sample.centre:
        rows = _spread_apart(rows, units, owners)
    deals = (rng.permutation(owners)[units] for _ in range(2 * DEALS))
    dealt_scores = np.array([_scores(rows, deal, sample, k) for deal in deals])
    chance = _range_by_chance(dealt_scores)

    report = {
        "rows": sample.sizes,
        "units": np.bincount(owners),
        "score": score,
        "expected": chance.expected,
        "low": chance.low.clip(0),
        "high": chance.high.clip(max=1),
        "outlier": score < chance.low - 1e-9,
    }
    return pd.DataFrame(report, pd.Index(sample.task_labels, name="task"))
