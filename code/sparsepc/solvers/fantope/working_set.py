"""Solve on a few variables, and grow the set until the whole problem is certified."""

from dataclasses import dataclass

import numpy as np

from ..linalg import Array, Indices, eigenpairs, submatrix
from .admm import Iterate
from .block import solve_block
from .certificate import SLACK, absorbing_dual, confirmed_sum, dual_bound, objective
from .ritz import krylov_pairs, random_block

SMALLEST_WORTHWHILE = 250
SPARE_VECTORS = 6
ROUGH_TOLERANCE = 0.03
FIT_STEPS = 20


@dataclass(frozen=True)
class Progress:
    """ADMM's state on the `active` variables, and a dual W for all of them."""

    active: Indices
    state: Iterate
    W: Array
    bound: float = np.inf
    steps: int = 0


def solve_growing(
    S: Array, k: int, rho: float, target: float, max_iter: int, warm: Progress | None
) -> Progress:
    """Return a state within `target` of its bound, unless the steps run out."""
    if warm is not None and warm.bound < np.inf:
        return warm
    p, width, steps = len(S), k + SPARE_VECTORS, 0 if warm is None else warm.steps
    state, active = (None, np.arange(p)) if warm is None else (warm.state, warm.active)
    worthwhile = p > max(SMALLEST_WORTHWHILE, 12 * k) and rho * k > target
    if warm is None and not worthwhile:
        state, bound, steps = solve_block(S, k, rho, target, max_iter, None)
        return Progress(active, state, state.W, bound, steps)
    W = absorbing_dual(S, rho) if warm is None else warm.W
    if worthwhile:
        probes = krylov_pairs(S - W, random_block(p, width), width)[1]
        if warm is None:
            active = _heaviest((probes[:, -k:] ** 2).sum(axis=1), 0.97, 4 * k, p)
            active = np.union1d(active, np.argsort(-S.diagonal(), kind="stable")[:k])
    elif state is not None:
        active, state = _grow(active, np.setdiff1d(np.arange(p), active), state, W)

    goal = rough_goal = max(target / 2, ROUGH_TOLERANCE * rho * k)
    while len(active) < p:
        inside = np.ix_(active, active)
        block = S[inside]
        state, inner, used = solve_block(block, k, rho, goal, max_iter - steps, state)
        steps, W[inside], lower = steps + used, state.W, objective(block, state.H, rho)
        values, vectors = eigenpairs(block - state.W, len(active))
        weights = _fit_outside_rows(S, W, rho, active, state.H, values, vectors, k)
        if steps == max_iter:
            return Progress(active, state, W, dual_bound(S - W, k), steps)
        if weights.sum() > max(target / 2, goal / 30):
            share = 1 - target / 8 / weights.sum()
            newcomers = _heaviest(weights, share, 1, len(active))
        else:
            seeds = np.zeros((p, min(width, len(active))))
            seeds[active] = vectors[:, -width:]
            residual = S - W
            outer, probes = krylov_pairs(residual, np.hstack([seeds, probes]), width)
            bound = float(outer[-k:].sum())
            if bound - lower <= target:  # Ritz values understate, so confirm
                bound = confirmed_sum(residual, outer, probes, k, SLACK * target)
                if bound - lower > target:
                    outer, probes = eigenpairs(residual, width)
                    bound = float(outer[-k:].sum())
                if bound - lower <= target:
                    return Progress(active, state, W, bound, steps)
            if bound - inner < max(target / 2, 0.3 * (inner - lower)):
                goal = max(target / 2, goal / 1000)
                continue
            weights = (probes[:, outer >= min(values[-k], outer[-k])] ** 2).sum(axis=1)
            weights[active] = 0
            newcomers = _heaviest(weights, 0.9, 5, max(10, len(active) // 2))
        if not len(newcomers) or len(active) + len(newcomers) > 0.75 * p:
            newcomers = np.setdiff1d(np.arange(p), active)
        active, state = _grow(active, newcomers, state, W)
        if 6 * len(active) < p:  # solving finely now costs less than a second check
            goal = min(goal, max(target / 2, rough_goal / 1000))

    block = submatrix(S, active)
    state, bound, used = solve_block(block, k, rho, target, max_iter - steps, state)
    W = submatrix(state.W, np.argsort(active))
    return Progress(active, state, W, bound, steps + used)


def _heaviest(weights: Array, share: float, fewest: int, most: int) -> Indices:
    """Return the largest positive weights that together hold this share."""
    order = np.argsort(-weights, kind="stable")
    needed = int(np.cumsum(weights[order]).searchsorted(share * weights.sum())) + 1
    chosen = order[: min(max(needed, fewest), most)]
    return chosen[weights[chosen] > 0]


def _grow(
    active: Indices, newcomers: Indices, state: Iterate, W: Array
) -> tuple[Indices, Iterate]:
    active, pad = np.concatenate([active, newcomers]), (0, len(newcomers))
    H, L = np.pad(state.H, pad), np.pad(state.L, pad)
    return active, Iterate(H, L, W[np.ix_(active, active)], state.tau)


def _fit_outside_rows(
    S: Array,
    W: Array,
    rho: float,
    active: Indices,
    H: Array,
    values: Array,
    vectors: Array,
    k: int,
) -> Array:
    """Fill W between outside and active variables; return each row's cost in gap.

    An outside variable raises the top eigenvalues of S - W only as far as its row
    overlaps their eigenvectors. Each row is a box-constrained least-squares fit.
    """
    across = S[active]
    linked = (np.abs(across) > rho).any(axis=0)
    linked[active] = False
    rows, costs = np.flatnonzero(linked), np.zeros(len(S))
    wanted = across.T[rows]
    rank = max(k, int((((H @ vectors) * vectors).sum(axis=0) > 1e-6).sum()))
    level = max(abs(values[-k]), rho)
    # Eigenvectors just below the top count too, lest the row lift them past it.
    nearness = 1 / (1 + np.maximum(values[-rank] - values, 0) / (0.02 * level))
    top = vectors[:, -rank:]
    fitted = _box_fit(wanted, wanted.clip(-rho, rho), vectors * nearness**0.5, rho)
    fitted = _box_fit(wanted, fitted, top, rho)
    band = W[active]  # whole rows are far quicker to write than scattered entries
    band[:, rows] = fitted.T
    W[active], W[:, active] = band, band.T
    costs[rows] = (((wanted - fitted) @ top) ** 2).sum(axis=1) / level
    return costs


def _box_fit(wanted: Array, dual: Array, V: Array, rho: float) -> Array:
    """Minimise ||(wanted - dual)V|| over |dual| <= rho by accelerated gradients."""
    # Single precision is enough: any point of the box is a valid dual.
    goal, now, basis = (a.astype(np.float32) for a in (wanted / rho, dual / rho, V))
    # A gradient step is the affine map dual -> dual @ keep + aim.
    keep = np.eye(len(V), dtype=np.float32) - basis @ basis.T
    aim, ahead = goal - goal @ keep, now
    for step in range(FIT_STEPS):
        moved = ahead @ keep
        moved += aim
        moved.clip(-1, 1, out=moved)
        ahead, now = moved + step / (step + 3) * (moved - now), moved
    return rho * now.astype(float)
