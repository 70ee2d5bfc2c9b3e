"""Do the tasks agree? Leave-one-out scores, against those of tasks dealt at random."""

import numpy as np
import pandas as pd

from ..core.linalg import Array, Indices, eigenpairs
from ..core.ties import largest
from ..sample.centring import members_of, task_means
from ..sample.pooling import RowSample

MOST_VARIABLES = 100
# The real labels are one deal in 100, so they are among the five worst 5% of the time.
DEALS, WORST = 99, 5


def dealt_units(sample: RowSample) -> Indices:
    """Return a code for each row, shared by the rows of one group in one task."""
    m, n = len(sample.sizes), len(sample.tasks)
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
    if sample.observed is None:
        X, pairs = rows - sample.centre * rows.mean(axis=0), len(rows)
    else:
        seen = (~np.isnan(rows)).astype(float)
        means = np.nansum(rows, axis=0) / seen.sum(axis=0).clip(1)
        X, pairs = np.nan_to_num(rows - sample.centre * means), seen.T @ seen
    S = X.T @ X / np.maximum(pairs - sample.centre, 1)
    if sample.scale != "task":
        return S
    spread = np.sqrt(S.diagonal().clip(1e-12 * S.max() + 1e-300))
    return S / np.outer(spread, spread)


def _scores(rows: Array, tasks: Indices, sample: RowSample, k: int) -> Array:
    """Score each task on the first k principal components of all the others."""
    sizes, members = np.bincount(tasks), members_of(tasks)
    own = np.array([_covariance(rows[part], sample) for part in members])
    pooled, captured = np.tensordot(sizes, own, 1), []
    for size, S in zip(sizes, own, strict=True):
        V = eigenpairs(pooled - size * S, k)[1]
        captured.append((S @ V * V).sum() / max(S.trace(), 1e-300))
    return np.array(captured)


def agreement(
    sample: RowSample,
    units: Indices,
    leverages: Array,
    k: int,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """Compare each task's score with a range that allows for the number of tasks."""
    if np.count_nonzero(leverages) <= k:  # k components would capture all of these
        leverages = sample.covariance.variances
    count = min(int(np.count_nonzero(leverages)), max(MOST_VARIABLES, 2 * k))
    if count <= k:
        raise ValueError(f"A task report needs more than {k} column(s) that vary.")
    rows = sample.X.among(kept := largest(leverages, count)).dense()
    if sample.observed is not None:
        rows = np.where(sample.observed[:, kept], rows, np.nan)
    rows, owners = np.ascontiguousarray(rows), np.zeros(units.max() + 1, np.intp)
    owners[units] = sample.tasks
    score, sizes = _scores(rows, sample.tasks, sample, k), np.bincount(owners)
    if sample.groups is not None and sample.centre:
        # Centring drew each task's groups together, and will again in every deal.
        stretch = np.sqrt(sizes / np.maximum(sizes - 1, 1))[owners, None] - 1
        rows = rows + (stretch * task_means(rows, units)[0])[units]
    deals = (rng.permutation(owners)[units] for _ in range(2 * DEALS))
    scores = np.array([_scores(rows, deal, sample, k) for deal in deals])
    # One set of deals gives each task's mean and spread, and the other the limits.
    first, second = np.split(scores, 2)
    expected, spread = first.mean(axis=0), first.std(axis=0) + 1e-12
    z = (second - expected) / spread
    low = expected + spread * np.sort(z.min(axis=1))[WORST - 1]
    high = expected + spread * np.sort(z.max(axis=1))[-WORST]
    report = {"rows": sample.sizes, "units": sizes, "score": score}
    report |= {"expected": expected, "low": low.clip(0), "high": high.clip(max=1)}
    report |= {"outlier": score < low - 1e-9}
    return pd.DataFrame(report, pd.Index(sample.task_labels, name="task"))
