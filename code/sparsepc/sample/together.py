"""Copies and neighbours: rows that must count once, or stay together."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from ..core.linalg import Array, Indices, Mask
from ..core.operator import Operator
from .centring import membership
from .pooling import AnySample, RowSample
from .repeats import originals

N_RUNS = 10  # of consecutive rows, in each task; two for each of five folds


def counted_once(sample: RowSample) -> RowSample:
    """Drop the copies of each row, unless that would leave a task only one."""
    if issparse(sample.table):
        return sample
    positions = np.arange(len(sample.tasks))
    firsts = originals(sample.table, sample.tasks) == positions
    if np.bincount(sample.tasks[firsts]).min() < 2:
        return sample
    return kept_rows(sample, firsts)


def kept_rows(sample: RowSample, kept: Mask) -> RowSample:
    """Return a sample of these rows, with their groups."""
    if kept.all():
        return sample
    part = sample.subset(kept)
    return part if sample.groups is None else part.with_groups(sample.groups[kept])


def without_empty_tasks(sample: RowSample) -> RowSample:
    """Number afresh the tasks that a part of a sample still has."""
    kept, tasks = np.unique(sample.tasks, return_inverse=True)
    if len(kept) == len(sample.task_labels):
        return sample
    units = None if sample.task_units is None else sample.task_units[kept]
    labels = sample.task_labels[kept]
    return replace(sample, tasks=tasks, task_labels=labels, task_units=units)


def runs(tasks: Indices) -> Indices:
    """Return a code for each row, shared by a run of neighbours in one task."""
    places = pd.Series(tasks).groupby(tasks).cumcount().to_numpy()
    lengths = np.bincount(tasks)[tasks]
    run_in_task = N_RUNS * places // lengths
    return N_RUNS * tasks + run_in_task


def with_copies_grouped(sample: RowSample) -> RowSample:
    """Group each row with its copies, unless larger units keep them together."""
    if sample.resampled != "rows" or issparse(sample.table):
        return sample
    copied = originals(sample.table, sample.tasks)
    n_distinct = len(np.unique(copied))
    return sample.with_groups(copied) if 1 < n_distinct < len(copied) else sample


def independent_rows(sample: AnySample) -> Array:
    """Return how many independent rows each column's correlations are worth.

    If two columns each have a share c of their variance between groups of m rows, a
    correlation by chance has 1 + (m - 1) c^2 times the variance that it would have had.
    """
    rows = np.full(len(sample.mean), float(sample.sizes.sum()))
    if isinstance(sample, RowSample) and sample.observed is not None:
        rows *= sample.observed.mean(axis=0) * sample.observed.mean()  # a typical pair
    rows -= len(sample.sizes) - 1
    if not isinstance(sample, RowSample):
        return rows
    return np.asarray(rows / _inflation(sample)).clip(3)


def _inflation(sample: RowSample) -> Array | float:
    if sample.groups is None:
        return 1.0
    sizes = np.bincount(sample.groups)
    mates = sizes @ (sizes - 1) / sizes.sum()  # the m - 1 of a typical row
    members = Operator(membership(sample.groups, len(sizes)).T)
    squared_sums = (members.cross(sample.X) ** 2).sum(axis=0)
    excess = squared_sums / sample.X.variances.clip(1e-300) - 1
    between = (excess / (mates or 1)).clip(0, 1)
    return np.asarray(1 + mates * between**2)
