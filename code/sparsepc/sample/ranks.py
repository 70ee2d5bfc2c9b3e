"""Ranks, which no wild value and no change of scale can sway."""

import numpy as np
import pandas as pd
from scipy.special import ndtri
from scipy.stats import rankdata

from ..core.linalg import Array, Indices
from ..core.operator import Matrix


def centred_ranks(table: Array, strata: Indices) -> Array:
    """Return rank / (m + 1) - 1/2, among the m values of a column in its stratum.

    Tied values share their mean rank, and a gap stays NaN.
    """
    if not strata.any() and not np.isnan(table).any():  # the same, and much quicker
        return np.asarray(rankdata(table, axis=0) / (len(table) + 1) - 0.5)
    by_stratum = pd.DataFrame(table).groupby(strata)
    counts = by_stratum.count().loc[strata].to_numpy()
    return by_stratum.rank().to_numpy() / (counts + 1) - 0.5


def normal_scores(table: Array, strata: Indices) -> Array:
    """Return the normal quantiles of the ranks, centred, in columns of unit length.

    On Gaussian data they lose almost none of the power of the values themselves.
    """
    scores = ndtri(centred_ranks(table, strata) + 0.5)
    scores = less_means(scores, strata)
    lengths = np.sqrt(np.nansum(scores**2, axis=0))
    return np.asfortranarray(scores / np.where(lengths > 1e-9, lengths, np.inf))


def sparse_normal_scores(table: Matrix) -> Matrix:
    """Return those scores less that of a zero, so that zeros stay zeros."""
    n = table.shape[0]
    Z = table.copy()
    Z.eliminate_zeros()
    for values in np.split(Z.data, Z.indptr[1:-1]):  # each is a view of one column
        zeros = n - len(values)
        ranks = rankdata(values)
        ranks[values > 0] += zeros
        of_zero = np.count_nonzero(values < 0) + (zeros + 1) / 2
        scores = ndtri(ranks / (n + 1)) - ndtri(of_zero / (n + 1))
        length = np.sqrt(max(scores @ scores - scores.sum() ** 2 / n, 0))
        values[:] = scores / length if length > 1e-6 else 0
    return Z


def less_means(table: Array, strata: Indices) -> Array:
    """Subtract from each column its mean in each stratum, leaving the gaps."""
    means = pd.DataFrame(table).groupby(strata).mean()
    return np.asarray(table - means.loc[strata].to_numpy())
