"""Choosing the Fantope's penalty: by cross-validation, or to reach a given size."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

import numpy as np

from ..core.covariance import MAX_DENSE, strongest_links
from ..core.linalg import Array
from ..sample.pooling import AnySample, RowSample
from ..solvers.fantope.problem import ROUGH_TOL, TooMuchWorkError
from ..solvers.fantope.result import FantopeResult
from ..solvers.fantope.solve import solve_fantope
from .counts import is_large, size_path
from .curve import TuningCurve, standard_error
from .folds import Folds, Judge

PENALTY_FRACTIONS = np.geomspace(1, 0.03, 12)
SIZE_FRACTIONS = [*0.8 ** np.arange(30), 0]  # short steps, as overshooting is slow
CHEAP = 100  # with no more linked variables, only a clear fall ends the path
# Counted as steps on all the linked variables. A fit that needs more is usually
# spreading a spare component over the noise, and can go on for minutes.
FOLD_STEPS = 250
BRIEF_WORK = 100_000  # steps times variables, which is always worth the wait
CLEARLY = 2  # standard errors, so that noise alone seldom lifts that limit


def penalty_curve(
    sample: AnySample, k: int, folds: Folds, grid: Sequence[float] | None
) -> TuningCurve:
    """Score penalties, given as fractions of the largest useful one, largest first."""
    judge = folds.judge(sample)
    links = strongest_links(sample.covariance)
    fractions = np.unique(PENALTY_FRACTIONS if grid is None else list(grid))[::-1]
    if np.count_nonzero(links > fractions[-1] * links.max()) > MAX_DENSE:
        least = np.sort(links)[-MAX_DENSE] / links.max()
        raise ValueError(
            f"At the smallest value of grid, more than {MAX_DENSE:,} variables "
            "survive screening, which is the Fantope solver's limit. Pass a grid "
            f"of fractions well above {least:.2g}, or use penalty='auto'."
        )
    if grid is None:
        scores = scores_while_they_pay(judge, links, k)
    else:
        scores = judge.scores(partial(penalty_path, fractions=fractions, k=k))
    penalties = links.max() * fractions[: scores.shape[1]]
    return TuningCurve("penalty", penalties, scores)


def penalty_path(
    train: RowSample, fractions: Array, k: int, max_work: float = np.inf
) -> Iterator[Array]:
    """Fit the Fantope at these fractions of the penalty at which it is diagonal."""
    S = train.covariance
    for penalty in strongest_links(S).max() * fractions:
        # Held-out variance does not need the tolerance that a support needs.
        yield solve_fantope(S, k, penalty, ROUGH_TOL, max_work=max_work).components


def scores_while_they_pay(judge: Judge, links: Array, k: int) -> Array:
    """Score the default penalties, largest first, while going on seems able to pay.

    The smaller penalties are by far the slowest, and the path ends at classical PCA.
    So unless that beats the peak, a fall ends the path, and so does a slow fit.
    """

    @cache
    def path_end() -> Array:
        classical = partial(size_path, sizes=[len(links)], k=k, rough=is_large(judge))
        return judge.scores(classical, "classical PCA")

    columns: list[Array] = []
    for fraction in PENALTY_FRACTIONS[:, None]:
        linked = int(np.count_nonzero(links > fraction * links.max()))
        cheap = linked <= CHEAP
        patient = cheap or _promising(path_end(), columns)
        max_work = np.inf if patient else max(FOLD_STEPS * linked, BRIEF_WORK)
        path = partial(penalty_path, fractions=fraction, k=k, max_work=max_work)
        try:
            scores = judge.scores(path, f"{fraction[0]:.2f} of the largest penalty")
        except TooMuchWorkError:
            break
        columns.append(scores)
        peak = max(columns, key=np.mean)
        fall = (1 - ROUGH_TOL) * peak - scores  # less could be the solver's error
        doubt = standard_error(fall)[0] if cheap else 0
        if fall.mean() > doubt and path_end().mean() < peak.mean():
            break
    return np.hstack(columns)


def _promising(path_end: Array, columns: list[Array]) -> bool:
    """Say whether classical PCA beats every score, and the diagonal fit's clearly."""
    lead = path_end - columns[0]
    real = lead.mean() > CLEARLY * standard_error(lead)[0]
    return bool(real and path_end.mean() >= max(map(np.mean, columns)))


def fit_of_size(
    solve: Callable[[float], FantopeResult], penalty: float, size: int
) -> FantopeResult:
    """Lower the penalty until the fit has at least `size` variables, or it is zero."""
    for fraction in SIZE_FRACTIONS:
        fit = solve(fraction * penalty)
        if len(fit.support) >= size:
            break
    return fit
