"""A quick joint fit, with given counts, to part of the rows."""

from itertools import islice

from ..solvers.joint import Counts, JointSolver
from ..solvers.linalg import Array
from ..solvers.messages import any_rank
from ..solvers.operator import Operator

N_STARTS = 3


def refit(X: Operator, sizes: Counts) -> tuple[Array, Array]:
    """Return the sparse and the classical loadings of these rows."""
    with any_rank():
        solver = JointSolver(X, len(sizes))
    V = solver.dense
    if len(V):  # else the rows are all alike
        V = solver.race(islice(solver.starts(sizes), N_STARTS), sizes)
    return solver.finished(V, sizes)[0], solver.dense
