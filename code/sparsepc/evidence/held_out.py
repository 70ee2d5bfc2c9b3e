"""The variance that a fit keeps in held-out rows, beside PCA and random lists."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from sklearn.base import clone

from ..estimators.joint import JointSparsePCA
from ..sample.pooling import RowSample
from ..shares import both_shares
from ..solvers.covariance import square_root
from ..solvers.joint import Counts
from ..solvers.linalg import Array
from ..solvers.messages import any_rank
from ..solvers.operator import Operator
from ..solvers.power import power_method
from ..tuning import validator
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


def _rivals(train: RowSample, model: JointSparsePCA, seed: int) -> Iterator[Array]:
    """Yield the sparse fit, the classical one, and then the random ones."""
    X = square_root(train.covariance)
    V = refit(train, model)
    yield V
    with any_rank():
        classical = power_method(X, len(V), tol=1e-4)
    yield classical.components
    rng = np.random.default_rng(seed)
    sizes = np.count_nonzero(V, axis=1).tolist()
    for _ in range(N_RANDOM):
        yield _on_random_supports(X, sizes, rng)


def held_out_shares(
    sample: RowSample, model: JointSparsePCA, rng: np.random.Generator
) -> pd.DataFrame:
    """Return the shares by method and fold, on folds that chose no count."""
    seed = int(rng.integers(2**31))
    judge = validator(sample, clone(model).set_params(random_state=seed), both_shares)
    by_fit = judge(partial(_rivals, model=model, seed=seed)).swapaxes(0, 1)
    shares = np.vstack([by_fit[0], by_fit[1], by_fit[2:].mean(axis=0)])
    folds = range(by_fit.shape[1])
    index = pd.MultiIndex.from_product([METHODS, folds], names=["method", "fold"])
    return pd.DataFrame(shares, index, MEASURES)
