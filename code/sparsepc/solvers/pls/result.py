"""What sparse PLS returns for one pair."""

from dataclasses import dataclass

from ...core.linalg import Array
from ...core.messages import ending, outline, variables_of


@dataclass(frozen=True, eq=False, repr=False)
class PairResult:
    """Unit weights for two tables, and the value that they reach.

    Attributes
    ----------
    x_weights : ndarray of shape (p,)
        The weights u on the first table, with the largest entry positive.
    y_weights : ndarray of shape (q,)
        The weights v on the second.
    value : float
        The value `u'X'Yv`.
    residual : float
        The sine of the angle between the last two iterates.
    converged : bool
        Whether that met the tolerance.
    n_iter : int
        The steps taken from the best start.

    Examples
    --------
    >>> from sparsepc import sparse_pls
    >>> X = [[1, 3, 4], [0, -3, -4], [-1, 0, 0]]
    >>> Y = [[0, 2], [1, -2], [-1, 0]]
    >>> round(sparse_pls(X, Y, n_nonzero=(2, 1)).value, 9)
    20.0
    """

    x_weights: Array
    y_weights: Array
    value: float
    residual: float
    converged: bool
    n_iter: int

    def __repr__(self) -> str:
        how = ending(self.converged, self.n_iter)
        lines = [
            f"X: {variables_of(self.x_weights)}",
            f"Y: {variables_of(self.y_weights)}",
        ]
        return outline(f"PairResult: u'X'Yv = {self.value:.4g}, {how}", lines)
