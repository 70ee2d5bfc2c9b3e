"""Evidence for each listed variable, from rows that played no part in listing it.

An e-value is a number that cannot be negative, and whose mean is at most 1 if the
variable is unrelated to the others. An average of e-values is one too.
"""

import numpy as np

from ..core.linalg import Array, Indices, Mask
from ..sample.layers import Layer
from ..sample.ranks import centred_ranks

LEVEL = 0.05
BOLDNESS = 4  # the standard errors that are bet on; it affects only the power


def e_values(own: Array, rest: Array) -> Array:
    """Bet that each column of centred ranks goes with the same column of `rest`."""
    lengths = np.linalg.norm(own, axis=0).clip(1e-300)
    t = BOLDNESS * np.sqrt(12) * own / lengths
    half = np.abs(t / 2).clip(1e-8)
    price = np.log(np.sinh(half) / half)  # log E exp(tU), for U uniform on ±1/2
    winnings = (t * rest - price).sum(axis=0)
    return np.exp(winnings.clip(max=600))


def on_unseen_rows(
    layer: Layer, unseen: Mask, variables: Indices, others: Array
) -> Array:
    """Return an e-value for each variable, against its row of weights on the others."""
    rows = unseen[layer.rows]
    strata = layer.strata[rows]
    used = np.flatnonzero(others.any(axis=0))
    own = centred_ranks(layer.table[np.ix_(rows, variables)], strata)
    parts = centred_ranks(layer.table[np.ix_(rows, used)], strata)
    scores = np.nan_to_num(parts) @ others[:, used].T
    scores[np.isnan(own)] = np.nan
    rest = centred_ranks(scores.round(9), strata)  # so that round-off breaks no tie
    return e_values(np.nan_to_num(own), np.nan_to_num(rest))
