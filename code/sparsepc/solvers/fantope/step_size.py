"""The rule that sets and adjusts tau, ADMM's step size."""

from numpy.linalg import norm

from ...core.linalg import Array

LARGEST_RATIO = 16  # a ratio beyond this says which way to move tau, not how far


def natural_step(values: Array, k: int, rho: float) -> float:
    """Return a tau in the units of the data, given the top eigenvalues of S - W."""
    return float(2 * max(values[-k:].mean() - min(values[0], 0), rho) or 1)


def balanced_step(tau: float, primal_move: Array, dual_move: Array) -> float:
    """Move tau halfway, on a log scale, to the ratio of dual to primal movement."""
    return tau * leaning(float(norm(dual_move)), tau * float(norm(primal_move)))


def leaning(top: float, bottom: float) -> float:
    """Return the square root of a ratio that is kept within `LARGEST_RATIO` of 1."""
    if bottom > 0:
        ratio = top / bottom
    elif top > 0:
        ratio = LARGEST_RATIO
    else:
        ratio = 1
    return float(min(max(ratio, 1 / LARGEST_RATIO), LARGEST_RATIO) ** 0.5)
