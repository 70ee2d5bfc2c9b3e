"""Three accounts of the variance that a set of loadings explains."""

from typing import NamedTuple

import numpy as np

from .covariance import Covariance
from .linalg import Array, nested_basis

FEW = 0.1  # of the columns; copying more costs more than reading them all in place


def projected_shares(data: Covariance, components: Array) -> Array:
    """Return what each loading adds to the share kept by projecting onto their span."""
    p = components.shape[1]
    used = np.flatnonzero(components.any(axis=0))
    if not 0 < len(used) <= FEW * p:
        used = np.arange(p)
    basis = nested_basis(components[:, used])
    gains = (basis * data.among(used).covariance_times(basis)).sum(axis=1)
    return gains.clip(0) / (data.variances.sum() or 1)


def projected_share(data: Covariance, components: Array) -> float:
    """Return their sum, which covariances from observed pairs could take past 1."""
    return min(float(projected_shares(data, components).sum()), 1.0)


def predicted_share(fitted: Covariance, judged: Covariance, V: Array) -> float:
    """Return how much of `judged` its scores predict, by the regression in `fitted`.

    A prediction that is worse than the means gets zero.
    """
    links = fitted.covariance_times(V)
    new = judged.covariance_times(V)
    slopes = np.linalg.lstsq(links @ V.T, links)[0]
    gain = 2 * np.vdot(slopes, new) - np.vdot(slopes @ slopes.T, new @ V.T)
    return float(np.clip(gain / (judged.variances.sum() or 1), 0, 1))


def both_shares(fitted: Covariance, judged: Covariance, V: Array) -> list[float]:
    """Return the projected and the predicted share of `judged`."""
    return [projected_share(judged, V), predicted_share(fitted, judged, V)]


class ScoreFacts(NamedTuple):
    """What each score adds to the earlier ones, and how it goes with the rest."""

    gains: Array  # the predicted and the adjusted shares, as two rows
    with_columns: Array  # k x p correlations
    between: Array  # k x k correlations


def describe_scores(data: Covariance, components: Array) -> ScoreFacts:
    """Measure each score's new part, which is what regression on earlier ones leaves.

    The predicted share is how much of the columns that part explains, and the adjusted
    share is its own variance.
    """
    links = data.covariance_times(components)
    total = data.variances.sum()
    dust = 1e-24 * total
    variances = (components * links).sum(axis=1)
    gains = np.zeros((2, len(links)))
    left = links
    for j, v in enumerate(components):
        new = left[j] @ v
        if new > dust + 1e-10 * abs(variances[j]):
            gains[0, j] = left[j] @ left[j] / new
            gains[1, j] = new
            left = left - np.outer(components @ left[j], left[j] / new)
    scores = np.where(variances > dust, variances, np.inf) ** -0.5
    columns = np.where(data.variances > 0, data.variances, np.inf) ** -0.5
    with_columns = (links * np.outer(scores, columns)).clip(-1, 1)
    between = (links @ components.T * np.outer(scores, scores)).clip(-1, 1)
    return ScoreFacts(gains / total, with_columns, between)


def observed_correlations(X: Array, scores: Array) -> Array:
    """Return each column's correlation with the scores, in the rows that have both.

    With gaps, these differ from those of `describe_scores`, which come from pairs.
    """
    both = ~np.isnan(X + scores[:, None])
    counts = both.sum(axis=0).clip(1)
    x = np.where(both, X, 0)
    t = np.where(both, scores[:, None], 0)
    x = both * (x - x.sum(axis=0) / counts)
    t = both * (t - t.sum(axis=0) / counts)
    lengths = np.linalg.norm(x, axis=0) * np.linalg.norm(t, axis=0)
    return ((x * t).sum(axis=0) / np.where(lengths > 0, lengths, np.nan)).clip(-1, 1)
