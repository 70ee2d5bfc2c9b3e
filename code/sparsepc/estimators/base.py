"""Every fit has four steps: take the sample, choose the sparsity, solve, describe."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self, TypeVar

import numpy as np
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from ..core.linalg import Array, Indices
from ..core.parallel import Workers
from ..core.settings import (
    check_count,
    check_list,
    check_missing,
    check_rule,
    check_seed,
    check_workers,
)
from ..sample.pooling import AnySample, RowSample
from ..sample.reading import check_usable, read_covariances, read_rows
from ..sample.scores import UNLIMITED
from ..solvers.power.run import MAX_ITER, TOL
from ..tuning.folds import Folds
from .fitted import FittedLoadings

Model = TypeVar("Model", bound="LoadingsModel")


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
        return self._fit(X, self._read_rows(X, tasks, groups))

    def _read_rows(self, X: Any, tasks: Any, groups: Any) -> RowSample:
        self._check_settings(np.inf)
        return read_rows(X, self.missing, tasks, groups, **self._sample_options())

    def _fit_covariances(self, matrices: Sequence[Any], sizes: Sequence[int]) -> Self:
        self._check_settings(np.inf)
        options = self._sample_options()
        sample = read_covariances(matrices, sizes, self.missing, **options)
        named = max(matrices, key=lambda S: hasattr(S, "columns"))
        return self._fit(named, sample)

    def _sample_options(self) -> dict[str, Any]:
        return {"scale": self.scale}

    def _fit(self, given: Any, sample: AnySample, check: bool = True) -> Self:
        with _undone_on_failure(self):
            validate_data(self, given, skip_check_array=True)  # records the columns
            self._labels = sample.labels
            self.mean_ = sample.mean
            self.scale_ = sample.spread
            self._limits = sample.limits if self.missing == "pairwise" else UNLIMITED
            self._check_settings(len(sample.mean))
            if check:
                check_usable(sample, self._allowed())
            self._describe(sample.covariance, self._solve(sample))
        return self

    def _check_settings(self, p: float) -> None:
        """Check the settings for p columns; p is infinite until they have been read."""
        check_missing(self.missing)
        check_seed(self.random_state)

    def _allowed(self) -> Indices:
        """Return the variables that may be selected."""
        return np.arange(self.n_features_in_)

    def _solve(self, sample: AnySample) -> Array:
        """Choose the sparsity, solve, record both, and return loadings as rows."""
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

    def _check_settings(self, p: float) -> None:
        super()._check_settings(p)
        check_count(self.cv, "cv", least=2)
        check_rule(self.rule)
        check_list(self.grid, "grid")
        check_workers(self.n_jobs, self.verbose)

    def _folds(self) -> Folds:
        return Folds(self.cv, self.random_state, Workers(self.n_jobs, self.verbose))


@contextmanager
def _undone_on_failure(model: LoadingsModel) -> Iterator[None]:
    before = dict(vars(model))
    try:
        yield
    except BaseException:
        model.__dict__ = before
        raise


# The steps of a fit are no part of an estimator's public face. These three functions
# are how the rest of the package takes them one at a time.


def check_model(model: LoadingsModel, p: int) -> None:
    """Refuse settings that do not suit a table of p columns."""
    model._check_settings(p)  # noqa: SLF001


def sample_for(model: LoadingsModel, X: Any, tasks: Any, groups: Any) -> RowSample:
    """Return the sample that the model would make of these rows."""
    return model._read_rows(X, tasks, groups)  # noqa: SLF001


def fit_sample(model: Model, X: Any, sample: AnySample, check: bool = True) -> Model:
    """Fit a sample with the columns of X; unless `check`, some may be constant."""
    return model._fit(X, sample, check)  # noqa: SLF001
