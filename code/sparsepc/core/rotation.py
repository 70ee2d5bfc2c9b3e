"""Varimax: the basis of a subspace whose vectors each lean on few variables."""

from itertools import combinations

import numpy as np

from .linalg import Array

MOST_SWEEPS = 200


def varimax(V: Array, tol: float = 1e-10) -> Array:
    """Rotate the rows of V, two at a time, to spread their squares most unevenly."""
    V = V.copy()
    p = V.shape[1]
    for _ in range(MOST_SWEEPS):
        widest = 0.0
        for i, j in combinations(range(len(V)), 2):
            z = V[i] + 1j * V[j]
            squares = z * z
            moment = squares @ squares - squares.sum() ** 2 / p
            if abs(moment) > 1e-12 * np.vdot(squares, squares).real:  # else a tie
                angle = float(np.angle(moment)) / 4
                z *= np.exp(-1j * angle)
                V[i] = z.real
                V[j] = z.imag
                widest = max(widest, abs(angle))
        if widest <= tol:
            break
    return V
