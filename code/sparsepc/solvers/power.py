"""The power method for the singular value decomposition."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .krylov import krylov_starts
from .linalg import Array
from .loop import (
    MAX_ITER,
    TOL,
    Components,
    Run,
    check_start,
    power_loop,
    refuse_dead_start,
)
from .operator import as_operator
from .settings import check_count, check_settings


@dataclass(frozen=True, eq=False)
class PowerResult(Components):
    """Right singular vectors as rows, with their singular values."""

    @property
    def singular_values(self) -> Array:
        return np.array([values[-1] for values in self.history])


def remove_found(g: Array, found: Array) -> Array:
    """Deflate: project g away from the orthonormal rows of `found`."""
    for _ in range(2):  # the second pass removes the first one's round-off
        g = g - found.T @ (found @ g)
    return g


def power_method(
    X: Any,
    n_components: int = 1,
    *,
    start: ArrayLike | None = None,
    tol: float = TOL,
    max_iter: int = MAX_ITER,
    random_state: int | None = 0,
) -> PowerResult:
    """Find the top right singular vectors of X, taken as given (no centring).

    Each maximises ||Xv|| over unit vectors orthogonal to the earlier ones, by the
    updates u = Xv / ||Xv|| and v = X'u / ||X'u||. X'X is never formed.

    Parameters
    ----------
    X : array of shape (n, p)
    n_components : how many vectors to find, at most p
    start : a starting vector, or one row a component
        Given a start, the loop runs from it unaided, and components without one
        start at random. By default a Krylov method supplies starts so good that
        the loop usually only has to confirm them.
    tol : the relative residual at which to stop
    max_iter : the most steps of the loop for one component
    random_state : seeds the random starts

    Returns
    -------
    PowerResult : `components`, `singular_values`, `converged`, `n_iter`,
        `history` and `residuals`
    """
    check_settings(locals())
    given, X = X, as_operator(X)
    p, total, rng = X.shape[1], X.variances.sum(), np.random.default_rng(random_state)
    k = check_count(n_components, "n_components", p)
    starts = check_start(start, given, k, p)
    if start is None:
        starts = krylov_starts(X, k, tol, rng)

    runs: list[Run] = []
    found, left = np.empty((0, p)), total
    for j in range(k):
        deflate = partial(remove_found, found=found)
        v = starts[j] if j < len(starts) else rng.standard_normal((p,))
        if np.linalg.norm(deflate(v)) < 1e-8:
            v = rng.standard_normal((p,))
        run = power_loop(X, v, deflate, tol, max_iter)
        if run.values[-1] == 0 and left > 1e-10 * total:
            refuse_dead_start(j)
        runs.append(run)
        found, left = np.vstack([found, run.v]), left - run.values[-1] ** 2
    return PowerResult.from_runs(runs, tol)
