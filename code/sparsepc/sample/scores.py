"""The scores of rows, which may have gaps."""

import numpy as np

from ..core.linalg import Array, Indices, Mask, nested_basis
from ..core.operator import Matrix, Operator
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
    observed = observed_entries(table)
    if observed is None:
        return X @ components.T
    guesses = _fitted_rows(X, observed, nested_basis(components))
    low, high = (limits[:, None] - means) / spreads
    filled = np.where(observed, X.dense(), guesses.clip(low[tasks], high[tasks]))
    enough = observed @ components.T**2 >= LEAST_SEEN
    return np.where(enough, filled @ components.T, np.nan)


def _fitted_rows(X: Operator, observed: Mask, basis: Array) -> Array:
    """Fit each row's observed entries by least squares, in the span of `basis`."""
    # Each row has its own k x k normal equations, which their eigenvectors solve.
    grams = np.tensordot(observed, basis[:, None] * basis, (1, 2))
    seen, axes = np.linalg.eigh(grams)
    along = np.einsum("iab,ia->ib", axes, X @ basis.T)
    along /= np.where(seen < LEAST_SEEN, 1, seen)
    coefficients = np.einsum("iab,ib->ia", axes, along)
    return coefficients @ basis
