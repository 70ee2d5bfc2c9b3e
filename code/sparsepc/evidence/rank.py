"""How many components are more than chance."""

from typing import Any

import numpy as np

from ..core.messages import StructureWarning, warn
from ..core.settings import check_count, check_missing, check_seed, check_switch
from ..sample.reading import read_rows
from ..tuning.chance import N_DRAWS, against_chance
from .resampling import check_for_resampling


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
    if max_components is not None:
        check_count(max_components, "max_components")
    check_switch(scale, "scale")
    check_missing(missing)
    check_count(n_permutations, "n_permutations")
    check_seed(random_state)
    sample = read_rows(X, missing, scale=scale)
    check_for_resampling(sample, fewest_rows=3)

    n, p = sample.table.shape
    rank = min(n - 1, p)
    most = min(max_components or rank, rank)
    rng = np.random.default_rng(random_state)
    count = against_chance(sample, rng, most, n_permutations).count
    if count == most < rank:
        message = f"The count stopped at max_components={most}."
        warn(message, StructureWarning, code="count_capped", max_components=most)
    return count
