"""One run of meta sparse PCA, as the tasks arrive."""

import numpy as np

from ... import MetaSparsePCA
from ...core.linalg import eigenpairs
from ...datasets import factor_loadings, factor_tasks
from ...sample.pooling import RowSample
from ..runner import Rows, Study
from .generators import task_labels
from .harder import UNION, K


def arrive(
    rng: np.random.Generator,
    counts: list[int],
    n: int,
    p: int,
    correlation: float = 0.7,
) -> Rows:
    rows = factor_tasks(rng, factor_loadings(p, (4, 4), correlation), max(counts), n)
    for m in counts:
        X, tasks = rows[: m * n], task_labels(m, n)
        sparse = MetaSparsePCA(K).fit(X, tasks=tasks).projection_.diagonal()
        dense = (eigenpairs(RowSample(X, tasks).covariance.matrix(), K)[1] ** 2).sum(
            axis=1
        )
        for j in range(p):
            yield {
                "m": m,
                "variable": j,
                "true": j in UNION,
                "sparse": sparse[j],
                "dense": dense[j],
            }


COUNTS = [1, 2, 4, 8, 12, 16, 24, 32, 40, 48, 64]
EMERGENCE = Study(
    "emergence", arrive, {"counts": [COUNTS], "n": [5], "p": [50]}, 1, stored=False
)
