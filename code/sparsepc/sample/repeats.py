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
    positions = np.arange(len(table))
    codes = tasks
    for column in table.T:
        values = pd.factorize(column, use_na_sentinel=False)[0]
        codes, distinct = pd.factorize(codes * len(table) + values)
        if len(distinct) == len(table):
            return positions
    firsts = np.unique(codes, return_index=True)[1]
    chance = np.full(len(table), float(len(firsts)))
    for column in table.T:
        values = pd.factorize(column, use_na_sentinel=False)[0]
        chance *= np.bincount(values)[values] / len(table)
    chance[np.isnan(table).all(axis=1)] = np.inf  # blank rows are no copies
    return np.where(chance < CHANCE_OF_A_TWIN, firsts[codes], positions)
