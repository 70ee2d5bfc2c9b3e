"""Rules for adjusting tau, ADMM's step size."""

from numpy.linalg import norm

from ..linalg import Array

GAP_POWER = 0.3
STALL_STEPS, STALL_SHARE, STALL_CUT = 300, 0.03, 64


def balanced_step(tau: float, primal_move: Array, dual_move: Array) -> float:
    """Move tau halfway, on a log scale, to the ratio of dual to primal movement."""
    dual, primal = float(norm(dual_move)), tau * float(norm(primal_move))
    if not primal:
        return 4 * tau if dual else tau
    return float(tau * _tempered(dual, primal) ** 0.5)


def gap_factor(gap: float, slack: float) -> float:
    """Return a factor for tau that favours the larger of the gap's two parts.

    A large tau moves W, and so closes the slack; a small one moves H, for the rest.
    """
    return float(_tempered(slack, gap - slack) ** GAP_POWER)


def stalled(steps: int, gap: float, slack: float) -> bool:
    """Tell whether a long run is held back by H alone, so that tau is far too large.

    Where eigenvalues tie, W can drift without lowering the bound, and
    `balanced_step` mistakes that for a reason to keep tau high.
    """
    return steps >= STALL_STEPS and slack < STALL_SHARE * gap


def _tempered(top: float, bottom: float) -> float:
    return min(max(top / bottom, 1 / 16), 16) if bottom > 0 else 16
