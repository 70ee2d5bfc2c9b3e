"""The check of a reader's sparse power method."""

import numpy as np

from ..algorithms.power import Array
from .marking import (
    RESIDUAL,
    Answer,
    attempt,
    require,
    require_signs,
    require_unit,
    sine,
    verdict,
)

STEP = (
    "A step forms S @ v, just once, and keeps the s entries largest in magnitude, "
    "unshrunk and with their signs. Then it rescales."
)


def _run(sparse_power: Answer, S: Array, s: int, start: int) -> Array:
    v = np.eye(len(S))[start]
    signs = " with a negative covariance" if S.min() < 0 else ""
    endless = f"The loop does not stop{signs}. {STEP} {RESIDUAL}"
    return attempt(sparse_power, S, s, v, shape=v.shape, endless=endless).result


def _require_best_weights(S: Array, v: Array) -> None:
    require_unit(v)
    kept = np.flatnonzero(v)
    best = np.linalg.eigh(S[np.ix_(kept, kept)]).eigenvectors[:, -1]
    require_signs(v[kept], best)
    error = sine(v[kept], best)
    miss = f"The weights miss the best ones on their support by {error:.0e}."
    unfinished = "Do not stop when the support has settled."
    require(error < 1e-4, f"{miss} {STEP} {unfinished}")
    require(error < 1e-9, f"{miss} {RESIDUAL}")


def _one_factor(*slopes: float) -> Array:
    return np.eye(len(slopes)) + np.outer(slopes, slopes)


def _pair_and_five() -> Array:
    """The chapter's seven variables, with a faint link between the two groups."""
    S = np.full((7, 7), 0.05)
    S[:2, :2] = 0.9
    S[2:, 2:] = 0.4
    np.fill_diagonal(S, 1)
    return S


def check_sparse_power(sparse_power: Answer) -> None:
    """Print whether `sparse_power(S, s, v)` is right, and if not, what is wrong."""
    with verdict("It copes with a poor start, negative weights, and ties."):
        S = _one_factor(0.4, 1, 0.2, 0.9, 0.7)
        v = _run(sparse_power, S, 3, start=1)
        count = np.count_nonzero(v)
        require(count == 3, f"With s = 3, the result has {count} non-zero weights.")
        require(v[[1, 3, 4]].all(), f"It keeps the wrong variables. {STEP}")
        _require_best_weights(S, v)

        require(
            _run(sparse_power, S, 3, start=0)[[1, 3, 4]].all(),
            "A poor start is never left behind. Choose the support at every step.",
        )
        S = _one_factor(0.4, 1, 0.2, -0.9, 0.7)
        v = _run(sparse_power, S, 3, start=1)
        require(v[3], "It drops a large negative weight. Compare the magnitudes.")
        _require_best_weights(S, v)

        require(
            _run(sparse_power, _pair_and_five(), 2, start=0)[:2].all(),
            "Started on a close pair, it wanders off to the classical component. "
            "Begin at the given v. Threshold at every step, and not only at the end.",
        )
        S = np.array([[3.0, 1, 1], [1, 1, 0], [1, 0, 1]])
        v = _run(sparse_power, S, 2, start=0)
        count = np.count_nonzero(v)
        require(
            count == 2,
            f"When entries tie, it keeps {count} in place of s = 2. Choose their "
            "places with np.argsort, and not by comparing them with a level.",
        )
        _require_best_weights(S, v)
