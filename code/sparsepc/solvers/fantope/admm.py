"""The solver's state, and a stride of the plain ADMM loop from it."""

from dataclasses import dataclass
from typing import Any

from ... import migrations
from ...algorithms.fantope import Projection, Split, admm_steps
from ...core.linalg import Array

RELAXATION = 1.8  # how far each step overshoots; ADMM converges below 2


@dataclass(frozen=True)
class Iterate:
    """H is feasible, L is sparse, W = rho Z is the dual, and tau is the step.

    It holds W where the loop holds U = W / tau, since W survives a change of tau.
    """

    H: Array
    L: Array
    W: Array
    tau: float

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(migrations.upgraded(self, state))


def take_steps(
    S: Array, rho: float, state: Iterate, project: Projection, count: int
) -> Iterate:
    tau = state.tau
    split = Split(state.H, state.L, state.W / tau)
    steps = admm_steps(S, rho, tau, split, project, RELAXATION)
    for _ in range(count):
        split = next(steps)
    return Iterate(split.H, split.L, tau * split.U, tau)
