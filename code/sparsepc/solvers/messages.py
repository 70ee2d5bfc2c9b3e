"""The package's warnings, and how its messages quote things."""

import inspect
import warnings
from contextlib import AbstractContextManager
from typing import Any

import numpy as np

INNER = ("sparsepc.", "sklearn.")  # scikit-learn wraps some of our methods
ONE_SCALE = "Round-off allows no better: put the variables on one scale."


class ConvergenceWarning(UserWarning):
    """A solver stopped before it reached the accuracy asked for.

    The message gives the accuracy reached, and says whether the steps ran out or
    round-off stood in the way. This is not scikit-learn's class of the same name, so
    filter it separately.

    Examples
    --------
    >>> import warnings
    >>> from sparsepc import ConvergenceWarning, power_method
    >>> with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
    ...     power_method([[2, 0], [0, 1]], start=[1, 1], max_iter=2).converged
    False
    """


class StructureWarning(UserWarning):
    """The answer is valid, but part of it is arbitrary or may be noise.

    Examples
    --------
    >>> import warnings
    >>> from sparsepc import power_method
    >>> with warnings.catch_warnings(record=True, action="always") as caught:
    ...     fit = power_method([[1, 1], [2, 2]], 2)
    >>> print(caught[0].category.__name__, caught[0].message, sep="\\n")
    StructureWarning
    No variance is left after 1 component(s), so the last 1 are arbitrary.
    """


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn at the first line outside this package, however deep the call."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith(INNER):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def any_rank() -> AbstractContextManager[Any]:
    """Hush a solve whose rank is not the user's concern, such as that of a shuffle."""
    return warnings.catch_warnings(action="ignore", category=StructureWarning)


def warn_unconverged(
    what: str, steps: int, reached: float, asked: float, round_off: bool = False
) -> None:
    warn(
        f"{what} is {reached:.2e} after {steps} iterations, but {asked:.2e} was "
        f"asked for. {ONE_SCALE if round_off else 'Raise max_iter or tol.'}",
        ConvergenceWarning,
    )


def shown(value: Any) -> str:
    """Quote a value as it would be typed, without NumPy's type names."""
    return repr(value.item() if isinstance(value, np.generic) else value)


def listing(items: Any, quote: Any = shown) -> str:
    """Quote the first few items."""
    rest = f" and {len(items) - 8} more" if len(items) > 8 else ""
    return ", ".join(map(quote, items[:8])) + rest
