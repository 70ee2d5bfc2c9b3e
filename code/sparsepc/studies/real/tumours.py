"""Why the automatic penalty is so high on the tumours, and whose component is whose."""

import numpy as np

from ... import MetaSparsePCA
from ...sample.noise import MOST_DRAWS, half_signs
from ...solvers.linalg import Array
from ..runner import Rows
from .fits import K, correlation, prepared, real_study, rule_fit, stack

STRONG = 0.2


def noisiest_pairs(
    rng: np.random.Generator, covariances: Array, shares: Array
) -> tuple[np.ndarray, np.ndarray]:
    """Return the pair of variables on which each split's two halves differ most."""
    first, second = np.triu_indices(covariances.shape[1], 1)
    weights = half_signs(shares, MOST_DRAWS, rng) * shares
    winners = np.abs(weights @ covariances[:, first, second]).argmax(axis=1)
    return first[winners], second[winners]


def dissect(rng: np.random.Generator, data: str) -> Rows:
    """One row for each antibody and each cancer type."""
    patients = prepared(data)
    everyone, tasks = np.arange(len(patients.tasks)), patients.tasks
    names, codes, sizes = np.unique(tasks, return_inverse=True, return_counts=True)
    X, p = stack(patients, everyone), len(patients.variables)
    pooled = MetaSparsePCA(K, scale=True).fit(X, tasks=tasks)
    own = np.array([np.cov((X / pooled.scale_)[tasks == name].T) for name in names])
    spreads = np.sqrt(own.diagonal(axis1=1, axis2=2))
    apart = MetaSparsePCA(K, scale=True).fit(X / spreads[codes], tasks=tasks)
    r = own / spreads[:, :, None] / spreads[:, None, :]
    common = np.triu((r.min(axis=0) > STRONG) | (r.max(axis=0) < -STRONG), 1)
    noisiest = np.concatenate(noisiest_pairs(rng, own, sizes / sizes.sum()))
    blame = np.bincount(noisiest, minlength=p) / MOST_DRAWS
    for name, size, spread in zip(names, sizes, spreads, strict=True):
        without = rule_fit(correlation(patients, everyone[tasks != name]))
        for j, variable in enumerate(patients.variables):
            yield {
                "task": name,
                "variable": variable,
                "patients": size,
                "variance": spread[j] ** 2,  # the pooled variance is 1
                "leverage_without": without.projection[j, j],
                "sets_penalty": blame[j],
                "common_pairs": common.sum(),
                "penalty_apart": apart.penalty_,
                "size_apart": len(apart.support_),
            }


TYPES = real_study("real-types", dissect, {"data": ["tumours"]}, 1)
