"""Meta sparse PCA: one sparse subspace from many small tasks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from ..core.covariance import MAX_DENSE
from ..core.linalg import Array
from ..core.messages import listing, warn
from ..core.settings import (
    check_choice,
    check_count,
    check_number,
    check_switch,
)
from ..sample.pooling import AnySample
from ..sample.reading import check_gaps
from ..sample.tables import check_spelling, read_labels
from ..sample.together import counted_once
from ..tasks.agreement import agreement, dealt_units
from ..tasks.borrowing import blended, pool_of
from .base import fit_sample, sample_for
from .fantope import FantopeModel, FantopePCA
from .fitted import Centres


@dataclass(eq=False, repr=False, kw_only=True)
class MetaSparsePCA(FantopeModel):
    """Meta sparse PCA: the Fantope fit to a covariance pooled over tasks.

    Each task is centred on its own mean. Its covariance has divisor n - 1 and a
    weight proportional to its size n. With S their average, the fit maximises
    `<S, H> - penalty |H|_1` as `FantopePCA` does, and `support_` estimates the union
    of the tasks' supports. `borrow` then fits a new task with the help of S, and
    `task_report` says whether the tasks agree.

    A pair of columns that differs between tasks can inflate "auto". For standardised
    columns it is therefore capped at twice the typical column's largest error; for
    others, a warning names the pair if it hides anything.

    Parameters
    ----------
    n_components : int, default 1
        The dimension k of the subspace.
    penalty : float or str, default "auto"
        A number has the units of the covariance, and a larger one keeps fewer
        variables. "auto" is the median of the largest off-diagonal error in the
        covariance, estimated by comparing random halves of the data; it aims at the
        support. "cv" aims at held-out variance, and keeps more variables.
    scale : bool or "task", default False
        True divides each column by one standard deviation, pooled within tasks, so
        the tasks must share their units. "task" divides by each task's own, and so
        pools correlations; it suits tasks of ten rows or more.
    match_units : bool, default True
        Whether a task whose columns vary far more or less than in the median task, as
        if in other units, is first brought to that scale, with a warning. False pools
        the covariances as they are, which is the estimator of Banerjee and Honorio.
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
    tasks_ : Index
        The task labels, in order of appearance.
    task_means_ : ndarray of shape (m, p)
        Their means.
    task_scales_ : ndarray of shape (m, p)
        What divides their columns. It is `scale_`, unless `scale="task"` and the
        column varies in that task, or `match_units` changed it.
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

    match_units: bool = True

    def _sample_options(self) -> dict[str, Any]:
        return super()._sample_options() | {"match_units": self.match_units}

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
            message = f"{given}, so all rows form one task. Pass labels as tasks=."
            warn(message, code="one_task")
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

    def _check_settings(self, p: float) -> None:
        super()._check_settings(p)
        check_switch(self.match_units, "match_units")
        if isinstance(self.scale, str):
            check_choice(self.scale, "scale, if not True or False,", ("task",))
        else:
            check_switch(self.scale, "scale")

    def _solve(self, sample: AnySample) -> Array:
        self.tasks_ = pd.Index(sample.task_labels)
        self.task_means_ = sample.task_means
        self.task_scales_ = sample.task_spreads[: len(self.tasks_)]
        self.resampled_ = sample.resampled
        self._needs_tasks = False
        self._pool = pool_of(sample) if self.n_features_in_ <= MAX_DENSE else None
        return super()._solve(sample)

    def _centres(self, X: Any, n: int, tasks: Any, own: bool) -> Centres:
        if tasks is None:
            if (self.task_scales_ != self.scale_).any() and len(self.tasks_) > 1:
                warn(
                    "Without tasks=, rows of every task are divided by one scale.",
                    code="one_scale",
                )
            return super()._centres(X, n, tasks, own)
        codes, labels = read_labels(tasks, "tasks", X, n)
        check_spelling(self.tasks_.append(labels).unique(), "tasks")
        places = self.tasks_.get_indexer(labels)  # -1 for an unknown label
        means = np.vstack([self.task_means_, self.mean_])[places]
        scales = np.vstack([self.task_scales_, self.scale_])[places]
        has_own_mean = not self.assume_centered
        has_own_scale = self.scale == "task"
        unknown = (places < 0) & (has_own_mean or has_own_scale)
        measured_here = unknown & own & (np.bincount(codes) > 1)
        if has_own_mean:
            means[measured_here] = np.nan
        if has_own_scale:
            scales[measured_here] = np.nan
        strangers = labels[unknown & ~measured_here]
        if len(strangers):
            warn(
                f"The fit has not seen task(s) {listing(strangers)}, so it uses the "
                "overall mean and scale. Shift their rows to `mean_`, or use borrow.",
                code="unseen_tasks",
                tasks=list(strangers),
            )
        return codes, means, scales

    def transform(self, X: Any, tasks: Any = None) -> Array:
        """Return each row's scores about its own task's mean.

        Parameters
        ----------
        X : array, DataFrame or SciPy sparse matrix of shape (n, p)
            Rows with the columns of the fit. Gaps are filled by least squares.
        tasks : array or Series of length n, optional
            Each row's task. One that the fit has not seen is centred on its rows here,
            as in `score`. Without labels `mean_` and `scale_` are used, unless the
            model was fitted to several tasks by `fit_transform`.

        Returns
        -------
        scores : ndarray of shape (n, k)
            The scores.
        """
        check_is_fitted(self, "components_")
        if tasks is None and self._needs_tasks:
            raise ValueError(
                "fit_transform gave scores about each task's own mean, so transform "
                "needs tasks= too. In a pipeline, route them to it with "
                "set_transform_request(tasks=True), and search with the pipeline's own "
                "score: a scorer such as 'r2' passes nothing on to predict."
            )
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

        A pipeline's later steps learn from these scores. So from now on `transform`
        refuses rows without their tasks, whose scores would mean something else.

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
        self.fit(X, y, tasks=tasks, groups=groups)
        self._needs_tasks = len(self.tasks_) > 1
        return self.transform(X, tasks)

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
            of its rows here, if it has two or more; `scale="task"` scales it so too.

        Returns
        -------
        share : float
            The share kept by projecting onto the span of the loadings.
        """
        share = self._share(X, tasks)
        if tasks is None and len(self.tasks_) > 1:
            warn(
                "Without tasks=, differences between tasks count as variance.",
                code="unpooled_score",
            )
        return share

    def adapt(
        self,
        X: Any,
        n_components: int | None = None,
        penalty: float | str = "auto",
        *,
        groups: Any = None,
    ) -> FantopePCA:
        """Fit a new task within the support union, in the original columns.

        This is the step of Banerjee and Honorio, which passes on only the list of
        variables. It can find no other, so use it only if you know that the task's
        variables lie in the union. To learn which they are, otherwise, fit the task
        alone. To estimate its components, prefer `borrow`.

        Parameters
        ----------
        X : array, DataFrame or SciPy sparse matrix of shape (n, p)
            The new task's rows, with the columns of the fit.
        n_components : int, optional
            The dimension of its subspace; by default this model's.
        penalty : float or str, default "auto"
            Its penalty: a number, "auto" or "cv".
        groups : array or Series of length n, optional
            Labels for blocks of dependent rows.

        Returns
        -------
        model : FantopePCA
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
        union = self.support_.tolist()
        novel = self._novel(
            n_components=k, penalty=penalty, variables=union, n_variables=None
        )
        return novel.fit(X, groups=groups)

    def _novel(self, **changes: Any) -> FantopePCA:
        settings = self.get_params() | {"scale": bool(self.scale)} | changes
        del settings["match_units"]
        return FantopePCA(**settings)

    def borrow(
        self,
        X: Any,
        n_components: int | None = None,
        penalty: float | None = None,
        *,
        groups: Any = None,
    ) -> FantopePCA:
        """Fit a new task to a blend of its own covariance and the pooled one.

        The blend is `w S_new + (1 - w) S_pooled`. The proportion w is the share of the
        squared distance between the two that is not the new task's own noise, and
        at least its share of the rows or groups. Any variable may be selected, so this
        suits a task that may differ from the rest. While w is small, the support
        is mostly the pool's, whether or not the new task uses it.

        The model keeps the p x p pooled covariance for this, up to 4,000 columns.

        Parameters
        ----------
        X : array, DataFrame or SciPy sparse matrix of shape (n, p)
            The new task's rows, at least two, with the columns of the fit. If the
            model scales, they are standardised by their own spreads.
        n_components : int, optional
            The dimension of its subspace; by default this model's.
        penalty : float, optional
            By default this model's number. If that was "auto" or "cv", it is combined
            with the new task's noise, each according to its weight.
        groups : array or Series of length n, optional
            Labels for blocks of dependent rows, such as subjects, which would
            otherwise get too much weight. Exact copies of a row count once. A single
            group, however long, cannot show its own noise. It gets the weight that one
            group deserves among the known tasks, if they were fitted with groups.

        Returns
        -------
        model : FantopePCA
            A fit with the task's own mean and scale, this model's other settings, and
            w as `weight_`. Its shares of variance are those of the blend.
        """
        self._read(X)
        pool = self._pool
        if pool is None:
            raise ValueError(
                f"This model has no pooled covariance: it has over {MAX_DENSE:,} "
                "columns, or was saved by an earlier release. Refit it on at most "
                "that many, or use adapt."
            )
        if penalty is not None:
            check_number(penalty, "penalty")
        if groups is None and self.resampled_ == "groups":
            warn(
                "The fit had groups, but without groups= these rows count one by one.",
                code="ungrouped",
            )
        k = self.n_components if n_components is None else n_components
        chosen = self.penalty if penalty is None else penalty
        novel = self._novel(n_components=k, penalty=chosen)
        rows = counted_once(sample_for(novel, X, None, groups))
        if not self.scale:
            rows = pool.in_its_units(rows, self.match_units)
        allowed = self._allowed()
        check_gaps(rows, allowed)

        own = rows.among(allowed)
        lender = pool.among(allowed)
        weight, error = lender.weigh(own)
        blend = blended(rows, pool, weight, self.scale_)
        if isinstance(chosen, str) and self.n_variables is not None:
            # The count will lower it.
            novel.penalty = float(np.abs(blend.covariance.S).max())
        elif isinstance(chosen, str):
            noise = lender.noise(own, error, self.random_state)
            level = np.hypot(weight * noise, (1 - weight) * self.penalty_)
            novel.penalty = max(float(level), self.min_penalty)
        fit_sample(novel, X, blend)
        novel.weight_ = weight
        return novel

    def task_report(self, X: Any, tasks: Any, *, groups: Any = None) -> pd.DataFrame:
        """Say whether the tasks agree, by scoring each on the others' components.

        A copy of this model, which need not be fitted, chooses the variables. At most
        its 100 heaviest are used, less any that are `doubtful_`, or the columns of most
        variance if that leaves only k.
        A task's score is the share of its variance in them that the other tasks' first
        k principal components capture. The range comes from dealing the rows out to
        the tasks at random. If the tasks are alike, about one data set in twenty has
        any task below its range.

        With many rows, a difference too small to matter can put a task there. And if
        the odd task holds most of the rows, the others are flagged too.

        Parameters
        ----------
        X : array, DataFrame or SciPy sparse matrix of shape (n, p)
            The rows of two or more tasks.
        tasks : array or Series of length n
            Each row's task.
        groups : array or Series of length n, optional
            Labels for blocks of dependent rows, which are then dealt out whole. Exact
            copies of a row count once.

        Returns
        -------
        report : DataFrame
            Indexed by task. It has the numbers of `rows` and of independent `units`,
            the `score`, the `expected` score with its range from `low` to `high`, and
            `outlier`, which says whether the score is below `low`. A score above
            `high` means that the shared pattern is stronger in that task.
        """
        sample = counted_once(self._read_rows(X, tasks, groups))
        units = dealt_units(sample)
        model = fit_sample(clone(self), X, sample)
        # Each column counts in full, so one left by the solver's path would matter.
        is_firm = ~model.loadings_.index.isin(model.doubtful_)
        leverages = (model.components_**2).sum(axis=0) * is_firm
        rng = np.random.default_rng(self.random_state)
        return agreement(sample, units, leverages, self.n_components, rng)
