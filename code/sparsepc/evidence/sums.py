"""Columns that arithmetic ties together: a total of others, or parts of a fixed sum."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import qr

from ..solvers.linalg import Array, Indices

# An identity, blurred by rounding, leaves a tiny eigenvalue far below all the others.
TINY, GAP = 0.01, 100
SPARE_ROWS = 10  # beyond one a column; with fewer, tiny eigenvalues arise by chance
EXACT = 1e-3  # of a typical column's spread, where rows are too few for that test


class Sum(NamedTuple):
    """The positions of a total and its parts. A fixed sum has no total."""

    total: int | None
    parts: Indices


def find_sums(table: Array) -> list[Sum]:
    """Return the identities among three or more columns, in the complete rows."""
    X = table[~np.isnan(table).any(axis=1)]
    if len(X) < SPARE_ROWS:
        return []
    varying = np.flatnonzero(np.ptp(X, axis=0) > 0)
    X = X[:, varying] - X[:, varying].mean(axis=0)
    if len(varying) < 3:
        return []
    search = _among_all if len(X) < len(varying) + SPARE_ROWS else _among_some
    return [
        Sum(None if total is None else int(varying[total]), varying[parts])
        for total, parts in search(X)
    ]


def _among_all(X: Array) -> list[Sum]:
    """Look only for a sum of all the columns, or of all but one."""
    sums = X.sum(axis=1)
    everything = np.arange(X.shape[1])
    if sums.std() < EXACT * np.linalg.norm(X.std(axis=0)):
        return [Sum(None, everything)]
    misses = (sums[:, None] - 2 * X).std(axis=0)
    total = int(misses.argmin())
    if misses[total] < EXACT * np.median(X.std(axis=0)):
        return [Sum(total, np.delete(everything, total))]
    return []


def _among_some(X: Array) -> list[Sum]:
    """Solve each near-null direction for its heaviest column, as a total is."""
    p = X.shape[1]
    lengths = np.linalg.norm(X, axis=0)
    Z = X / lengths
    values, vectors = np.linalg.eigh(Z.T @ Z)
    values = values.clip(1e-13)
    steps = np.flatnonzero((values[:-1] < TINY) & (values[1:] > GAP * values[:-1]))
    steps = steps[steps < p // 2]  # any more, and the table is simply of low rank
    if not len(steps):
        return []
    count = steps[-1] + 1
    pivots = qr(vectors[:, :count].T, mode="r", pivoting=True)[1]
    derived, free = np.sort(pivots[:count]), np.sort(pivots[count:])
    inverse = np.linalg.inv(Z[:, free].T @ Z[:, free])
    found = []
    for column in derived:
        slopes = inverse @ (Z[:, free].T @ Z[:, column])
        blur = max((Z[:, column] - Z[:, free] @ slopes).std(), 1e-9)
        clear = np.abs(slopes) > 5 * blur * np.sqrt(inverse.diagonal())
        parts = free[clear]
        if len(parts) < 2:  # a copy is a correlation like any other
            continue
        raw = slopes[clear] * lengths[column] / lengths[parts]
        if np.allclose(raw, -1, atol=0.2):
            found.append(Sum(None, np.sort([column, *parts])))
        else:
            found.append(Sum(int(column), parts))
    return found
