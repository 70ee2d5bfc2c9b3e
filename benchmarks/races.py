"""Our solvers against their peers. Each race returns our rows, then the peers'."""

import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from importlib.metadata import version

import cvxpy as cp
import numpy as np
import pandas as pd
from numpy.linalg import norm
from scipy.sparse.linalg import svds
from sklearn.decomposition import SparsePCA

import problems
from abess_peer import abess_runs, has_abess
from problems import RANK
from sparsepc import fantope_admm, power_method, sparse_power_method
from sparsepc.core.linalg import Array
from sparsepc.solvers.fantope.goals import TOL
from sparsepc.solvers.sparse.search import best_on
from sparsepc.studies.single.rivals import at_size
from sparsepc.studies.textbook import textbook_admm
from timing import Row, fastest, r_rows, rematch, timer

TOLERANCE, TEXTBOOK_CAP = 1e-3, 10
CONTENDERS, NOISE = 3, 1.7


def fantope_race(name: str) -> list[Row]:
    """Every method must come as close to the optimal H as we do at `TOLERANCE`."""
    S, rho = problems.FANTOPE[name]()
    solve = partial(fantope_admm, S, RANK, rho)
    runs = {
        tol: fastest(partial(solve, tol=tol))
        for tol in (0.1, 0.01, TOLERANCE, 1e-4, TOL)
    }
    best = runs[TOL][1].projection
    rows: list[Row] = []
    for tol, (seconds, fit) in runs.items():
        role = {TOLERANCE: "result", TOL: "default"}.get(tol, "trace")
        error = np.nan if tol == TOL else float(norm(fit.projection - best))
        facts = {"error": error, "size": len(fit.support), "reached": fit.converged}
        rows.append({"method": "sparsepc", "role": role, "seconds": seconds, **facts})
    goal, cap = rows[2]["error"], max(5, 120 * rows[2]["seconds"])
    for attempts in (
        r_rows("fps", [S, best], RANK, rho, goal, cap),
        r_rows("gradfps", [S, best], RANK, rho, goal, cap),
        list(_textbook_runs(S, rho, best, goal)),
        list(_scs_runs(S, rho, best, goal)) if len(S) <= 200 else [],
    ):
        rows += _frontier(attempts, goal, timer(partial(solve, tol=TOLERANCE)))
    return rows


def _frontier(runs: list[Row], goal: float, ours: Callable[[], float]) -> list[Row]:
    """Keep a thinned record of the least error by each time, and the deciding run."""
    if not runs:
        return []
    table = pd.DataFrame(runs).sort_values("seconds")
    reached = table[table.error <= goal]
    result = (reached.iloc[0] if len(reached) else table.iloc[-1]).to_dict()
    if len(reached) and "again" in table:
        result = rematch(ours, _contenders(reached))
    front = table[table.error <= table.error.cummin()]
    front = front.groupby(np.round(4 * np.log2(front.seconds))).tail(1)
    trace = front.assign(role="trace").to_dict("records")
    return [{**result, "role": "result", "reached": bool(len(reached))}, *trace]


def _contenders(reached: pd.DataFrame) -> list[Row]:
    """Return the runs that could be a peer's quickest, given the noise in a time."""
    if reached.method.iloc[0] == "fps":  # its one setting is the number of steps
        return list(reached.nsmallest(1, "setting").to_dict("records"))
    close = reached[reached.seconds <= NOISE * reached.seconds.min()]
    if "steps" in close:
        close = close.drop_duplicates("setting")
    return list(close.head(CONTENDERS).to_dict("records"))


def _textbook_runs(S: Array, rho: float, best: Array, goal: float) -> Iterator[Row]:
    iterates = textbook_admm(S, RANK, rho, tau=float(np.linalg.eigvalsh(S)[-1]))
    seconds, error = 0.0, np.inf
    while error > goal and seconds < TEXTBOOK_CAP:
        began = time.perf_counter()
        Y = next(iterates)
        seconds, error = seconds + time.perf_counter() - began, float(norm(Y - best))
        yield {"method": "textbook", "seconds": seconds, "error": error}


def _scs_runs(S: Array, rho: float, best: Array, goal: float) -> Iterator[Row]:
    H = cp.Variable(S.shape, symmetric=True)
    gain = cp.sum(cp.multiply(S, H)) - rho * cp.sum(cp.abs(H))
    fantope = [H >> 0, np.eye(len(S)) >> H, cp.trace(H) == RANK]
    for eps in 10.0 ** -np.arange(2, 8):
        problem = cp.Problem(cp.Maximize(gain), fantope)
        with warnings.catch_warnings(action="ignore"):  # we measure the error ourselves
            problem.solve(cp.SCS, eps=eps, time_limit_secs=TEXTBOOK_CAP)
        seconds = float(problem.solver_stats.solve_time or 0)
        error = float(norm(np.asarray(H.value) - best))
        yield {
            "method": "SCS",
            "version": version("scs"),
            "seconds": seconds,
            "error": error,
        }
        if error <= goal or seconds >= TEXTBOOK_CAP:
            return


def sparse_race(name: str) -> list[Row]:
    """Every method keeps s variables, and is credited with the best vector on them."""
    make, s = problems.SPARSE[name]
    X = make()

    def row(method: str, seconds: float, v: Array) -> Row:
        variance = best_on(X, np.flatnonzero(v))[0] / (len(X) - 1)
        return {
            "method": method,
            "seconds": seconds,
            "variance": variance,
            "size": np.count_nonzero(v),
        }

    def textbook() -> Array:
        random = np.random.default_rng(0).standard_normal(X.shape[1])
        start = power_method(X, start=random, tol=1e-2).components
        return np.array(
            sparse_power_method(X, n_nonzero=s, start=start, tol=TOLERANCE).components[
                0
            ]
        )

    def dictionary(alpha: float) -> Array:
        model = SparsePCA(1, alpha=alpha, method="cd", tol=TOLERANCE, random_state=0)
        return np.array(model.fit(X).components_[0])

    longest = float(norm(X, axis=0).max())
    alpha = at_size(dictionary, longest, longest / 16, s)
    solve = partial(sparse_power_method, X, n_nonzero=s)
    seconds, ours = fastest(solve)
    rows = [
        row("sparsepc", seconds, ours.components[0]),
        row("textbook", *fastest(textbook)),
        row("scikit-learn", *fastest(partial(dictionary, alpha)))
        | {"version": version("scikit-learn")},
    ]
    if has_abess():
        for method, timed in abess_runs(X, s).items():
            rows.append(row(method, *timed) | {"version": version("abess")})
    for run in [*r_rows("PMA", [X], s), *r_rows("nsprcomp", [X], s)]:
        single = (run["method"], run["setting"]) == ("nsprcomp", 1)
        label = {"method": "nsprcomp, one start"} if single else {}
        rows.append(rematch(timer(solve), [run]) | label)
    return [{**run, "role": "result", "reached": True} for run in rows]


def dense_race(name: str) -> list[Row]:
    """svds gets its fastest settings that match our error; then we must match its."""
    X = problems.DENSE[name]()
    truth = np.linalg.svd(X, full_matrices=False)[2][:RANK]

    def error(V: Array) -> float:
        return float(norm(V - (V @ truth.T) @ truth))

    rows: list[Row] = []
    solve = partial(power_method, X, RANK)
    for role, call in {
        "result": partial(solve, tol=TOLERANCE),
        "default": solve,
    }.items():
        seconds, fit = fastest(call)
        facts = {
            "seconds": seconds,
            "error": error(fit.components),
            "reached": fit.converged,
        }
        rows.append({"method": "sparsepc", "role": role, **facts})
    runs = []
    for solver in ("arpack", "propack"):
        for tol in 10.0 ** -np.arange(0.5, 5, 0.5):
            peer = partial(svds, X, RANK, tol=tol, solver=solver, rng=0)
            try:
                seconds, (_, _, V) = fastest(peer, 0.5)
            except np.linalg.LinAlgError:  # PROPACK gives up without an eigengap
                continue
            about = {"method": "svds", "version": version("scipy"), "setting": solver}
            runs.append(
                about | {"seconds": seconds, "error": error(V), "again": timer(peer)}
            )
    start = np.random.default_rng(0).standard_normal(X.shape[1])
    seconds, fit = fastest(partial(solve, start=start, tol=TOLERANCE))
    textbook = {
        "method": "textbook",
        "role": "result",
        "reached": True,
        "seconds": seconds,
    }
    theirs = _frontier(runs, rows[0]["error"], timer(partial(solve, tol=TOLERANCE)))[0]
    for tol in TOLERANCE * 10.0 ** -np.arange(0, 9.5, 0.5):
        if reached := error(solve(tol=tol).components) <= theirs["error"]:
            break
    matched = rematch(timer(partial(solve, tol=tol)), [theirs])
    return [
        *rows,
        theirs,
        matched | {"method": "svds, matched", "reached": reached},
        textbook | {"error": error(fit.components)},
    ]
