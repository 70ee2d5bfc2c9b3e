"""Three accounts of the variance that a set of loadings explains."""

import numpy as np

from .solvers.covariance import Covariance
from .solvers.linalg import Array, nested_basis


def projected_shares(data: Covariance, components: Array) -> Array:
    """Return what each loading adds to the share kept by projecting onto their span."""
    basis = nested_basis(components)
    gains = (basis * data.covariance_times(basis)).sum(axis=1)
    return gains.clip(0) / (data.variances.sum() or 1)


def regression_shares(data: Covariance, components: Array) -> tuple[Array, Array]:
    """Return the predicted and adjusted shares, from each score's new part.

    That part is what regression on the earlier scores leaves. The predicted share is
    how much of the columns it explains, and the adjusted share is its own variance.
    """
    predicted, adjusted = np.zeros((2, len(components)))
    links, dust = data.covariance_times(components), 1e-24 * data.variances.sum()
    floors = dust + 1e-10 * np.abs(links * components).sum(axis=1)
    for j, v in enumerate(components):
        if (variance := links[j] @ v) > floors[j]:
            predicted[j], adjusted[j] = links[j] @ links[j] / variance, variance
            links = links - np.outer(components @ links[j], links[j] / variance)
    return predicted / data.variances.sum(), adjusted / data.variances.sum()


def correlations(data: Covariance, components: Array) -> tuple[Array, Array]:
    """Return each score's correlations with the columns, and with the other scores."""
    links = data.covariance_times(components)
    variances, dust = (components * links).sum(axis=1), 1e-24 * data.variances.sum()
    scores = np.where(variances > dust, variances, np.inf) ** -0.5
    columns = np.where(data.variances > 0, data.variances, np.inf) ** -0.5
    between = links @ components.T * np.outer(scores, scores)
    return (links * np.outer(scores, columns)).clip(-1, 1), between.clip(-1, 1)
