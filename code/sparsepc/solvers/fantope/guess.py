"""Where the top eigenvalues stand clear, guess the support and solve on it alone."""

import numpy as np

from ..linalg import Array, Indices, orthonormal, submatrix, times
from .block import solve_block
from .certificate import absorbing_dual, objective, quick_bound
from .projection import SPARE_VECTORS
from .ritz import random_block, ritz_pairs, standing_out
from .working_set import Progress

SMALLEST_GUESSED = 80
SUSPECT_RATIO, MOST_SUSPECTS, LEAST_LEVERAGE = 0.8, 0.6, 0.01
INNER_SHARE, OUTER_SHARE = 0.9, 0.03  # of the gap allowed
FIT_STEPS, FIT_LENGTH = 100, 1.5


def solve_guess(
    S: Array, k: int, rho: float, target: float, max_iter: int
) -> Progress | None:
    """Return a finished solve or, if the guess was wrong, a start with no bound."""
    if len(S) < SMALLEST_GUESSED or rho * k <= target:
        return None
    W = absorbing_dual(S, rho)
    if (rough := standing_out(S - W, k, k + SPARE_VECTORS)) is None:
        return None
    values, vectors = rough
    active = _suspects(S, vectors[:, -k:], rho)
    if not k < len(active) < MOST_SUSPECTS * len(S):
        return None
    block = submatrix(S, active)
    state, _, steps = solve_block(block, k, rho, INNER_SHARE * target, max_iter, None)
    top = orthonormal(times(state.H, random_block(len(active), k)))
    band, allowed = W[active], OUTER_SHARE * target * values[-k]
    _cancel_overlaps(band, S[active], active, top, rho, allowed)
    band[:, active] = state.W
    W[active], W[:, active] = band, band.T

    vectors[:, -k:] = 0
    vectors[active, -k:] = top
    A, enough = S - W, objective(block, state.H, rho) + target
    values, vectors = ritz_pairs(A, vectors, k + SPARE_VECTORS)
    if values[-k:].sum() <= enough or steps == max_iter:
        bound = quick_bound(A, k, values, vectors, target)
        if bound <= enough or steps == max_iter:
            return Progress(active, state, W, bound, steps)
    return Progress(active, state, W, np.inf, steps)


def _suspects(S: Array, V: Array, rho: float) -> Indices:
    """Return the variables whose overlap with V the dual could barely cancel.

    Along its overlap u, a row of W can cancel at most rho |Vu|_1 / |u|.
    """
    overlaps = times(S, V)
    reach = overlaps @ V[(V * V).mean(axis=1) > LEAST_LEVERAGE / len(V)].T
    reach = rho * np.abs(reach, out=reach).sum(axis=1)
    return np.flatnonzero((overlaps * overlaps).sum(axis=1) > SUSPECT_RATIO * reach)


def _cancel_overlaps(
    band: Array, wanted: Array, active: Indices, V: Array, rho: float, allowed: float
) -> None:
    """Move the band's outside columns, within rho, until V'(wanted - band) is small."""
    goal = V.T @ wanted
    push = np.zeros_like(goal)
    for step in range(FIT_STEPS):
        miss = goal - V.T @ band
        miss[:, active] = 0
        if np.vdot(miss, miss) <= allowed:
            return
        push = FIT_LENGTH * miss + step / (step + 6) * push
        band += V @ push
        band.clip(-rho, rho, out=band)
