"""Ways to find k components of s variables each, and what each way gives up."""

import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.decomposition import SparsePCA
from sklearn.exceptions import ConvergenceWarning as TheirWarning

from ... import JointSparsePCA, SparsePowerPCA, power_method
from ...core.linalg import Array, unit_rows
from ...core.operator import Operator
from ...core.rotation import varimax
from ...core.shares import describe_scores, projected_shares
from ...solvers.joint.solve import (
    JointSettings,
    joint_solver,
    strongest_first,
)
from ...solvers.sparse.thresholds import keep_largest
from ..runner import Rows, Study
from .rivals import at_size, refit
from .tables import real_table

SHAPES = {
    "Personality, scaled": (5, 5),
    "Digits": (6, 8),
    "Pacific": (4, 20),
    "Tissues": (6, 20),
    "NCI60, 1000": (4, 50),
}


def rotated(X: Array, k: int) -> Array:
    """Return the usual varimax, of classical loadings times their singular values."""
    classical = power_method(X, k)
    return unit_rows(varimax(classical.components * classical.singular_values[:, None]))


def dictionary(X: Array, k: int, s: float) -> Array:
    """Fit scikit-learn's SparsePCA with as near to ks non-zeros in all as it comes."""

    def fit(alpha: float) -> Array:
        model = SparsePCA(k, alpha=alpha, method="cd", tol=1e-6, random_state=0)
        with warnings.catch_warnings(action="ignore", category=TheirWarning):
            return np.array(model.fit(X).components_)

    longest = np.linalg.norm(X, axis=0).max()
    return fit(at_size(fit, longest, longest / 100, round(k * s)))


def random_supports(X: Array, k: int, s: int, rng: np.random.Generator) -> Array:
    """Give each of k random sets of columns its own first principal component."""
    varying = np.flatnonzero(X.any(axis=0))
    sets = (np.sort(rng.choice(varying, s, replace=False)) for _ in range(k))
    return np.array([refit(X, support) for support in sets])


def contenders(
    X: Array, k: int, s: int, rng: np.random.Generator
) -> dict[str, Callable[[], Array]]:
    """Return each method's fit to centred rows, still to be called."""
    joint = partial(JointSparsePCA, k, s)
    return {
        "joint": lambda: joint().fit(X).components_,
        "joint, projected": lambda: joint(objective="projected").fit(X).components_,
        "Schur deflation": lambda: joint_solver(
            Operator(X), JointSettings(k)
        ).one_at_a_time([s] * k),
        "projection deflation": lambda: SparsePowerPCA(k, s).fit(X).components_,
        "varimax, cut": lambda: unit_rows(
            np.array([keep_largest(v, s) for v in rotated(X, k)])
        ),
        "scikit-learn": partial(dictionary, X, k, s),
        "random": partial(random_supports, X, k, s, rng),
    }


def objectives(rng: np.random.Generator, table: str) -> Rows:
    """Give the shares as fractions of classical PCA's, with every fit ordered alike."""
    X, (k, s) = real_table(table, rng), SHAPES[table]
    data = Operator(X)
    ceiling = projected_shares(data, power_method(X, k).components).sum()
    for method, fit in contenders(X, k, s, rng).items():
        V = fit()
        V = V[V.any(axis=1)]
        V = V[strongest_first(X @ V.T, [0] * len(V))]
        (predicted, adjusted), _, between = describe_scores(data, V)
        yield {
            "method": method,
            "size": np.count_nonzero(V) / (k * s),
            "adjusted": adjusted.sum() / ceiling,
            "projected": projected_shares(data, V).sum() / ceiling,
            "predicted": predicted.sum() / ceiling,
            "correlation": np.abs(np.triu(between, 1)).max(),
            "cosine": np.abs(np.triu(V @ V.T, 1)).max(),
        }


OBJECTIVES = Study(
    "objectives",
    objectives,
    {"table": list(SHAPES)},
    10,
    probe={"table": ["Personality, scaled", "Pacific"]},
)
