"""From rows that may depend on each other, to tables whose rows can be rearranged."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..solvers.linalg import Array, Indices
from .order import innovations, is_ordered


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
            sizes = np.bincount(self.strata)[:, None]
            starts = np.searchsorted(self.strata, self.strata)[:, None]
            turns = rng.integers(sizes, size=(len(sizes), count))[self.strata]
            return starts + (positions - starts + turns) % sizes[self.strata]
        if not self.strata.any():
            return rng.permuted(np.tile(positions, count), axis=0)
        keys = self.strata[:, None] + rng.random((len(positions), count))
        return keys.argsort(axis=0)

    def rearranged(self, Z: Array, rng: np.random.Generator) -> Array:
        """Put each column of Z in an order of its own. Gaps stay, and become zeros."""
        mixed = np.take_along_axis(Z, self.orders(Z.shape[1], rng), axis=0)
        if (gaps := np.isnan(Z)).any():
            mixed.T[~gaps.T] = mixed.T[~np.isnan(mixed.T)]
            mixed[gaps] = 0
        return mixed


def layers_of(table: Array, tasks: Indices, groups: Indices | None) -> list[Layer]:
    """Return the rows within tasks or, given groups, within and between the groups."""
    rows = np.arange(len(table))
    if groups is None:
        return [_layer(table, tasks, rows)]
    cells = pd.factorize(tasks * (groups.max() + 1) + groups)[0]
    both = _layer(table, cells, rows), _between(table, tasks, cells)
    return [layer for layer in both if _varies(layer)] or [both[0]]


def _layer(table: Array, strata: Indices, rows: Indices) -> Layer:
    order = np.argsort(strata, kind="stable")
    strata = np.unique(strata[order], return_inverse=True)[1]
    table = table[order]
    if ordered := is_ordered(table, strata):
        table = innovations(table, strata)[0]
    return Layer(table, strata, rows[order], ordered)


def _between(table: Array, tasks: Indices, cells: Indices) -> Layer:
    """Return the groups' means, in strata whose means are of equally many rows.

    A mean of more rows varies less, so it is not interchangeable with a mean of few.
    The groups of 4 to 7 rows therefore each give their first 4, and so on.
    """
    sizes = np.bincount(cells)
    powers = np.log2(sizes).astype(np.intp)
    places = pd.Series(cells).groupby(cells).cumcount().to_numpy()
    used = places < 2 ** powers[cells]
    means = pd.DataFrame(table[used]).groupby(cells[used]).mean().to_numpy()
    firsts = np.unique(cells, return_index=True)[1]
    return _layer(means, tasks[firsts] * (powers.max() + 1) + powers, firsts)


def _varies(layer: Layer) -> bool:
    """Say whether two columns or more vary within the strata."""
    strata = pd.DataFrame(layer.table).groupby(layer.strata)
    return bool((strata.max() > strata.min()).any().sum() > 1)


def permutation_p_value(statistics: Array) -> float:
    """Rank the first row among all, by its largest standardised statistic.

    Each row holds the statistics of one table: the data, and then its rearrangements.
    """
    spreads = statistics.std(axis=0) + 1e-4 * np.abs(statistics).max() + 1e-300
    scores = ((statistics - statistics.mean(axis=0)) / spreads).max(axis=1)
    return float(np.mean(scores >= scores[0] - 0.01))  # a near tie counts against
