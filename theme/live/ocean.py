"""Stands in for sparsepc/studies/single/climate.py, which reads its file with SciPy.

The build saves what that module returns, and the browser loads it here.
"""

from pathlib import Path

import numpy as np

from sparsepc.studies.single.field import Field


def sea_temperature() -> Field:
    return Field(**np.load(Path(__file__).with_name("ocean.npz")))
