"""How a variable goes with the rest of a list: its score, less the variable's part.

A correlation here is positive if it has the sign of the variable's weight.
"""

import numpy as np

from ...core.covariance import Covariance
from ...core.linalg import Array, Indices


def with_the_rest(data: Covariance, W: Array) -> Array:
    """Return each variable's correlation with the rest of each list."""
    W, _, shared, spreads = _rests(data, W)
    return np.sign(W) * _ratio(shared, spreads * np.sqrt(data.variances))


def beyond_home(data: Covariance, W: Array, homes: Indices) -> Array:
    """Return those correlations after regression on the rest of the home list."""
    W, links, shared, spreads = _rests(data, W)
    home = homes, np.arange(W.shape[1])
    direct = _ratio(shared, spreads * np.sqrt(data.variances))
    overlap = (links @ W.T)[:, homes] - W * links[home] - W[home] * shared
    between = _ratio(overlap, spreads * spreads[home])
    unexplained = (1 - between**2).clip(0) * (1 - direct[home] ** 2).clip(0)
    # If the home leaves only round-off, there is nothing more to go with.
    scale = np.sqrt(unexplained) * (unexplained > 1e-12)
    return np.sign(W) * _ratio(direct - between * direct[home], scale)


def _rests(data: Covariance, W: Array) -> tuple[Array, Array, Array, Array]:
    """Return W rescaled, WS, and each rest's link to its variable, and spread."""
    W = W / np.abs(W).max(axis=1, keepdims=True).clip(1e-300)
    links = data.covariance_times(W)
    shared = links - W * data.variances
    variances = (links * W).sum(axis=1, keepdims=True) - W * (links + shared)
    return W, links, shared, np.sqrt(variances.clip(0))


def _ratio(top: Array, bottom: Array) -> Array:
    return np.asarray(top / np.where(bottom > 0, bottom, np.inf))
