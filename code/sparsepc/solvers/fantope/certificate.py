"""The two bounds whose difference is the duality gap."""

import numpy as np
from scipy.linalg import lapack

from ..linalg import Array, absolute_sum, eigenvalues, times

SLACK = 0.01  # the share of the target by which a bound may overstate


def objective(S: Array, H: Array, rho: float) -> float:
    """Return the value of a feasible H, which is a lower bound on the optimum."""
    return float(np.vdot(S, H) - rho * absolute_sum(H))


def dual_bound(A: Array, k: int) -> float:
    """Return an upper bound on the optimum, if A = S - W and every |W_ij| <= rho."""
    return float(eigenvalues(A)[-k:].sum())


def quick_bound(
    A: Array, k: int, values: Array, vectors: Array, target: float
) -> float:
    """Return the sum of A's top k eigenvalues or barely more, given Ritz pairs."""
    bound = confirmed_sum(A, values, vectors, k, SLACK * target)
    return bound if bound < np.inf else dual_bound(A, k)


def slackness(H: Array, W: Array, rho: float) -> float:
    """Return the part of the gap that comes from W not matching the signs of H."""
    return -objective(W, H, rho)


def absorbing_dual(S: Array, rho: float) -> Array:
    """Return the dual that cancels as much of each covariance as it may."""
    W = S.clip(-rho, rho)
    W.flat[:: len(W) + 1] = rho
    return W


def confirmed_sum(
    A: Array, values: Array, vectors: Array, k: int, slack: float
) -> float:
    """Bound the sum of A's top k eigenvalues from above, or else return infinity.

    The bound comes from Ritz pairs, in ascending order, and a proof that they have
    missed nothing larger. It is at most `slack` above the top k Ritz values' sum.
    """
    R = times(A, vectors) - vectors * values
    overlaps, total, captured = R.T @ R, float(np.vdot(A, A)), float(values[-k:].sum())
    enough, least_margin = captured + slack, 1e-6 * total**0.5

    def bound(level: float, cut: int) -> float:
        margin = values[-k] - level
        if margin <= least_margin:  # round-off could decide the test
            return np.inf
        if len(values) == k:  # then the sum is a trace
            return float(captured + overlaps.trace() / margin)
        lifted = np.diag(values[cut:]) + overlaps[cut:, cut:] / margin
        return float(eigenvalues(lifted)[-k:].sum())

    # The eigenvalues beyond the vectors have a known sum, and sum of squares.
    count = max(len(A) - len(values), 1)
    mean = (A.trace() - values.sum()) / count
    squares = total * (1 + 1e-10) - values @ values - 2 * overlaps.trace()
    if (answer := bound(mean + max(squares - count * mean**2, 0) ** 0.5, 0)) <= enough:
        return answer
    if len(values) == k:
        return np.inf
    cut = int(np.diff(values[: len(values) - k + 1]).argmax()) + 1
    level = (values[cut - 1] + values[cut]) / 2
    if (answer := bound(level, cut)) > enough:
        return np.inf
    rest = (vectors[:, cut:] * (2 * (values[cut:] - level))) @ vectors[:, cut:].T
    rest -= A
    rest.flat[:: len(A) + 1] += level
    failed = lapack.dpotrf(rest.T, lower=True, clean=False, overwrite_a=True)[1]
    return np.inf if failed else answer
