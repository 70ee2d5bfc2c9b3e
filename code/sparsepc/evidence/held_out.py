"""The variance that a fit keeps in held-out rows, beside PCA and random lists."""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.base import clone

from ..estimators.joint import JointSparsePCA
from ..sample.centring import Mask
from ..sample.pooling import RowSample
from ..shares import both_shares
from ..solvers.covariance import square_root
from ..solvers.joint import Counts
from ..solvers.linalg import Array
from ..solvers.messages import any_rank
from ..solvers.operator import Operator
from ..solvers.power import power_method
from ..tuning import Path, validator
from .refit import refit

N_RANDOM = 10
METHODS = ["sparse", "classical", "random"]
MEASURES = ["projected", "predicted"]


def _on_random_supports(X: Operator, sizes: Counts, rng: np.random.Generator) -> Array:
    """Give each random list the weights with most variance beyond earlier scores."""
    p = X.shape[1]
    V = np.zeros((len(sizes), p))
    for j, size in enumerate(sizes):
        support = np.sort(rng.choice(p, size, replace=False))
        left = (X.regressed(V[:j]) if j else X).among(support)
        with any_rank():
            V[j, support] = power_method(left, tol=1e-4).components[0]
    return V


def _score_fold(
    test: Mask, sample: RowSample, path: Path, sizes: Counts, seed: int
) -> Array:
    """Return a row of two shares for each method."""
    train = sample.subset(~test)
    judged = train.held_out(sample.table[test], sample.tasks[test])
    shares = partial(both_shares, train.covariance, judged)
    rng = np.random.default_rng([seed, int(test.argmax())])
    X = square_root(train.covariance)
    draws = [shares(_on_random_supports(X, sizes, rng)) for _ in range(N_RANDOM)]
    V, dense = path(X, sizes)
    return np.array([shares(V), shares(dense), np.mean(draws, axis=0)])


def held_out_shares(
    sample: RowSample, model: JointSparsePCA, sizes: Counts, rng: np.random.Generator
) -> pd.DataFrame:
    """Return the shares by method and fold, on other folds than those that tuned."""
    seed = int(rng.integers(2**31))
    score = partial(_score_fold, sizes=sizes, seed=seed)
    reseeded = clone(model).set_params(random_state=seed)
    folds = validator(sample, reseeded, score)(refit)
    index = pd.MultiIndex.from_product(
        [METHODS, range(len(folds))], names=["method", "fold"]
    )
    return pd.DataFrame(folds.swapaxes(0, 1).reshape(-1, 2), index, MEASURES)
