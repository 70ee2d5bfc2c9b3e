"""The ADMM steps for max <S, H> - rho |H|_1 over the Fantope."""

from collections.abc import Callable
from dataclasses import dataclass

from ..linalg import Array

RELAXATION = 1.8  # how far each step overshoots; ADMM converges below 2


@dataclass(frozen=True)
class Iterate:
    """H is feasible, L is sparse, W = rho Z is the dual, and tau is the step."""

    H: Array
    L: Array
    W: Array
    tau: float

    def __setstate__(self, state: dict[str, Array]) -> None:
        """A pickle of format 1 calls the sparse iterate Y."""
        vars(self).update({key.replace("Y", "L"): state[key] for key in state})


def admm_steps(
    S: Array, rho: float, state: Iterate, project: Callable[[Array], Array], steps: int
) -> Iterate:
    tau = state.tau
    L, U, pull = state.L, state.W / tau, S / tau
    M = L + U
    for _ in range(steps):
        H = project(L - U + pull)
        M += RELAXATION * (H - L)
        U = M.clip(-rho / tau, rho / tau)
        L = M - U  # the soft threshold of M
    return Iterate(H, L, tau * U, tau)
