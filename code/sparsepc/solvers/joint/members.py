"""Lists of their own length: find the scores, turn them, and cut their variables."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from ...core.covariance import Covariance
from ...core.linalg import Array, Mask
from ...core.operator import Operator
from ...core.rotation import varimax
from ...core.ties import first_best, magnitudes
from ..power.run import Stopping
from ..power.solve import power_method
from ..sparse.component import next_component, search_of
from ..sparse.search import SEARCHED
from ..sparse.sparsity import Sparsity
from ..sparse.starts import N_STARTS, starts_for_all
from ..sparse.thresholds import keep_one_sign
from .climb import BlockRun
from .cut import cut_loop, with_nearest_scores
from .rests import beyond_home, with_the_rest
from .solve import ROUGH

HALF = 0.5  # of a score's strongest correlation, below which a variable is not listed
CLEAR = 2  # times chance; unless each list has such a link, PCA may have missed one
SOUGHT = 2, SEARCHED  # the counts at which each score is then sought
START_TOL = 1e-3


@dataclass(frozen=True, eq=False)
class Members:
    """Chooses lists from `data`, starting from rows X with nearly that covariance.

    `chance` holds, for each variable, a correlation that chance seldom reaches.
    """

    data: Covariance
    X: Operator
    chance: Array
    nonnegative: bool

    @property
    def spreads(self) -> Array:
        """The standard deviations; a constant column gets the largest, and no link."""
        variances = self.data.variances
        return np.sqrt(np.where(variances > 0, variances, variances.max()))

    def find(self, k: int, stopping: Stopping) -> BlockRun:
        """Return the weights of k lists, or of as many as X's rank."""
        classical = power_method(self.X, k, tol=START_TOL)
        loadings = classical.components * classical.singular_values[:, None]
        loadings = loadings[classical.singular_values > 0]
        if not len(loadings):
            return BlockRun(loadings, [0.0], converged=True)
        W = self._best_climb(self.data, [self._turned(loadings)])
        is_clear = with_the_rest(self.data, W) > CLEAR * self.chance
        if not is_clear.any(axis=1).all():
            W = self._best_climb(self.data, [W, self._searched(len(W))])
        W = self._turned(W)
        return self._without_padding(W, self._cuts(W), stopping)

    def _climb(
        self, data: Covariance, W: Array, cuts: Array, stopping: Stopping
    ) -> BlockRun:
        if self.nonnegative:
            W = np.abs([keep_one_sign(w, len(w)) for w in W])
        prices = np.where(leaders(W), 0, (cuts * self.spreads) ** 2)
        return cut_loop(data, W, prices, self.nonnegative, *stopping)

    def _best_climb(self, data: Covariance, starts: Iterable[Array]) -> Array:
        """Climb with chance as the cut, and take the lists that hold together best.

        Own parts are left out, or a long list of noise would beat a true pair.
        """

        def merit(W: Array) -> float:
            surplus = with_the_rest(data, W).clip(0) ** 2 - self.chance**2
            return float((surplus.clip(0) * data.variances)[W != 0].sum())

        ends = (self._climb(data, W, self.chance, ROUGH).V for W in starts)
        return first_best(ends, merit)

    def _turned(self, W: Array) -> Array:
        """Rotate by varimax, on the scale of correlations, where the cut will fall."""
        return varimax(W / self.spreads, START_TOL) * self.spreads

    def _searched(self, k: int) -> Array:
        """Search what the earlier scores leave, for lists that classical PCA misses."""
        p = self.X.shape[1]
        n_starts = max(N_STARTS, starts_for_all(self.X))
        search = search_of(self.X, Stopping(tol=START_TOL), n_starts)
        sparsities = [Sparsity(s) for s in np.unique(np.minimum(SOUGHT, p))]
        W = np.empty((0, p))
        no_basis = W
        for _ in range(k):
            rest = self.X.regressed(W) if len(W) else self.X
            runs = (next_component(rest, no_basis, s, search) for s in sparsities)
            starts = (run.v[None] for run in runs)
            W = np.vstack([W, self._best_climb(rest, starts)])
        return W

    def _cuts(self, W: Array) -> Array:
        """Return half of each score's strongest correlation, or chance if higher."""
        correlations = np.abs(with_nearest_scores(self.data, W)) / self.spreads
        strongest = correlations.max(axis=1, keepdims=True).clip(max=1)
        return np.maximum(HALF * strongest, self.chance)

    def _without_padding(self, W: Array, cuts: Array, stopping: Stopping) -> BlockRun:
        """Climb, bar those that only their own weight holds in, and climb again."""
        while True:
            run = self._climb(self.data, W, cuts, stopping)
            barred = self._padding(run.V, cuts) & np.isfinite(cuts)
            if not barred.any():
                return run
            W = np.where(barred, 0, run.V)
            cuts = np.where(barred, np.inf, cuts)

    def _padding(self, W: Array, cuts: Array) -> Mask:
        """Mark the listed variables that fail once their own parts are left out.

        At its home, the list that it follows best, a variable need only beat chance.
        Elsewhere it must pass the cut with what its home leaves unexplained.
        """
        links = np.where(W != 0, with_the_rest(self.data, W), 0)
        homes = links.argmax(axis=0)
        at_home = np.arange(len(W))[:, None] == homes
        holds = at_home | (beyond_home(self.data, W, homes) > cuts)
        earned = holds & (links > self.chance)
        return np.asarray((W != 0) & ~earned & ~leaders(W))


def leaders(W: Array) -> Mask:
    """Mark a heavy variable for each list, and a different one for each.

    It is listed free, so that no list is empty and no two are the same one variable.
    """
    marks = np.full(W.shape, False)
    marks[linear_sum_assignment([-magnitudes(w) for w in W])] = True
    return marks
