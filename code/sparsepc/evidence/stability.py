"""Which variables a sparse fit keeps choosing, on random halves of the rows."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ..core.linalg import Array, Mask
from ..core.messages import StructureWarning, warn
from ..core.parallel import Workers
from ..core.settings import (
    check_count,
    check_missing,
    check_seed,
    check_switch,
    check_workers,
)
from ..sample.pooling import RowSample
from ..sample.reading import read_rows
from ..sample.together import with_copies_grouped
from ..solvers.sparse.sparsity import check_counts
from .resampling import matched, refit_on_halves
from .subjects import of_counts, of_estimator, refuse_second_table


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
        The table, with at least four rows, and more if each half is to be tuned.
    n_nonzero : int or sequence of int or estimator
        The count of non-zero loadings for `SparsePowerPCA`, or a count a component. Or
        any of the sparse estimators, fitted or not, which is left unchanged. It brings
        its own `n_components`, `scale` and `missing`, and what it tunes is tuned again
        in each half. A half with nothing to fit selects nothing, with a warning.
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
    >>> from sparsepc import FantopePCA
    >>> shares = stability_selection(X, FantopePCA(1, 0.5, scale=True), n_subsamples=20)
    >>> X.columns[shares > 0.8].tolist()
    ['total_phenols', 'flavanoids', 'proanthocyanins', 'od280/od315_of_diluted_wines']
    """
    check_count(n_components, "n_components")
    check_switch(scale, "scale")
    check_missing(missing)
    check_switch(by_component, "by_component")
    check_count(n_subsamples, "n_subsamples")
    check_seed(random_state)
    check_workers(n_jobs, verbose)
    if hasattr(n_nonzero, "fit"):
        if n_components != 1 or scale or missing != "error":
            raise ValueError("Set n_components, scale and missing on the estimator.")
        subject = of_estimator(n_nonzero, X, Y, tasks, groups)
    else:
        refuse_second_table(Y)
        check_counts(n_nonzero, [np.inf] * n_components)
        sample = read_rows(X, missing, tasks, groups, scale=scale)
        subject = of_counts(sample, n_nonzero, n_components)

    halves = _halves(subject.sample, n_subsamples, np.random.default_rng(random_state))
    workers = Workers(n_jobs, verbose)
    fits = refit_on_halves(subject.sample, subject.refit, halves, n_subsamples, workers)
    _warn_if_empty(fits)
    in_any = np.mean([W.any(axis=0) for W in fits], axis=0)
    if not by_component:
        return in_any
    whole = subject.whole()
    shares = np.mean([matched(W, whole @ W.T) != 0 for W in fits], axis=0)
    columns = {f"PC{j + 1}": row for j, row in enumerate(shares)}
    return pd.DataFrame(columns | {"any": in_any}, subject.labels)


def _warn_if_empty(fits: list[Array]) -> None:
    empty = sum(not W.any() for W in fits)
    if empty:
        warn(
            f"{empty} of the {len(fits)} halves had nothing to fit, and count as "
            "selecting no variable.",
            StructureWarning,
            code="empty_halves",
            count=empty,
        )


def _halves(sample: RowSample, count: int, rng: np.random.Generator) -> Iterator[Mask]:
    units = with_copies_grouped(sample).units()
    n_units = units.max() + 1
    chosen = (rng.permutation(n_units)[: n_units // 2] for _ in range(count))
    return (np.isin(units, half) for half in chosen)
