"""How the estimators' time and memory grow with n and p, and on sparse matrices."""

import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.decomposition import PCA

from problems import three_spikes
from sparsepc import FantopePCA, PowerPCA, SparsePowerPCA
from timing import Row

SHAPES = [(50, 20_000), (500, 2000), (500, 20_000), (5000, 2000)]
SPARSE_SHAPE, DENSITY = (50_000, 20_000), 0.01
MATRICES = {"matrix-noise": 0, "matrix-topics": 20, "matrix-easy": 10}


def sparse_table(topics: int) -> sparse.csr_array:
    """Draw uniform entries at random places; each topic adds a block of larger ones."""
    rng, (n, p) = np.random.default_rng(0), SPARSE_SHAPE
    X = sparse.random_array((n, p), density=DENSITY, format="csr", rng=rng)
    if topics:
        rows = sparse.random_array((n, topics), density=0.01, rng=rng)
        words = sparse.random_array((topics, p), density=50 / p, rng=rng)
        X += 5 * rows @ words
    return X


def fit_once(model: Any, draw: Callable[[], Any]) -> Row:
    X = draw()
    began = time.perf_counter()
    model.fit(X)
    seconds = time.perf_counter() - began
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return {
        "role": "scaling",
        "n": X.shape[0],
        "p": X.shape[1],
        "seconds": seconds,
        "megabytes": peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024),
        "size": np.count_nonzero(model.components_.any(axis=0)),
        "variance": model.explained_variance_ratio_.sum(),
    }


def fit_each(models: dict[str, Any], draw: Callable[[], Any]) -> list[Row]:
    """Fit each in a fresh process, so that the peak memory is that fit's own."""
    with ProcessPoolExecutor(
        1, get_context("forkserver"), max_tasks_per_child=1
    ) as workers:
        return [
            {"method": method} | workers.submit(fit_once, model, draw).result()
            for method, model in models.items()
        ]


def scaling_race(name: str) -> list[Row]:
    rows = []
    for n, p in SHAPES:
        models = {
            "SparsePowerPCA, 50 kept": SparsePowerPCA(1, 50),
            "SparsePowerPCA, 50 kept, scaled": SparsePowerPCA(1, 50, scale=True),
            "SparsePowerPCA, cv": SparsePowerPCA(),
            "FantopePCA, fixed": FantopePCA(penalty=2 * np.sqrt(np.log(p) / n)),
            "FantopePCA, auto": FantopePCA(),
        }
        rows += fit_each(models, partial(three_spikes, n, p))
    return rows


def matrix_race(name: str) -> list[Row]:
    """Every estimator runs at its default accuracy, and centres implicitly."""
    models = {
        "PowerPCA(10)": PowerPCA(10),
        "scikit-learn, ARPACK": PCA(10, svd_solver="arpack", random_state=0),
        "SparsePowerPCA(5, 50)": SparsePowerPCA(5, 50),
    }
    return fit_each(models, partial(sparse_table, MATRICES[name]))
