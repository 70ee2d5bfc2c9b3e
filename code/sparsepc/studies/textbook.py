"""ADMM as first published, with no speed-up, for comparison."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ..algorithms.fantope import Split, admm_steps, project_fantope
from ..core.linalg import Array


def textbook_admm(S: Array, k: int, rho: float, tau: float) -> Iterator[Array]:
    """Yield the sparse iterates of the plain loop from zero, with a fixed step."""
    zero = np.zeros_like(S)
    start = Split(zero, zero, zero)
    for step in admm_steps(S, rho, tau, start, partial(project_fantope, k=k)):
        yield step.L
