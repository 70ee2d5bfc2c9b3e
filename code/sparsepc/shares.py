"""Three accounts of the variance that a set of loadings explains."""

import numpy as np

from .solvers.covariance import Covariance
from .solvers.linalg import Array, nested_basis


def projected_shares(data: Covariance, components: Array) -> Array:
    """Return what each loading adds to the share kept by projecting onto their span."""
    basis = nested_basis(components)
    gains = (basis * data.covariance_times(basis)).sum(axis=1)
    return gains.clip(0) / (data.variances.sum() or 1)


def projected_share(data: Covariance, components: Array) -> float:
    """Return their sum, which covariances from observed pairs could take past 1."""
    return min(float(projected_shares(data, components).sum()), 1.0)


def predicted_share(fitted: Covariance, judged: Covariance, V: Array) -> float:
    """Return how much of `judged` its scores predict, by the regression in `fitted`.

    A prediction that is worse than the means gets zero.
    """
    links, new = fitted.covariance_times(V), judged.covariance_times(V)
    slopes = np.linalg.lstsq(links @ V.T, links)[0]
    gain = 2 * np.vdot(slopes, new) - np.vdot(slopes @ slopes.T, new @ V.T)
    return float(np.clip(gain / (judged.variances.sum() or 1), 0, 1))


def both_shares(fitted: Covariance, judged: Covariance, V: Array) -> list[float]:
    """Return the projected and the predicted share of `judged`."""
    return [projected_share(judged, V), predicted_share(fitted, judged, V)]


def describe_scores(data: Covariance, components: Array) -> tuple[Array, Array, Array]:
    """Return the predicted and adjusted shares, as two rows, and the correlations.

    A score's new part is what regression on the earlier scores leaves. The predicted
    share is how much of the columns that part explains, and the adjusted share is its
    own variance. The correlations are each score's with the columns and the scores.
    """
    links, total = data.covariance_times(components), data.variances.sum()
    variances, gains = (components * links).sum(axis=1), np.zeros((2, len(links)))
    dust, left = 1e-24 * total, links
    for j, v in enumerate(components):
        if (new := left[j] @ v) > dust + 1e-10 * abs(variances[j]):
            gains[:, j] = left[j] @ left[j] / new, new
            left = left - np.outer(components @ left[j], left[j] / new)
    scores = np.where(variances > dust, variances, np.inf) ** -0.5
    columns = np.where(data.variances > 0, data.variances, np.inf) ** -0.5
    with_columns = (links * np.outer(scores, columns)).clip(-1, 1)
    between = (links @ components.T * np.outer(scores, scores)).clip(-1, 1)
    return gains / total, with_columns, between
