"""A quick repeat of a joint fit, on part of the rows."""

from itertools import islice

import numpy as np

from ..core.covariance import square_root
from ..core.linalg import Array
from ..core.messages import any_rank
from ..estimators.joint import JointSparsePCA
from ..sample.pooling import RowSample
from ..solvers.joint.solve import (
    ROUGH,
    JointSettings,
    finished,
    joint_solver,
)
from ..tuning.lists import lists_of

QUICK_STARTS = 3


def counts_of(model: JointSparsePCA) -> list[int]:
    return list(np.broadcast_to(model.n_nonzero_, model.n_components_).tolist())


def refit(part: RowSample, model: JointSparsePCA) -> Array:
    """Return the loadings of these rows. Under the cut they choose the counts too."""
    with any_rank():
        if model.sparsity_ == "cut":
            return lists_of(part, model.n_components_, False, ROUGH).V
        settings = JointSettings(model.n_components_)
        solver = joint_solver(square_root(part.covariance), settings)
    counts = counts_of(model)
    V = solver.dense
    if len(V):  # else the rows are all alike
        V = solver.race(islice(solver.starts(counts), QUICK_STARTS), counts)
    return finished(solver.X, V, counts)[0]
