"""One score's correlations in order, beside the two levels at which to cut them."""

from typing import Any, NamedTuple

import numpy as np

from ... import JointSparsePCA
from ...core.linalg import Array, Mask
from ...solvers.joint.members import HALF
from ...tuning.lists import chance_correlation


class Ranked(NamedTuple):
    """The correlations' sizes, largest first, and which belong to the true group."""

    sizes: Array
    belongs: Mask
    luck: float
    half: float

    def passing(self, level: float) -> int:
        return int((self.sizes > level).sum())


def ranked(X: Any, k: int, belongs: Mask) -> Ranked:
    """Fit k components, and take the one that goes with the marked columns."""
    n, p = X.shape
    every = np.abs(JointSparsePCA(k, scale=True).fit(X).correlations_)
    sizes = every[every[:, belongs].sum(axis=1).argmax()]
    order = np.argsort(-sizes)
    luck = float(chance_correlation(np.array(n), p))
    return Ranked(sizes[order], belongs[order], luck, HALF * float(sizes.max()))
