"""The best sparse component found, with its bound."""

from dataclasses import dataclass

from ...core.linalg import Array, Indices
from ...core.messages import outline, variables_of


@dataclass(frozen=True, eq=False, repr=False)
class Optimum:
    """The best sparse component found, and a proved bound on every other.

    Attributes
    ----------
    components : ndarray of shape (1, p)
        The unit loading v, with its largest entry positive.
    support : ndarray
        The sorted positions of its non-zeros.
    value : float
        Its variance, `v'Sv`.
    bound : float
        A variance that no unit vector with as few non-zeros exceeds. It allows for
        round-off, so it stays a little above `value` even after a proof.
    optimal : bool
        Whether `bound` is within one part in a million of `value`.
    n_nodes : int
        The nodes of all the trees that were searched.

    Examples
    --------
    >>> from sparsepc import optimal_component
    >>> best = optimal_component([[2, 1, 0], [1, 2, 0], [0, 0, 2.5]], 2)
    >>> round(best.value, 6), round(best.bound, 6), best.optimal
    (3.0, 3.0, True)
    """

    components: Array
    support: Indices
    value: float
    bound: float
    optimal: bool
    n_nodes: int

    def __repr__(self) -> str:
        state = "proved best" if self.optimal else "not proved best"
        lines = [
            f"variance {self.value:.7g}, and none can exceed {self.bound:.7g}",
            f"on {variables_of(self.components[0])}",
        ]
        return outline(f"Optimum: {state}, after {self.n_nodes:,} node(s)", lines)
