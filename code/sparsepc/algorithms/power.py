"""Principal components by the power method.

X has a row for each observation and a column for each variable. A loading is a unit
vector v of weights on the columns, and Xv holds its scores. Once the columns are
centred, the first principal component is the loading that maximises ||Xv||. The
book derives all this in its chapter "The power method".

>>> import numpy as np
>>> from sparsepc.algorithms.power import pca
>>> X = [[3, 4], [-3, -4], [0.8, -0.6], [-0.8, 0.6]]
>>> abs(pca(X, 2, np.random.default_rng(0))).round(3)
array([[0.6, 0.8],
       [0.8, 0.6]])
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.linalg import norm
from numpy.random import Generator
from numpy.typing import ArrayLike

Array = np.ndarray
Edit = Callable[[Array], Array]


@dataclass(frozen=True)
class Step:
    """A loading v, its value d = ||Xv||, and the sine of its angle to the next."""

    v: Array
    d: float
    residual: float


def power_steps(X: Array, start: Array, edit: Edit = np.copy) -> Iterator[Step]:
    """Repeat the round trip through X, without end.

        u <- Xv / ||Xv||
        v <- g / ||g||,  where g = edit(X'u)

    Let X have singular values d_1 > d_2 >= ... With no edit, a step multiplies the part
    of v along the j-th singular vector by d_j^2, so the error shrinks by (d_2 / d_1)^2.
    A threshold as the edit makes v sparse.
    """
    v = unit(edit(start))
    while True:
        scores = X @ v
        u = unit(scores)
        next_v = unit(edit(X.T @ u))
        sine = norm(next_v - (next_v @ v) * v)
        yield Step(v, float(norm(scores)), float(sine))
        v = next_v


def converge(steps: Iterator[Step], tol: float, max_iter: int = 1_000_000) -> Step:
    """Return the first step whose residual is at most tol.

    The residual is a sine, so it ignores the units of X and the sign of v.
    """
    for step in islice(steps, max_iter):
        if step.residual <= tol:
            return step
    raise RuntimeError(f"The residual is above {tol} after {max_iter} steps.")


def pca(X: ArrayLike, k: int, rng: Generator, tol: float = 1e-6) -> Array:
    """Return the first k principal components as rows, each with either sign.

    Each is the first component of what the earlier ones leave. The starts are random,
    since one that is orthogonal to the answer would converge to something else.
    """
    X = centred(X, k)
    V = np.zeros((k, X.shape[1]))
    starts = rng.standard_normal(V.shape)
    for j, start in enumerate(starts):
        steps = power_steps(deflate(X, V[:j]), start)
        V[j] = converge(steps, tol).v
    return V


def deflate(X: Array, V: Array) -> Array:
    """Return X(I - P), where P projects onto the span of the rows of V."""
    Q = np.linalg.qr(V.T).Q  # an orthonormal basis, so that P = QQ'
    return X - (X @ Q) @ Q.T


def unit(x: Array) -> Array:
    """Return x / ||x||."""
    length = norm(x)
    if not length > 0:
        raise ValueError("There is no variance along this start: try another.")
    return x / length


def centred(X: ArrayLike, k: int) -> Array:
    """Return the table less its column means, if it has k components to give."""
    X = np.asarray(X, dtype=float)
    if X.ndim != 2 or not X.size or not np.isfinite(X).all():
        raise ValueError("X must be a 2-D table of finite numbers, with no gaps.")
    if (X[0] == X).all():
        raise ValueError("X is constant, so it has no variance to explain.")
    differences = X - X[0]  # they have the centred table's rank, and less round-off
    check_rank(differences, k, round_off=1e-14 * norm(X))
    return X - X.mean(axis=0)


def check_rank(X: Array, k: int, round_off: float) -> None:
    """Refuse a k above the rank, which is how often X can be deflated by a row."""
    if k < 1 or k % 1:
        raise ValueError(f"k must be a whole number of at least 1, not {k}.")
    for rank in range(k):
        longest = X[norm(X, axis=1).argmax()]
        if norm(longest) <= round_off:
            raise ValueError(f"The rank is {rank}, too low for {k} component(s).")
        X = deflate(X, longest[None])
