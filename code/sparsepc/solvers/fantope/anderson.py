"""Anderson's extrapolation of a slowly converging fixed-point map."""

import numpy as np

from ...core.linalg import Array

MEMORY = 10  # the past moves that are combined
RIDGE = 1e-5  # keeps the combination finite when past moves are nearly parallel
SETBACK = 1.5  # a guess is withdrawn if the residual grows by more than this


class Anderson:
    """Given x and g(x), proposes the mixture of past images with least residual."""

    def __init__(self, size: int) -> None:
        # Single precision is enough for differences, and halves the traffic.
        self.changes, self.moves = np.empty((2, MEMORY, size), np.float32)
        self.overlaps = np.zeros((MEMORY, MEMORY))
        self.forget()

    def forget(self) -> None:
        self.count = 0
        self.last: tuple[Array, Array, float] | None = None

    def __call__(self, x: Array, image: Array) -> Array:
        residual = (image - x).ravel()
        size = float(np.linalg.norm(residual))
        last = self.last
        self.last = image, residual, size
        if last is None:
            return image
        old_image, old_residual, old_size = last
        if self.count and size > SETBACK * old_size:
            self.forget()
            return old_image
        change = residual - old_residual
        length = np.linalg.norm(change)
        if length <= RIDGE * size:
            return image  # a steady drift, whose change is mere round-off
        row = self.count % MEMORY
        self.count += 1
        used = min(self.count, MEMORY)
        self.changes[row] = change / length
        self.moves[row] = (image - old_image).ravel() / length
        changes = self.changes[:used]
        overlaps = self.overlaps[:used, :used]
        overlaps[row] = overlaps[:, row] = changes @ changes[row]
        aim = changes @ residual.astype(np.float32)
        mixture = np.linalg.solve(overlaps + RIDGE * np.eye(used), aim)
        jump = (mixture.astype(np.float32) @ self.moves[:used]).reshape(image.shape)
        return np.asarray(image - (jump + jump.T) / 2)  # rounding must not skew W
