"""The wait for a call that chooses its own settings: the slowest of several seeds."""

import time
import tracemalloc
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from sklearn.base import clone

from problems import dense_factors, most_variable
from sparsepc import FantopePCA, JointSparsePCA, SparsePowerPCA, examine
from sparsepc.core.linalg import Array
from sparsepc.datasets import blocks
from sparsepc.studies.single.tables import real_table
from timing import Row


class Table(NamedTuple):
    name: str
    draw: Callable[[Generator], Array]


class Wait(NamedTuple):
    race: str  # names the probe that speaks for it
    table: Table
    call: Any  # an estimator, or `examine`
    seeds: int = 3


def real(name: str) -> Table:
    return Table(name.split(",")[0], lambda rng: real_table(name))


def factors(n: int, p: int) -> Table:
    return Table("Five dense factors", partial(dense_factors, n=n, p=p))


def one_block(n: int, p: int, size: int) -> Table:
    return Table(f"A block of {size}", lambda rng: blocks(rng, n, p, [size], 1))


def three_blocks(n: int, p: int, gaps: int = 0) -> Table:
    def draw(rng: Generator) -> Array:
        X = blocks(rng, n, p, [10, 10, 10], 1)
        X.flat[rng.choice(X.size, gaps, replace=False)] = np.nan
        return X

    return Table(f"Three blocks, {gaps} gaps" if gaps else "Three blocks", draw)


GENES = Table("NCI60, 4,000 genes", lambda rng: most_variable(4000))
COMPLETE = three_blocks(100, 2000)
HOLED = three_blocks(100, 2000, gaps=5)
PAIRWISE = JointSparsePCA("auto", scale=True, missing="pairwise")
WAITS = {
    "wait-items": Wait(
        "wait-joint", real("Personality, scaled"), JointSparsePCA("auto")
    ),
    "wait-tissues": Wait("wait-joint", real("Tissues"), JointSparsePCA("auto")),
    **{
        f"wait-{name}-{k}": Wait("wait-joint", table, JointSparsePCA(k))
        for name, table in {"nci": real("NCI60"), "wide": factors(100, 7000)}.items()
        for k in (1, 5, "auto")
    },
    "wait-complete": Wait("wait-gaps", COMPLETE, PAIRWISE),
    "wait-holed": Wait("wait-gaps", HOLED, PAIRWISE),
    "wait-examine-complete": Wait("wait-gaps", COMPLETE, examine),
    "wait-examine-holed": Wait("wait-gaps", HOLED, examine),
    "wait-examine-square": Wait("wait-examine", three_blocks(1000, 1000), examine),
    "wait-examine-tall": Wait("wait-examine", three_blocks(10_000, 1000), examine, 1),
    "wait-tall": Wait("wait-power", one_block(5000, 2000, 10), SparsePowerPCA()),
    **{
        f"wait-cv-{k}": Wait(
            "wait-fantope", one_block(180, 450, 12), FantopePCA(k, "cv", scale=True), 20
        )
        for k in (1, 2)
    },
    "wait-genes": Wait("wait-fantope", GENES, FantopePCA(3, scale=True)),
    "wait-factors": Wait(
        "wait-fantope", factors(1000, 1000), FantopePCA(2, scale=True)
    ),
}


def fit(call: Any, X: Array, seed: int) -> Any:
    """Make the call, and return the estimator that it fitted."""
    with warnings.catch_warnings(action="ignore"):  # the row records convergence
        if call is examine:
            return examine(X, random_state=seed).sparse
        return clone(call).set_params(random_state=seed).fit(X)


def peak_megabytes(call: Any, X: Array, seed: int) -> float:
    """Tracing slows a call, so this run is not the timed one."""
    tracemalloc.start()
    fit(call, X, seed)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


def one_seed(wait: Wait, seed: int) -> Row:
    X = wait.table.draw(np.random.default_rng(seed))
    began = time.perf_counter()
    model = fit(wait.call, X, seed)
    seconds = time.perf_counter() - began
    counted = hasattr(model, "n_nonzero_")
    traced = wait.race == "wait-gaps"
    return {
        "seconds": seconds,
        "megabytes": peak_megabytes(wait.call, X, seed) if traced else np.nan,
        "reached": model.converged_,
        "n": X.shape[0],
        "p": X.shape[1],
        "rank": len(model.components_),
        "size": np.max(model.n_nonzero_) if counted else len(model.support_),
    }


def wait_race(name: str) -> list[Row]:
    """Each seed draws the folds, and the table too if it is simulated."""
    wait = WAITS[name]
    runs = [one_seed(wait, seed) for seed in range(wait.seeds)]
    slowest = max(runs, key=lambda run: run["seconds"])
    overall = {
        "method": "sparsepc",
        "role": "result",
        "table": wait.table.name,
        "setting": "examine()" if wait.call is examine else repr(wait.call),
        "seeds": wait.seeds,
        "megabytes": max(run["megabytes"] for run in runs),
        "reached": all(run["reached"] for run in runs),
    }
    return [slowest | overall]
