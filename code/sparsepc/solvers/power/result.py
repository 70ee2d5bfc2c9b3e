"""What the dense and the sparse power method return."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...core.linalg import COARSE, Array
from ...core.messages import (
    StructureWarning,
    ending,
    outline,
    variables_of,
    warn,
    warn_unconverged,
)
from ...core.ties import fix_signs
from .run import Run


@dataclass(frozen=True, eq=False, repr=False)
class Components:
    """Unit loading vectors as rows, and how the iteration reached them.

    Attributes
    ----------
    components : ndarray of shape (k, p)
        Unit loadings as rows, each with its largest entry positive.
    converged : bool
        Whether every component met the tolerance.
    n_iter : int
        The steps of the loop, over all components. A head start or search is not
        counted, as it leaves no history.
    history : tuple of ndarray
        For each component, `||Xv||` on the deflated data at each step of the loop.
    residuals : tuple of ndarray
        For each component, the sine of the angle to the next iterate at each step.

    Examples
    --------
    >>> from sparsepc import sparse_power_method
    >>> fit = sparse_power_method([[3, 4, 1], [-3, -4, 0]], n_nonzero=2)
    >>> fit.components.round(3), fit.converged
    (array([[0.6, 0.8, 0. ]]), True)
    """

    components: Array
    converged: bool
    n_iter: int
    history: tuple[Array, ...]
    residuals: tuple[Array, ...]

    def __repr__(self) -> str:
        k = len(self.components)
        how = ending(self.converged, self.n_iter)
        lines = (
            f"PC{j + 1}: ||Xv|| = {self.history[j][-1]:.4g}, on {variables_of(v)}"
            for j, v in enumerate(self.components)
        )
        return outline(f"{type(self).__name__}: {k} component(s), {how}", lines)

    @classmethod
    def from_runs(cls, runs: list[Run], tol: float) -> Self:
        """Collect runs of the loop, warning of any that is unfinished or arbitrary.

        Parameters
        ----------
        runs : list of Run
            Each component's last iterate and history.
        tol : float
            The tolerance that was asked of them.

        Returns
        -------
        result : Components
            The runs' last iterates and histories.
        """
        finished = [run.converged and run.residuals[-1] <= tol + COARSE for run in runs]
        for j, run in enumerate(runs):
            if not finished[j]:
                warn_unconverged(
                    f"The residual of component {j + 1}",
                    steps=len(run.values),
                    reached=run.residuals[-1],
                    asked=tol,
                    round_off=run.converged,
                )
        rank = sum(run.d > 0 for run in runs)
        if rank < len(runs):
            warn(
                f"No variance is left after {rank} component(s), so the last "
                f"{len(runs) - rank} are arbitrary.",
                StructureWarning,
                code="no_variance_left",
                rank=rank,
                n_components=len(runs),
            )
        return cls(
            components=fix_signs(np.array([run.v for run in runs])),
            converged=all(finished),
            n_iter=sum(len(run.values) for run in runs),
            history=tuple(np.array(run.values) for run in runs),
            residuals=tuple(np.array(run.residuals) for run in runs),
        )


@dataclass(frozen=True, eq=False, repr=False)
class PowerResult(Components):
    """Right singular vectors as rows, with their singular values.

    Attributes
    ----------
    singular_values : ndarray of shape (k,)
        `||Xv||` for each vector; zero if the rank has run out.
    components : ndarray of shape (k, p)
        Unit loadings as rows, each with its largest entry positive.
    converged : bool
        Whether every component met the tolerance.
    n_iter : int
        The steps of the loop, over all components. A head start or search is not
        counted, as it leaves no history.
    history : tuple of ndarray
        For each component, `||Xv||` on the deflated data at each step of the loop.
    residuals : tuple of ndarray
        For each component, the sine of the angle to the next iterate at each step.

    Examples
    --------
    >>> from sparsepc import power_method
    >>> power_method([[3, 0], [0, 2]], 2).singular_values.round(9)
    array([3., 2.])
    """

    @property
    def singular_values(self) -> Array:
        return np.array([values[-1] for values in self.history])
