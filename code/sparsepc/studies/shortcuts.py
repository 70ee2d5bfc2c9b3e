"""Do the Fantope's two shortcuts cost anything: leaving the path, and warm starts?"""

import numpy as np

from .. import FantopePCA, fantope_admm
from ..tuning.penalties import PENALTY_FRACTIONS
from .audit import hard_problem
from .runner import Rows, Study

# Each factor is (variables, weight). A decoy is a tight pair that shows up first.
SIGNALS = {
    "none": [],
    "one block": [(8, 1.0)],
    "decoy, block": [(2, 8.0), (10, 0.7)],
    "decoy, broad": [(2, 3.0), (58, 0.35)],
    "two blocks": [(5, 1.5), (20, 0.6)],
}


def leave_path(rng: np.random.Generator, signal: str, k: int, p: int) -> Rows:
    """Cross-validate with the default grid, and with the same grid given in full."""
    X, used = rng.standard_normal((100, p)), 0
    for size, weight in SIGNALS[signal]:
        X[:, used : used + size] += weight * rng.standard_normal((100, 1))
        used += size
    short, whole = (
        FantopePCA(k, "cv", scale=True, grid=grid, tol=1e-3).fit(X)
        for grid in (None, PENALTY_FRACTIONS.tolist())
    )
    assert short.tuning_curve_ is not None
    same = int(short.penalty_ == whole.penalty_)
    yield {
        "tried": len(short.tuning_curve_.values),
        "same": same,
        "_penalty": short.penalty_,
    }


def warm_start(rng: np.random.Generator, ratio: float, p: int) -> Rows:
    """Count the steps from an answer at another penalty, and from none."""
    S, k, rho = hard_problem(rng, p)
    earlier = fantope_admm(S, k, rho / ratio, tol=1e-6)
    warm, cold = (
        fantope_admm(S, k, rho, tol=1e-4, warm_start=w) for w in (earlier, None)
    )
    yield {"warm": warm.n_iter, "cold": cold.n_iter, "_objective": warm.objective}


LEAVING = Study(
    "leaving",
    leave_path,
    {"signal": list(SIGNALS), "k": [1, 2], "p": [60, 120]},
    5,
    probe={"signal": ["one block", "two blocks"], "k": [1], "p": [60]},
)
WARM = Study(
    "warm-starts",
    warm_start,
    {"ratio": [0.91, 0.99, 1.09], "p": [300]},
    25,
    probe={"p": [30]},
    erratic=("cold",),  # round-off can move a cold solve's end to its next check
)
