"""Sparse PCA by the Fantope relaxation, for one table."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import KW_ONLY, dataclass
from functools import partial
from numbers import Number
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from ..parallel import step_counter
from ..penalties import (
    PENALTY_FRACTIONS,
    fit_of_size,
    penalty_path,
    scores_while_they_pay,
)
from ..sample.noise import automatic_penalty, noise_maxima
from ..sample.pooling import AnySample, RowSample
from ..sample.together import with_copies_grouped
from ..solvers.covariance import Covariance, strongest_links
from ..solvers.fantope.answer import SETTLED, embed
from ..solvers.fantope.problem import ROUND_OFF
from ..solvers.fantope.result import FantopeResult
from ..solvers.fantope.screening import MAX_DENSE
from ..solvers.fantope.solve import MAX_ITER, solve_fantope
from ..solvers.linalg import Array, Indices, eigenvalues, fix_signs, largest, magnitudes
from ..solvers.messages import ConvergenceWarning, StructureWarning, warn
from ..solvers.rotation import varimax
from ..solvers.settings import (
    check_choice,
    check_count,
    check_fantope_settings,
    check_number,
)
from ..tuning import TuningCurve, validator
from .base import TunedModel

HIGH_RANK = 3  # times k; beyond it the top k directions stand for too little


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


def _rotated(data: Covariance, fit: FantopeResult) -> Array:
    """Return the varimax basis of the components' span, largest variance first."""
    V = np.zeros_like(fit.components)
    V[:, fit.support] = varimax(fit.components[:, fit.support])
    V[np.abs(V) < 1e-7 * np.abs(V).max(axis=0)] = 0  # what the solve left of a zero
    variances = magnitudes((data.covariance_times(V) * V).sum(axis=1))
    return fix_signs(V[np.argsort(-variances, kind="stable")])


@dataclass(eq=False, repr=False)
class FantopeModel(TunedModel):
    """The settings and steps that `FantopePCA` and `MetaSparsePCA` share."""

    penalty: float | str = "auto"
    _: KW_ONLY
    assume_centered: bool = False
    variables: Sequence[Any] | None = None
    n_variables: int | None = None
    min_penalty: float = 0.0
    rotate: bool = False
    tol: Any = "auto"
    max_iter: int = MAX_ITER
    _check_shared = staticmethod(check_fantope_settings)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle of format 1 lacks three settings, and a record of how it ended."""
        later = {"n_variables": None, "min_penalty": 0.0, "rotate": False}
        super().__setstate__(later | state)
        if "components_" in state and "ending_" not in state:
            self.ending_, self.rank_ = "unrecorded", solution_rank(self._block)
            self.doubtful_: list[Any] = []

    @property
    def projection_(self) -> Array:
        check_is_fitted(self, "components_")
        return embed(self._block, self.support_, self.n_features_in_)

    def _check_settings(self, p: float) -> None:
        super()._check_settings(p)
        if isinstance(self.penalty, str):
            check_choice(self.penalty, "penalty, if not a number,", ("auto", "cv"))
        else:
            check_number(self.penalty, "penalty")
        if self.n_variables is not None:
            check_count(
                self.n_variables, "n_variables", min(p, MAX_DENSE), self.n_components
            )
        for fraction in [] if self.grid is None else self.grid:
            if check_number(fraction, "Each of grid") > 1:
                raise ValueError(
                    "grid holds fractions of the largest useful penalty, from 0 to 1, "
                    f"not {fraction:g}."
                )

    def _allowed(self) -> Indices:
        if self.variables is None:
            return super()._allowed()
        among = np.unique([self._position(variable) for variable in self.variables])
        if len(among) < (k := self.n_components):
            raise ValueError(f"variables has {len(among)}, too few for {k} components.")
        if len(among) < (self.n_variables or 0):
            raise ValueError(f"variables has {len(among)}, fewer than n_variables.")
        return among

    def _position(self, variable: Any) -> int:
        labels = self._names().to_flat_index()
        if isinstance(variable, Number | np.bool_):
            return check_count(variable, "Each of variables", len(labels) - 1, 0)
        if variable not in labels:
            raise ValueError(f"variables names {variable!r}, which is not a column.")
        return int(labels.get_loc(variable))

    def _sparsity(self, sample: AnySample) -> float:
        self.tuning_curve_: TuningCurve | None = None
        self.noise_maxima_: Array | None = None
        self.__dict__.pop("weight_", None)  # a borrowed model, refitted, has none
        if not isinstance(self.penalty, str):
            return float(self.penalty)
        tuned = self.penalty == "cv" and self.n_variables is None
        choose = self._validated if tuned else self._from_noise
        return max(choose(sample.among(self._allowed())), float(self.min_penalty))

    def _from_noise(self, sample: AnySample) -> float:
        if isinstance(sample, RowSample):
            sample = with_copies_grouped(sample)
        maxima = noise_maxima(sample, np.random.default_rng(self.random_state))
        self.noise_maxima_ = maxima.max(axis=1)
        if self.n_variables is not None:
            # Start high: the heaviest variables of a far denser fit are a poor choice.
            return np.inf
        return automatic_penalty(sample, maxima, self._names()[self._allowed()])

    def _validated(self, sample: AnySample) -> float:
        held_out, links = validator(sample, self), strongest_links(sample.covariance)
        grid = PENALTY_FRACTIONS if self.grid is None else list(self.grid)
        fractions = np.unique(grid)[::-1]
        if np.count_nonzero(links > fractions[-1] * links.max()) > MAX_DENSE:
            least = np.sort(links)[-MAX_DENSE] / links.max()
            raise ValueError(
                f"At the smallest value of grid, more than {MAX_DENSE:,} variables "
                "survive screening, which is the Fantope solver's limit. Pass a grid "
                f"of fractions well above {least:.2g}, or use penalty='auto'."
            )
        if self.grid is None:
            scores = scores_while_they_pay(held_out, links, self.n_components)
        else:
            k = self.n_components
            scores = held_out(partial(penalty_path, fractions=fractions, k=k))
        penalties = links.max() * fractions[: scores.shape[1]]
        self.tuning_curve_ = TuningCurve("penalty", penalties, scores)
        return float(penalties[self.tuning_curve_.choose(self.rule)])

    def _solve(self, sample: AnySample, sparsity: float) -> Array:
        among, k = self._allowed(), self.n_components
        data = sample.covariance.among(among)
        if self.n_variables is None:
            fit = answer = self._solve_at(data, sparsity)
            kept = np.arange(len(among))
        else:
            solve = partial(self._solve_at, data)
            # From above the largest useful penalty, the first steps would be wasted.
            start = min(sparsity, strongest_links(data).max())
            fit = fit_of_size(solve, start, self.n_variables)
            kept = _carrying_most(data, fit, self.n_variables)
            answer = solve_fantope(data.among(kept), k, 0)
        self.support_, self._block = among[kept[answer.support]], answer.block
        self._record(fit, among[np.intersect1d(kept, fit.doubtful).astype(int)])
        if len(among) > k:
            self._warn_if_featureless(data, fit)
        components = np.zeros((k, self.n_features_in_))
        V = _rotated(data.among(kept), answer) if self.rotate else answer.components
        components[:, among[kept]] = V
        return components

    def _solve_at(self, data: Covariance, penalty: float) -> FantopeResult:
        progress = step_counter(f"penalty {penalty:.3g}")
        with progress if self.verbose else nullcontext() as report:
            limits = self.tol, self.max_iter
            return solve_fantope(
                data, self.n_components, penalty, *limits, None, report
            )

    def _record(self, fit: FantopeResult, doubtful: Indices) -> None:
        """Keep what the solve says of itself, and warn where it fell short."""
        self.penalty_, self.gap_, self.ending_ = fit.penalty, fit.gap, fit.ending
        # scikit-learn counts a start that is already optimal as one iteration.
        self.n_iter_, self.converged_ = max(fit.n_iter, 1), fit.converged
        self.doubtful_ = self._names()[doubtful].tolist()
        self.rank_ = solution_rank(fit.block)
        if fit.ending == "round-off" and fit.converged and fit.penalty:
            warn(
                f"Round-off, not tol, ended the solve. The gap of {fit.gap:.2e} may "
                "be mostly round-off too.",
                ConvergenceWarning,
            )
        if len(self.support_) < (self.n_variables or 0):
            warn(
                f"Only {len(self.support_)} of the {self.n_variables} variables asked "
                "for have any weight in the leading components.",
                StructureWarning,
            )

    def _warn_if_featureless(self, data: Covariance, fit: FantopeResult) -> None:
        k = self.n_components
        if np.abs(np.triu(fit.block, 1)).max() <= ROUND_OFF**0.5:
            warn(
                "The solution is diagonal: it found no structure beyond the largest "
                "variances, and is arbitrary if those tie. The penalty is "
                f"{self.penalty_:.4g}; the largest useful one is below "
                f"{strongest_links(data).max():.4g}.",
                StructureWarning,
            )
            return
        if self.rank_ > HIGH_RANK * k and self.n_variables is None:
            share = eigenvalues(fit.block)[-k:].sum() / k
            warn(
                f"The solution has rank {self.rank_}, far above {k}: it mixes many "
                f"subspaces, and its top {k} direction(s) hold {share:.0%} of it. "
                "Trust the support more than the loadings, or refit with n_variables.",
                StructureWarning,
            )
        if self.noise_maxima_ is not None:
            ceiling = np.quantile(self.noise_maxima_, 0.95)
            if (inside := strongest_links(data.among(fit.support)).max()) <= ceiling:
                warn(
                    f"The largest covariance within the support, {inside:.4g}, is "
                    f"within the noise (95% level {ceiling:.4g}), so the support may "
                    "be spurious.",
                    StructureWarning,
                )


class FantopePCA(FantopeModel):
    """Sparse PCA by a convex relaxation, solved with a certificate.

    The fit maximises `<S, H> - penalty |H|_1` over symmetric matrices H with
    eigenvalues from 0 to 1 and trace k, where S is the covariance of the columns.
    The support is the set of non-zero rows of H. The components span its top k
    directions, and are rotated so that their scores are uncorrelated; they share the
    support, and need not be sparse one by one unless `rotate` is set.

    `fantope_admm` does the work. At most 4,000 variables may have a covariance above
    the penalty. A `StructureWarning` says when the answer may be noise.

    Parameters
    ----------
    n_components : int, default 1
        The dimension k of the subspace.
    penalty : float or str, default "auto"
        A number has the units of the covariance, and a larger one keeps fewer
        variables. "auto" is the median of the largest off-diagonal error in the
        covariance, estimated by comparing random halves of the data; it aims at the
        support. "cv" aims at held-out variance, and keeps more variables.
    scale : bool, default False
        Whether to divide each column by its standard deviation.
    missing : {"error", "pairwise"}, default "error"
        Whether a gap (NaN) is refused, or each covariance is estimated from the rows
        in which both columns are observed. That is limited to 4,000 columns. Past 200
        columns, gaps too few to matter are filled instead, which is far quicker.
    assume_centered : bool, default False
        Take the means to be zero, and divide by n instead of n - 1.
    variables : sequence of int or labels, optional
        The only columns that may be selected. An integer is always a position.
    n_variables : int, optional
        Keep this many variables. From its number, or else from the largest useful one,
        the penalty is lowered a fifth at a time until the solution has enough; the
        components are then the classical ones on those that carry most of its variance.
    min_penalty : float, default 0
        A floor under "auto" and "cv", in the units of `penalty`. They shrink as rows
        are added, and then admit any slight flaw that all rows share, so set it above
        the covariances that you would ignore. Only `n_variables` can go lower.
    rotate : bool, default False
        Whether to turn the components within their span, by varimax, so that each
        leans on few variables. Their scores may then be correlated. Weights become
        exactly zero only if the span splits into groups that share no variable.
    grid : sequence of float, optional
        The penalties that "cv" tries, as fractions of the largest useful one. By
        default it goes down twelve, from 1 to 0.03. Unless classical PCA beats the
        best score so far, it stops once the score falls or a fold's fit is very slow.
    cv : int, default 5
        The number of folds.
    rule : {"paired_se", "one_se", "best"}, default "paired_se"
        How to read the tuning curve; see `TuningCurve.choose`.
    n_jobs : int, optional
        The cores for cross-validation; -1 uses all.
    verbose : bool, default False
        Whether cross-validation and the final fit show their progress.
    tol : float or "auto", default "auto"
        The final fit stops at a duality gap of `tol * penalty * k`; folds use 1e-3.
        "auto" aims at 1e-8, but ends a long solve once its answer has settled.
    max_iter : int, default 50000
        The most steps of the final fit.
    random_state : int or None, default 0
        Seeds the halves and the folds.

    Attributes
    ----------
    components_ : ndarray of shape (k, p)
        Unit loadings as rows, each with its largest entry positive.
    loadings_ : DataFrame of shape (p, k)
        The same, one row a variable, by name.
    support_ : ndarray
        The sorted positions of the variables in use.
    support_names_ : list
        Their column labels.
    explained_variance_ratio_ : ndarray of shape (k,)
        What each component adds to the share of variance kept by projecting onto the
        span of the loadings.
    predicted_variance_ratio_ : ndarray of shape (k,)
        What each adds to the share explained by regressing every column on the scores.
    adjusted_variance_ratio_ : ndarray of shape (k,)
        Each score's variance after regression on the earlier scores, as a share of the
        total (Zou, Hastie and Tibshirani, 2006).
    score_correlations_ : ndarray of shape (k, k)
        The correlations between the scores.
    correlations_ : ndarray of shape (k, p)
        Each score's correlation with each variable.
    mean_ : ndarray of shape (p,)
        What is subtracted from each column.
    scale_ : ndarray of shape (p,)
        What then divides it.
    n_features_in_ : int
        The number of columns, p.
    feature_names_in_ : ndarray of shape (p,)
        Their names, if all were strings.
    projection_ : ndarray of shape (p, p)
        The solution H, built when asked for. Under `n_variables`, the projector onto
        the components; the attributes below still describe H.
    rank_ : int
        The eigenvalues of H above 1e-3. Beyond 3k of them, the fit warns.
    penalty_ : float
        The penalty used.
    gap_ : float
        The duality gap: the optimum is at most this far above the fit.
    tuning_curve_ : TuningCurve or None
        The held-out scores, under "cv".
    noise_maxima_ : ndarray or None
        The draws behind "auto".
    n_iter_ : int
        The solver's steps.
    converged_ : bool
        Whether the gap met the tolerance, or the answer settled.
    ending_ : str
        What ended the solve: "tol", "settled", "round-off" or "max_iter".
    doubtful_ : list
        If the answer settled, the labels of the variables whose leverage is too small
        to vouch for (under 1e-4). A tighter solve may add or drop them.

    References
    ----------
    Vu, Cho, Lei and Rohe (2013), "Fantope projection and selection: a near-optimal
    convex relaxation of sparse PCA".

    Examples
    --------
    >>> import numpy as np
    >>> from sparsepc import FantopePCA
    >>> rng = np.random.default_rng(0)
    >>> X = rng.standard_normal((200, 30))
    >>> X[:, :4] += 1.5 * rng.standard_normal((200, 1))  # four columns share a factor
    >>> model = FantopePCA(scale=True).fit(X)
    >>> model.support_, model.transform(X).shape
    (array([0, 1, 2, 3]), (200, 1))
    >>> FantopePCA().fit_covariance(np.corrcoef(X.T), n_samples=200).support_
    array([0, 1, 2, 3])
    """

    weight_: float  # set by `MetaSparsePCA.borrow` alone
