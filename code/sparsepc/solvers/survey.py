"""One pass over a square matrix, which both checks it and prepares its screening."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from .linalg import Array, strips

CACHED_ENTRIES = 200_000


class Survey(NamedTuple):
    """Each row's largest |S_ij| off the diagonal, and S and S' times a probe vector.

    The two products inherit the size, asymmetry, NaN and infinity of S.
    """

    links: Array
    image: Array
    mirrored: Array


@lru_cache(maxsize=4)
def _probe(p: int) -> Array:
    return np.random.default_rng(0).standard_normal(p)


def survey(S: Array) -> Survey:
    """Do all the work on a strip while it is in cache, as memory is the bottleneck."""
    S, p = S.T if S.flags.f_contiguous else S, len(S)
    x, (links, image, mirrored) = _probe(p), np.zeros((3, p))
    with np.errstate(over="ignore", invalid="ignore"):
        for rows in strips(p, CACHED_ENTRIES):
            sizes = np.abs(strip := S[rows])
            sizes.flat[rows.start :: p + 1] = 0
            links[rows], image[rows] = sizes.max(axis=1), strip @ x
            mirrored += x[rows] @ strip
    return Survey(links, image, mirrored)
