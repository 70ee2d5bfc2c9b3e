"""The check of a reader's ADMM for the Fantope."""

import numpy as np
from numpy.typing import ArrayLike

from ..algorithms.fantope import fantope, objective
from .marking import Answer, attempt, require, verdict

TINY = 1e-12  # and not zero, since an answer may divide U by the penalty
NO_PENALTY = (
    "with almost no penalty. The gap is the sum of the top k eigenvalues of S - U, "
    "less f(H). And H is the projection of L - U + S: keep the eigenvectors, shift "
    "the eigenvalues, and clip them."
)
SEVERAL = (
    "with k = 2, though k = 1 works. The shifted eigenvalues are clipped at 1 as well "
    "as 0, and sum to k. The upper bound sums the top k eigenvalues, which eigvalsh "
    "puts last."
)
PENALTY = (
    "with a penalty, though it works without one. L is the soft threshold of H + U by "
    "rho, and then U grows by H - L. The lower bound f(H) subtracts rho times the sum "
    "of the magnitudes of all of H's entries."
)
SIGNS = (
    "with a negative covariance, though a positive one works. The threshold moves "
    "negative entries up towards zero, and the penalty is on magnitudes."
)
LARGER = (
    "on four variables, though two work. The vectors that eigh returns are its "
    "columns. Sixty halvings are enough to find the shift."
)
FOUR = [[3, 1, 0.2, 0], [1, 2, -0.1, 0.3], [0.2, -0.1, 2, -1], [0, 0.3, -1, 1]]
# Its solutions have no negative entry, so that signs are a later difficulty.
THREE = [[0.5, 0.25, 0], [0.25, 0.25, 0], [0, 0, 1.2]]


def _require_optimum(admm: Answer, S: ArrayLike, k: int, rho: float, case: str) -> None:
    S = np.array(S, dtype=float)
    endless = f"The loop does not stop {case}"
    H = attempt(admm, S, k, rho, shape=S.shape, endless=endless).result
    require(np.allclose(H, H.T), f"The result is not symmetric {case}")
    values = np.linalg.eigvalsh(H)
    require(
        abs(values.sum() - k) < 1e-6,
        f"The result's trace is {values.sum():.7g}, and should be k = {k}. Choose the "
        "shift so that the clipped eigenvalues sum to k; if their sum is too large, "
        "the shift must rise. Return that projection, H.",
    )
    require(
        abs(values - 0.5).max() < 0.5 + 1e-6,
        f"The result's eigenvalues run from {values[0]:.3f} to {values[-1]:.3f}. Clip "
        "them to lie between 0 and 1.",
    )
    best = fantope(S, k, rho, tol=1e-11).H
    shortfall = objective(S, best, rho) - objective(S, H, rho)
    short = f"It ends {shortfall:.0e} short of the optimum"
    rule = "Stop only when the duality gap is below 1e-9."
    require(shortfall < 1e-3, f"{short} {case} {rule}")
    require(shortfall < 1e-8, f"{short}. {rule} If it does, a bound is wrong {case}")


def check_admm(admm: Answer) -> None:
    """Print whether `admm(S, k, rho)` finds the optimum, and if not, what is wrong."""
    with verdict(
        "It finds the optimum for one component or two, at any penalty tried."
    ):
        _require_optimum(admm, [[0.5, 0.25], [0.25, 0.25]], 1, TINY, NO_PENALTY)
        _require_optimum(admm, THREE, 2, TINY, SEVERAL)
        _require_optimum(admm, [[2, 1], [1, 1]], 1, 0.5, PENALTY)
        _require_optimum(admm, [[2, -1], [-1, 1]], 1, 0.5, SIGNS)
        _require_optimum(admm, np.divide(FOUR, 5), 2, 0.05, LARGER)
