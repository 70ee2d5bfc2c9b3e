"""Sparse partial least squares, for two tables."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from .. import migrations
from ..core.checks import as_matrix, check_same_rows
from ..core.frames import as_pandas
from ..core.linalg import Array, Indices
from ..core.messages import StructureWarning, listing, warn
from ..core.parallel import Workers
from ..core.settings import (
    check_choice,
    check_count,
    check_rule,
    check_seed,
    check_share,
    check_stopping,
    check_switch,
    check_workers,
)
from ..sample.pooling import RowSample
from ..sample.reading import check_usable, read_rows
from ..sample.repeats import originals
from ..sample.tables import check_same_columns, read_labels, read_table
from ..solvers.pls.tables import Tables
from ..solvers.power.run import MAX_ITER, TOL, Stopping
from ..solvers.sparse.sparsity import check_counts
from ..tuning.counts import KEEP
from ..tuning.folds import Folds
from ..tuning.pairing import pairing_p_value
from ..tuning.pairs import GIVEN, Pair, PairSettings, TwoCounts, pairs_in_turn


def _as_columns(Y: Any) -> Any:
    if Y is None:
        raise ValueError("SparsePLS requires y to be passed, but the target y is None.")
    Y = as_pandas(Y)
    if isinstance(Y, pd.Series):
        return Y.to_frame()
    Y = Y if hasattr(Y, "ndim") else np.asarray(Y)
    return Y[:, None] if Y.ndim == 1 else Y


def counts_for_pair(counts: Any, p: float, q: float) -> TwoCounts:
    """Return a count for each table. A shared one is capped at each table's width."""
    if np.ndim(counts) == 0:
        count = check_count(counts, "n_nonzero", max(p, q))
        return int(min(count, p)), int(min(count, q))
    for_x, for_y = check_counts(counts, [p, q], "table(s)")
    return for_x, for_y


def _counts_by_pair(n_nonzero: Any, k: int, p: float, q: float) -> list[Any]:
    """Return each pair's two counts, or None for each if they are to be tuned."""
    if isinstance(n_nonzero, str | None):
        check_choice(n_nonzero, "n_nonzero, if not a count,", ("cv",))
        return [None] * k
    each = list(n_nonzero) if np.ndim(n_nonzero) == 2 else [n_nonzero] * k
    if len(each) != k:
        raise ValueError(f"n_nonzero has {len(each)} pairs for {k} component(s).")
    return [counts_for_pair(counts, p, q) for counts in each]


def pair_settings(model: "SparsePLS", p: float, q: float) -> PairSettings:
    """Check a model's settings for tables of p and q columns, and gather them."""
    k = check_count(model.n_components, "n_components")
    check_switch(model.scale, "scale")
    check_share(model.keep, "keep")
    check_count(model.cv, "cv", least=2)
    check_rule(model.rule)
    check_workers(model.n_jobs, model.verbose)
    check_count(model.n_starts, "n_starts")
    check_stopping(model.tol, model.max_iter)
    check_seed(model.random_state)
    return PairSettings(
        counts=_counts_by_pair(model.n_nonzero, k, p, q),
        folds=Folds(model.cv, model.random_state, Workers(model.n_jobs, model.verbose)),
        rule=model.rule,
        keep=model.keep,
        n_starts=model.n_starts,
        stopping=Stopping(model.tol, model.max_iter),
    )


def read_two(
    model: "SparsePLS", X: Any, Y: Any, groups: Any
) -> tuple[RowSample, RowSample, Indices | None]:
    """Return a sample of each table, and a code for each row's group."""
    pair_settings(model, np.inf, np.inf)  # refuses bad ones before the tables are read
    Y = _as_columns(Y)
    x = _read_one(X, "X", model.scale)
    y = _read_one(Y, "Y", model.scale)
    n, p = x.table.shape
    m, q = y.table.shape
    check_same_rows(X, Y, n, m, strict=True)
    codes = None if groups is None else read_labels(groups, "groups", X, n)[0]
    name = f"With {n} rows, {p} column(s) in X and {q} in Y, n_components"
    check_count(model.n_components, name, min(p, q, n - 1))
    return x, y, codes


def _read_one(table: Any, name: str, scale: bool) -> RowSample:
    sample = read_rows(table, None, name=name, scale=scale)
    as_matrix(sample.table, name)  # refuses a sparse one
    check_usable(sample, np.arange(len(sample.mean)), f" of {name}")
    return sample


def _warn_of_summaries(pairs: list[Pair]) -> None:
    vague = [j + 1 for j, pair in enumerate(pairs) if "summary" in pair.kinds]
    if vague:
        warn(
            f"Held-out covariance has no clear peak for pair(s) {listing(vague)}, "
            "in one table or both. Such a list is a summary and not a discovery; "
            "permutation_test says whether the tables are linked at all.",
            StructureWarning,
            code="no_peak",
            pairs=vague,
        )


@dataclass(eq=False, repr=False)
class SparsePLS(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Pairs of sparse weights along which two tables vary together.

    Each pair of unit vectors u and v seeks the largest covariance of `Xu` and `Yv`,
    once the earlier pairs have been taken out of `C = X'Y`, each leaving
    `C - Cvu'C / u'Cv`. With `scale=True` this is diagonal sparse CCA. The loop of
    `sparse_pls` does the work. The tables must be dense and have no gaps.

    Parameters
    ----------
    n_components : int, default 1
        How many pairs to find, k; at most the columns of the narrower table.
    n_nonzero : int or pair of int or list of pairs or "cv", default "cv"
        The most non-zero weights: one count, one for each table, or two for each pair.
        "cv" chooses them for each pair and table. It takes the peak of held-out
        covariance if that is within half the columns, and otherwise a summary that
        meets `keep`.
    scale : bool, default True
        Whether to divide each column by its standard deviation.
    keep : float, default 0.95
        The share that a summary must keep of the held-out correlation that all of its
        table's columns give.
    cv : int, default 5
        The number of folds.
    rule : {"paired_se", "one_se", "best"}, default "paired_se"
        How to read the tuning curve; see `TuningCurve.choose`.
    n_jobs : int, optional
        The cores for cross-validation and the permutation test; -1 uses all.
    verbose : bool, default False
        Whether those show their progress.
    n_starts : int, default 8
        How many starts the final fit of each pair tries.
    tol : float, default 1e-9
        The sine of the angle between iterates at which the final fit stops.
    max_iter : int, default 10000
        The most steps from one start.
    random_state : int or None, default 0
        Seeds the folds and the shuffles.

    Attributes
    ----------
    x_weights_ : ndarray of shape (k, p)
        Unit weights on X as rows, each with its largest entry positive.
    y_weights_ : ndarray of shape (k, q)
        Their partners on Y.
    x_rotations_ : ndarray of shape (k, p)
        What `transform` multiplies by: each pair's weights on X, less multiples of the
        earlier pairs'.
    y_rotations_ : ndarray of shape (k, q)
        The same for Y.
    n_nonzero_ : list of pairs of int
        Each pair's counts, for X and for Y.
    sparsity_ : list of pairs of str
        Where each count came from: "given", "peak" or "summary".
    correlations_ : ndarray of shape (k,)
        The correlation of each pair's scores. The search inflates it, so see
        `permutation_test`.
    x_mean_ : ndarray of shape (p,)
        What is subtracted from each column of X.
    x_scale_ : ndarray of shape (p,)
        What then divides it.
    y_mean_ : ndarray of shape (q,)
        What is subtracted from each column of Y.
    y_scale_ : ndarray of shape (q,)
        What then divides it.
    n_features_in_ : int
        The number of columns of X, p.
    feature_names_in_ : ndarray of shape (p,)
        Their names, if all were strings.
    n_iter_ : int
        The steps from the best starts, over all pairs.
    converged_ : bool
        Whether every pair met the tolerance.

    References
    ----------
    Witten, Tibshirani and Hastie (2009), "A penalized matrix decomposition".

    Examples
    --------
    >>> import numpy as np
    >>> from sparsepc import SparsePLS
    >>> rng = np.random.default_rng(0)
    >>> X, Y = rng.standard_normal((200, 30)), rng.standard_normal((200, 20))
    >>> shared = rng.standard_normal((200, 1))
    >>> X[:, :4] += shared
    >>> Y[:, :3] += shared
    >>> model = SparsePLS().fit(X, Y)
    >>> model.n_nonzero_, np.flatnonzero(model.y_weights_)
    ([(4, 3)], array([0, 1, 2]))
    >>> model.permutation_test(X, Y, n_permutations=99)
    array([0.01])
    """

    n_components: int = 1
    n_nonzero: Any = "cv"
    _: KW_ONLY
    scale: bool = True
    keep: float = KEEP
    cv: int = 5
    rule: str = "paired_se"
    n_jobs: int | None = None
    verbose: bool = False
    n_starts: int = 8
    tol: float = TOL
    max_iter: int = MAX_ITER
    random_state: int | None = 0

    # Under metadata routing, `Pipeline.score` fails unless some step knows this name.
    __metadata_request__score: ClassVar = {"sample_weight": None}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.target_tags.multi_output = True
        return tags

    def fit(self, X: Any, Y: Any = None, *, y: Any = None, groups: Any = None) -> Self:
        """Fit to two tables that describe the same observations.

        Parameters
        ----------
        X : array or DataFrame of shape (n, p)
            The first table.
        Y : array, DataFrame or Series of shape (n, q) or (n,)
            The second. If both have an index, it must be the same.
        y : array, DataFrame or Series, optional
            Y, under the name that scikit-learn gives it.
        groups : array or Series of length n, optional
            Labels for blocks of dependent rows, which "cv" then keeps whole.

        Returns
        -------
        self : estimator
            The fitted estimator. A fit that fails leaves it as it was.
        """
        if Y is not None and y is not None:
            raise TypeError("Give the second table once, as Y or as y.")
        first, second, codes = read_two(self, X, y if Y is None else Y, groups)
        tables = Tables(first.X.dense(), second.X.dense())
        pairs = pairs_in_turn(tables, codes, pair_settings(self, *tables.widths))
        U = np.array([pair.weights.x_weights for pair in pairs])
        V = np.array([pair.weights.y_weights for pair in pairs])

        validate_data(self, X, skip_check_array=True)  # records the columns
        self.x_weights_ = U
        self.y_weights_ = V
        self.x_rotations_, self.y_rotations_ = tables.rotations(U, V)
        self.correlations_ = tables.correlations(self.x_rotations_, self.y_rotations_)
        self.n_nonzero_ = [pair.counts for pair in pairs]
        self.sparsity_ = [pair.kinds for pair in pairs]
        self.n_iter_ = sum(pair.weights.n_iter for pair in pairs)
        self.converged_ = all(pair.weights.converged for pair in pairs)
        self.x_mean_ = first.mean
        self.x_scale_ = first.spread
        self.y_mean_ = second.mean
        self.y_scale_ = second.spread
        self._n_features_out = len(pairs)
        self._groups = codes
        self._labels = {"X": first.labels, "Y": second.labels}
        _warn_of_summaries(pairs)
        return self

    def _standardised(self, X: Any, Y: Any) -> list[Array]:
        """Return X, and Y unless it is None, in the units of the fit."""
        check_is_fitted(self, "x_weights_")
        A = self._read(as_pandas(X), "X")
        validate_data(self, X, reset=False, skip_check_array=True)
        A = (A - self.x_mean_) / self.x_scale_
        if Y is None:
            return [A]
        Y = _as_columns(Y)
        B = self._read(Y, "Y")
        check_same_rows(X, Y, len(A), len(B), strict=True)
        q = len(self.y_mean_)
        if B.shape[1] != q:
            raise ValueError(f"Y has {B.shape[1]} columns, but the fit had {q}.")
        return [A, (B - self.y_mean_) / self.y_scale_]

    def _read(self, table: Any, name: str) -> Array:
        labels = self._labels[name]
        if isinstance(table, pd.DataFrame) and labels is not None:
            check_same_columns(labels, table.columns, f"columns of {name}")
        return np.asarray(as_matrix(read_table(table, None, name=name), name))

    def _centred(self, X: Any, Y: Any) -> Tables:
        A, B = self._standardised(X, _as_columns(Y))
        return Tables(A, B).centred()

    def transform(self, X: Any, Y: Any = None) -> Array | tuple[Array, Array]:
        """Return the scores: each row, centred and scaled, times each pair's weights.

        A later score has the earlier ones taken out, as in the fit, so that on those
        rows it is uncorrelated with the other table's other scores.

        Parameters
        ----------
        X : array or DataFrame of shape (n, p)
            Rows with the columns of the fit, in the same order.
        Y : array, DataFrame or Series of shape (n, q) or (n,), optional
            The same rows of the second table.

        Returns
        -------
        scores : ndarray of shape (n, k), or two of them
            The scores of X, and those of Y if it is given.
        """
        first, *second = self._standardised(X, Y)
        scores = first @ self.x_rotations_.T
        return (scores, second[0] @ self.y_rotations_.T) if second else scores

    def score(self, X: Any, y: Any) -> float:
        """Return the mean over the pairs of their scores' correlation on these rows.

        Parameters
        ----------
        X : array or DataFrame of shape (n, p)
            Rows with the columns of the fit, in the same order.
        y : array, DataFrame or Series of shape (n, q) or (n,)
            The same rows of the second table.

        Returns
        -------
        correlation : float
            On the rows of the fit, the mean of `correlations_`.
        """
        tables = self._centred(X, y)
        return float(tables.correlations(self.x_rotations_, self.y_rotations_).mean())

    def summary(self) -> pd.DataFrame:
        """List each pair's variables by name, heaviest first.

        Returns
        -------
        table : DataFrame
            One row for each pair, table and variable that it uses, with its `weight`
            and the pair's `correlation`.
        """
        check_is_fitted(self, "x_weights_")
        rows = []
        for j, link in enumerate(self.correlations_):
            for name, w in (("X", self.x_weights_[j]), ("Y", self.y_weights_[j])):
                labels = self._labels[name]
                if labels is None:
                    labels = range(len(w))
                order = np.argsort(-np.abs(w).round(9), kind="stable")
                rows += [(j + 1, name, labels[i], w[i], link) for i in order if w[i]]
        keys = ["pair", "table", "variable"]
        table = pd.DataFrame(rows, columns=[*keys, "weight", "correlation"])
        return table.set_index(keys)

    def permutation_test(
        self, X: Any, Y: Any, n_permutations: int = 199, *, groups: Any = None
    ) -> Array:
        """Return each pair's p-value, against the same search with Y's rows shuffled.

        Under "cv" the search also ranges over five counts, so that the tuning earns no
        credit. The first p-value is exact if the rows are interchangeable. Groups,
        copies of a row and an order in time are allowed for as in `examine`. Later
        p-values shuffle what the earlier pairs leave, are approximate, and are never
        below an earlier one.

        Parameters
        ----------
        X : array or DataFrame of shape (n, p)
            The first table of the fit.
        Y : array, DataFrame or Series of shape (n, q) or (n,)
            The second.
        n_permutations : int, default 199
            How many shuffles to draw. No p-value is below 1 / (n_permutations + 1).
        groups : array or Series of length n, optional
            Labels for blocks of dependent rows; by default those of the fit.

        Returns
        -------
        p_values : ndarray of shape (k,)
            For each pair, the share of the orders, the true one among them, that link
            the tables at least as strongly as the true one.
        """
        check_count(n_permutations, "n_permutations")
        tables = self._centred(X, Y)
        n = len(tables.A)
        codes = self._groups
        if groups is not None:
            codes = read_labels(groups, "groups", X, n)[0]
        if codes is not None and len(codes) != n:
            raise ValueError("The fit had groups, so pass these rows' own as groups=.")

        both = np.hstack([tables.A, tables.B])
        distinct = np.unique(originals(both, np.zeros(n, np.intp)))
        tables = Tables(tables.A[distinct], tables.B[distinct]).centred()
        codes = None if codes is None else codes[distinct]
        workers = Workers(self.n_jobs, self.verbose)
        p_values = []
        for j, kinds in enumerate(self.sparsity_):
            counts = self.n_nonzero_[j] if kinds == GIVEN else None
            rng = np.random.default_rng(self.random_state)
            p_value = pairing_p_value(
                tables, counts, codes, n_permutations, rng, workers
            )
            p_values.append(p_value)
            tables = tables.deflated(self.x_weights_[j], self.y_weights_[j])
        return np.maximum.accumulate(p_values)

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(migrations.upgraded(self, state))
