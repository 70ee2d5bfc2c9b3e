"""The rows that folds and halves must keep together, when no groups are given."""

from copy import copy

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from ..solvers.linalg import Indices
from .pooling import RowSample
from .repeats import originals

N_RUNS = 10  # of consecutive rows, in each task; two for each of five folds


def distinct_rows(sample: RowSample) -> Indices:
    """Return the positions of the rows that are not copies."""
    if issparse(sample.table):
        return np.arange(len(sample.tasks))
    return np.unique(originals(sample.table, sample.tasks))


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
