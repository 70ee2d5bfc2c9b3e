"""Several sparse components, fitted together."""

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from itertools import islice
from typing import Any, Self

import numpy as np

from ..counts import KEEP, CountSearch
from ..optimum import is_easily_missed, with_a_short_proof
from ..sample.centring import Mask
from ..sample.chance import against_chance
from ..sample.pooling import AnySample, RowSample
from ..shares import both_shares
from ..solvers.budgets import check_budgets
from ..solvers.covariance import Covariance, square_root
from ..solvers.joint import N_STARTS, TOL, JointSolver
from ..solvers.linalg import Array
from ..solvers.messages import StructureWarning, warn, warn_unconverged
from ..solvers.settings import check_choice, check_count, check_grid_counts
from ..tuning import Path, TuningCurve, validator
from .base import TunedModel
from .power import recorded


def _shares(train: AnySample, judged: Covariance, path: Path) -> list[list[float]]:
    """Return each fit's projected and predicted shares of `judged`."""
    return [both_shares(train.covariance, judged, V) for V in path(train)]


def _score_fold(test: Mask, sample: RowSample, path: Path) -> list[list[float]]:
    train = sample.subset(~test)
    return _shares(train, train.held_out(sample.table[test], sample.tasks[test]), path)


def _own(sample: AnySample, path: Path) -> Array:
    """With no rows to hold out, score the fits on their own covariance."""
    return np.array([_shares(sample, sample.covariance, path)])


@dataclass(eq=False, repr=False)
class JointSparsePCA(TunedModel):
    """Several sparse components at once, with a short list of variables for each.

    The fit maximises `det(VSV')` over unit loadings V with at most `n_nonzero`
    non-zero entries each, where S is the covariance of the columns. That is the
    product of the scores' adjusted variances, so a component that repeats another
    earns nothing. A block of vectors climbs from several starts, a varimax rotation
    of the classical components among them, to a peak that need not be the highest.

    Parameters
    ----------
    n_components : int or "auto", default 1
        How many components to find, k. "auto" counts those that are stronger than
        chance, as `parallel_analysis` does; if none is, it warns and fits one.
    n_nonzero : int or sequence of int or "auto", default "auto"
        A count of non-zero loadings, or a count a component. "auto" cross-validates.
        If held-out variance peaks within half the variables, it takes the peak, and
        shares it out among the components. Otherwise it takes the least common count
        that meets `keep`, and warns that this is a summary. After `fit_covariance` it
        is always a summary, judged on S itself.
    nonnegative : bool, default False
        Whether to forbid negative loadings.
    objective : {"volume", "projected"}, default "volume"
        "projected" maximises the sum of `explained_variance_ratio_` instead. Its
        scores can be strongly correlated, and its loadings nearly parallel.
    keep : float, default 0.95
        The share that a summary must keep of the held-out variance that classical PCA
        predicts; under `nonnegative`, of what a fit with no count predicts.
    scale : bool, default False
        Whether to divide each column by its standard deviation.
    missing : {"error", "pairwise"}, default "error"
        Whether a gap (NaN) is refused, or each covariance is estimated from the rows
        in which both columns are observed. That is limited to 4,000 columns.
    grid : sequence of int, optional
        The only counts that "auto" tries, besides 1 and p. All components then share
        one count.
    cv : int, default 5
        The number of folds.
    rule : {"paired_se", "one_se", "best"}, default "paired_se"
        How to read the tuning curve; see `TuningCurve.choose`.
    n_jobs : int, optional
        The cores for cross-validation; -1 uses all.
    verbose : bool, default False
        Whether cross-validation shows its progress.
    n_starts : int, default 8
        How many starts the final fit tries: the varimax rotation, components found
        one at a time, the classical ones, and then random rotations of those.
    tol : float, default 1e-8
        The final fit stops when a step raises the objective by this share or less.
    max_iter : int, default 10000
        The most steps of its last climb.
    random_state : int or None, default 0
        Seeds the shuffles, the folds and the starts.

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
        The number of components, k. Of those with equal counts, the one with the most
        adjusted variance comes first.
    n_nonzero_ : int or sequence of int
        The count or counts used.
    sparsity_ : str
        Where they came from: "given", "peak" or "summary".
    tuning_curve_ : TuningCurve or None
        Under "auto", the held-out projected share at each common count.
    predicted_curve_ : TuningCurve or None
        The same for the predicted share, from which a summary is chosen.
    n_iter_ : int
        The final fit's round trips through the data, those of its starts included.
    converged_ : bool
        Whether the last climb met the tolerance.

    References
    ----------
    Zou, Hastie and Tibshirani (2006), "Sparse principal component analysis", for the
    adjusted variance. Journée, Nesterov, Richtárik and Sepulchre (2010), "Generalized
    power method for sparse principal component analysis", for block iterations with
    other objectives. Kaiser (1958), "The varimax criterion for analytic rotation in
    factor analysis".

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
    (2, [6, 3], 'peak')
    >>> model.summary().loc["PC2"].index.sort_values().tolist()
    [6, 7, 8]
    """

    n_components: Any = 1
    n_nonzero: int | Sequence[int] | str = "auto"
    _: KW_ONLY
    nonnegative: bool = False
    objective: str = "volume"
    keep: float = KEEP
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
        k, counts = self.n_components, self.n_nonzero
        if isinstance(k, str):
            check_choice(k, "n_components, if not a count,", ("auto",))
            if np.ndim(counts):
                raise ValueError(
                    "With n_components='auto', n_nonzero cannot be a list."
                )
            k = 1
        self._check_shared(self.get_params() | {"n_components": k})
        check_count(k, f"With n_features = {p}, n_components", p)
        if tuned := isinstance(counts, str | None):
            check_choice(counts, "n_nonzero, if not a count,", ("auto",))
        else:
            check_budgets(counts, None, [p] * k)
        check_grid_counts(self.grid, p if tuned else np.inf)

    def _solver(self, sample: AnySample, objective: str) -> JointSolver:
        X, k = square_root(sample.covariance), self.n_components_
        return JointSolver(X, k, objective, bool(self.nonnegative), self.random_state)

    def _common_path(self, train: AnySample, sizes: list[int]) -> Iterator[Array]:
        return self._solver(train, self.objective).path(sizes)

    def _shared_path(self, train: AnySample, sizes: list[int]) -> Iterator[Array]:
        # The volume would spend variables on making overlapping blocks orthogonal.
        solver = self._solver(train, "projected")
        for V, counts in solver.shared_out(self.n_nonzero_, sizes):
            yield solver.race([V, solver.rotated], counts) if len(solver.dense) else V

    def _count_components(self, sample: AnySample) -> int:
        if not isinstance(self.n_components, str):
            return int(self.n_components)
        rng = np.random.default_rng(self.random_state)
        if not (count := against_chance(sample, rng, self.n_features_in_).count):
            warn(
                "No component is stronger than those of uncorrelated columns. One is "
                "fitted all the same, and may be noise.",
                StructureWarning,
            )
        return max(count, 1)

    def _sparsity(self, sample: AnySample) -> int | None:
        """Choose k and the counts; return a total, if it is still to be shared out."""
        self.n_components_ = k = self._count_components(sample)
        self.n_nonzero_: Any = self.n_nonzero
        self.sparsity_ = "given"
        self.tuning_curve_: TuningCurve | None = None
        self.predicted_curve_: TuningCurve | None = None
        if not isinstance(self.n_nonzero, str):
            return None
        p, rows = self.n_features_in_, isinstance(sample, RowSample)
        judge = validator(sample, self, _score_fold) if rows else partial(_own, sample)
        search = CountSearch(judge, self._common_path, p, self.rule, self.grid)
        self.sparsity_ = "peak" if (peak := search.peak()) else "summary"
        self.n_nonzero_ = peak or search.summary(self.keep)
        self.tuning_curve_, self.predicted_curve_ = search.curve(0), search.curve(1)
        if not peak:
            self._warn_of_summary(rows)
        elif k > 1 and self.grid is None:
            return CountSearch(judge, self._shared_path, 2 * k * peak, self.rule).best()
        return None

    def _warn_of_summary(self, held_out: bool) -> None:
        why = "Held-out variance has no clear peak within half the variables"
        whole = "a fit with no count" if self.nonnegative else "classical PCA"
        warn(
            f"{why if held_out else 'There are no rows to hold out'}, so this is a "
            f"summary and not a discovery: {self.n_nonzero_} of {self.n_features_in_} "
            f"variables a component is the least found to keep {100 * self.keep:g}% of "
            f"the variance that {whole} predicts.",
            StructureWarning,
        )

    def _solve(self, sample: AnySample, total: int | None) -> Array:
        before = getattr(sample.covariance, "passes", [0])[0]
        solver, first = self._solver(sample, self.objective), list[Array]()
        counts = kinds = np.broadcast_to(self.n_nonzero_, solver.k).tolist()
        if total is not None:
            sharer = self._solver(sample, "projected")
            *first, counts = next(sharer.shared_out(self.n_nonzero_, [total]))
        if len(solver.dense) == solver.k and is_easily_missed(solver.X, counts):
            first.append(with_a_short_proof(solver.X, solver.k, counts).components)
        starts = [*first, *islice(solver.starts(counts), self.n_starts)]
        run = solver.climb(solver.race(starts, counts), counts, self.tol, self.max_iter)
        self.converged_ = run.converged
        if not run.converged:
            gain = 1 - run.values[-2] / run.values[-1]
            warn_unconverged("The last step's gain", self.max_iter, gain, self.tol)
        V, order = solver.finished(run.V, kinds)
        if total is not None:
            used = [counts[j] for j in order]
            self.n_nonzero_ = used if np.ptp(used) else used[0]
        return recorded(self, sample, V, solver.X.passes[0] - before)
