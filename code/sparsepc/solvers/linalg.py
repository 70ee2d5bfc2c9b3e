"""Small dense linear algebra, and the rules for signs and ties."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack
from scipy.sparse import issparse

Array = NDArray[np.float64]
Indices = NDArray[np.intp]

EPS = float(np.finfo(float).eps)
STRIP_ENTRIES = 4_000_000


def eigenpairs(A: Array, count: int) -> tuple[Array, Array]:
    """Return the top eigenvalues of symmetric A, ascending, and their vectors."""
    # LAPACK is called directly: on small blocks the wrappers cost more than the work.
    p = len(A)
    if p > 6 * count:
        values, vectors, found, _, failed = lapack.dsyevr(
            A.T, range="I", il=p - count + 1, iu=p
        )
        if found == count and not failed:  # bisection can lose tied eigenvalues
            return values[:count], vectors
    values, vectors = _decompose(A, with_vectors=True)
    return values[-count:], vectors[:, -count:]


def eigenvalues(A: Array) -> Array:
    """Return all eigenvalues of symmetric A, ascending."""
    return _decompose(A, with_vectors=False)[0]


def _decompose(A: Array, with_vectors: bool) -> tuple[Array, Array]:
    values, vectors, failed = lapack.dsyevd(A.T, compute_v=with_vectors)
    if failed:
        raise np.linalg.LinAlgError("The eigendecomposition did not converge.")
    return values, vectors


def numerical_rank(A: Array, floor: float) -> int:
    """Count the Cholesky pivots of a positive semidefinite A that exceed `floor`."""
    return int(lapack.dpstrf(A, tol=floor)[2])


def times(A: Array, V: Array) -> Array:
    """Return AV for symmetric A and a few columns V, in the order BLAS prefers."""
    return V.T.dot(A).T


def dense(A: Any) -> Array:
    return np.asarray(A.toarray() if issparse(A) else A)


def strips(count: int, length: int, entries: int = STRIP_ENTRIES) -> Iterator[slice]:
    """Split `count` rows of this length into runs of about `entries` entries."""
    height = max(1, entries // length)
    return (slice(top, min(top + height, count)) for top in range(0, count, height))


def submatrix(A: Array, variables: Indices) -> Array:
    """Return a copy of these rows and columns of A."""
    return A.take(variables, axis=0).take(variables, axis=1)


def orthonormal(columns: Array) -> Array:
    """Return the Q of a QR factorisation, orthonormal even if the rank falls short."""
    reflectors, factors, _, _ = lapack.dgeqrf(columns)
    return lapack.dorgqr(reflectors[:, : len(factors)], factors)[0]


def unit_rows(V: Array) -> Array:
    """Scale each row to unit length; a row of zeros stays as it is."""
    return np.asarray(V / np.linalg.norm(V, axis=1, keepdims=True).clip(1e-300))


def remove_found(g: Array, found: Array) -> Array:
    """Deflate: project g away from the orthonormal rows of `found`."""
    for _ in range(2):  # the second pass removes the first one's round-off
        g = g - found.T @ (found @ g)
    return g


def nested_basis(components: Array) -> Array:
    """Return Gram-Schmidt rows: the first j span the first j components.

    A component that adds nothing to the span gets a row of zeros.
    """
    basis = np.zeros_like(components, dtype=float)
    for j, v in enumerate(components):
        v = remove_found(v, basis[:j])
        basis[j] = v / length if (length := np.linalg.norm(v)) > 1e-10 else 0
    return basis


def magnitudes(values: Array) -> Array:
    """Return relative sizes, rounded so that round-off cannot break a tie."""
    sizes = np.abs(values)
    return (sizes / (sizes.max() or 1.0)).round(11)


def cutoff(values: Array, count: int) -> Array:
    """Return the count-th largest entry of each row, as a column."""
    p, groups = values.shape[-1], max(4 * count, 256)
    if p >= 8 * groups:
        # Some processors partition long rows slowly. The maxima of disjoint groups
        # are distinct entries, so nothing below their count-th largest can matter.
        rows = np.atleast_2d(values)
        maxima = rows[:, : p - p % groups].reshape(len(rows), -1, groups).max(axis=1)
        contenders = rows >= np.sort(maxima)[:, -count, None]
        values = values.compress(contenders.any(axis=0), axis=-1)
    return np.partition(values, -count)[..., -count, None]


def largest(values: Array, count: int) -> Indices:
    """Return the indices of the largest magnitudes; a tie goes to the first."""
    sizes = np.abs(values)
    least = np.partition(sizes, -count)[-count] - 1e-11 * sizes.max()
    chosen = np.flatnonzero(sizes >= least)
    if len(chosen) > count:
        order = np.argsort(-magnitudes(sizes[chosen]), kind="stable")
        chosen = np.sort(chosen[order[:count]])
    return chosen


def fix_signs(components: Array) -> Array:
    """Make each row's largest entry positive; within 1e-6, the first is largest."""
    sizes = np.abs(components)
    leaders = (sizes >= (1 - 1e-6) * sizes.max(axis=1, keepdims=True)).argmax(axis=1)
    signs = np.sign(components[np.arange(len(components)), leaders])
    return components * signs[:, None] + 0.0  # adding zero clears negative zeros
