"""Six kinds of sparse PCA, each adjusted to keep the same number of variables."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.decomposition import SparsePCA

from ... import fantope_admm, power_method, sparse_power_method
from ...core.linalg import Array
from ...core.ties import largest
from ...datasets import spiked
from ...solvers.sparse.search import best_on
from ..metrics import angle, vector_scores
from ..runner import Rows, Study


def at_size(
    fit: Callable[[float], Array], sparse: float, dense: float, s: int
) -> float:
    """Bisect a setting, on a log scale, for the fit nearest to s non-zeros."""
    misses = {}
    for _ in range(14):
        middle = float(np.sqrt(sparse * dense))
        size = np.count_nonzero(fit(middle))
        misses[middle] = abs(size - s)
        if size == s:
            break
        sparse, dense = (middle, dense) if size < s else (sparse, middle)
    return min(misses, key=misses.__getitem__)


def refit(X: Array, support: np.ndarray) -> Array:
    """Return the leading component among these variables alone."""
    return best_on(X, support).loading(X.shape[1])


def soft(X: Array, bound: float) -> Array:
    return np.array(sparse_power_method(X, l1_bound=bound).components[0])


def fantope(X: Array, penalty: float) -> Array:
    return np.array(fantope_admm(X.T @ X / len(X), 1, penalty).components[0])


def dictionary(X: Array, alpha: float) -> Array:
    return np.array(
        SparsePCA(1, alpha=alpha, method="cd", random_state=0).fit(X).components_[0]
    )


def compare(
    rng: np.random.Generator,
    design: str,
    n: int,
    p: int = 100,
    s: int = 10,
    strength: float = 4,
) -> Rows:
    truth = np.zeros(p)
    truth[rng.choice(p, s, replace=False)] = np.linspace(1, 2, s) * rng.choice(
        [-1, 1], s
    )
    truth /= np.linalg.norm(truth)
    X = spiked(rng, n, truth, strength)
    if design == "standardised":  # the target is then the correlation's top vector
        X = X / X.std(axis=0)
        spread = np.sqrt(1 + strength * truth**2)
        correlation = (np.eye(p) + strength * np.outer(truth, truth)) / np.outer(
            spread, spread
        )
        truth = np.linalg.eigh(correlation)[1][:, -1] * (truth != 0)
    X = X - X.mean(axis=0)
    fits: dict[str, Callable[[], Array]] = {
        "hard threshold": lambda: sparse_power_method(X, n_nonzero=s).components[0],
        "diagonal threshold": lambda: refit(X, largest(X.var(axis=0), s)),
        "PCA, cut": lambda: refit(X, largest(power_method(X).components[0], s)),
    }
    for name, fit, sparse, dense in (
        ("soft threshold", soft, 1, np.sqrt(p)),
        ("Fantope", fantope, 1.5, 0.15),
        ("scikit-learn", dictionary, 1.5 * np.sqrt(n), 0.1 * np.sqrt(n)),
    ):
        fits[name] = partial(fit, X, at_size(partial(fit, X), sparse, dense, s))
    for name, run in fits.items():
        began = time.process_time()
        v = run()
        seconds = time.process_time() - began
        refitted = angle(refit(X, np.flatnonzero(v)), truth) if v.any() else 90
        yield {
            "method": name,
            **vector_scores(v, truth),
            "refitted": refitted,
            "seconds": seconds,
        }


METHODS = Study(
    "methods",
    compare,
    {"design": ["raw", "standardised"], "n": [100, 40]},
)
