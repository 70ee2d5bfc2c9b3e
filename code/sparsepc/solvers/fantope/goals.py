"""The duality gap that a solve aims at, and the verdict on the gap that it reached."""

from typing import NamedTuple

import numpy as np

from ...core.linalg import COARSE
from ...core.messages import warn_unconverged
from .problem import NOISE, Problem, StepCounter

TOL = 1e-8
FIRST_TOL = 1e-2  # under "auto"; a dense problem can then settle in single precision


class Goals(NamedTuple):
    """The gap that was `asked` for, and the `floor` that round-off puts under it."""

    asked: float
    floor: float
    first: float  # what the first round aims at
    blurred: bool  # whether one huge variance hides the other components in round-off

    @property
    def target(self) -> float:
        return max(self.asked, self.floor)


def goals_of(problem: Problem, tol: float | str) -> Goals:
    """Measure `tol` against rho k, which is the least penalty that any H pays."""
    S, k, rho = problem
    if tol == "auto":  # start roughly, then tighten
        asked = TOL * rho * k
        rough = FIRST_TOL * rho * k
    else:
        asked = float(tol) * rho * k
        rough = asked
    floor = NOISE * k * (float(np.vdot(S, S)) ** 0.5 + rho)
    leading = np.sort(abs(S.diagonal()))[-k:]
    least_leading = leading[leading > 0].min(initial=np.inf)
    blurred = bool(floor > max(asked, COARSE * k * least_leading))
    return Goals(asked, floor, max(rough, floor), blurred)


def judge(
    goals: Goals, gap: float, counter: StepCounter, settled: bool
) -> tuple[str, bool]:
    """Return what ended the solve and whether it converged, and warn if it did not."""
    reached = max(gap, goals.floor)
    if settled:
        ending = "settled"
    elif gap > goals.target and not counter.left:
        ending = "max_iter"
    elif reached >= goals.asked:
        ending = "round-off"
    else:
        ending = "tol"
    converged = not goals.blurred and (settled or bool(gap <= goals.target))
    if not converged:
        stuck = ending != "max_iter"
        warn_unconverged("The duality gap", counter.steps, reached, goals.asked, stuck)
    return ending, converged
