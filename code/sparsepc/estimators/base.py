"""Every fit has four steps: take the sample, choose the sparsity, solve, describe."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from ..sample.pooling import AnySample
from ..sample.reading import check_usable, read_covariances, read_rows
from ..sample.scores import UNLIMITED
from ..solvers.linalg import Array, Indices
from ..solvers.loop import MAX_ITER, TOL
from ..solvers.settings import check_count, check_settings
from .fitted import FittedLoadings


@dataclass(eq=False, repr=False)
class LoadingsModel(FittedLoadings):
    """An estimator that turns one `Sample` into loadings."""

    n_components: int = 1
    _: KW_ONLY
    scale: Any = False
    missing: str = "error"
    tol: float = TOL
    max_iter: int = MAX_ITER
    random_state: int | None = 0
    _check_shared = staticmethod(check_settings)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.missing != "error"
        tags.input_tags.sparse = True
        return tags

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit to a table whose rows are observations.

        Parameters
        ----------
        X : array, DataFrame or SciPy sparse matrix of shape (n, p)
            The table, which is never modified. A sparse one is not made dense, unless
            it has gaps.
        y : None
            Ignored.

        Returns
        -------
        self : estimator
            The fitted estimator. A fit that fails leaves it as it was.
        """
        return self._fit_rows(X)

    def fit_covariance(self, S: Any, n_samples: int | None = None) -> Self:
        """Fit to a covariance or correlation matrix, as `fit` would to its rows.

        The means are unknown and are set to zero, so centre any rows before
        `transform`, and standardise them too if S held correlations. Cross-validation
        needs rows, so "cv" is refused.

        Parameters
        ----------
        S : array or DataFrame of shape (p, p)
            The matrix. A DataFrame's columns name the variables.
        n_samples : int, optional
            The number of rows behind S. Only "auto" for `penalty` or `n_components`
            needs it, and then takes those rows to be Gaussian. Without it, the default
            lists of `JointSparsePCA` make no allowance for chance.

        Returns
        -------
        self : estimator
            The fitted estimator.
        """
        for name in ("penalty", "n_components"):
            if n_samples is None and str(getattr(self, name, None)) == "auto":
                raise ValueError(
                    f"{name}='auto' needs the sample size: pass n_samples."
                )
        n = 2 if n_samples is None else check_count(n_samples, "n_samples", least=2)
        return self._fit_covariances([S], [n])

    def _fit_rows(self, X: Any, tasks: Any = None, groups: Any = None) -> Self:
        with self._fitting() as options:
            return self._fit(X, read_rows(X, self.missing, tasks, groups, **options))

    def _fit_covariances(self, matrices: Sequence[Any], sizes: Sequence[int]) -> Self:
        with self._fitting() as options:
            sample = read_covariances(matrices, sizes, self.missing, **options)
            named = max(matrices, key=lambda S: hasattr(S, "columns"))
            return self._fit(named, sample)

    @contextmanager
    def _fitting(self) -> Iterator[dict[str, Any]]:
        """Check the settings, yield those of the sample, and undo a fit that fails."""
        self._check_settings(np.inf)
        before = dict(vars(self))
        try:
            yield self._sample_options()
        except BaseException:
            self.__dict__ = before
            raise

    def _sample_options(self) -> dict[str, Any]:
        centred = getattr(self, "assume_centered", False)
        return {"scale": self.scale, "centre": not centred}

    def _fit(self, given: Any, sample: AnySample) -> Self:
        validate_data(self, given, skip_check_array=True)  # records the columns
        self._labels = sample.labels
        self.mean_, self.scale_ = sample.mean, sample.spread
        self._limits = sample.limits if self.missing == "pairwise" else UNLIMITED
        self._check_settings(len(sample.mean))
        check_usable(sample, self._allowed())
        self._describe(sample.covariance, self._solve(sample, self._sparsity(sample)))
        return self

    def _check_settings(self, p: float) -> None:
        """Check the settings for p columns; p is infinite until they have been read."""
        self._check_shared(self.get_params())
        check_count(self.n_components, f"With n_features = {p}, n_components", p)

    def _allowed(self) -> Indices:
        """Return the variables that may be selected."""
        return np.arange(self.n_features_in_)

    def _sparsity(self, sample: AnySample) -> Any:
        """Return the count or the penalty at which to solve."""

    def _solve(self, sample: AnySample, sparsity: Any) -> Array:
        """Return the loadings as rows."""
        raise NotImplementedError


@dataclass(eq=False, repr=False, kw_only=True)
class TunedModel(LoadingsModel):
    """An estimator that can choose its sparsity from the data."""

    cv: int = 5
    rule: str = "paired_se"
    grid: Sequence[Any] | None = None
    n_jobs: int | None = None
    verbose: bool = False

    def fit(self, X: Any, y: Any = None, *, groups: Any = None) -> Self:
        """Fit to a table whose rows are observations.

        Parameters
        ----------
        X : array, DataFrame or SciPy sparse matrix of shape (n, p)
            The table, which is never modified. A sparse one is not made dense, unless
            it has gaps.
        y : None
            Ignored.
        groups : array or Series of length n, optional
            Labels for blocks of dependent rows, such as subjects, which the choice
            of sparsity then keeps whole. A Series must have the index of X.
            Without them, it keeps a row with its exact copies.

        Returns
        -------
        self : estimator
            The fitted estimator. A fit that fails leaves it as it was.
        """
        return self._fit_rows(X, groups=groups)
