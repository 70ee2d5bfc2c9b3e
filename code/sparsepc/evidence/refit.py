"""A quick repeat of a joint fit, on part of the rows."""

from itertools import islice

import numpy as np

from ..estimators.joint import JointSparsePCA
from ..lists import lists_of
from ..sample.pooling import RowSample
from ..solvers.covariance import square_root
from ..solvers.joint import ROUGH, JointSolver, finished
from ..solvers.linalg import Array
from ..solvers.messages import any_rank

N_STARTS = 3


def counts_of(model: JointSparsePCA) -> list[int]:
    return list(np.broadcast_to(model.n_nonzero_, model.n_components_).tolist())


def refit(part: RowSample, model: JointSparsePCA) -> Array:
    """Return the loadings of these rows. Under the cut they choose the counts too."""
    with any_rank():
        if model.sparsity_ == "cut":
            return lists_of(part, model.n_components_, False, *ROUGH).V
        solver = JointSolver(square_root(part.covariance), model.n_components_)
    counts = counts_of(model)
    V = solver.dense
    if len(V):  # else the rows are all alike
        V = solver.race(islice(solver.starts(counts), N_STARTS), counts)
    return finished(solver.X, V, counts)[0]
