"""Random Fantope problems, and a check of the certificate that trusts no solver."""

import numpy as np

from ..core.linalg import EPS, Array
from ..solvers.fantope.answer import FIRM
from ..solvers.fantope.certificate import MARGIN
from ..solvers.fantope.goals import TOL
from ..solvers.fantope.result import FantopeResult
from ..solvers.fantope.solve import WARM_RANGE, fantope_admm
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
    row["close"] = int(fit.gap / (rho * k) <= (1 + MARGIN) * gap + 1e-10)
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
    "certificates",
    certify,
    {"kind": KINDS, "large_share": [0.15]},
    60,
    erratic=("loose",),  # which strays a loose solve keeps is an accident of its path
)


HARD_KINDS = ("hard", "warm", "unequal")
SIZES = (200, 400, 800, 1500)


def hard_problem(rng: np.random.Generator, p: int) -> tuple[Array, int, float]:
    """Draw correlations from few rows and sparse factors, with a penalty in the noise.

    Like real tables, these have ties in the dual and leverages of every size.
    """
    n, factors = int(rng.integers(40, 120)), int(rng.integers(4, 10))
    weights = rng.standard_t(3, (factors, p)) * (rng.random((factors, p)) < 0.15)
    X = rng.normal(size=(n, factors)) @ weights + rng.normal(size=(n, p))
    S: Array = np.array(np.corrcoef(X.T))
    penalty = np.quantile(np.abs(S[np.triu_indices(p, 1)]), rng.uniform(0.9, 0.99))
    return (S + S.T) / 2, int(rng.integers(1, 6)), float(penalty)


def _with_giant(rng: np.random.Generator, S: Array, rho: float) -> Array:
    """Give one variable 1e10 times the variance; half of the time, isolate it."""
    scales, giant = np.ones(len(S)), rng.integers(len(S))
    scales[giant] = 1e5 if rng.random() < 0.5 else 0.8 * rho
    S = S * scales * scales[:, None]
    S[giant, giant] = 1e10
    return (S + S.T) / 2


def certify_hard(rng: np.random.Generator, kind: str, p: int) -> Rows:
    """Solve one large problem at the default tolerance, and as the estimators do."""
    (S, k, rho), warm = hard_problem(rng, p), None
    if kind == "unequal":
        S = _with_giant(rng, S, rho)
    if kind == "warm" or (kind == "unequal" and rng.random() < 0.5):
        warm = fantope_admm(S, k, rho / (1 + rng.uniform(-1, 1) * WARM_RANGE), tol=1e-5)
    fit = fantope_admm(S, k, rho, warm_start=warm)
    settled = fantope_admm(S, k, rho, tol="auto")
    # The check has round-off of its own, in proportion to the largest entry.
    blur = 1e-10 * rho * k + 100 * EPS * np.abs(S).max()
    now, tight = settled.projection, fit.projection
    differing = np.setxor1d(settled.support, fit.support)
    crossed = np.flatnonzero((now.diagonal() > FIRM) != (tight.diagonal() > FIRM))
    checks = {
        "converged": fit.converged,
        "blurred": fit.ending == "round-off",
        "honest": all(independent_gap(S, f) <= f.gap + blur for f in (fit, settled)),
        "early": settled.ending == "settled",
        "same": not len(crossed),
        "vouched": set(crossed) <= set(settled.doubtful),
        "named": set(differing) <= set(settled.doubtful),
    }
    row: Row = {name: int(bool(passed)) for name, passed in checks.items()}
    distance = float(np.linalg.norm(now - tight))
    yield row | {"distance": distance, "_objective": fit.objective / rho}


HARD_CERTIFICATES = Study(
    "certificates-hard",
    certify_hard,
    {"kind": HARD_KINDS, "p": SIZES},
    5,
    probe={"p": [60]},
    erratic=("distance",),
)
