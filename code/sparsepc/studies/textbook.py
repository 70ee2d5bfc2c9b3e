"""The algorithms as first published, with no speed-up, for comparison."""

from collections.abc import Iterator

import numpy as np

from ..solvers.fantope.projection import project_fantope
from ..solvers.linalg import Array


def textbook_admm(S: Array, k: int, rho: float, tau: float) -> Iterator[Array]:
    """Yield the sparse iterates of ADMM from zero, with a fixed step."""
    L = U = np.zeros_like(S)
    while True:
        M = project_fantope(L - U + S / tau, k) + U
        U = M.clip(-rho / tau, rho / tau)
        L = M - U
        yield L
