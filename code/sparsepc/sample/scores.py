"""The scores of rows, which may have gaps."""

import numpy as np

from ..solvers.linalg import Array, Indices, nested_basis
from ..solvers.messages import StructureWarning, warn
from ..solvers.operator import Matrix
from .centring import observed_entries, standardised

LEAST_SEEN = 0.05  # of a direction's squared weight; less would multiply noise by 20


def scores_about(
    table: Matrix, tasks: Indices, means: Array, spreads: Array, components: Array
) -> Array:
    """Return the scores, once any gaps are filled from the span of the loadings."""
    X = standardised(table, tasks, means, spreads)
    if (observed := observed_entries(table)) is None:
        return X @ components.T
    # Each row's least-squares problem has its own k x k normal equations.
    basis = nested_basis(components)
    seen, axes = np.linalg.eigh(np.tensordot(observed, basis[:, None] * basis, (1, 2)))
    if lost := ((seen < LEAST_SEEN).sum(axis=1) > (~basis.any(axis=1)).sum()).sum():
        warn(
            f"{lost} row(s) lack nearly all of a component's variables, so that score "
            "is near zero for want of data.",
            StructureWarning,
        )
    along = np.einsum("iab,ia->ib", axes, X @ basis.T)
    along /= np.where(seen < LEAST_SEEN, 1, seen)
    return np.asarray(np.einsum("iab,ib->ia", axes, along) @ basis @ components.T)
