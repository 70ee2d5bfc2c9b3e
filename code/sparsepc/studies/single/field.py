"""A climate field, on NumPy alone, so that the site's cells can use one."""

from dataclasses import dataclass

import numpy as np

from ...algorithms.power import Array


@dataclass(frozen=True)
class Field:
    """One row a winter and one column a grid cell, without the cells on land."""

    values: Array
    latitude: Array
    longitude: Array

    @property
    def weighted(self) -> Array:
        """Scale each cell so that its variance counts in proportion to its area."""
        return self.values * np.sqrt(np.cos(np.radians(self.latitude)))

    @property
    def in_nino_box(self) -> np.ndarray:
        """Mark the Niño 3.4 region: 5°S to 5°N, 170°W to 120°W."""
        return (np.abs(self.latitude) < 5) & (np.abs(self.longitude - 215) < 25)
