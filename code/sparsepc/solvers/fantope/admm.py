"""The ADMM steps for max <S, H> - rho |H|_1 over the Fantope."""

from collections.abc import Callable
from dataclasses import dataclass

from ..linalg import Array

RELAXATION = 1.8


@dataclass(frozen=True)
class Iterate:
    """H is feasible, Y is sparse, W = rho Z is the dual, and tau is the step."""

    H: Array
    Y: Array
    W: Array
    tau: float


def admm_steps(
    S: Array, rho: float, state: Iterate, project: Callable[[Array], Array], steps: int
) -> Iterate:
    tau = state.tau
    Y, U, pull = state.Y, state.W / tau, S / tau
    M = Y + U
    for _ in range(steps):
        H = project(Y - U + pull)
        M += RELAXATION * (H - Y)
        U = M.clip(-rho / tau, rho / tau)
        Y = M - U  # the soft threshold of M
    return Iterate(H, Y, tau * U, tau)
