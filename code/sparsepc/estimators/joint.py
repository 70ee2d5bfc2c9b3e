"""Several sparse components, fitted together."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np

from ..core.linalg import Array
from ..core.messages import warn_unconverged
from ..core.settings import (
    check_choice,
    check_components,
    check_count,
    check_grid_counts,
    check_share,
    check_stopping,
    check_switch,
)
from ..sample.pooling import AnySample
from ..solvers.joint.solve import N_STARTS, OBJECTIVES, TOL, JointSettings
from ..solvers.power.run import Stopping
from ..solvers.sparse.sparsity import check_counts
from ..tuning.chance import automatic_count
from ..tuning.counts import KEEP
from ..tuning.joint import JointFit, JointFitter
from .base import TunedModel
from .power import without_constants


@dataclass(eq=False, repr=False)
class JointSparsePCA(TunedModel):
    """Several sparse components at once, each with a list of its own length.

    By default a variable is listed if its correlation with a component passes a cut:
    half of the strongest such correlation, or what chance allows if that is higher.
    The fit climbs the sum of `variance * (correlation^2 - cut^2)` over the lists. A
    variable must also beat chance with its own part in the score left out, and joins
    a second list only if the first does not explain its link. Nothing is drawn at
    random. The scores may be correlated, and `correlations_` then differs from the
    correlations that were cut, which are with the nearest uncorrelated scores. If a
    list passes 100 variables, those over 15 keep only their strongest, and a warning
    says how many more there are.

    Given counts, or `keep`, the fit maximises `det(VSV')` over unit loadings V with
    that many non-zero entries each, where S is the covariance of the columns. That is
    the product of the scores' adjusted variances, so a component that repeats another
    earns nothing. Either climb ends at a peak that need not be the highest.

    Parameters
    ----------
    n_components : int or "auto", default 1
        How many components to find, k. "auto" counts those that are stronger than
        chance, as `parallel_analysis` does, allowing for any order in time; if none
        is, it warns and fits one.
    n_nonzero : int or sequence of int or "auto", default "auto"
        A count of non-zero loadings, or a count a component. "auto" uses the cut,
        unless `keep` or `grid` is given. After `fit_covariance`, the cut allows for
        chance only if it is told `n_samples`.
    nonnegative : bool, default False
        Whether to forbid negative loadings.
    objective : {"volume", "projected"}, default "volume"
        "projected" maximises the sum of `explained_variance_ratio_` instead. Its
        scores can be strongly correlated, and its loadings nearly parallel. It takes
        only the lengths of its lists from the cut.
    keep : float, optional
        Asks for the shortest summary: the least common count whose scores predict
        this share, such as 0.95, of the variance that classical PCA predicts. It must
        do so in all the rows, and in held-out rows by a standard error. Under
        `nonnegative`, the comparison is with a fit that has no count.
    scale : bool, default False
        Whether to divide each column by its standard deviation.
    missing : {"error", "pairwise"}, default "error"
        Whether a gap (NaN) is refused, or each covariance is estimated from the rows
        in which both columns are observed. That is limited to 4,000 columns. Past 200
        columns, gaps too few to matter are filled instead, which is far quicker.
    grid : sequence of int, optional
        The only counts that a summary tries, besides 1 and p. It implies `keep=0.95`,
        unless that is given.
    cv : int, default 5
        The number of folds, for a summary.
    rule : {"paired_se", "one_se", "best"}, default "paired_se"
        Not used by the fit; a summary takes the least count that meets `keep`.
    n_jobs : int, optional
        The cores for cross-validation; -1 uses all.
    verbose : bool, default False
        Whether cross-validation shows its progress.
    n_starts : int, default 8
        How many starts a fit with counts tries: the varimax rotation, components
        found one at a time, the classical ones, and then random rotations of those.
    tol : float, default 1e-8
        The final fit stops when a step raises the objective by this share or less.
    max_iter : int, default 10000
        The most steps of its last climb.
    random_state : int or None, default 0
        Seeds the shuffles, the folds and those starts.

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
    n_components_ : int
        The number of components, k. The one with the most adjusted variance comes
        first, as far as a given list of counts allows.
    n_nonzero_ : int or sequence of int
        The count or counts used; under the cut, a list.
    n_omitted_ : ndarray of shape (k,)
        How many more variables passed each cut, and were left out for brevity.
    sparsity_ : str
        Where the counts came from: "cut", "summary" or "given".
    tuning_curve_ : TuningCurve or None
        For a summary, the held-out projected share at each common count.
    predicted_curve_ : TuningCurve or None
        The same for the predicted share, from which it is chosen.
    n_iter_ : int
        The steps of the last climb.
    converged_ : bool
        Whether the last climb met the tolerance.

    References
    ----------
    Zou, Hastie and Tibshirani (2006), "Sparse principal component analysis", for the
    adjusted variance. Journée, Nesterov, Richtárik and Sepulchre (2010), "Generalized
    power method for sparse principal component analysis", for the block iteration with
    a price on each variable. Kaiser (1958), "The varimax criterion for analytic
    rotation in factor analysis".

    Examples
    --------
    >>> import numpy as np
    >>> from sparsepc import JointSparsePCA
    >>> rng = np.random.default_rng(0)
    >>> X = rng.standard_normal((300, 40))
    >>> X[:, :6] += rng.standard_normal((300, 1))  # six columns share a factor
    >>> X[:, 6:9] += rng.standard_normal((300, 1))  # and three share another
    >>> model = JointSparsePCA("auto").fit(X)
    >>> model.n_components_, model.n_nonzero_, model.sparsity_
    (2, [6, 3], 'cut')
    >>> model.summary().loc["PC2"].index.sort_values().tolist()
    [6, 7, 8]
    """

    n_components: Any = 1
    n_nonzero: int | Sequence[int] | str = "auto"
    _: KW_ONLY
    nonnegative: bool = False
    objective: str = "volume"
    keep: float | None = None
    n_starts: int = N_STARTS
    tol: float = TOL

    def fit(
        self, X: Any, y: Any = None, *, groups: Any = None, tasks: Any = None
    ) -> Self:
        """Fit to a table whose rows are observations.

        Parameters
        ----------
        X : array, DataFrame or SciPy sparse matrix of shape (n, p)
            The table, which is never modified.
        y : None
            Ignored.
        groups : array or Series of length n, optional
            Labels for blocks of dependent rows, such as subjects, which the choice of
            both counts then allows for. Without them, it allows for exact copies.
        tasks : None
            Refused: `examine` makes this fit to pooled tasks.

        Returns
        -------
        self : estimator
            The fitted estimator. A fit that fails leaves it as it was.
        """
        if tasks is not None:
            raise ValueError(
                "JointSparsePCA does not pool tasks. Use examine(X, tasks=...), which "
                "fits it to their pooled covariance, or MetaSparsePCA."
            )
        return self._fit_rows(X, groups=groups)

    def _check_settings(self, p: float) -> None:
        super()._check_settings(p)
        check_switch(self.scale, "scale")
        check_stopping(self.tol, self.max_iter)
        check_switch(self.nonnegative, "nonnegative")
        check_choice(self.objective, "objective", tuple(OBJECTIVES))
        check_count(self.n_starts, "n_starts")
        if self.keep is not None:
            check_share(self.keep, "keep")

        k = self.n_components
        if isinstance(k, str):
            check_choice(k, "n_components, if not a count,", ("auto",))
            if np.ndim(self.n_nonzero):
                raise ValueError(
                    "With n_components='auto', n_nonzero cannot be a list."
                )
            k = 1
        check_components(k, p)
        if isinstance(self.n_nonzero, str | None):
            check_choice(self.n_nonzero, "n_nonzero, if not a count,", ("auto",))
            check_grid_counts(self.grid, p)
        else:
            check_counts(self.n_nonzero, [p] * k)
            check_grid_counts(self.grid, np.inf)

    def _solve(self, sample: AnySample) -> Array:
        k = self.n_components
        k = automatic_count(sample, self.random_state) if k == "auto" else int(k)
        source, fit = self._choose_and_fit(sample, k)
        values = fit.run.values
        if not fit.run.converged:
            gain = 1 - values[-2] / values[-1]
            warn_unconverged("The last step's gain", self.max_iter, gain, self.tol)
        V = without_constants(sample, fit.V)

        self.n_components_ = k
        self.sparsity_ = source
        self.n_nonzero_ = fit.n_nonzero
        self.n_omitted_ = fit.omitted
        self.tuning_curve_ = fit.projected_curve
        self.predicted_curve_ = fit.predicted_curve
        self.support_ = np.flatnonzero(V.any(axis=0))
        self.n_iter_ = len(values) - 1
        self.converged_ = fit.run.converged
        return V

    def _choose_and_fit(self, sample: AnySample, k: int) -> tuple[str, JointFit]:
        """Return a word for where the counts come from, and the fit."""
        nonnegative = bool(self.nonnegative)
        settings = JointSettings(k, self.objective, nonnegative, self.random_state)
        stopping = Stopping(self.tol, self.max_iter)
        fitter = JointFitter(sample, settings, self.n_starts, stopping)
        if not isinstance(self.n_nonzero, str):
            return "given", fitter.with_counts(self.n_nonzero)
        if self.keep is None and self.grid is None:
            return "cut", fitter.with_a_cut()
        keep = KEEP if self.keep is None else self.keep
        return "summary", fitter.summary(keep, self._folds(), self.grid)
