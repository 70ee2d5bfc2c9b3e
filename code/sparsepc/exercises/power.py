"""The check of a reader's power method."""

import numpy as np

from .marking import (
    RESIDUAL,
    Answer,
    Attempt,
    attempt,
    require,
    require_signs,
    require_unit,
    sine,
    verdict,
)

# An orthonormal basis, in the columns of a reflection.
BASIS = np.eye(4) - np.outer([1, 2, 3, 4], [1, 2, 3, 4]) / 15
FIRST = BASIS[:, 0]
START = np.array([3.0, 1, -1, 2])

NO_END = (
    "The loop does not stop, even with a wide eigengap. Rescale at every step, and "
    f"compare each iterate with a copy of the last. {RESIDUAL}"
)
SIGN = (
    "A change of sign defeats your stopping rule. With a negative top eigenvalue, v "
    "flips at every step, so successive iterates never come close. Watch the sine of "
    "their angle, which is the same for v and -v."
)
UNITS = (
    "It fails when A is multiplied by {:g}, which changes no eigenvector. Rescale at "
    "every step, and stop on an angle, which has no units."
)


def _run(power: Answer, second: float, scale: float, endless: str) -> Attempt:
    """Run on a matrix with the eigenvalues scale * (1, second, 0.2, 0.1)."""
    A = scale * BASIS * [1, second, 0.2, 0.1] @ BASIS.T
    run = attempt(power, A, START, shape=(4,), endless=endless)
    require_unit(run.result)
    return run


def _require_convergence(run: Attempt, second: float) -> None:
    require_signs(run.result, FIRST)
    error = sine(run.result, FIRST)
    nearest = np.argmax(abs(run.result @ BASIS))
    require(
        nearest == 0,
        "The result is not near the top eigenvector. Repeat v <- Av / ||Av||, and "
        "return the last v.",
    )
    # The residual understates the error by this factor, and we allow ten more.
    require(
        error < 1e-9 / (1 - second),
        f"It stops too soon: with eigenvalues 1 and {second}, the error is still "
        f"{error:.0e}. {RESIDUAL}",
    )


def check_power(power: Answer) -> None:
    """Print whether `power(A, v)` is the power method, and if not, what is wrong."""
    with verdict("It copes with a narrow eigengap, a change of sign, and any units."):
        quick = _run(power, 0.4, 1, NO_END)
        _require_convergence(quick, 0.4)
        slow = _run(power, 0.95, 1, NO_END.replace("even with a wide", "with a narrow"))
        _require_convergence(slow, 0.95)
        require(
            slow.lines > quick.lines,
            "A narrow eigengap takes it no more steps than a wide one, so it is not "
            "stopping on the residual.",
        )
        start = np.array([0.0, 1])
        stuck = attempt(power, np.diag([2.0, 1]), start, shape=(2,), endless=NO_END)
        require(
            sine(stuck.result, start) < 1e-8,
            "It ignores the start. From an eigenvector, the method should not move.",
        )
        # Up to sign these are the iterates of the quick run, and should be as few.
        for scale in (-1, 1e-12, 1e12):
            fault = SIGN if scale < 0 else UNITS.format(scale)
            scaled = _run(power, 0.4, scale, fault)
            require(scaled.lines < 2 * quick.lines, fault)
            require(sine(scaled.result, FIRST) < 1e-8, fault)
