"""Rows that make a component by themselves."""

import numpy as np
from scipy.stats import t as student

from ..core.linalg import Array, Mask

HEAVY = 0.2  # of a score's sum of squares, so four rows at most can be heavy
FALSE_ALARMS = 0.001  # for each score of Gaussian rows


def influence(scores: Array) -> Array:
    """Return each row's share of each score's sum of squares; 0 if it has no score."""
    squares = np.nan_to_num(scores) ** 2
    return squares / squares.sum(axis=0).clip(1e-300)


def dominant(scores: Array) -> Mask:
    """Mark the heavy rows that lie further from the others than chance would put them.

    In a short table some rows are heavy by right, so a share alone is not enough.
    """
    marks = influence(scores) > HEAVY
    for heavy, column in zip(marks.T, scores.T, strict=True):
        others = column[~heavy & ~np.isnan(column)]
        if len(others) < 3:
            heavy[:] = False
            continue
        reach = student.isf(FALSE_ALARMS / (2 * len(column)), len(others) - 1)
        heavy &= np.abs(column - others.mean()) > reach * others.std(ddof=1)
    return marks
