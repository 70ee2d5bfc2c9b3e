"""What every estimator does once it has its loadings."""

from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from .. import migrations
from ..core.checks import warn_if_uncentred
from ..core.covariance import Covariance
from ..core.frames import as_pandas
from ..core.linalg import Array, Indices
from ..core.messages import StructureWarning, warn
from ..core.operator import Matrix
from ..core.shares import describe_scores, projected_share, projected_shares
from ..sample.pooling import covariance_about, own_where_unknown
from ..sample.scores import scores_about
from ..sample.tables import check_same_columns, read_table

Centres = tuple[Indices, Array, Array]


def _within_the_whole(shares: Array) -> Array:
    """Scale back any row of shares that sums to more than one."""
    totals = shares.sum(axis=1, keepdims=True)
    if totals.max() > 1.01:
        warn(
            "The shares of variance pass 100%, and are scaled back. Observed pairs "
            "need not form a true covariance: ask for fewer components.",
            StructureWarning,
            code="shares_past_whole",
        )
    return np.asarray(shares / (totals + 1e-15).clip(1))


class FittedLoadings(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Describes loadings, and applies them to rows."""

    # Under metadata routing, `Pipeline.score` fails unless some step knows this name.
    __metadata_request__score: ClassVar = {"sample_weight": None}

    missing: str
    support_: Indices
    mean_: Array
    scale_: Array
    _labels: pd.Index | None
    _limits: Array

    def _describe(self, data: Covariance, components: Array) -> None:
        facts = describe_scores(data, components)
        shares = np.vstack([projected_shares(data, components), facts.gains])
        projected, predicted, adjusted = _within_the_whole(shares)
        self.components_ = components
        self._n_features_out = len(components)
        self.explained_variance_ratio_ = projected
        self.predicted_variance_ratio_ = predicted
        self.adjusted_variance_ratio_ = adjusted
        self.correlations_ = facts.with_columns
        self.score_correlations_ = facts.between

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(migrations.upgraded(self, state))

    def _names(self) -> pd.Index:
        if self._labels is not None:
            return self._labels
        return pd.Index(getattr(self, "feature_names_in_", range(self.n_features_in_)))

    @property
    def support_names_(self) -> list[Any]:
        check_is_fitted(self, "components_")
        return list(self._names()[self.support_].tolist())

    @property
    def loadings_(self) -> pd.DataFrame:
        check_is_fitted(self, "components_")
        names = [f"PC{j + 1}" for j in range(len(self.components_))]
        return pd.DataFrame(self.components_.T.copy(), self._names(), names)

    def summary(self) -> pd.DataFrame:
        """List each component's variables, heaviest first.

        Returns
        -------
        table : DataFrame
            One row for each component and variable that it uses. `weight` is the
            loading, and `correlation` is the variable's with the score. The rest
            describe the component: `variance_share`, `predicted_share` and
            `adjusted_share` are its three variance ratios, and `score_corr_PC1`,
            `score_corr_PC2`, ... are its score's correlations with each score.
        """
        names = self.loadings_.columns
        component, variable = np.nonzero(self.components_)
        weight = self.components_[component, variable]
        table = {
            "component": names[component],
            "variable": self._names()[variable].to_flat_index(),
            "weight": weight,
            "correlation": self.correlations_[component, variable],
            "variance_share": self.explained_variance_ratio_[component],
            "predicted_share": self.predicted_variance_ratio_[component],
            "adjusted_share": self.adjusted_variance_ratio_[component],
        }
        for name, row in zip(names, self.score_correlations_, strict=True):
            table[f"score_corr_{name}"] = row[component]
        order = np.lexsort((-np.abs(weight).round(9), component))
        return pd.DataFrame(table).iloc[order].set_index(["component", "variable"])

    def transform(self, X: Any) -> Array:
        """Return the scores: each row, centred and scaled, times each loading.

        Under `missing="pairwise"`, a row's gaps are filled by least squares from its
        other entries, within the range that the fit saw in each column. If it has under
        5% of a component's squared weight, that score is NaN.

        Parameters
        ----------
        X : array, DataFrame or SciPy sparse matrix of shape (n, p)
            Rows with the columns of the fit, in the same order.

        Returns
        -------
        scores : ndarray of shape (n, k)
            The scores.
        """
        return self._scores(X)

    def inverse_transform(self, X: Any) -> Array:
        """Return the points in the span of the loadings that have these scores.

        Parameters
        ----------
        X : array of shape (n, k)
            Scores, as `transform` returns them.

        Returns
        -------
        rows : ndarray of shape (n, p)
            Rows in the original units.
        """
        return self._points(X)

    def score(self, X: Any, y: Any = None) -> float:
        """Return the share of X's variance about `mean_` that the loadings capture.

        On the rows of the fit, this is the sum of `explained_variance_ratio_`, or
        nearly so if they have gaps.

        Parameters
        ----------
        X : array, DataFrame or SciPy sparse matrix of shape (n, p)
            Rows with the columns of the fit. With gaps, observed pairs are used.
        y : None
            Ignored.

        Returns
        -------
        share : float
            The share kept by projecting onto the span of the loadings.
        """
        return self._share(X)

    def _read(self, X: Any) -> Matrix:
        check_is_fitted(self, "components_")
        given = as_pandas(X)
        if isinstance(given, pd.DataFrame) and self._labels is not None:
            check_same_columns(self._labels, given.columns, "columns of X")
        table = read_table(given, self.missing)
        validate_data(self, X, reset=False, skip_check_array=True)
        return table

    def _centres(self, X: Any, n: int, tasks: Any, own: bool) -> Centres:
        """Return a code for each row, and each code's means and scales."""
        return np.zeros(n, np.intp), self.mean_[None], self.scale_[None]

    def _about(self, X: Any, tasks: Any) -> tuple[Matrix, *Centres]:
        """Return the rows of X with their `_centres`, measuring any that are NaN."""
        table = self._read(X)
        codes, means, scales = self._centres(X, table.shape[0], tasks, own=True)
        if not means.any() and not getattr(self, "assume_centered", False):
            scores = table @ (self.components_ / self.scale_).T
            warn_if_uncentred(scores, scores, "This model knows no means: centre X.")
        means, scales = own_where_unknown(table, codes, means, scales)
        return table, codes, means, scales

    def _scores(self, X: Any, tasks: Any = None) -> Array:
        return scores_about(*self._about(X, tasks), self.components_, self._limits)

    def _share(self, X: Any, tasks: Any = None) -> float:
        data = covariance_about(*self._about(X, tasks))
        return projected_share(data, self.components_)

    def _points(self, X: Any, tasks: Any = None) -> Array:
        check_is_fitted(self, "components_")
        scores = check_array(as_pandas(X), dtype=np.float64)
        if scores.shape[1] != len(self.components_):
            raise ValueError(
                f"X has {scores.shape[1]} columns of scores, but the model has "
                f"{len(self.components_)} component(s)."
            )
        codes, means, scales = self._centres(X, len(scores), tasks, own=False)
        rows = scores @ np.linalg.pinv(self.components_.T)
        return rows * scales[codes] + means[codes]
