"""What every part of the solver is given: the problem, and the steps it may take."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

from ...core.linalg import EPS, Array
from ...core.parallel import Report

NOISE = 200 * EPS  # a generous bound on the error in an eigenvalue, over the norm of S
ROUND_OFF = 1e-9  # a leverage below this counts as zero
ROUGH_TOL = 1e-3  # the gap, over rho k, at which a solve has its rough shape
STRIDE = 10  # the steps after which a block solver takes stock
LARGE = 200  # from this many variables, a step's cost is mostly in their square
INNER_SHARE = 0.9  # of a gap allowed, what is handed to the stage within


class Problem(NamedTuple):
    """Maximise <S, H> - rho |H|_1 over the Fantope of dimension k."""

    S: Array
    k: int
    rho: float


class TooMuchWorkError(Exception):
    """The solve was abandoned, as its caller would rather do without the answer."""


@dataclass
class StepCounter:
    """Counts the steps, and the work: each step times the variables it moved."""

    limit: int
    report: Report | None = None
    max_work: float = inf
    steps: int = 0
    work: int = 0

    @property
    def left(self) -> int:
        return self.limit - self.steps

    @contextmanager
    def at_most(self, steps: int) -> Iterator[None]:
        """Allow one stage no more than this many of the steps that are left."""
        limit = self.limit
        self.limit = min(limit, self.steps + steps)
        yield
        self.limit = limit

    def spend(self, steps: int, problem: Problem, gap: float) -> None:
        self.steps += steps
        self.work += steps * len(problem.S)
        if self.work > self.max_work:
            raise TooMuchWorkError
        if self.report:
            self.report(steps, gap / (problem.rho * problem.k or 1))
