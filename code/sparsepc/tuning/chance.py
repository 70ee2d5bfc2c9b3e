"""How many components are stronger than the strongest of unrelated columns.

Noise has a first eigenvalue of its own, which follows the true components. So every
eigenvalue is compared with the first of the shuffles, and not with its namesake.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.sparse import csc_array, issparse

from ..core.covariance import Covariance, square_root
from ..core.linalg import Array
from ..core.messages import StructureWarning, any_rank, warn
from ..core.operator import Matrix, Operator
from ..sample.layers import Layer, layers_of
from ..sample.pooling import AnySample, RowSample
from ..sample.ranks import normal_scores, sparse_normal_scores
from ..sample.together import counted_once
from ..solvers.power.solve import power_method

FIRST_TRIED = 10
N_DRAWS = 39

Draw = Callable[[np.random.Generator], Covariance]


@dataclass(frozen=True)
class Spectrum:
    """Leading shares of variance, and what chance's first passes one time in twenty."""

    shares: Array
    chance: float

    @property
    def count(self) -> int:
        return int(np.count_nonzero(self.shares > self.chance * (1 + 2e-6)))


def automatic_count(sample: AnySample, seed: int | None) -> int:
    """Count the components that beat chance; if none does, warn and take one."""
    rng = np.random.default_rng(seed)
    count = against_chance(sample, rng, len(sample.mean)).count
    if not count:
        warn(
            "No component is stronger than those of uncorrelated columns. One is "
            "fitted all the same, and may be noise.",
            StructureWarning,
            code="none_above_chance",
        )
    return max(count, 1)


def against_chance(
    sample: AnySample, rng: np.random.Generator, most: int, n_draws: int = N_DRAWS
) -> Spectrum:
    """Return up to `most` shares; with groups, from the layer with more components."""
    degrees = int(sample.sizes.sum()) - 1
    most = min(most, len(sample.mean), degrees)
    if not isinstance(sample, RowSample):
        data = replace(sample, scale=True).covariance
        draw: Draw = partial(_gaussian, data.variances, degrees)
        return _compared(data, draw, rng, most, n_draws)
    if issparse(sample.table):
        Z = sparse_normal_scores(sample.table)
        draw = partial(_sparse_shuffle, Z)
        return _compared(RowSample(Z).X, draw, rng, most, n_draws)
    sample = counted_once(sample)
    spectra = []
    for layer in layers_of(sample.table, sample.tasks, sample.groups):
        Z = normal_scores(layer.table, layer.strata)
        draw = partial(_rearranged, layer, Z)
        spectra.append(_compared(Operator(np.nan_to_num(Z)), draw, rng, most, n_draws))
    return max(spectra, key=lambda spectrum: spectrum.count)


def _compared(
    data: Covariance, draw: Draw, rng: np.random.Generator, most: int, n_draws: int
) -> Spectrum:
    firsts = np.sort([_shares(square_root(draw(rng)), 1)[0] for _ in range(n_draws)])
    place = max((n_draws + 1) // 20, 1)  # from the top, for one time in twenty
    chance = float(firsts[-place])
    root = square_root(data)
    k = min(FIRST_TRIED, most)
    spectrum = Spectrum(_shares(root, k), chance)
    while spectrum.count == k and k < most:
        k = min(4 * k, most)
        spectrum = Spectrum(_shares(root, k), chance)
    return spectrum


def _shares(root: Operator, k: int) -> Array:
    total = (root.variances - root.shift).sum()
    if total <= 0:
        return np.zeros(k)
    with any_rank():
        fit = power_method(root, k, tol=1e-4)
    values = fit.singular_values**2 - root.shift
    return np.asarray(values / total).clip(0, 1)


def _rearranged(layer: Layer, Z: Array, rng: np.random.Generator) -> Operator:
    return Operator(layer.rearranged(Z, rng))


def _sparse_shuffle(Z: Matrix, rng: np.random.Generator) -> Operator:
    counts = np.diff(Z.indptr)
    rows = [rng.choice(Z.shape[0], count, replace=False) for count in counts]
    shuffled = csc_array((Z.data.copy(), np.concatenate(rows), Z.indptr), Z.shape)
    return RowSample(shuffled).X


def _gaussian(variances: Array, degrees: int, rng: np.random.Generator) -> Operator:
    """With no rows to shuffle, draw the R of Gaussian rows' QR factorisation."""
    p = len(variances)
    R = np.triu(rng.standard_normal((min(degrees, p), p)))
    squared_diagonal = rng.chisquare(degrees - np.arange(len(R)))
    np.fill_diagonal(R, squared_diagonal**0.5)
    drawn_variances = (R**2).sum(axis=0)
    return Operator(R * np.sqrt(variances / drawn_variances))
