"""Checks for the exercises in which the reader writes an algorithm, on NumPy alone.

Each tries the reader's function on problems that each add one difficulty, and prints
the first thing that goes wrong.

>>> from sparsepc.exercises import check_power
>>> check_power(lambda A, v: 2 * v / (v @ v) ** 0.5)
Not yet. The result has length 2, and should have length 1.
"""

from .admm import check_admm
from .power import check_power
from .sparse_power import check_sparse_power

__all__ = ["check_admm", "check_power", "check_sparse_power"]
