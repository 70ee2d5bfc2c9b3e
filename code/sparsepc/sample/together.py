"""Copies and neighbours: rows that must count once, or stay together."""

from copy import copy

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from ..solvers.linalg import Indices
from .centring import Mask
from .pooling import RowSample
from .repeats import originals

N_RUNS = 10  # of consecutive rows, in each task; two for each of five folds


def counted_once(sample: RowSample) -> RowSample:
    """Drop the copies of each row, unless that would leave a task only one."""
    if issparse(sample.table):
        return sample
    firsts = originals(sample.table, sample.tasks) == np.arange(len(sample.tasks))
    if np.bincount(sample.tasks[firsts]).min() < 2:
        return sample
    return kept_rows(sample, firsts)


def kept_rows(sample: RowSample, kept: Mask) -> RowSample:
    """Return a sample of these rows, with their groups."""
    if kept.all():
        return sample
    part = sample.subset(kept)
    return part if sample.groups is None else with_groups(part, sample.groups[kept])


def runs(tasks: Indices) -> Indices:
    """Return a code for each row, shared by a run of neighbours in one task."""
    places = pd.Series(tasks).groupby(tasks).cumcount().to_numpy()
    return N_RUNS * tasks + N_RUNS * places // np.bincount(tasks)[tasks]


def with_groups(sample: RowSample, groups: Indices) -> RowSample:
    grouped = copy(sample)  # groups change nothing that was computed
    grouped.groups = np.unique(groups, return_inverse=True)[1]
    grouped.resampled = "groups"
    return grouped


def with_copies_grouped(sample: RowSample) -> RowSample:
    """Group each row with its copies, unless larger units keep them together."""
    if sample.resampled != "rows" or issparse(sample.table):
        return sample
    copied = originals(sample.table, sample.tasks)
    some = 1 < len(np.unique(copied)) < len(copied)
    return with_groups(sample, copied) if some else sample
