"""Checks by resampling: which variables are stable, and which components are real."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from .parallel import run_jobs
from .sample.chance import N_DRAWS, against_chance
from .sample.pooling import RowSample
from .sample.reading import check_usable, read_rows
from .sample.together import with_copies_grouped
from .solvers.budgets import check_budgets
from .solvers.covariance import square_root
from .solvers.linalg import Array, Indices
from .solvers.messages import StructureWarning, warn
from .solvers.settings import check_count, check_settings
from .solvers.sparse_power import sparse_power_method


def stability_selection(
    X: Any,
    n_nonzero: int,
    n_components: int = 1,
    *,
    scale: bool = False,
    missing: str = "error",
    by_component: bool = False,
    n_subsamples: int = 100,
    random_state: int | None = 0,
    n_jobs: int | None = None,
    verbose: bool = False,
) -> Array | pd.DataFrame:
    """Return how often each variable is selected on random halves of the rows.

    Each half is centred on its own and fitted as `SparsePowerPCA` would fit it. It
    keeps a row with its exact copies. A blind choice would give each variable
    `n_nonzero / p` in each component. These shares have no error rate, and know nothing
    of groups or of time; `examine` has both.

    Parameters
    ----------
    X : array, DataFrame or SciPy sparse matrix of shape (n, p)
        The table, with at least four rows.
    n_nonzero : int or sequence of int
        The count of non-zero loadings, or a count a component.
    n_components : int, default 1
        How many components each fit finds.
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
        `PC1`, `PC2`, ... and `any`.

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
    """
    check_settings(locals())
    check_budgets(n_nonzero, None, [np.inf] * n_components)
    sample, rng = _read(X, missing, scale, rows=4), np.random.default_rng(random_state)
    n = len(sample.tasks)
    units = with_copies_grouped(sample).units()
    count = units.max() + 1
    chosen = (rng.permutation(count)[: count // 2] for _ in range(n_subsamples))
    halves = (np.flatnonzero(np.isin(units, half)) for half in chosen)

    def loadings(rows: Indices) -> Array:
        part = square_root(sample.subset(rows).covariance)
        return sparse_power_method(part, n_components, n_nonzero=n_nonzero).components

    fits = run_jobs(loadings, halves, n_jobs, total=n_subsamples, disable=not verbose)
    in_any = np.mean([fit.any(axis=0) for fit in fits], axis=0)
    if not by_component:
        return in_any
    matched = matched_shares(loadings(np.arange(n)), fits)
    shares = {f"PC{j + 1}": row for j, row in enumerate(matched)}
    return pd.DataFrame(shares | {"any": in_any}, sample.labels)


def matched_shares(whole: Array, fits: list[Array]) -> Array:
    """Match each fit's rows to those of `whole`; say how often each entry is used."""
    matched = [V[linear_sum_assignment(-np.abs(whole @ V.T))[1]] != 0 for V in fits]
    return np.mean(matched, axis=0)


def parallel_analysis(
    X: Any,
    max_components: int | None = None,
    *,
    scale: bool = False,
    missing: str = "error",
    n_permutations: int = N_DRAWS,
    random_state: int | None = 0,
) -> int:
    """Count the components that beat the first of column-shuffled data.

    Shuffling each column destroys every correlation. A component counts if its
    variance passes what the shuffles' first does one time in twenty. The columns are
    taken by their ranks, so units, skew and a few wild values do not sway the count.
    Gaps stay where they are. In a dense table, copies of a row count once, and an order
    in time is allowed for as in `examine`.

    Parameters
    ----------
    X : array, DataFrame or SciPy sparse matrix of shape (n, p)
        The table, with at least three rows. It is centred here.
    max_components : int, optional
        The most that may be counted; a warning says if the count stops there.
    scale : bool, default False
        As for the estimators. Ranks have no scale, so either way the count is the same.
    missing : {"error", "pairwise"}, default "error"
        Whether a gap (NaN) is refused, or each covariance is estimated from the rows
        in which both columns are observed. That is limited to 4,000 columns. Past 200
        columns, gaps too few to matter are filled instead, which is far quicker.
    n_permutations : int, default 39
        How many shuffles to draw.
    random_state : int or None, default 0
        Seeds the shuffles.

    Returns
    -------
    count : int
        The number of components that are stronger than chance, which may be 0.

    References
    ----------
    Horn (1965), "A rationale and test for the number of factors in factor analysis".

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from sparsepc import parallel_analysis
    >>> parallel_analysis(load_wine().data, scale=True)
    2
    """
    check_settings(locals())
    if max_components is not None:
        check_count(max_components, "max_components")
    sample, rng = _read(X, missing, scale, rows=3), np.random.default_rng(random_state)
    rank = min(len(sample.tasks) - 1, len(sample.mean))
    most = min(max_components or rank, rank)
    count = against_chance(sample, rng, most, n_permutations).count
    if count == most < rank:
        warn(f"The count stopped at max_components={most}.", StructureWarning)
    return count


def _read(X: Any, missing: str, scale: bool, rows: int) -> RowSample:
    sample = read_rows(X, missing, scale=scale)
    check_count(len(sample.tasks), "The number of rows", least=rows)
    # A constant column does no harm here, so it is not refused even if scaled.
    if len(varying := np.flatnonzero(sample.covariance.variances)):
        check_usable(sample, varying)
    return sample
