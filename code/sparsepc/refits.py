"""What a joint fit does on other rows: held-out folds, and random halves."""

from functools import partial
from itertools import islice

import numpy as np
import pandas as pd
from sklearn.base import clone

from .estimators.joint import JointSparsePCA
from .parallel import run_jobs
from .resampling import matched_shares
from .sample.centring import Mask
from .sample.pooling import RowSample
from .shares import both_shares
from .solvers.covariance import square_root
from .solvers.joint import Counts, JointSolver
from .solvers.linalg import Array
from .solvers.messages import any_rank
from .solvers.operator import Operator
from .solvers.power import power_method
from .tuning import Path, validator

N_HALVES, N_RANDOM, N_STARTS = 50, 10, 3
METHODS, MEASURES = ["sparse", "classical", "random"], ["projected", "predicted"]


def _refit(X: Operator, sizes: Counts) -> tuple[Array, Array]:
    """Return the sparse and the classical loadings of these rows."""
    with any_rank():
        solver = JointSolver(X, len(sizes))
    V = solver.dense
    if len(V):  # else the rows are all alike
        V = solver.race(islice(solver.starts(sizes), N_STARTS), sizes)
    return solver.finished(V, sizes)[0], solver.dense


def _on_random_supports(X: Operator, sizes: Counts, rng: np.random.Generator) -> Array:
    """Give each random list the weights with most variance beyond earlier scores."""
    V, p = np.zeros((len(sizes), X.shape[1])), X.shape[1]
    for j, size in enumerate(sizes):
        support = np.sort(rng.choice(p, size, replace=False))
        left = (X.regressed(V[:j]) if j else X).among(support)
        with any_rank():
            V[j, support] = power_method(left, tol=1e-4).components[0]
    return V


def cross_products(rows: RowSample, V: Array, links: Array) -> tuple[float, float]:
    """Return the sum of A_ij x_i x_j over rows and pairs i != j, and its variance.

    A = V' links, where `links` are the scores' covariances with the columns in other
    rows. If the columns are independent, the sum has mean zero and uncorrelated
    terms, whose squares estimate its variance.
    """
    X, used = rows.X.dense(), np.flatnonzero(V.any(axis=0))
    A = V[:, used].T @ links
    A[range(len(used)), used] = 0
    squares = A**2
    squares[:, used] += A[:, used] * A[:, used].T  # a pair in use is counted both ways
    free = len(X) - len(np.unique(rows.tasks))  # centring spends a row of each task
    variance = np.vdot(X[:, used] ** 2 @ squares, X**2) * len(X) / max(free, 1)
    return float(np.vdot(X[:, used] @ A, X)), float(variance)


def _score_fold(
    test: Mask, sample: RowSample, path: Path, sizes: Counts, seed: int
) -> Array:
    """Return a row of two shares for each method, and then `cross_products`."""
    train, rows = sample.subset(~test), sample.subset(test)
    data, rng = train.covariance, np.random.default_rng([seed, int(test.argmax())])
    shares = partial(both_shares, data, train.held_out(rows.table, rows.tasks))
    X = square_root(data)
    draws = [shares(_on_random_supports(X, sizes, rng)) for _ in range(N_RANDOM)]
    V, dense = path(X, sizes)
    agreed = cross_products(rows, V, data.covariance_times(V))
    return np.array([shares(V), shares(dense), np.mean(draws, axis=0), agreed])


def held_out_evidence(
    sample: RowSample, model: JointSparsePCA, sizes: Counts, rng: np.random.Generator
) -> tuple[pd.DataFrame, float]:
    """Return the held-out shares and z, on other folds than those that tuned."""
    seed = int(rng.integers(2**31))
    score = partial(_score_fold, sizes=sizes, seed=seed)
    folds = validator(sample, clone(model).set_params(random_state=seed), score)(_refit)
    index = pd.MultiIndex.from_product([METHODS, range(len(folds))])
    shares = pd.DataFrame(folds[:, :3].swapaxes(0, 1).reshape(-1, 2), index, MEASURES)
    total, variance = folds[:, 3].sum(axis=0)
    # Two folds meet twice, each once as the test, which can double the variance.
    z = total / np.sqrt(2 * variance) if variance else 0
    return shares.rename_axis(["method", "fold"]), float(z)


def joint_stability(
    sample: RowSample, model: JointSparsePCA, sizes: Counts, rng: np.random.Generator
) -> Array:
    """Return the share of random halves in which each component uses each variable."""
    units = sample.units()
    halves = (rng.permutation(units.max() + 1)[units] % 2 == 0 for _ in range(N_HALVES))
    bar = {"total": N_HALVES, "desc": "halves", "disable": not model.verbose}

    def loadings(rows: Mask) -> Array:
        return _refit(square_root(sample.subset(rows).covariance), sizes)[0]

    fits = run_jobs(loadings, halves, model.n_jobs, **bar)
    return matched_shares(model.components_, fits)
