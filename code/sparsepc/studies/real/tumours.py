"""What one scale for all cancer types does, and what each type adds to the fit."""

import numpy as np

from ... import MetaSparsePCA
from ...sample.pooling import RowSample
from ...tuning.noise import noise_maxima
from ..runner import Rows
from .fits import K, correlation, prepared, real_study, rule_fit, stack


def dissect(rng: np.random.Generator, data: str) -> Rows:
    """One row for each antibody and each cancer type."""
    patients = prepared(data)
    everyone, tasks = np.arange(len(patients.tasks)), patients.tasks
    names, codes = np.unique(tasks, return_inverse=True)
    X, p = stack(patients, everyone), len(patients.variables)
    capped = MetaSparsePCA(K, scale=True, match_units=False).fit(X, tasks=tasks)
    maxima = noise_maxima(RowSample(X, codes, scale=True), rng)
    median = float(np.median(maxima.max(axis=1)))
    uncapped = MetaSparsePCA(K, median, scale=True, match_units=False).fit(
        X, tasks=tasks
    )
    blame = np.bincount(np.argsort(maxima)[:, -2:].ravel(), minlength=p) / len(maxima)
    one_scale = rule_fit(correlation(patients, everyone))
    V = rule_fit(correlation(patients, everyone, "task")).components
    for name in names:
        own = tasks == name
        without = rule_fit(correlation(patients, everyone[~own], "task"))
        carried = (V @ correlation(patients, everyone[own]) * V).sum(axis=1)
        variances = (X[own] / capped.scale_).var(axis=0, ddof=1)  # pooled, they are 1
        for j, variable in enumerate(patients.variables):
            yield {
                "task": name,
                "variable": variable,
                "patients": own.sum(),
                "variance": variances[j],
                "leverage_one_scale": one_scale.projection[j, j],
                "leverage_without": without.projection[j, j],
                **{f"carried_{c + 1}": carried[c] for c in range(K)},
                "sets_penalty": blame[j],
                "median": median,
                "size_median": len(uncapped.support_),
                "cap": capped.penalty_,
                "size_cap": len(capped.support_),
            }


TYPES = real_study("real-types", dissect, {"data": ["tumours"]}, 1)
