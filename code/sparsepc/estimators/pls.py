"""Sparse partial least squares, for two tables."""

from collections.abc import Iterator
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

from ..counts import KEEP
from ..pairs import Tables, p_value, tuned_counts
from ..sample.pooling import RowSample
from ..sample.reading import check_usable, read_rows
from ..sample.repeats import originals
from ..sample.tables import as_pandas, check_same_columns, read_labels, read_table
from ..solvers.budgets import check_budgets
from ..solvers.checks import as_matrix, check_same_rows
from ..solvers.linalg import Array
from ..solvers.loop import MAX_ITER, TOL
from ..solvers.messages import StructureWarning, listing, warn
from ..solvers.settings import check_choice, check_count, check_settings
from ..solvers.sparse_pls import reported

GIVEN = "given", "given"


def _as_columns(Y: Any) -> Any:
    if Y is None:
        raise ValueError("SparsePLS requires y to be passed, but the target y is None.")
    Y = as_pandas(Y)
    if isinstance(Y, pd.Series):
        return Y.to_frame()
    Y = Y if hasattr(Y, "ndim") else np.asarray(Y)
    return Y[:, None] if Y.ndim == 1 else Y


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
        tags.target_tags.required = tags.target_tags.multi_output = True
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
        check_settings(self.get_params())
        self._given([np.inf, np.inf])  # refuse bad counts before reading the tables
        if Y is not None and y is not None:
            raise TypeError("Give the second table once, as Y or as y.")
        Y = _as_columns(y if Y is None else Y)
        x, y = self._sample(X, "X"), self._sample(Y, "Y")
        check_same_rows(X, Y, n := len(x.tasks), len(y.tasks), strict=True)
        blocks = None if groups is None else read_labels(groups, "groups", X, n)[0]
        p, q = len(x.mean), len(y.mean)
        size = f"With {n} rows, {p} column(s) in X and {q} in Y, n_components"
        check_count(self.n_components, size, min(p, q, n - 1))
        tables = Tables(x.X.dense(), y.X.dense())
        pairs, counts, kinds = zip(*self._pairs(tables, blocks), strict=True)
        validate_data(self, X, skip_check_array=True)  # records the columns
        self.x_weights_ = np.array([pair.x_weights for pair in pairs])
        self.y_weights_ = np.array([pair.y_weights for pair in pairs])
        rotations = tables.rotations(self.x_weights_, self.y_weights_)
        self.x_rotations_, self.y_rotations_ = rotations
        self.correlations_ = tables.correlations(*rotations)
        self.n_nonzero_, self.sparsity_ = list(counts), list(kinds)
        self.n_iter_ = sum(pair.n_iter for pair in pairs)
        self.converged_ = all(pair.converged for pair in pairs)
        self._n_features_out = len(pairs)
        self._groups = blocks
        self.x_mean_, self.x_scale_ = x.mean, x.spread
        self.y_mean_, self.y_scale_ = y.mean, y.spread
        self._labels = {"X": x.labels, "Y": y.labels}
        if vague := [j + 1 for j, two in enumerate(kinds) if "summary" in two]:
            warn(
                f"Held-out covariance has no clear peak for pair(s) {listing(vague)}, "
                "in one table or both. Such a list is a summary and not a discovery; "
                "permutation_test says whether the tables are linked at all.",
                StructureWarning,
            )
        return self

    def _given(self, widths: list[Any]) -> list[Any]:
        """Return each pair's two counts, or None for each if they are to be tuned."""
        given, k = self.n_nonzero, self.n_components
        if isinstance(given, str | None):
            check_choice(given, "n_nonzero, if not a count,", ("cv",))
            return [None] * k
        if len(each := list(given) if np.ndim(given) == 2 else [given] * k) != k:
            raise ValueError(f"n_nonzero has {len(each)} pairs for {k} component(s).")
        limits = widths if np.ndim(given) else [max(widths)] * 2
        budgets = (check_budgets(two, None, limits, "table(s)") for two in each)
        return [tuple(map(min, (b.n_nonzero for b in two), widths)) for two in budgets]

    def _sample(self, table: Any, name: str) -> RowSample:
        sample = read_rows(table, None, name=name, scale=self.scale)
        as_matrix(sample.table, name)  # refuses a sparse one
        check_usable(sample, np.arange(len(sample.mean)), f" of {name}")
        return sample

    def _pairs(self, tables: Tables, blocks: Any) -> Iterator[tuple[Any, Any, Any]]:
        """Yield each pair, with its counts and where they came from."""
        limits = self.n_starts, self.tol, self.max_iter
        for j, given in enumerate(self._given([len(tables.A.T), len(tables.B.T)])):
            counts, kinds = (
                (given, GIVEN) if given else tuned_counts(tables, blocks, self)
            )
            if (pair := next(tables.pairs([counts], *limits))) is None:
                raise ValueError(f"X and Y have no covariance left after {j} pair(s).")
            yield reported(pair, self.tol), counts, kinds
            tables = tables.deflated(pair.x_weights, pair.y_weights)

    def _standardised(self, X: Any, Y: Any) -> list[Array]:
        """Return X, and Y unless it is None, in the units of the fit."""
        check_is_fitted(self, "x_weights_")
        given = {"X": as_pandas(X)} | ({} if Y is None else {"Y": _as_columns(Y)})
        tables = []
        for name, table in given.items():
            if isinstance(table, pd.DataFrame) and self._labels[name] is not None:
                check_same_columns(
                    self._labels[name], table.columns, f"columns of {name}"
                )
            tables.append(as_matrix(read_table(table, None, name=name), name))
        validate_data(self, X, reset=False, skip_check_array=True)
        first = (tables[0] - self.x_mean_) / self.x_scale_
        if Y is None:
            return [first]
        check_same_rows(X, given["Y"], len(first), len(tables[1]), strict=True)
        if (q := tables[1].shape[1]) != len(self.y_mean_):
            raise ValueError(f"Y has {q} columns, but the fit had {len(self.y_mean_)}.")
        return [first, (tables[1] - self.y_mean_) / self.y_scale_]

    def _centred(self, X: Any, Y: Any) -> Tables:
        return Tables(
            *(T - T.mean(axis=0) for T in self._standardised(X, _as_columns(Y)))
        )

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
                labels = range(len(w)) if (own := self._labels[name]) is None else own
                used = np.argsort(-np.abs(w).round(9), kind="stable")
                rows += [(j + 1, name, labels[i], w[i], link) for i in used if w[i]]
        keys = ["pair", "table", "variable"]
        return pd.DataFrame(rows, columns=[*keys, "weight", "correlation"]).set_index(
            keys
        )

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
        check_settings({"n_permutations": n_permutations})
        tables = self._centred(X, Y)
        n = len(tables.A)
        blocks = self._groups
        if groups is not None:
            blocks = read_labels(groups, "groups", X, n)[0]
        if blocks is not None and len(blocks) != n:
            raise ValueError("The fit had groups, so pass these rows' own as groups=.")
        both = np.hstack([tables.A, tables.B])
        rows = np.unique(originals(both, np.zeros(n, np.intp)))
        tables = Tables(*(T[rows] - T[rows].mean(axis=0) for T in (tables.A, tables.B)))
        blocks = None if blocks is None else blocks[rows]
        values = []
        for j, kinds in enumerate(self.sparsity_):
            counts = self.n_nonzero_[j] if kinds == GIVEN else None
            values.append(p_value(tables, counts, blocks, n_permutations, self))
            tables = tables.deflated(self.x_weights_[j], self.y_weights_[j])
        return np.maximum.accumulate(values)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Format 2 recorded only whether there were groups, so they must be passed."""
        groups = np.empty(0, np.intp) if state.get("_grouped") else None
        super().__setstate__({"_groups": groups} | state)
