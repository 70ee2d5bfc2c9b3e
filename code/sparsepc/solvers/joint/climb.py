"""The power loop on a block of vectors, and the two objectives that it can climb."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.linalg import norm, svdvals
from scipy.linalg import lapack

from ...algorithms.power import Edit
from ...core.linalg import Array, orthonormal
from ...core.operator import Operator

FLATTEST = 0.01  # the least singular value allowed to a block of unit rows

Step = Callable[[Array, Array], Array]
Objective = Callable[[Any, Array], float]


class BlockRun(NamedTuple):
    """Unit loadings as rows, and a floor under their objective after each step."""

    V: Array
    values: list[float]
    converged: bool


def block_loop(
    X: Operator, V: Array, step: Step, objective: Objective, tol: float, max_iter: int
) -> BlockRun:
    """Repeat the round trip through X with a block V, until the objective stalls.

    U <- an orthonormal basis of XV'
    V <- step(U'X, V)
    """
    values = [0.0]
    for _ in range(max_iter):
        U = orthonormal(X @ V.T)
        G = U.T @ X
        V = step(G, V)
        values.append(objective(G, V))
        if values[-1] <= values[-2] * (1 + tol):
            return BlockRun(V, values, converged=True)
    return BlockRun(V, values, converged=False)


def volume_step(G: Array, V: Array, thresholds: Sequence[Edit]) -> Array:
    """Give each row of V in turn the direction that makes |det(GV')| largest."""
    M = G @ V.T
    V = V.copy()
    for j, threshold in enumerate(thresholds):
        w = threshold(np.linalg.inv(M)[j] @ G)
        V[j] = w / norm(w)
        M[:, j] = G @ V[j]
    return V


def span_step(G: Array, V: Array, thresholds: Sequence[Edit]) -> Array:
    """Fit G by T'V: first T, by least squares, and then each row of V in turn."""
    T = np.linalg.solve(V @ V.T, V @ G.T)
    W = V.copy()
    for j, threshold in enumerate(thresholds):
        unfitted = T[j] @ G - T[j] @ T.T @ W
        W[j] = threshold(W[j] + unfitted / (T[j] @ T[j] or 1))
    # The span can go on gaining as two rows merge, so such a step is refused.
    lengths = norm(W, axis=1, keepdims=True)
    apart = lengths.all() and svdvals(W / lengths)[-1] > FLATTEST
    return W / lengths if apart else V


def sides(X: Any, V: Array) -> Array:
    """Return the length of each score after regression on the earlier ones."""
    return np.abs(lapack.dgeqrf(X @ V.T)[0].diagonal())  # R, of a QR factorisation


def volume(X: Any, V: Array) -> float:
    """Return the geometric mean of the scores' adjusted variances."""
    return float(np.prod(sides(X, V) ** (2 / len(V))))


def span(X: Any, V: Array) -> float:
    """Return the variance kept by projecting onto the span of the rows of V."""
    return float(norm(X @ orthonormal(V.T)) ** 2)
