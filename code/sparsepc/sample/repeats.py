"""Rows that are copies of earlier ones, and not alike by chance."""

import numpy as np
import pandas as pd

from ..core.linalg import Array, Indices

CHANCE_OF_A_TWIN = 0.05


def originals(table: Array, tasks: Indices) -> Indices:
    """Return the position of the row that each row copies, or else its own.

    Answers on a short scale coincide by chance, and dropping those would destroy
    their correlations. So a repeat is a copy only if independent columns, with these
    frequencies of values, would seldom give that row a twin among the distinct rows.
    """
    n = len(table)
    positions = np.arange(n)
    codes = tasks  # shared by the rows that are alike so far
    for column in table.T:
        codes, distinct = pd.factorize(codes * n + _value_codes(column))
        if len(distinct) == n:
            return positions
    firsts = np.unique(codes, return_index=True)[1]
    chance = _chance_of_a_twin(table, len(firsts))
    return np.where(chance < CHANCE_OF_A_TWIN, firsts[codes], positions)


def _value_codes(column: Array) -> Indices:
    """Number a column's distinct values, of which a gap is one."""
    return pd.factorize(column, use_na_sentinel=False)[0]


def _chance_of_a_twin(table: Array, n_distinct: int) -> Array:
    """Return each row's expected twins among so many rows of independent columns."""
    chance = np.full(len(table), float(n_distinct))
    for column in table.T:
        values = _value_codes(column)
        chance *= np.bincount(values)[values] / len(table)
    chance[np.isnan(table).all(axis=1)] = np.inf  # blank rows are no copies
    return chance
