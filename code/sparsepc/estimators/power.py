"""Classical and sparse PCA by the power method."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from ..core.covariance import Covariance, square_root
from ..core.linalg import Array
from ..core.operator import Operator
from ..core.settings import (
    check_choice,
    check_components,
    check_count,
    check_grid_counts,
    check_number,
    check_stopping,
    check_switch,
)
from ..sample.pooling import AnySample
from ..solvers.optimum.proof import MAX_WORK
from ..solvers.optimum.result import Optimum
from ..solvers.optimum.solve import is_easily_missed, proved_fit, with_a_short_proof
from ..solvers.power.result import Components
from ..solvers.power.run import Stopping
from ..solvers.power.solve import power_method
from ..solvers.sparse.component import search_of
from ..solvers.sparse.solve import sparse_fit
from ..solvers.sparse.sparsity import check_counts, check_sparsities
from ..solvers.sparse.starts import N_STARTS
from ..tuning.counts import tuned_count
from ..tuning.curve import TuningCurve
from .base import LoadingsModel, TunedModel


def without_constants(sample: AnySample, V: Array) -> Array:
    """A constant column's loading is zero, not the round-off of a random start."""
    is_noise = (sample.covariance.variances == 0) & (np.abs(V) < 1e-8)
    return np.where(is_noise, 0, V)


def _round_trips(X: Operator, passes_before: int) -> int:
    return (X.passes.count - passes_before + 1) // 2


class PowerPCA(LoadingsModel):
    """Classical PCA by the power method.

    Each loading v maximises the variance `v'Sv` over unit vectors orthogonal to the
    earlier loadings, where S is the covariance of the columns. `power_method` does
    the work.

    Parameters
    ----------
    n_components : int, default 1
        How many components to find, k.
    scale : bool, default False
        Whether to divide each column by its standard deviation.
    missing : {"error", "pairwise"}, default "error"
        Whether a gap (NaN) is refused, or each covariance is estimated from the rows
        in which both columns are observed. That is limited to 4,000 columns. Past 200
        columns, gaps too few to matter are filled instead, which is far quicker.
    tol : float, default 1e-9
        The sine of the angle between iterates at which to stop.
    max_iter : int, default 10000
        The most steps of the loop for one component.
    random_state : int or None, default 0
        Seeds the random starts.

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
    n_iter_ : int
        The final fit's round trips through the data, those of its head start included.
    converged_ : bool
        Whether every component met the tolerance.

    References
    ----------
    Golub and Van Loan (2013), *Matrix Computations*, 4th edition.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from sparsepc import PowerPCA
    >>> X = load_wine(as_frame=True).data
    >>> PowerPCA(2, scale=True).fit(X).explained_variance_ratio_.round(3)
    array([0.362, 0.192])
    >>> PowerPCA(2).fit_covariance(X.corr()).explained_variance_ratio_.round(3)
    array([0.362, 0.192])
    """

    def _check_settings(self, p: float) -> None:
        super()._check_settings(p)
        check_components(self.n_components, p)
        check_switch(self.scale, "scale")
        check_stopping(self.tol, self.max_iter)

    def _solve(self, sample: AnySample) -> Array:
        X = square_root(sample.covariance)
        passes_before = X.passes.count
        fit = power_method(
            X,
            self.n_components,
            tol=self.tol,
            max_iter=self.max_iter,
            random_state=self.random_state,
        )
        V = without_constants(sample, fit.components)
        self.support_ = np.flatnonzero(V.any(axis=0))
        self.n_iter_ = _round_trips(X, passes_before)
        self.converged_ = fit.converged
        return V


@dataclass(eq=False, repr=False)
class SparsePowerPCA(TunedModel):
    """Sparse PCA by the power method, with a threshold inside.

    Each loading v seeks the largest variance `v'Sv` among unit vectors with at most
    `n_nonzero` non-zero entries, where S is the covariance of the columns with the
    earlier loadings projected out. The solver is that of `sparse_power_method`. Its
    answer is the best of a search from several starts, and need not be the global
    maximum unless `certify` proves it so. Later components can repeat earlier ones; for
    several that differ, use `JointSparsePCA`.

    Parameters
    ----------
    n_components : int, default 1
        How many components to find, k.
    n_nonzero : int or sequence of int or str, default "cv"
        A count of non-zero loadings, or a count a component. With "cv",
        cross-validation chooses one count for all components, and warns if that is
        all the variables, as it often is on real tables, or the edge of `grid`.
    l1_bound : float or sequence of float, optional
        A bound of at least 1 on the L1 norm, or one a component, to use instead.
    scale : bool, default False
        Whether to divide each column by its standard deviation.
    missing : {"error", "pairwise"}, default "error"
        Whether a gap (NaN) is refused, or each covariance is estimated from the rows
        in which both columns are observed. That is limited to 4,000 columns. Past 200
        columns, gaps too few to matter are filled instead, which is far quicker.
    grid : sequence of int, optional
        The counts that "cv" tries. By default they grow in steps up to about 1,000,
        then p; if the best is at most 100, the gaps beside it are filled in.
    cv : int, default 5
        The number of folds.
    rule : {"paired_se", "one_se", "best"}, default "paired_se"
        How to read the tuning curve; see `TuningCurve.choose`.
    n_jobs : int, optional
        The cores for cross-validation; -1 uses all.
    verbose : bool, default False
        Whether cross-validation and the proofs show their progress.
    n_starts : int, default 16
        How many starts the final fit's search tries. Up to five variables among over
        512 standardised columns are easily missed, so they get more, and a short proof.
    certify : bool, default False
        Whether to improve each component of the final fit until it is proved best,
        given the earlier ones, as `optimal_component` does. It needs a count, not an
        L1 bound. Wide data is read in strips, with no p x p array.
    max_work : float, default 4e9
        The budget of each proof, in the units of `optimal_component`.
    tol : float, default 1e-9
        The sine of the angle between iterates at which the final fit stops.
    max_iter : int, default 10000
        The most steps of its loop for one start.
    random_state : int or None, default 0
        Seeds the folds and the one random start.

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
    n_nonzero_ : int, sequence of int or None
        The count or counts used, or None under an L1 bound.
    tuning_curve_ : TuningCurve or None
        The held-out scores, under "cv".
    value_ : ndarray of shape (k,) or None
        Under `certify`, each variance `v'Sv`, with the earlier loadings projected out.
    bound_ : ndarray of shape (k,) or None
        Under `certify`, what no other choice of each component can exceed.
    optimal_ : ndarray of shape (k,) or None
        Under `certify`, whether each value is within a millionth of its bound.
    n_iter_ : int
        The final fit's round trips through the data, those of its search included.
    converged_ : bool
        Whether every component met the tolerance.

    References
    ----------
    Yuan and Zhang (2013), "Truncated power method for sparse eigenvalue problems",
    for the count. Witten, Tibshirani and Hastie (2009), "A penalized matrix
    decomposition", for the L1 bound.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from sparsepc import SparsePowerPCA
    >>> X = load_wine(as_frame=True).data
    >>> model = SparsePowerPCA(n_nonzero=3, scale=True).fit(X)
    >>> model.support_names_
    ['total_phenols', 'flavanoids', 'od280/od315_of_diluted_wines']
    >>> model.explained_variance_ratio_.round(2)
    array([0.2])
    >>> model.predicted_variance_ratio_.round(2)
    array([0.32])
    """

    n_nonzero: int | Sequence[int] | str | None = "cv"
    _: KW_ONLY
    l1_bound: float | Sequence[float] | None = None
    n_starts: int = N_STARTS
    certify: bool = False
    max_work: float = MAX_WORK

    def _check_settings(self, p: float) -> None:
        super()._check_settings(p)
        check_components(self.n_components, p)
        check_switch(self.scale, "scale")
        check_stopping(self.tol, self.max_iter)
        check_count(self.n_starts, "n_starts")
        check_switch(self.certify, "certify")
        check_number(self.max_work, "max_work")
        if self.certify and self.l1_bound is not None:
            raise ValueError("certify=True needs n_nonzero, and not l1_bound.")
        count = self.n_nonzero
        if isinstance(count, str):
            check_choice(count, "n_nonzero, if not a count,", ("cv",))
            count = 1 if self.l1_bound is None else None  # a stand-in for cv's choice
        check_sparsities(count, self.l1_bound, [p] * self.n_components)
        check_grid_counts(self.grid, p if self._is_tuned() else np.inf)

    def _is_tuned(self) -> bool:
        return isinstance(self.n_nonzero, str) and self.l1_bound is None

    def _solve(self, sample: AnySample) -> Array:
        n_nonzero, curve = self._choose(sample)
        X = square_root(sample.covariance)
        passes_before = X.passes.count
        fit, optima = self._components(X, sample.covariance, n_nonzero)
        V = without_constants(sample, fit.components)

        self.n_nonzero_ = n_nonzero
        self.tuning_curve_ = curve
        self.support_ = np.flatnonzero(V.any(axis=0))
        self.n_iter_ = _round_trips(X, passes_before)
        self.converged_ = fit.converged
        self.value_: Any = np.array([o.value for o in optima]) if optima else None
        self.bound_: Any = np.array([o.bound for o in optima]) if optima else None
        self.optimal_: Any = np.array([o.optimal for o in optima]) if optima else None
        return V

    def _choose(self, sample: AnySample) -> tuple[Any, TuningCurve | None]:
        """Return the count or counts, or None under an L1 bound, and any curve."""
        if self._is_tuned():
            k = self.n_components
            return tuned_count(sample, k, self._folds(), self.rule, self.grid)
        n_nonzero = self.n_nonzero if self.l1_bound is None else None
        return n_nonzero, None

    def _components(
        self, X: Operator, data: Covariance, n_nonzero: Any
    ) -> tuple[Components, list[Optimum]]:
        """Solve on a root X of `data`, with the proofs if they were asked for."""
        lengths = [X.shape[1]] * self.n_components
        stopping = Stopping(self.tol, self.max_iter)
        seed = self.random_state
        if not self.certify and is_easily_missed(X, n_nonzero, self.n_starts):
            counts = check_counts(n_nonzero, lengths)
            return with_a_short_proof(X, counts, stopping, self.n_starts, seed), []
        search = search_of(X, stopping, self.n_starts, seed)
        if self.certify:
            counts = check_counts(n_nonzero, lengths)
            return proved_fit(X, data, counts, search, self.max_work, self.verbose)
        sparsities = check_sparsities(n_nonzero, self.l1_bound, lengths)
        return sparse_fit(X, sparsities, search), []
