"""From a Fantope solve to an estimator's answer, and what to warn of in it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..core.covariance import Covariance, strongest_links
from ..core.linalg import Array, Indices, eigenvalues
from ..core.messages import ConvergenceWarning, StructureWarning, warn
from ..core.rotation import varimax
from ..core.ties import fix_signs, largest, magnitudes
from ..solvers.fantope.answer import SETTLED
from ..solvers.fantope.problem import ROUND_OFF
from ..solvers.fantope.result import FantopeResult
from ..solvers.fantope.solve import solve_fantope
from .penalties import fit_of_size

HIGH_RANK = 3  # times k; beyond it the top k directions stand for too little


class Subspace(NamedTuple):
    """The solve that `chose` some variables, and the `answer` on those `kept`."""

    chose: FantopeResult
    kept: Indices
    answer: FantopeResult


def subspace_of_size(
    data: Covariance, solve: Callable[[float], FantopeResult], penalty: float, size: int
) -> Subspace:
    """Lower the penalty until there are `size` variables, and run PCA on the best."""
    # From above the largest useful penalty, the first steps would be wasted.
    start = min(penalty, strongest_links(data).max())
    fit = fit_of_size(solve, start, size)
    kept = _carrying_most(data, fit, size)
    return Subspace(fit, kept, solve_fantope(data.among(kept), fit.n_components, 0))


def solution_rank(block: Array) -> int:
    """Count the eigenvalues that a settled answer can tell from zero."""
    return int(np.count_nonzero(eigenvalues(block) > SETTLED))


def _carrying_most(data: Covariance, fit: FantopeResult, size: int) -> Indices:
    """Return the variables of the support that carry most of the scores' variance.

    Leverage alone would favour a short component over a strong one.
    """
    V = fit.components
    carried = (data.covariance_times(V) * V).sum(axis=1) @ V[:, fit.support] ** 2
    return fit.support[largest(carried, min(size, len(carried)))]


def rotated_components(data: Covariance, fit: FantopeResult) -> Array:
    """Return the varimax basis of the components' span, largest variance first."""
    V = np.zeros_like(fit.components)
    V[:, fit.support] = varimax(fit.components[:, fit.support])
    V[np.abs(V) < 1e-7 * np.abs(V).max(axis=0)] = 0  # what the solve left of a zero
    variances = magnitudes((data.covariance_times(V) * V).sum(axis=1))
    return fix_signs(V[np.argsort(-variances, kind="stable")])


def warn_if_short(subspace: Subspace, n_variables: int | None) -> None:
    """Warn if round-off ended the solve, or it has fewer variables than were asked."""
    fit = subspace.chose
    if fit.ending == "round-off" and fit.converged and fit.penalty:
        warn(
            f"Round-off, not tol, ended the solve. The gap of {fit.gap:.2e} may "
            "be mostly round-off too.",
            ConvergenceWarning,
            code="round_off",
            gap=fit.gap,
        )
    size = len(subspace.answer.support)
    if size < (n_variables or 0):
        warn(
            f"Only {size} of the {n_variables} variables asked "
            "for have any weight in the leading components.",
            StructureWarning,
            code="too_few_variables",
            size=size,
            n_variables=n_variables,
        )


def warn_if_featureless(
    data: Covariance, fit: FantopeResult, noise_maxima: Array | None, sized: bool
) -> None:
    """Warn of a solution that is diagonal, a wide mixture, or within the noise."""
    k = fit.n_components
    if np.abs(np.triu(fit.block, 1)).max() <= ROUND_OFF**0.5:
        useful = strongest_links(data).max()
        warn(
            "The solution is diagonal: it found no structure beyond the largest "
            "variances, and is arbitrary if those tie. The penalty is "
            f"{fit.penalty:.4g}; the largest useful one is below {useful:.4g}.",
            StructureWarning,
            code="diagonal",
            penalty=fit.penalty,
            useful=useful,
        )
        return
    rank = solution_rank(fit.block)
    if rank > HIGH_RANK * k and not sized:
        share = eigenvalues(fit.block)[-k:].sum() / k
        warn(
            f"The solution has rank {rank}, far above {k}: it mixes many "
            f"subspaces, and its top {k} direction(s) hold {share:.0%} of it. "
            "Trust the support more than the loadings, or refit with n_variables.",
            StructureWarning,
            code="high_rank",
            rank=rank,
            n_components=k,
            share=share,
        )
    if noise_maxima is None:
        return
    ceiling = np.quantile(noise_maxima, 0.95)
    inside = strongest_links(data.among(fit.support)).max()
    if inside <= ceiling:
        warn(
            f"The largest covariance within the support, {inside:.4g}, is "
            f"within the noise (95% level {ceiling:.4g}), so the support may "
            "be spurious.",
            StructureWarning,
            code="within_noise",
            covariance=inside,
            ceiling=ceiling,
        )
