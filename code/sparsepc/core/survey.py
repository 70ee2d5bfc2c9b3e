"""One pass over a square matrix, which both checks it and prepares its screening."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from .checks import LARGEST, SMALLEST
from .linalg import Array, strips

CACHED_ENTRIES = 32_000  # with its magnitudes, a strip fits in half a megabyte


class Survey(NamedTuple):
    """Each row's largest |S_ij| off the diagonal, and two products with a probe.

    One product uses the upper half of S, and the other the transposed lower half.
    Between them they inherit the size, asymmetry, NaN and infinity of S.
    """

    links: Array
    image: Array
    mirrored: Array

    @property
    def plainly_symmetric(self) -> bool:
        """Whether the matrix is finite, in range and symmetric to round-off."""
        size = np.abs(self.image).max()
        in_range = 100 * len(self.image) * SMALLEST**2 < size < LARGEST**2 / 100
        return in_range and np.abs(self.image - self.mirrored).max() <= 1e-14 * size


@lru_cache(maxsize=4)
def _probe(p: int) -> Array:
    return np.random.default_rng(0).standard_normal(p)


def survey(S: Array) -> Survey:
    """Do all the work on a strip while it is in cache, as memory is the bottleneck."""
    if S.flags.f_contiguous:
        S = S.T
    p = len(S)
    x = _probe(p)
    links, image, mirrored = np.zeros((3, p))
    scratch = np.empty((next(strips(p, p, CACHED_ENTRIES)).stop, p))
    with np.errstate(over="ignore", invalid="ignore"):
        for rows in strips(p, p, CACHED_ENTRIES):
            strip = S[rows]
            left = slice(rows.stop)
            right = slice(rows.start, p)
            mirrored[left] += x[rows] @ strip[:, left]
            image[rows] = strip[:, right] @ x[right]
            sizes = np.abs(strip, out=scratch[: len(strip)])
            sizes.flat[rows.start :: p + 1] = 0
            sizes.max(axis=1, out=links[rows])
    return Survey(links, image, mirrored)
