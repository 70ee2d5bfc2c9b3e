"""Choosing the Fantope's penalty: by cross-validation, or to reach a given size."""

from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np

from .sample.pooling import RowSample
from .solvers.covariance import strongest_links
from .solvers.fantope.problem import ROUGH_TOL
from .solvers.fantope.result import FantopeResult
from .solvers.fantope.solve import solve_fantope
from .solvers.linalg import Array
from .tuning import Validator, size_path, standard_error

PENALTY_FRACTIONS = np.geomspace(1, 0.03, 12)
SIZE_FRACTIONS = [*0.8 ** np.arange(30), 0]  # short steps, as overshooting is slow
CHEAP = 100  # with no more linked variables, only a clear fall ends the path


def penalty_path(train: RowSample, fractions: Array, k: int) -> Iterator[Array]:
    """Fit the Fantope at these fractions of the penalty at which it is diagonal."""
    for penalty in strongest_links(train.covariance).max() * fractions:
        # Held-out variance does not need the tolerance that a support needs.
        yield solve_fantope(train.covariance, k, penalty, ROUGH_TOL).components


def scores_while_they_pay(held_out: Validator, links: Array, k: int) -> Array:
    """Score the default penalties, largest first, while going on seems able to pay.

    It does not once the score has fallen from a peak that classical PCA, where
    the path ends, does not reach. The smaller penalties would be by far the slowest.
    """
    classical = partial(size_path, sizes=[len(links)], k=k)
    path_end = cache(lambda: held_out(classical, "classical PCA").mean())
    columns = []
    for fraction in PENALTY_FRACTIONS[:, None]:
        path = partial(penalty_path, fractions=fraction, k=k)
        columns.append(held_out(path, f"{fraction[0]:.2f} of the largest penalty"))
        peak = max(columns, key=np.mean)
        fall = (1 - ROUGH_TOL) * peak - columns[-1]  # less could be the solver's error
        cheap = np.count_nonzero(links > fraction * links.max()) <= CHEAP
        doubt = standard_error(fall)[0] if cheap else 0
        if fall.mean() > doubt and path_end() < peak.mean():
            break
    return np.hstack(columns)


def fit_of_size(
    solve: Callable[[float], FantopeResult], penalty: float, size: int
) -> FantopeResult:
    """Lower the penalty until the fit has at least `size` variables, or it is zero."""
    for fraction in SIZE_FRACTIONS:
        if len((fit := solve(fraction * penalty)).support) >= size:
            break
    return fit
