"""The check of a reader's sparse power method."""

import numpy as np

from ..algorithms.power import Array
from .marking import Answer, attempt, require, require_unit, sine, verdict

NO_END = (
    "The loop does not stop. Threshold first, rescale after, and watch the sine of "
    "the angle between that vector and a copy of the last."
)


def _run(sparse_power: Answer, S: Array, s: int, start: int) -> Array:
    v = np.eye(len(S))[start]
    return attempt(sparse_power, S, s, v, shape=v.shape, endless=NO_END).result


def _require_best_weights(S: Array, v: Array) -> None:
    require_unit(v)
    kept = np.flatnonzero(v)
    best = np.linalg.eigh(S[np.ix_(kept, kept)]).eigenvectors[:, -1]
    error = sine(v[kept], best)
    require(
        error < 1e-8,
        f"The weights miss the best ones on their support by {error:.0e}. Leave the "
        "survivors unshrunk, and go on until the sine between iterates is below "
        "1e-10, even after the support has settled.",
    )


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
        require(v[[1, 3, 4]].all(), "Keep the s largest entries of S @ v.")
        _require_best_weights(S, v)

        require(
            _run(sparse_power, S, 3, start=0)[[1, 3, 4]].all(),
            "A poor start is never left behind. Choose the support at every step.",
        )
        require(
            _run(sparse_power, _one_factor(0.4, 1, 0.2, -0.9, 0.7), 3, start=1)[3],
            "It drops a large negative weight. Keep the entries largest in magnitude.",
        )
        require(
            _run(sparse_power, _pair_and_five(), 2, start=0)[:2].all(),
            "Started on a close pair, it wanders off to the classical component. "
            "Threshold at every step, and not only at the end.",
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
