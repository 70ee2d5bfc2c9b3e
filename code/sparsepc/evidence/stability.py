"""Which variables a sparse fit keeps choosing, on random halves of the rows."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone

from ..core.covariance import square_root
from ..core.linalg import Array, Mask
from ..core.messages import any_rank
from ..core.parallel import Workers
from ..core.settings import (
    check_count,
    check_missing,
    check_seed,
    check_switch,
    check_workers,
)
from ..estimators.base import TunedModel, check_model, fit_sample, sample_for
from ..estimators.pls import SparsePLS, pair_settings, read_two
from ..sample.pooling import RowSample
from ..sample.reading import read_rows
from ..sample.together import with_copies_grouped, without_empty_tasks
from ..solvers.pls.tables import side_by_side
from ..solvers.power.run import Stopping
from ..solvers.sparse.component import search_of
from ..solvers.sparse.solve import sparse_fit
from ..solvers.sparse.sparsity import check_counts, check_sparsities
from ..tuning.pairs import pairs_in_turn
from .resampling import Refit, check_for_resampling, matched, refit_on_halves

FEWEST_ROWS = 4


class Subject(NamedTuple):
    """A sample, the fit that is repeated on its halves, and its variables' names."""

    sample: RowSample
    refit: Refit
    labels: Any


def stability_selection(
    X: Any,
    n_nonzero: Any,
    n_components: int = 1,
    *,
    Y: Any = None,
    tasks: Any = None,
    groups: Any = None,
    scale: bool = False,
    missing: str = "error",
    by_component: bool = False,
    n_subsamples: int = 100,
    random_state: int | None = 0,
    n_jobs: int | None = None,
    verbose: bool = False,
) -> Array | pd.DataFrame:
    """Return how often each variable is selected on random halves of the rows.

    Each half is centred on its own and fitted afresh, and keeps a row with its exact
    copies. A blind choice of s variables would give each one `s / p`. These shares
    have no error rate, and know nothing of an order in time; `examine` has both.

    Parameters
    ----------
    X : array, DataFrame or SciPy sparse matrix of shape (n, p)
        The table, with at least four rows.
    n_nonzero : int or sequence of int or estimator
        The count of non-zero loadings for `SparsePowerPCA`, or a count a component. Or
        any of the sparse estimators, fitted or not, which is left unchanged. It brings
        its own `n_components`, `scale` and `missing`, and what it tunes is tuned again
        in each half.
    n_components : int, default 1
        How many components each fit finds.
    Y : array, DataFrame or Series, optional
        The second table, for `SparsePLS`.
    tasks : array or Series of length n, optional
        Each row's task, as for `MetaSparsePCA`. With 8 or more, halves take whole ones.
    groups : array or Series of length n, optional
        Labels for blocks of dependent rows, which the halves keep whole.
    scale : bool, default False
        Whether to divide each column by its standard deviation.
    missing : {"error", "pairwise"}, default "error"
        Whether a gap (NaN) is refused, or each covariance is estimated from the rows
        in which both columns are observed. That is limited to 4,000 columns. Past 200
        columns, gaps too few to matter are filled instead, which is far quicker.
    by_component : bool, default False
        Whether to report by name and by component. Each half's components are then
        matched, one to one, to those of all the rows, by the cosines of their loadings.
    n_subsamples : int, default 100
        How many halves to draw.
    random_state : int or None, default 0
        Seeds the halves.
    n_jobs : int, optional
        The cores to use; -1 uses all.
    verbose : bool, default False
        Whether to show progress.

    Returns
    -------
    shares : ndarray of shape (p,), or DataFrame
        The share of halves in which any component uses each variable. Under
        `by_component`, a table with a row for each variable, by name, and the columns
        `PC1`, `PC2`, ... and `any`. For `SparsePLS`, the variables of Y follow those
        of X, and each pair counts as a component.

    References
    ----------
    Meinshausen and Bühlmann (2010), "Stability selection".

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from sparsepc import stability_selection
    >>> X = load_wine(as_frame=True).data
    >>> shares = stability_selection(X, 4, 2, scale=True, by_component=True)
    >>> shares.loc[["flavanoids", "alcohol"]] > 0.5
                  PC1    PC2   any
    flavanoids   True  False  True
    alcohol     False   True  True
    >>> from sparsepc import JointSparsePCA
    >>> shares = stability_selection(X, JointSparsePCA(2, scale=True), n_subsamples=20)
    >>> X.columns[shares < 0.5].tolist()
    []
    """
    check_count(n_components, "n_components")
    check_switch(scale, "scale")
    check_missing(missing)
    check_switch(by_component, "by_component")
    check_count(n_subsamples, "n_subsamples")
    check_seed(random_state)
    check_workers(n_jobs, verbose)
    if Y is not None and not isinstance(n_nonzero, SparsePLS):
        raise ValueError("Only SparsePLS takes a second table Y.")
    if not hasattr(n_nonzero, "fit"):
        check_counts(n_nonzero, [np.inf] * n_components)
        sample = read_rows(X, missing, tasks, groups, scale=scale)
        subject = _of_counts(sample, n_nonzero, n_components)
    elif n_components != 1 or scale or missing != "error":
        raise ValueError("Set n_components, scale and missing on the estimator itself.")
    elif isinstance(n_nonzero, SparsePLS):
        subject = _of_two_tables(n_nonzero, X, Y, tasks, groups)
    else:
        subject = _of_model(n_nonzero, X, tasks, groups)

    sample, refit, labels = subject
    halves = _halves(sample, n_subsamples, np.random.default_rng(random_state))
    workers = Workers(n_jobs, verbose)
    fits = refit_on_halves(sample, refit, halves, n_subsamples, workers)
    in_any = np.mean([W.any(axis=0) for W in fits], axis=0)
    if not by_component:
        return in_any
    whole = refit(sample)
    shares = np.mean([matched(W, whole @ W.T) != 0 for W in fits], axis=0)
    columns = {f"PC{j + 1}": row for j, row in enumerate(shares)}
    return pd.DataFrame(columns | {"any": in_any}, labels)


def _halves(sample: RowSample, count: int, rng: np.random.Generator) -> Iterator[Mask]:
    units = with_copies_grouped(sample).units()
    n_units = units.max() + 1
    chosen = (rng.permutation(n_units)[: n_units // 2] for _ in range(count))
    return (np.isin(units, half) for half in chosen)


def _of_counts(sample: RowSample, n_nonzero: Any, k: int) -> Subject:
    check_for_resampling(sample, FEWEST_ROWS)
    p = len(sample.mean)
    check_count(k, "n_components", p)
    sparsities = check_sparsities(n_nonzero, None, [p] * k)

    def refit(part: RowSample) -> Array:
        root = square_root(part.covariance)
        return sparse_fit(root, sparsities, search_of(root, Stopping())).components

    return Subject(sample, refit, sample.labels)


def _of_model(model: Any, X: Any, tasks: Any, groups: Any) -> Subject:
    if isinstance(model, type):
        raise TypeError(f"Pass an estimator, as in {model.__name__}(), not its class.")
    if not isinstance(model, TunedModel):
        raise TypeError(
            f"{type(model).__name__} is not one of this package's sparse estimators."
        )
    sample = sample_for(model, X, tasks, groups)
    check_for_resampling(sample, FEWEST_ROWS)
    check_model(model, len(sample.mean))
    model = clone(model).set_params(n_jobs=None, verbose=False)  # the halves have both

    def refit(part: RowSample) -> Array:
        # A half may lack a task, or have a column that is constant in it alone.
        with any_rank():
            fit = fit_sample(clone(model), X, without_empty_tasks(part), check=False)
        return fit.components_

    return Subject(sample, refit, sample.labels)


def _of_two_tables(
    model: SparsePLS, X: Any, Y: Any, tasks: Any, groups: Any
) -> Subject:
    if tasks is not None:
        raise ValueError("SparsePLS does not pool tasks.")
    x, y, codes = read_two(model, X, Y, groups)
    p = len(x.mean)
    sample = RowSample(np.hstack([x.table, y.table]), groups=codes, scale=model.scale)
    check_for_resampling(sample, FEWEST_ROWS)
    quiet = clone(model).set_params(n_jobs=None, verbose=False)
    settings = pair_settings(quiet, p, len(y.mean))

    def refit(part: RowSample) -> Array:
        pairs = pairs_in_turn(side_by_side(part.X.dense(), p), part.groups, settings)
        found = [pair.weights for pair in pairs]
        return np.array([np.append(w.x_weights, w.y_weights) for w in found])

    labels = [
        (name, label)
        for name, table in (("X", x), ("Y", y))
        for label in (range(len(table.mean)) if table.labels is None else table.labels)
    ]
    index = pd.MultiIndex.from_tuples(labels, names=["table", "variable"])
    return Subject(sample, refit, index)
