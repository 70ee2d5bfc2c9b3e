"""The scores of rows, which may have gaps."""

import numpy as np

from ..core.linalg import Array, Indices, nested_basis
from ..core.operator import Matrix
from .centring import observed_entries, standardised

LEAST_SEEN = 0.05  # of a direction's squared weight; less would multiply noise by 20
UNLIMITED = np.array([[-np.inf], [np.inf]])


def scores_about(
    table: Matrix,
    tasks: Indices,
    means: Array,
    spreads: Array,
    components: Array,
    limits: Array,
) -> Array:
    """Return the scores, once any gaps are filled from the span of the loadings.

    No filled value passes its column's two `limits`, so each score is one that a
    complete row could have. It is NaN if the row lacks nearly all of its weight.
    """
    X = standardised(table, tasks, means, spreads)
    if (observed := observed_entries(table)) is None:
        return X @ components.T
    # Each row's least-squares problem has its own k x k normal equations.
    basis = nested_basis(components)
    seen, axes = np.linalg.eigh(np.tensordot(observed, basis[:, None] * basis, (1, 2)))
    along = np.einsum("iab,ia->ib", axes, X @ basis.T)
    along /= np.where(seen < LEAST_SEEN, 1, seen)
    guesses = np.einsum("iab,ib->ia", axes, along) @ basis
    low, high = (limits[:, None] - means) / spreads
    filled = np.where(observed, X.dense(), guesses.clip(low[tasks], high[tasks]))
    enough = observed @ components.T**2 >= LEAST_SEEN
    return np.where(enough, filled @ components.T, np.nan)
