"""Small dense linear algebra."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack
from scipy.sparse import issparse

Array = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

EPS = float(np.finfo(float).eps)
COARSE = 1e-6  # if round-off ends a solve with less accuracy than this, we say so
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
        length = np.linalg.norm(v)
        if length > 1e-10:
            basis[j] = v / length
    return basis


def cutoff(values: Array, count: int) -> Array:
    """Return the count-th largest entry of each row, as a column."""
    return np.partition(values, -count)[..., -count, None]
