"""abess, timed without the check of its input."""

import cProfile
import time
from importlib.util import find_spec

import numpy as np

from sparsepc.core.linalg import Array

RIDGE = 1e-9  # adds the same to every unit vector's variance, so it changes no answer


def has_abess() -> bool:
    if find_spec("abess"):
        return True
    print("abess is not installed; its stored comparison is kept.")
    return False


def abess_runs(X: Array, s: int) -> dict[str, tuple[float, Array]]:
    """Return its time and loading, with and without the forming of the covariance.

    Given more columns than rows, abess returns a vector of ones, so it gets the
    covariance instead. It then finds every eigenvalue, only to refuse a negative one.
    The ridge keeps round-off from making any, and the profile leaves out those minutes.
    """
    from abess.decomposition import SparsePCA

    began = time.perf_counter()
    S = X.T @ X
    forming = time.perf_counter() - began
    S /= len(X) - 1
    S[np.diag_indices_from(S)] += RIDGE
    model = SparsePCA(support_size=s)
    with cProfile.Profile() as profile:
        model.fit(Sigma=S, n=len(X))
    calls = profile.getstats()
    (solving,) = (call.totaltime for call in calls if "pywrap_PCA" in str(call.code))
    v = model.coef_.ravel()
    return {"abess": (forming + solving, v), "abess, given S": (solving, v)}
