"""Columns that arithmetic ties together: a total of others, or parts of a fixed sum."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg import qr

from ..core.linalg import Array, Indices, strips
from ..sample.ranks import normal_scores

# An identity, blurred by rounding, leaves a tiny eigenvalue far below all the others.
TINY = 0.01
GAP = 100
SPARE_ROWS = 10  # beyond one a column; with fewer, tiny eigenvalues arise by chance
NEIGHBOURS = 12  # the most parts that are sought, where rows are too few for all
EXACT = 1e-3  # of a typical column's spread, for a sum of the whole row


class Sum(NamedTuple):
    """The positions of a total and its parts. A fixed sum has no total."""

    total: int | None
    parts: Indices


def find_sums(table: Array, tasks: Indices) -> list[Sum]:
    """Return the identities among all the columns, or else among a few at a time."""
    everything = np.arange(table.shape[1])
    changes = _changes(table, tasks)
    if len(changes) >= len(everything) + SPARE_ROWS:
        return list(_identities(changes, everything))
    whole_row = _of_the_whole_row(changes) if len(changes) >= SPARE_ROWS else None
    if whole_row:
        return [whole_row]
    found: list[Sum] = []
    used = np.full(len(everything), False)
    for columns in _neighbourhoods(table, tasks):
        for total, parts in _identities(_changes(table[:, columns], tasks), columns):
            involved = parts if total is None else np.append(parts, total)
            if not used[involved].any():
                found.append(Sum(total, parts))
                used[involved] = True
    return found


def _changes(table: Array, tasks: Indices) -> Array:
    """Return differences of complete rows of one task, which an identity zeroes."""
    rows = np.flatnonzero(~np.isnan(table).any(axis=1))
    # Neighbouring rows may differ too little.
    rows = np.random.default_rng(0).permutation(rows)
    rows = rows[np.argsort(tasks[rows], kind="stable")]
    changes = np.diff(table[rows], axis=0)[np.diff(tasks[rows]) == 0]
    return np.asarray(changes[changes.any(axis=1)])


def _of_the_whole_row(changes: Array) -> Sum | None:
    everything = np.arange(changes.shape[1])
    sums = changes.sum(axis=1)
    sizes = np.median(np.abs(changes), axis=0)
    if np.abs(sums).mean() <= EXACT * np.linalg.norm(sizes):
        return Sum(None, everything)
    misses = np.abs(sums[:, None] - 2 * changes).mean(axis=0)
    total = int(misses.argmin())
    if len(everything) > 2 and misses[total] <= EXACT * np.median(sizes):
        return Sum(total, np.delete(everything, total))
    return None


def _neighbourhoods(table: Array, tasks: Indices) -> Iterator[Indices]:
    """Yield each column with as many of its closest as leave enough complete rows."""
    Z = np.nan_to_num(normal_scores(table, tasks))
    p = Z.shape[1]
    count = min(NEIGHBOURS + 1, p)
    for run in strips(p, p):
        for links in np.abs(Z[:, run].T @ Z):
            closest = np.argpartition(-links, count - 1)[:count]
            closest = closest[np.argsort(-links[closest])]
            complete = np.cumprod(~np.isnan(table[:, closest]), axis=1).sum(axis=0)
            enough = complete - tasks.max() - 1 > np.arange(count) + SPARE_ROWS
            if enough.sum() > 1:
                yield np.sort(closest[enough])


def _identities(changes: Array, columns: Indices) -> Iterator[Sum]:
    """Solve each near-null direction for one of its columns."""
    varies = changes.any(axis=0)
    changes = changes[:, varies]
    columns = columns[varies]
    if len(columns) < 2 or len(changes) < len(columns) + SPARE_ROWS:
        return
    # Rows of one length keep every identity, and a few wild ones cannot fake another.
    middles = len(changes) - (np.count_nonzero(changes, axis=0) + 1) // 2
    sizes = np.sort(np.abs(changes), axis=0)[middles, range(len(columns))]
    changes = changes / np.linalg.norm(changes / sizes, axis=1, keepdims=True)
    lengths = np.linalg.norm(changes, axis=0)
    Z = changes / lengths
    derived, free = _derived_and_free(Z.T @ Z)
    inverse = np.linalg.pinv(Z[:, free].T @ Z[:, free]) if len(derived) else np.eye(0)
    totals: set[int] = set()
    for column in derived:
        slopes = inverse @ (Z[:, free].T @ Z[:, column])
        blur = max((Z[:, column] - Z[:, free] @ slopes).std(), 1e-9)
        clear = np.abs(slopes) > 5 * blur * np.sqrt(inverse.diagonal())
        involved = np.append(column, free[clear])
        weights = np.append(1, -slopes[clear])
        raw = weights * lengths[column] / lengths[involved]
        # A near copy of one column is a correlation like any other.
        unshared = 1 - np.max((Z[:, column] @ Z[:, free]) ** 2)
        tolerance = 0.2 if len(involved) > 2 else 0.001
        if len(involved) > 1 and np.allclose(raw, 1, atol=tolerance):
            yield Sum(None, np.sort(columns[involved]))
        elif len(involved) > 2 and unshared > GAP * blur**2 * len(Z):
            total = involved[_place_of_total(weights)]
            total = column if total in totals else total
            totals.add(total)
            yield Sum(
                int(columns[total]), np.sort(columns[involved[involved != total]])
            )


def _derived_and_free(R: Array) -> tuple[Indices, Indices]:
    """Choose a heavy column of each near-null direction, and return the rest too."""
    values, vectors = np.linalg.eigh(R)
    values = values.clip(1e-13)
    steps = np.flatnonzero((values[:-1] < TINY) & (values[1:] > GAP * values[:-1]))
    steps = steps[steps < len(R) // 2]  # any more, and the table is simply of low rank
    if not len(steps):
        return steps, np.arange(len(R))
    count = steps[-1] + 1
    pivots = qr(vectors[:, :count].T, mode="r", pivoting=True)[1]
    return np.sort(pivots[:count]), np.sort(pivots[count:])


def _place_of_total(weights: Array) -> int:
    """Take the first and heaviest, unless it all but ties with a plain sum."""
    opposed = np.flatnonzero(weights < 0)
    alone = len(opposed) == 1 and weights[opposed[0]] < -0.95
    return int(opposed[0]) if alone else 0
