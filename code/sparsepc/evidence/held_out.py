"""The variance that a fit keeps in held-out rows, beside PCA and random lists."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from ..core.covariance import square_root
from ..core.linalg import Array
from ..core.messages import any_rank
from ..core.operator import Operator
from ..core.parallel import Workers
from ..core.shares import both_shares
from ..estimators.joint import JointSparsePCA
from ..sample.pooling import RowSample
from ..solvers.joint.solve import Counts
from ..solvers.power.solve import power_method
from ..tuning.folds import Folds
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
    folds = Folds(model.cv, seed, Workers(model.n_jobs, model.verbose))
    rivals = partial(_rivals, model=model, seed=seed)
    by_fold = folds.judge(sample, both_shares).scores(rivals)
    sparse, classical, *random = by_fold.swapaxes(0, 1)
    shares = np.vstack([sparse, classical, np.mean(random, axis=0)])
    levels = [METHODS, range(len(by_fold))]
    index = pd.MultiIndex.from_product(levels, names=["method", "fold"])
    return pd.DataFrame(shares, index, MEASURES)
