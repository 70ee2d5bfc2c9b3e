"""Exact screening: variables that the optimum can do without."""

import numpy as np

from ...core.covariance import MAX_DENSE, Covariance
from ...core.linalg import Array, Indices

GIANT = 1000  # a variance this many times the norm of the rest dwarfs it


def screen(data: Covariance, k: int, rho: float) -> tuple[Indices, Indices]:
    """Return the variables with some |S_ij| > rho, and the k largest of the rest."""
    for links in data.growing_links():
        if np.count_nonzero(links > rho) > MAX_DENSE:
            raise ValueError(
                f"More than {MAX_DENSE:,} of the {len(links):,} variables have a "
                f"covariance above the penalty {rho:.4g}, and {MAX_DENSE:,} is the "
                "Fantope solver's limit. Raise the penalty, keep fewer columns, or "
                "use SparsePowerPCA, which has no such limit."
            )
    isolated = (links <= rho).nonzero()[0]
    # Variances that differ only by their own round-off tie, in favour of the first.
    digits, exponents = np.frexp(data.variances[isolated])
    order = np.argsort(-np.ldexp(digits.round(13), exponents), kind="stable")
    return (links > rho).nonzero()[0], isolated[order[:k]]


def tame(S: Array, isolated: Indices, rho: float) -> Array:
    """Return S with any isolated variances that dwarf all else lowered.

    Such a variable has leverage 1 before and after, so the solution stays the same,
    and the rest of it is no longer lost in that variable's round-off.
    """
    if not len(isolated) or S[isolated, isolated].max() <= GIANT * rho:
        return S
    tamed = S.copy()
    tamed[isolated, isolated] = 0
    ceiling = GIANT * (float(np.linalg.norm(tamed)) + rho) or 1.0
    tamed[isolated, isolated] = np.minimum(S[isolated, isolated], ceiling)
    return tamed
