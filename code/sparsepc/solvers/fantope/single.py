"""The block solver for a large block's first digits: ADMM in single precision."""

from typing import Any

import numpy as np

from ...algorithms.fantope import objective
from .accelerated import accelerated_admm
from .admm import Iterate
from .certificate import Bound, Candidates
from .problem import LARGE, Problem, StepCounter
from .projection import restored

BLUR = 4 * float(np.finfo(np.float32).eps)  # round-off in the gap, with a margin
PATIENCE = 1000  # the most steps, in case round-off keeps the goal out of reach


def single_admm(
    problem: Problem, state: Iterate, top: Bound, target: float, counter: StepCounter
) -> Candidates:
    """Lower the gap as far as single precision can see it, at half the cost a step."""
    S, k, rho = problem
    if len(S) < LARGE or not counter.left:
        return
    size = float(np.linalg.norm(S)) + rho * k * len(S)  # of the objective's two terms
    goal = max(target, BLUR * size)
    if top.values[-k:].sum() - objective(S, state.H, rho) <= goal:
        return

    # In units of rho, no entry is too large or too small for single precision.
    scaled = Problem(S / rho, k, 1.0)
    top = top._replace(values=top.values / rho)
    L: Any = state.L.astype(np.float32)
    Z: Any = (state.W / rho).astype(np.float32)
    start = Iterate(state.H, L, Z, float(state.tau / rho))
    with counter.at_most(PATIENCE):
        rough, vectors = next(accelerated_admm(scaled, start, top, goal / rho, counter))
    yield _in_double(rough, k, vectors.shape[1], rho), vectors


def _in_double(rough: Iterate, k: int, rank: int, rho: float) -> Iterate:
    """Undo the scaling, and make H and W feasible enough for a certificate."""
    H = restored(rough.H.astype(float), k, rank)
    L = rough.L.astype(float)
    Z = rough.W.astype(float).clip(-1, 1)
    return Iterate(H, (L + L.T) / 2, rho * (Z + Z.T) / 2, rho * rough.tau)
