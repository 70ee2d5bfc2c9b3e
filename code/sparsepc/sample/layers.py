"""From rows that may depend on each other, to tables whose rows can be rearranged."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..core.linalg import Array, Indices
from .order import innovations, is_ordered, with_ties_kept
from .ranks import less_means


@dataclass(frozen=True, eq=False)
class Layer:
    """A table, sorted by stratum, whose rows are interchangeable within a stratum.

    If it is `ordered`, they are innovations, and are only nearly so. `rows` says which
    row of the sample each one stands for.
    """

    table: Array
    strata: Indices
    rows: Indices
    ordered: bool

    def orders(self, count: int, rng: np.random.Generator) -> Indices:
        """Return, as columns, random orders of the rows that keep each in its stratum.

        An ordered layer is turned round, and not shuffled, to keep any memory left.
        """
        positions = np.arange(len(self.strata))[:, None]
        if self.ordered:
            return self._turns(positions, count, rng)
        if not self.strata.any():
            return rng.permuted(np.tile(positions, count), axis=0)
        keys = self.strata[:, None] + rng.random((len(positions), count))
        return keys.argsort(axis=0)

    def _turns(
        self, positions: Indices, count: int, rng: np.random.Generator
    ) -> Indices:
        """Return, as columns, the positions after a cyclic shift of each stratum."""
        sizes = np.bincount(self.strata)[:, None]
        shifts = rng.integers(sizes, size=(len(sizes), count))
        starts = np.searchsorted(self.strata, self.strata)[:, None]
        places = positions - starts
        return starts + (places + shifts[self.strata]) % sizes[self.strata]

    def rearranged(self, Z: Array, rng: np.random.Generator) -> Array:
        """Put each column of Z in an order of its own. Gaps stay, and become zeros."""
        if self.ordered or self.strata.any():
            mixed = np.take_along_axis(Z, self.orders(Z.shape[1], rng), axis=0)
        else:  # the same, and much quicker if the columns are contiguous
            mixed = rng.permuted(Z, axis=0)
        gaps = np.isnan(Z)
        if gaps.any():  # deal each column's values, in their new order, round its gaps
            mixed.T[~gaps.T] = mixed.T[~np.isnan(mixed.T)]
            mixed[gaps] = 0
        return mixed


def layers_of(table: Array, tasks: Indices, groups: Indices | None) -> list[Layer]:
    """Return the rows within tasks or, given groups, within and between the groups."""
    rows = np.arange(len(table))
    if groups is None:
        return [_layer(table, tasks, rows)]
    # A group may have rows in several tasks, so the tasks are first made alike.
    centred = less_means(table, tasks)
    spreads = pd.DataFrame(centred).groupby(tasks).transform("std").to_numpy()
    table = centred / np.where(spreads > 0, spreads, 1)
    groups = pd.factorize(groups)[0]
    within = _layer(table, groups, rows)
    between = _between(table, tasks, groups)
    varying = [layer for layer in (within, between) if _varies(layer)]
    return varying or [within]


def _layer(table: Array, strata: Indices, rows: Indices) -> Layer:
    order = np.argsort(strata, kind="stable")
    strata = np.unique(strata[order], return_inverse=True)[1]
    table = table[order]
    ordered = is_ordered(table, strata)
    if ordered:
        table = with_ties_kept(innovations(table, strata).values, table)
    return Layer(table, strata, rows[order], ordered)


def _between(table: Array, tasks: Indices, groups: Indices) -> Layer:
    """Return the groups' means, in strata whose means are of equally many values.

    A mean of more values varies less, so it is not interchangeable with a mean of few.
    Groups whose typical column has 4 to 7 values give the first 4, and so on. A column
    with too few gives a gap.
    """
    seen = pd.DataFrame(~np.isnan(table)).groupby(groups)
    counts = seen.sum().to_numpy()
    typical = np.median(counts, axis=1).clip(1)
    powers = np.log2(typical).astype(np.intp)
    wanted = 2 ** powers[:, None]
    is_early = seen.cumsum().to_numpy() <= wanted[groups]
    used = pd.DataFrame(np.where(is_early, table, np.nan))
    means = used.groupby(groups).mean().mask(counts < wanted).to_numpy()
    firsts = np.unique(groups, return_index=True)[1]
    strata = tasks[firsts] * (powers.max() + 1) + powers  # one for each task and power
    return _layer(means, strata, firsts)


def _varies(layer: Layer) -> bool:
    """Say whether two columns or more vary within the strata."""
    strata = pd.DataFrame(layer.table).groupby(layer.strata)
    ranges = strata.max() - strata.min()
    varies = (ranges > 1e-9).any()
    return bool(varies.sum() > 1)


def permutation_p_value(statistics: Array) -> float:
    """Rank the first row among all, by its largest standardised statistic.

    Each row holds the statistics of one table: the data, and then its rearrangements.
    """
    spreads = statistics.std(axis=0) + 1e-4 * np.abs(statistics).max() + 1e-300
    z = (statistics - statistics.mean(axis=0)) / spreads
    scores = z.max(axis=1)
    return float(np.mean(scores >= scores[0] - 0.01))  # a near tie counts against
