"""Exact screening: variables that the optimum can do without."""

import numpy as np

from ..covariance import Covariance
from ..linalg import Indices

MAX_DENSE = 4000


def screen(covariance: Covariance, k: int, rho: float) -> Indices:
    """Keep variables with some |S_ij| > rho, and the k largest variances left."""
    variances = covariance.diagonal
    keep = np.zeros(len(variances), dtype=bool)
    for linked in covariance.linked(rho):
        keep[linked] = True
        if np.count_nonzero(keep) > MAX_DENSE:
            raise ValueError(
                f"More than {MAX_DENSE:,} of the {len(keep):,} variables have a "
                f"covariance above the penalty {rho:.4g}, and {MAX_DENSE:,} is the "
                "Fantope solver's limit. Raise the penalty, keep fewer columns, or "
                "use SparsePowerPCA, which has no such limit."
            )
    if len(isolated := (~keep).nonzero()[0]):
        # Variances that differ only by round-off tie, in favour of the first.
        heights = (variances[isolated] / (np.abs(variances).max() or 1)).round(14)
        keep[isolated[np.argsort(-heights, kind="stable")[:k]]] = True
    return keep.nonzero()[0]
