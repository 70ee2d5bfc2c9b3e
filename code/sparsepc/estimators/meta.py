"""Meta sparse PCA: one sparse subspace from many small tasks."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd

from ..sample.pooling import AnySample
from ..sample.tables import check_spelling, read_labels
from ..solvers.linalg import Array, Indices
from ..solvers.messages import listing, warn
from ..solvers.settings import check_count
from .fantope import FantopeModel, FantopePCA


class MetaSparsePCA(FantopeModel):
    """Meta sparse PCA: the Fantope fit to a covariance pooled over tasks.

    Each task is centred on its own mean. Its covariance has divisor n - 1 and a
    weight proportional to its size n. With S their average, the fit maximises
    `<S, H> - penalty |H|_1` as `FantopePCA` does, and `support_` estimates the union
    of the tasks' supports. `scale=True` divides each column by one standard
    deviation, pooled within tasks, so the tasks must share their units.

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
        in which both columns are observed. That is limited to 4,000 columns.
    assume_centered : bool, default False
        Take the means to be zero, and divide by n instead of n - 1.
    variables : sequence of int or labels, optional
        The only columns that may be selected. An integer is always a position.
    n_variables : int, optional
        Keep this many variables. The penalty is lowered, a fifth at a time, until the
        solution has enough; the components are then the classical ones on those that
        carry most of its variance.
    rotate : bool, default False
        Whether to turn the components within their span, by varimax, so that each
        leans on few variables. Their scores may then be correlated. Weights become
        exactly zero only if the span splits into groups that share no variable.
    grid : sequence of float, optional
        The penalties that "cv" tries, as fractions of the largest useful one. By
        default it goes down twelve, from 1 to 0.03, and stops once the score has
        fallen from a peak that classical PCA does not reach.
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
    tasks_ : Index
        The task labels, in order of appearance.
    task_means_ : ndarray of shape (m, p)
        Their means.
    resampled_ : str
        The units of "auto" or "cv": "groups" if given, else "tasks" if there are at
        least 8, else "rows" ("gaussian" when there are only covariances).

    References
    ----------
    Banerjee and Honorio (2022), "Meta sparse principal component analysis",
    arXiv:2208.08938.

    Examples
    --------
    >>> import numpy as np
    >>> from sparsepc import MetaSparsePCA
    >>> rng = np.random.default_rng(0)
    >>> X, tasks = rng.standard_normal((300, 30)), np.repeat(np.arange(60), 5)
    >>> X[:, :4] += 1.5 * rng.standard_normal((300, 1))  # four columns share a factor
    >>> X += 10 * rng.standard_normal((60, 30))[tasks]  # each task has its own mean
    >>> MetaSparsePCA(scale=True).fit(X, tasks=tasks).support_
    array([0, 1, 2, 3])
    """

    def fit(
        self, X: Any, y: Any = None, *, tasks: Any = None, groups: Any = None
    ) -> Self:
        """Fit to rows labelled by task.

        Parameters
        ----------
        X : array, DataFrame or SciPy sparse matrix of shape (n, p)
            The rows of all tasks, in any order.
        y : None
            Ignored.
        tasks : array or Series of length n, optional
            Each row's task; a task needs two rows. Without labels all form one task.
            A Series must have the index of X.
        groups : array or Series of length n, optional
            Labels for blocks of dependent rows, such as subjects, which the choice
            of penalty then keeps whole.

        Returns
        -------
        self : estimator
            The fitted estimator.
        """
        if tasks is None and not (y is None and groups is None):
            given = "y is ignored" if groups is None else "groups are not tasks"
            warn(f"{given}, so all rows form one task. Pass labels as tasks=.")
        return self._fit_rows(X, tasks, groups)

    def fit_covariances(self, covariances: Sequence[Any], sizes: Sequence[int]) -> Self:
        """Fit to each task's covariance and number of rows.

        The means are unknown and are set to zero: centre any rows before `transform`.

        Parameters
        ----------
        covariances : sequence of arrays or DataFrames of shape (p, p)
            They are read one at a time, so they may be memory-mapped.
        sizes : sequence of int
            The number of rows behind each.

        Returns
        -------
        self : estimator
            The fitted estimator.
        """
        return self._fit_covariances(covariances, sizes)

    def _solve(self, sample: AnySample, sparsity: float) -> Array:
        self.tasks_, self.task_means_ = pd.Index(sample.task_labels), sample.task_means
        self.resampled_ = sample.resampled
        return super()._solve(sample, sparsity)

    def _centres(self, X: Any, n: int, tasks: Any, own: bool) -> tuple[Indices, Array]:
        if tasks is None:
            return super()._centres(X, n, tasks, own)
        codes, labels = read_labels(tasks, "tasks", X, n)
        check_spelling(self.tasks_.append(labels).unique(), "tasks")
        places = self.tasks_.get_indexer(labels)  # -1 for an unknown label
        means = np.vstack([self.task_means_, self.mean_])[places]
        unknown = (places < 0) & (not self.assume_centered)
        centred_here = unknown & own & (np.bincount(codes) > 1)
        means[centred_here] = np.nan
        if len(strangers := labels[unknown & ~centred_here]):
            warn(
                f"The fit has not seen task(s) {listing(strangers)}, so it uses the "
                "overall mean. Shift their rows to `mean_`, or use adapt."
            )
        return codes, means

    def transform(self, X: Any, tasks: Any = None) -> Array:
        """Return each row's scores about its own task's mean.

        Parameters
        ----------
        X : array, DataFrame or SciPy sparse matrix of shape (n, p)
            Rows with the columns of the fit. Gaps are filled by least squares.
        tasks : array or Series of length n, optional
            Each row's task. Without labels the overall mean is used, as it is, with
            a warning, for a task that the fit has not seen.

        Returns
        -------
        scores : ndarray of shape (n, k)
            The scores.
        """
        return self._scores(X, tasks)

    def inverse_transform(self, X: Any, tasks: Any = None) -> Array:
        """Return the points with these scores, about the means of `transform`.

        Parameters
        ----------
        X : array of shape (n, k)
            Scores, as `transform` returns them.
        tasks : array or Series of length n, optional
            Each row's task.

        Returns
        -------
        rows : ndarray of shape (n, p)
            Rows in the original units.
        """
        return self._points(X, tasks)

    def fit_transform(
        self, X: Any, y: Any = None, *, tasks: Any = None, groups: Any = None
    ) -> Array:
        """Fit, then return each row's scores about its own task's mean.

        Parameters
        ----------
        X : array, DataFrame or SciPy sparse matrix of shape (n, p)
            The rows of all tasks.
        y : None
            Ignored.
        tasks : array or Series of length n, optional
            Each row's task.
        groups : array or Series of length n, optional
            Labels for blocks of dependent rows.

        Returns
        -------
        scores : ndarray of shape (n, k)
            The scores.
        """
        return self.fit(X, y, tasks=tasks, groups=groups).transform(X, tasks)

    def score(self, X: Any, y: Any = None, *, tasks: Any = None) -> float:
        """Return the share of the variance within tasks that the loadings capture.

        Parameters
        ----------
        X : array, DataFrame or SciPy sparse matrix of shape (n, p)
            Rows with the columns of the fit. With gaps, observed pairs are used.
        y : None
            Ignored.
        tasks : array or Series of length n, optional
            Each row's task. A task that the fit has not seen is centred on the mean
            of its rows here, if it has two or more.

        Returns
        -------
        share : float
            The share kept by projecting onto the span of the loadings.
        """
        share = self._share(X, tasks)
        if tasks is None and len(self.tasks_) > 1:
            warn("Without tasks=, differences between tasks count as variance.")
        return share

    def adapt(
        self,
        X: Any,
        n_components: int | None = None,
        penalty: float | str = "auto",
        *,
        groups: Any = None,
    ) -> FantopePCA:
        """Fit a novel task within the support union, in the original columns.

        Parameters
        ----------
        X : array, DataFrame or SciPy sparse matrix of shape (n, p)
            The novel task's rows, with the columns of the fit.
        n_components : int, optional
            The dimension of its subspace; by default this model's.
        penalty : float or str, default "auto"
            Its penalty: a number, "auto" or "cv".
        groups : array or Series of length n, optional
            Labels for blocks of dependent rows.

        Returns
        -------
        novel : FantopePCA
            A fit with the task's own mean and scale, and this model's other settings
            apart from `n_variables`.
        """
        self._read(X)
        k = self.n_components if n_components is None else n_components
        if check_count(k, "n_components") > len(self.support_):
            raise ValueError(
                f"The support union has {len(self.support_)} variable(s), too few for "
                f"{k} components. Ask for fewer, or refit with a smaller penalty."
            )
        within = {"variables": self.support_.tolist(), "n_variables": None}
        novel = FantopePCA(**self.get_params() | within)
        return novel.set_params(n_components=k, penalty=penalty).fit(X, groups=groups)
