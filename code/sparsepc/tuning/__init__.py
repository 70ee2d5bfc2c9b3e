"""Choosing the sparsity, the penalty and the number of components from the data."""

from .curve import TuningCurve as TuningCurve  # stored pickles look for it here
