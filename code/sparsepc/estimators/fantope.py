"""Sparse PCA by the Fantope relaxation, for one table."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import KW_ONLY, dataclass
from functools import partial
from numbers import Number
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils.validation import check_is_fitted

from ..core.covariance import MAX_DENSE, Covariance
from ..core.linalg import Array, Indices
from ..core.parallel import progress_bar
from ..core.settings import (
    check_choice,
    check_components,
    check_count,
    check_list,
    check_number,
    check_switch,
)
from ..sample.pooling import AnySample, RowSample
from ..sample.together import with_copies_grouped
from ..solvers.fantope.answer import embed
from ..solvers.fantope.result import FantopeResult
from ..solvers.fantope.solve import MAX_ITER, check_fantope_stopping, solve_fantope
from ..tuning.curve import TuningCurve
from ..tuning.noise import automatic_penalty, noise_maxima
from ..tuning.penalties import (
    penalty_curve,
)
from ..tuning.subspace import (
    Subspace,
    rotated_components,
    solution_rank,
    subspace_of_size,
    warn_if_featureless,
    warn_if_short,
)
from .base import TunedModel


class Penalty(NamedTuple):
    """A penalty, with the held-out scores or the draws of noise that chose it."""

    value: float
    curve: TuningCurve | None = None
    noise_maxima: Array | None = None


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

    @property
    def projection_(self) -> Array:
        check_is_fitted(self, "components_")
        return embed(self._block, self.support_, self.n_features_in_)

    def _check_settings(self, p: float) -> None:
        super()._check_settings(p)
        check_components(self.n_components, p)
        check_fantope_stopping(self.tol, self.max_iter)
        check_switch(self.assume_centered, "assume_centered")
        check_switch(self.rotate, "rotate")
        check_list(self.variables, "variables")
        check_number(self.min_penalty, "min_penalty")
        if isinstance(self.penalty, str):
            check_choice(self.penalty, "penalty, if not a number,", ("auto", "cv"))
        else:
            check_number(self.penalty, "penalty")
        if self.n_variables is not None:
            most = min(p, MAX_DENSE)
            check_count(self.n_variables, "n_variables", most, least=self.n_components)
        for fraction in [] if self.grid is None else self.grid:
            if check_number(fraction, "Each of grid") > 1:
                raise ValueError(
                    "grid holds fractions of the largest useful penalty, from 0 to 1, "
                    f"not {fraction:g}."
                )

    def _sample_options(self) -> dict[str, Any]:
        return super()._sample_options() | {"centre": not self.assume_centered}

    def _allowed(self) -> Indices:
        if self.variables is None:
            return super()._allowed()
        among = np.unique([self._position(variable) for variable in self.variables])
        k = self.n_components
        if len(among) < k:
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

    def _solve(self, sample: AnySample) -> Array:
        among = self._allowed()
        penalty = self._choose(sample, among)
        data = sample.covariance.among(among)
        subspace = self._subspace(data, penalty.value)
        fit, kept, answer = subspace
        warn_if_short(subspace, self.n_variables)
        if len(among) > self.n_components:
            sized = self.n_variables is not None
            warn_if_featureless(data, fit, penalty.noise_maxima, sized)
        V = np.zeros((self.n_components, self.n_features_in_))
        if self.rotate:
            V[:, among[kept]] = rotated_components(data.among(kept), answer)
        else:
            V[:, among[kept]] = answer.components
        doubtful = among[np.intersect1d(kept, fit.doubtful).astype(int)]

        self.tuning_curve_ = penalty.curve
        self.noise_maxima_ = penalty.noise_maxima
        self.support_ = among[kept[answer.support]]
        self._block = answer.block
        self.penalty_ = fit.penalty
        self.gap_ = fit.gap
        self.ending_ = fit.ending
        self.n_iter_ = max(fit.n_iter, 1)  # scikit-learn counts an optimal start as one
        self.converged_ = fit.converged
        self.doubtful_ = self._names()[doubtful].tolist()
        self.rank_ = solution_rank(fit.block)
        self.__dict__.pop("weight_", None)  # a borrowed model, refitted, has none
        return V

    def _choose(self, sample: AnySample, among: Indices) -> Penalty:
        if not isinstance(self.penalty, str):
            return Penalty(float(self.penalty))
        sample = sample.among(among)
        floor = float(self.min_penalty)
        if self.penalty == "cv" and self.n_variables is None:
            curve = penalty_curve(sample, self.n_components, self._folds(), self.grid)
            best = float(curve.values[curve.choose(self.rule)])
            return Penalty(max(best, floor), curve=curve)
        if isinstance(sample, RowSample):
            sample = with_copies_grouped(sample)
        maxima = noise_maxima(sample, np.random.default_rng(self.random_state))
        if self.n_variables is None:
            level = automatic_penalty(sample, maxima, self._names()[among])
        else:  # start high, as the heaviest variables of a dense fit are a poor choice
            level = np.inf
        return Penalty(max(level, floor), noise_maxima=maxima.max(axis=1))

    def _subspace(self, data: Covariance, penalty: float) -> Subspace:
        solve = partial(self._solve_at, data)
        if self.n_variables is not None:
            return subspace_of_size(data, solve, penalty, self.n_variables)
        fit = solve(penalty)
        return Subspace(fit, np.arange(len(data.variances)), fit)

    def _solve_at(self, data: Covariance, penalty: float) -> FantopeResult:
        k = self.n_components
        bar = progress_bar(f"penalty {penalty:.3g}") if self.verbose else nullcontext()
        with bar as report:
            return solve_fantope(
                data, k, penalty, self.tol, self.max_iter, report=report
            )


class FantopePCA(FantopeModel):
    """Sparse PCA by a convex relaxation, solved with a certificate.

    The fit maximises `<S, H> - penalty |H|_1` over symmetric matrices H with
    eigenvalues from 0 to 1 and trace k, where S is the covariance of the columns.
    The support is the set of non-zero rows of H. The components span its top k
    directions, and are rotated so that their scores are uncorrelated; they share the
    support, and need not be sparse one by one unless `rotate` is set.

    The solver is that of `fantope_admm`. At most 4,000 variables may have a covariance
    above the penalty. A `StructureWarning` says when the answer may be noise.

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
        to vouch for (up to about 1e-4). A tighter solve may add or drop them.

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

    def _check_settings(self, p: float) -> None:
        super()._check_settings(p)
        check_switch(self.scale, "scale")
