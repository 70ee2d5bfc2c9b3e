"""The two rivals of the paper's Appendix E."""

from dataclasses import dataclass

import numpy as np
from numpy.linalg import norm

from ... import fantope_admm
from ...core.linalg import Array
from ...solvers.fantope.admm import RELAXATION
from ...solvers.fantope.projection import nearest_feasible
from ...solvers.fantope.step_size import balanced_step


@dataclass(frozen=True)
class TaskFits:
    """One solution a task, stacked, with the duality gap of the whole stack.

    `diagonals` come from the sparse iterate, and so show each task's support.
    """

    projections: Array
    diagonals: Array
    objective: float
    gap: float
    converged: bool


def single_fit(S: Array, k: int, rho: float) -> TaskFits:
    """Fit one task alone; the independent rival unites the supports of such fits."""
    fit = fantope_admm(S, k, rho, tol=1e-6)
    H = fit.projection[None]
    return TaskFits(H, H[0].diagonal()[None], fit.objective, fit.gap, fit.converged)


def project_l1_balls(M: Array, radius: float) -> Array:
    """Project each entry's vector across tasks onto the L1 ball of this radius."""
    sizes = np.abs(M)
    counts = np.arange(1, len(M) + 1)[:, None, None]
    levels = (np.cumsum(-np.sort(-sizes, axis=0), axis=0) - radius) / counts
    return np.sign(M) * np.maximum(sizes - np.maximum(levels.max(axis=0), 0), 0)


def multitask_fit(
    S: Array, k: int, rho: float, tol: float = 1e-4, max_iter: int = 20_000
) -> TaskFits:
    """Maximise sum_i <S_i, H_i> - rho sum_jl max_i |H_i,jl| over m Fantopes.

    The penalty's dual ball is sum_i |W_i,jl| <= rho, so ADMM's clipping becomes a
    projection onto L1 balls, and the tasks' eigenvalue sums add up to the bound.
    """
    L = W = np.zeros_like(S)
    tau, adapt_at, anchor = float(norm(S) / len(S)), 10.0, (L, W)
    for step in range(1, max_iter + 1):
        H = np.array([nearest_feasible(A, k) for A in L + (S - W) / tau])
        M = L + W / tau + RELAXATION * (H - L)
        W = project_l1_balls(tau * M, rho)
        L = M - W / tau
        if step % 10 and step < max_iter:
            continue
        value = float(np.vdot(S, H) - rho * np.abs(H).max(axis=0).sum())
        gap = float(np.linalg.eigvalsh(S - W)[:, -k:].sum() - value)
        if gap <= tol * rho * k:
            break
        if step >= adapt_at:
            tau = balanced_step(tau, L - anchor[0], W - anchor[1])
            adapt_at, anchor = 1.1 * step, (L, W)
    return TaskFits(H, L.diagonal(axis1=1, axis2=2), value, gap, gap <= tol * rho * k)
