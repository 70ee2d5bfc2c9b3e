"""The benchmark's stored table, and the ratios read from it."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from .. import (
    FantopePCA,
    JointSparsePCA,
    PowerPCA,
    SparsePLS,
    SparsePowerPCA,
    examine,
    fantope_admm,
    optimal_component,
    power_method,
    sparse_power_method,
)
from ..core.linalg import Array
from ..core.operator import as_operator
from ..datasets import blocks, planted, spiked
from ..solvers.sparse.rough_path import rough_path
from . import store
from .audit import random_problem
from .metrics import where
from .runner import Rows, Study

PATH = store.RESULTS / "speed.csv"
COMMAND = "./run bench"
WAIT_RACES = ("wait-joint", "wait-gaps", "wait-power", "wait-fantope", "wait-examine")
CONTESTS = {
    "fit": ("problems.py", "defaults.py", "timing.py"),
    **dict.fromkeys(WAIT_RACES, ("problems.py", "waits.py")),
    **dict.fromkeys(
        ("fantope", "dense"), ("problems.py", "races.py", "timing.py", "peers.R")
    ),
    "sparse": ("problems.py", "races.py", "timing.py", "peers.R", "abess_peer.py"),
    **dict.fromkeys(("scaling", "matrix"), ("problems.py", "scaling.py")),
    "proof": ("proofs.py", "timing.py", "peers.R", "peers.jl"),
    **dict.fromkeys(("joint", "pair"), ("several.py", "several.R")),
}
# Where variances tie, round-off picks the first eigenvectors, and so the steps taken.
UNTIED_KINDS = ("spiked", "low rank", "indefinite", "clear gap")


def load() -> tuple[pd.DataFrame, dict[str, Any]]:
    return store.load(PATH, COMMAND)


def effort(rng: np.random.Generator, race: str) -> Rows:
    """Times cannot be probed, so record the steps and answers on small problems."""
    X = spiked(rng, 40, planted(rng, 200, 10), 2)
    if race == "fantope":
        for kind in UNTIED_KINDS:
            fit = fantope_admm(*random_problem(rng, kind, 40), tol=1e-3)
            yield {"steps": fit.n_iter, "size": len(fit.support)}
    elif race == "sparse":
        sparse = sparse_power_method(X, 3, n_nonzero=10)
        yield {"steps": sparse.n_iter, "value": sum(h[-1] for h in sparse.history)}
    elif race == "proof":
        best = optimal_component(np.corrcoef(X.T), 5)
        yield {"steps": best.n_nodes, "value": best.value}
    elif race == "dense":
        dense = power_method(X, 5, tol=1e-3)
        yield {"steps": dense.n_iter, "value": dense.singular_values.sum()}
    else:
        yield from _of_estimators(X, race)


def _of_estimators(X: Array, race: str) -> Rows:
    if race == "fit":
        fantope = FantopePCA(2).fit(X)
        yield {"penalty": fantope.penalty_, "size": len(fantope.support_)}
        yield _tuning(SparsePowerPCA(2).fit(X))
    elif race == "joint":
        for objective in ("volume", "projected"):
            joint = JointSparsePCA(2, 10, objective=objective)
            yield {"share": joint.fit(X).score(X), "size": len(joint.support_)}
    elif race == "pair":
        pls = SparsePLS().fit(X[:, ::2], X[:, 1::2])
        yield {"link": pls.correlations_[0], "size": sum(pls.n_nonzero_[0])}
    elif race == "matrix":
        for model in (PowerPCA(3), SparsePowerPCA(3, 10)):
            model.fit(csr_array(X * (np.abs(X) > 1)))
            yield {"share": model.explained_variance_ratio_.sum()}
    else:
        curve = SparsePowerPCA(scale=True).fit(X).tuning_curve_
        assert curve is not None
        yield {"scores": curve.mean.sum(), "penalty": FantopePCA().fit(X).penalty_}


def wait_effort(rng: np.random.Generator, race: str) -> Rows:
    """Do as `effort` does, for the calls that choose their own settings."""
    X = blocks(rng, 40, 50, [6, 4], 1.5)
    if race == "wait-gaps":
        X[0, 0] = np.nan
    if race in ("wait-joint", "wait-gaps"):
        joint = JointSparsePCA("auto", scale=True, missing="pairwise").fit(X)
        yield {"share": joint.score(X), "size": len(joint.support_)}
    if race in ("wait-examine", "wait-gaps"):
        found = examine(X)
        yield {"size": len(found.members), "confirmed": found.members.confirmed.sum()}
    if race == "wait-fantope":
        yield _tuning(FantopePCA(1, "cv", scale=True).fit(X))
        yield {"penalty": FantopePCA(2, scale=True).fit(X).penalty_}
    if race == "wait-power":
        yield _tuning(SparsePowerPCA().fit(X))
        # So small a table would not take the rough path by itself.
        path = rough_path(as_operator(X), [2, 8, 32], 1)
        yield {"scores": np.linalg.norm(path @ X.T)}


def _tuning(model: Any) -> dict[str, float]:
    curve = model.tuning_curve_
    return {"tried": len(curve.values), "scores": curve.mean.sum()}


def stand_in(race: str) -> Study:
    """Return the study whose probe speaks for one kind of race."""
    trial = wait_effort if race in WAIT_RACES else effort
    grid, probe = {"race": [race]}, {"repetitions": 4}
    return Study(f"speed-{race}", trial, grid, stored=False, probe=probe)


def contest_hash(race: str) -> str:
    """Hash the rules of a race, which nothing short of running it can check."""
    return store.code_hash(store.PROJECT / "benchmarks" / f for f in CONTESTS[race])


def stamp(race: str) -> dict[str, Any]:
    """Return what the table records of the code that ran a race."""
    return {"race": race, "contest": contest_hash(race), **stand_in(race).stamp()}


def ratio(table: pd.DataFrame, problem: str, peers: list[str]) -> tuple[float, bool]:
    """Return the best peer's time over ours, and whether that peer ever finished."""
    rows = where(table, problem=problem, method=peers, role="result")
    ratios = rows.seconds / rows.ours
    return float(ratios.min()), bool(rows.reached[ratios.idxmin()])
