"""What all checks by resampling share: refits on halves, and matching their rows."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..core.linalg import Array, Mask
from ..core.parallel import Workers
from ..core.settings import check_count
from ..sample.pooling import RowSample
from ..sample.reading import check_usable
from ..sample.together import kept_rows

Refit = Callable[[RowSample, int], Array]  # takes a half, and its number


def check_for_resampling(sample: RowSample, fewest_rows: int) -> None:
    check_count(len(sample.tasks), "The number of rows", least=fewest_rows)
    # A constant column does no harm here, so it is not refused even if scaled.
    varying = np.flatnonzero(sample.covariance.variances)
    if len(varying):
        check_usable(sample, varying)


def refit_on_halves(
    sample: RowSample,
    refit: Refit,
    halves: Iterable[Mask],
    count: int,
    workers: Workers,
) -> list[Array]:
    """Return the loadings of each half, which is centred and scaled on its own."""
    job = partial(_on_half, sample=sample, refit=refit)
    return workers.map(job, enumerate(halves), count, "halves")


def _on_half(half: tuple[int, Mask], sample: RowSample, refit: Refit) -> Array:
    number, rows = half
    return refit(kept_rows(sample, rows), number)


def matched(W: Array, likeness: Array) -> Array:
    """Order a half's loadings W, one to one, by their likeness to the whole fit's.

    `likeness` has a row for each of the whole fit's. One with no partner gets zeros.
    """
    theirs, ours = linear_sum_assignment(-np.abs(likeness))
    ordered = np.zeros((len(likeness), W.shape[1]))
    ordered[theirs] = W[ours]
    return ordered
