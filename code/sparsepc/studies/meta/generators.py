"""The paper's family of tasks (equation 2, Appendix C)."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag
from scipy.stats import ortho_group

from ...core.linalg import Array
from ...datasets import factor_loadings, factor_rows, factor_tasks

# Readers' programs import the harder family from here.
__all__ = ["factor_loadings", "factor_rows", "factor_tasks"]

SPIKE = 500


def textbook_penalty(p: int, rows: int) -> float:
    return float(np.sqrt(np.log(p + 1) / rows))


@dataclass(frozen=True)
class PaperModel:
    """Sigma = U diag(spectrum) U', with its top k columns on the first k variables."""

    U: Array
    spectrum: Array

    @classmethod
    def draw(cls, rng: np.random.Generator, p: int, k: int) -> "PaperModel":
        blocks = [
            ortho_group.rvs(size, random_state=rng) if size > 1 else [[1]]
            for size in (k, p - k)
        ]
        return cls(
            block_diag(*blocks), rng.uniform(size=p) + SPIKE * (np.arange(p) < k)
        )

    def task(
        self,
        rng: np.random.Generator,
        n: int,
        noise: str = "gaussian",
        reading: str = "mirrored",
    ) -> Array:
        """Draw one task's covariance R U (Lambda + D) U' R', then n rows from it.

        D is uniform below the diagonal and mirrored above it, and the negative
        eigenvalues of Lambda + D are set to zero. "0.5 N + 0.5 Delta" is read as a sum.
        Another `reading` changes one of these choices.
        """
        p = len(self.U)
        D = np.tril(rng.uniform(size=(p, p)) - 0.5 * (reading == "centred"), -1)
        D *= {"zero": 0, "halved": 0.5}.get(reading, 1)
        values, vectors = np.linalg.eigh(np.diag(self.spectrum) + D + D.T)
        R = np.eye(p) + rng.uniform(size=(p, p)) / p**2
        # The symmetric root does not depend on LAPACK's choice of signs.
        X = (
            rng.standard_normal((n, p)) @ vectors * np.sqrt(np.maximum(values, 0))
        ) @ vectors.T
        X = X @ self.U.T @ R.T
        if noise == "gaussian":
            return X
        other = getattr(rng, noise)(size=(n, p))
        if reading == "mixture":
            return np.where(rng.random((n, 1)) < 0.5, X, other)
        return np.asarray(0.5 * X + 0.5 * other)


def task_labels(m: int, n: int) -> np.ndarray:
    return np.repeat(np.arange(m), n)
