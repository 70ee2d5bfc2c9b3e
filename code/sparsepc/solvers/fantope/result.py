"""The certified answer that the Fantope solver returns."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from ... import migrations
from ...core.covariance import Covariance, MatrixCovariance, strongest_links
from ...core.linalg import Array, Indices, eigenpairs, submatrix
from ...core.messages import ending, outline, variables_of
from ...core.operator import Operator
from ...core.ties import fix_signs
from .answer import embed
from .certificate import absorbing_dual
from .working_set import Progress


@dataclass(frozen=True, eq=False)
class Workings:
    """The covariance, its block on the support, and the solve on those `kept`."""

    covariance: Covariance
    inside: Array
    kept: Indices
    progress: Progress

    @property
    def p(self) -> int:
        return len(self.covariance.variances)


@dataclass(frozen=True, eq=False, repr=False)
class FantopeResult:
    """A feasible point of the Fantope problem, and the proof of how good it is.

    The result keeps S, from which it builds `dual` when first asked, so leave S
    unchanged until then. To store a result without S, use `detached`.

    Attributes
    ----------
    support : ndarray
        The sorted positions of the variables in use.
    block : ndarray
        The solution H on those variables.
    projection : ndarray of shape (p, p)
        The whole of H, built when first asked for.
    components : ndarray of shape (k, p)
        The top k directions of H, rotated so that their scores are uncorrelated.
    dual : ndarray of shape (p, p)
        A matrix Z with entries from -1 to 1. The top k eigenvalues of
        `S - penalty * Z` sum to at most `objective + gap`.
    objective : float
        The value of H.
    gap : float
        The optimum lies at most this far above `objective`, up to round-off.
    converged : bool
        Whether the gap met the tolerance, or the answer settled.
    ending : str
        What ended the solve: "tol", "settled", "round-off" or "max_iter". A result
        stored without this says "unrecorded".
    doubtful : tuple of int
        If the answer settled, the positions of the variables that it or the answer
        before it uses, with a leverage now up to about 1e-4. A tighter solve may add
        or drop them.
    n_iter : int
        The steps taken.
    n_components : int
        The dimension k.
    penalty : float
        The penalty.
    workings : object
        What `dual` and a warm start need of the solve. Its contents may change.

    Examples
    --------
    >>> import numpy as np
    >>> from sparsepc import fantope_admm
    >>> S = [[2, 1, 0.1], [1, 2, 0.1], [0.1, 0.1, 1]]
    >>> fit = fantope_admm(S, 1, penalty=0.2)
    >>> bound = np.linalg.eigvalsh(S - 0.2 * fit.dual)[-1]
    >>> print(f"{fit.objective:.6f} <= optimum <= {bound:.6f}")
    2.600000 <= optimum <= 2.600000
    """

    support: Indices
    block: Array
    objective: float
    gap: float
    converged: bool
    n_iter: int
    n_components: int
    penalty: float
    workings: Workings
    ending: str = "unrecorded"
    doubtful: tuple[int, ...] = ()

    def __repr__(self) -> str:
        how = ending(self.converged, self.n_iter)
        used = np.bincount(self.support, minlength=self.workings.p)
        lines = [
            f"penalty {self.penalty:.4g}, objective {self.objective:.7g}, "
            f"duality gap {self.gap:.1e}",
            f"on {variables_of(used)}",
        ]
        return outline(f"FantopeResult: {self.n_components} component(s), {how}", lines)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(migrations.upgraded(self, state))

    @cached_property
    def projection(self) -> Array:
        return embed(self.block, self.support, self.workings.p)

    @cached_property
    def dual(self) -> Array:
        workings = self.workings
        S = workings.covariance.matrix()
        variances = workings.covariance.variances
        same = partial(np.allclose, atol=1e-12 * np.abs(variances).max())
        inside = submatrix(S, self.support)
        if not (same(S.diagonal(), variances) and same(inside, workings.inside)):
            raise ValueError("S was modified or detached, so the dual is lost.")
        W = absorbing_dual(S, self.penalty)
        # Cancelling an isolated variable's row outright never raises the bound.
        linked = strongest_links(MatrixCovariance(S))[workings.kept] > self.penalty
        rows = workings.kept[linked]
        W[np.ix_(rows, rows)] = workings.progress.W[np.ix_(linked, linked)]
        return ((W + W.T) / (2 * self.penalty or 1)).clip(-1, 1)

    @cached_property
    def components(self) -> Array:
        """The top k directions of the solution, rotated to diagonalise S."""
        k = self.n_components
        span = eigenpairs(self.block, k)[1]
        rotation = eigenpairs(span.T @ self.workings.inside @ span, k)[1][:, ::-1]
        components = np.zeros((k, self.workings.p))
        components[:, self.support] = (span @ rotation).T
        components[np.abs(components) < 1e-12] = 0
        return fix_signs(components)

    def detached(self) -> "FantopeResult":
        """Return a copy without S, which is small to store.

        Returns
        -------
        result : FantopeResult
            The same answer. It still serves as a warm start, but has no `dual`.
        """
        blank = Operator(np.empty((0, self.workings.p)))
        progress = replace(self.workings.progress, W=np.empty((0, 0)))
        workings = replace(self.workings, covariance=blank, progress=progress)
        return replace(self, workings=workings)
