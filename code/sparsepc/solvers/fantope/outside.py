"""The variables outside the working set: which of them join it, and the rest's dual."""

import numpy as np

from ...core.linalg import Array, Indices, eigenpairs, submatrix, times
from ...core.ties import largest
from .certificate import Bound
from .problem import Problem

SUSPECT = 0.8  # the share of its row's reach past which a variable starts in the set
NEAR = 0.05  # eigenvalues within this share of the k-th could be lifted past it
FIT_STEPS = 3, 10, 30  # after each such run, the rows that fit are left alone
BLAME = 0.98  # newcomers are the fewest that hold this share of the excess


def suspects(problem: Problem, V: Array) -> Indices:
    """Return the variables whose overlap with V the dual could barely cancel.

    Along its overlap u, a row of W can cancel at most rho |Vu|_1 / |u|.
    """
    S, k, rho = problem
    overlaps = times(S, V)
    reach = overlaps @ V.T
    reach = rho * np.abs(reach, out=reach).sum(axis=1)
    found = np.flatnonzero((overlaps * overlaps).sum(axis=1) > SUSPECT * reach)
    return np.union1d(found, largest((V * V).sum(axis=1), 2 * k))


def fit_outside(
    problem: Problem, W: Array, active: Indices, inner: Bound, allowed: float
) -> None:
    """Move the outside rows of W, so that they barely lift the set's top eigenvalues.

    Each row of S - W should be orthogonal to the top eigenvectors V. That is least
    squares within a box, and most rows need only a few steps.
    """
    S, k, rho = problem
    _, values, V = inner
    size = max(abs(values[-k]), rho)
    lowest = values[-k] - NEAR * size
    if values[0] >= lowest:  # then others may be as near
        values, V = eigenpairs(submatrix(S - W, active), len(active))
    V = V[:, values >= lowest]
    band = W.take(active, axis=1)
    aim = S[active].T @ V
    unfit = np.delete(np.arange(len(S)), active)
    share = allowed * size / len(S)  # a miss e lifts an eigenvalue by about e^2 / size
    for count in FIT_STEPS:
        miss = aim[unfit] - band[unfit] @ V
        unfit = unfit[(miss * miss).sum(axis=1) > share]
        if not len(unfit):
            break
        band[unfit] = _fitted(band[unfit], V, aim[unfit], rho, count)
    W[:, active] = band
    W[active] = band.T


def _fitted(rows: Array, V: Array, aim: Array, rho: float, count: int) -> Array:
    """Bring `rows @ V` towards `aim`, by gradient steps with Nesterov's weights."""
    push = np.zeros_like(aim)
    for step in range(count):
        push = aim - rows @ V + step / (step + 3) * push
        rows += push @ V.T
        rows.clip(-rho, rho, out=rows)
    return rows


def newcomers(outer: Bound, level: float, active: Indices) -> Indices:
    """Return the outside variables that weigh most in eigenvectors above `level`."""
    weights = outer.vectors**2 @ (outer.values - level).clip(0)
    weights[active] = 0
    if not weights.any():
        return np.delete(np.arange(len(weights)), active)
    totals = np.sort(weights)[::-1].cumsum()
    needed = int(totals.searchsorted(BLAME * totals[-1])) + 1
    chosen = largest(weights, min(needed, len(active)))
    return chosen[weights[chosen] > 0]
