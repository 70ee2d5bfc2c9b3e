"""Random Fantope problems, and a check of the certificate that trusts no solver."""

import numpy as np

from ..solvers.fantope.result import FantopeResult
from ..solvers.fantope.solve import TOL, fantope_admm
from ..solvers.linalg import Array
from .metrics import recovers
from .runner import Row, Rows, Study

KINDS = (
    "spiked",
    "low rank",
    "correlation",
    "indefinite",
    "tied",
    "duplicated",
    "clear gap",
)


def _clear_gap_problem(rng: np.random.Generator, p: int) -> tuple[Array, int, float]:
    """Draw k strong sparse directions, and a penalty near the noise."""
    n, k = int(rng.integers(p, 3 * p)), int(rng.integers(1, min(p, 5) + 1))
    X, s = rng.standard_normal((n, p)), min(p, int(rng.integers(2 * k, 8 * k)))
    members = rng.choice(p, s, replace=False)
    X[:, members] += rng.normal(size=(n, k)) @ rng.normal(size=(k, s))
    scale, penalty = 10 ** rng.uniform(-8, 8), rng.uniform(0.7, 2.5)
    return X.T @ X * (scale / n), k, float(scale * penalty * np.sqrt(np.log(p) / n))


def random_problem(
    rng: np.random.Generator, kind: str, p: int
) -> tuple[Array, int, float]:
    """Draw S, a rank and a penalty, on a scale between 1e-8 and 1e8."""
    if kind == "clear gap":
        return _clear_gap_problem(rng, p)
    n = int(rng.integers(2, 6)) if kind == "low rank" else int(rng.integers(p, 3 * p))
    X = rng.standard_normal((n, p))
    for _ in range(rng.integers(1, 5)):
        members = rng.choice(p, rng.integers(2, min(p, 15) + 1), replace=False)
        X[:, members] += np.outer(rng.normal(size=n), rng.normal(size=len(members)))
    if kind == "duplicated":
        X[:, : p // 3] = X[:, p - p // 3 :]
    S: Array = np.array(np.corrcoef(X.T)) if kind == "correlation" else X.T @ X / n
    if kind == "indefinite":
        noise = rng.normal(scale=0.2, size=(p, p))
        S = S + noise + noise.T - rng.uniform(0, 5) * np.eye(p)
    if kind == "tied":
        blocks = np.arange(p) // rng.integers(2, 5)
        S = np.eye(p) + 0.5 * (blocks[:, None] == blocks)
    S = (S + S.T) * 10 ** rng.uniform(-8, 8)
    strongest = np.abs(S - np.diag(S.diagonal())).max()
    k = int(rng.integers(1, min(p, 6) + 1))
    return S, k, float(strongest * 10 ** rng.uniform(-1.5, 0.1))


def independent_gap(S: Array, result: FantopeResult) -> float:
    """Recompute the gap with dense eigensolves; infinite if a point is infeasible."""
    H, Z, k, rho = result.projection, result.dual, result.n_components, result.penalty
    spectrum = np.linalg.eigvalsh(H)
    feasible = (
        spectrum[0] >= -1e-10
        and spectrum[-1] <= 1 + 1e-10
        and abs(spectrum.sum() - k) <= 1e-10
        and np.abs(Z).max() <= 1
        and np.array_equal(Z, Z.T)
    )
    upper = np.linalg.eigvalsh(S - rho * Z)[-k:].sum()
    return float(upper - (S * H).sum() + rho * np.abs(H).sum()) if feasible else np.inf


def certify(rng: np.random.Generator, kind: str, large_share: float) -> Rows:
    """Solve one problem; a small one also against a far tighter tolerance."""
    size = "large" if rng.random() < large_share else "small"
    p = int(rng.integers(260, 400) if size == "large" else rng.integers(4, 70))
    S, k, rho = random_problem(rng, kind, p)
    tol = 1e-3 if size == "large" else TOL
    fit = fantope_admm(S, k, rho, tol=tol, max_iter=20_000)
    gap = independent_gap(S, fit) / (rho * k)
    row: Row = {
        "size": size,
        "p": p,
        "converged": int(fit.converged),
        "within": int(gap <= tol * 1.01),
    }
    row["_objective"] = fit.objective / rho
    row["honest"] = int(gap <= fit.gap / (rho * k) + 1e-10)
    row["equal"] = int(abs(gap - fit.gap / (rho * k)) <= 1e-10)
    if size != "large":
        tight = fantope_admm(S, k, rho, tol=1e-11, max_iter=20_000)
        for name, other in {
            "default": fit,
            "loose": fantope_admm(S, k, rho, tol=1e-3),
        }.items():
            row[name] = recovers(other.support, tight.support)
        row["tight"] = int(tight.converged)
    yield row


CERTIFICATES = Study(
    "certificates", certify, {"kind": KINDS, "large_share": [0.15]}, 60
)
