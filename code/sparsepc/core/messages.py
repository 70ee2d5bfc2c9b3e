"""The package's warnings, and how its messages quote things."""

import inspect
import warnings
from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Any

import numpy as np

INNER = ("sparsepc.", "sklearn.")  # scikit-learn wraps some of our methods
MOST_LINES = 12
ONE_SCALE = "Round-off allows no better: put the variables on one scale."


class Coded(Exception):
    """A message for people, with a `code` and `fields` for programs that reword it."""

    def __init__(self, message: str = "", code: str = "", **fields: Any) -> None:
        super().__init__(message)
        self.code = code
        self.fields = fields


class CodedWarning(Coded, UserWarning):
    """Any warning of this package."""


class InputError(Coded, ValueError):
    """A refusal that a program can reword."""


class ConvergenceWarning(CodedWarning):
    """A solver stopped before it reached the accuracy asked for.

    The message gives the accuracy reached, and says whether the steps ran out or
    round-off stood in the way. This is not scikit-learn's class of the same name, so
    filter it separately.

    Attributes
    ----------
    code : str
        The kind of warning, such as "unconverged" or "unproved".
    fields : dict
        The values that its message quotes, by name.

    Examples
    --------
    >>> import warnings
    >>> from sparsepc import ConvergenceWarning, power_method
    >>> with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
    ...     power_method([[2, 0], [0, 1]], start=[1, 1], max_iter=2).converged
    False
    """


class StructureWarning(CodedWarning):
    """The answer is valid, but part of it is arbitrary or may be noise.

    Attributes
    ----------
    code : str
        The kind of warning, such as "no_variance_left" or "diagonal".
    fields : dict
        The values that its message quotes, by name.

    Examples
    --------
    >>> import warnings
    >>> from sparsepc import power_method
    >>> with warnings.catch_warnings(record=True, action="always") as caught:
    ...     fit = power_method([[1, 1], [2, 2]], 2)
    >>> warning = caught[0].message
    >>> print(warning)
    No variance is left after 1 component(s), so the last 1 are arbitrary.
    >>> warning.code, warning.fields
    ('no_variance_left', {'rank': 1, 'n_components': 2})
    """


def warn(
    message: str,
    category: type[CodedWarning] = CodedWarning,
    *,
    code: str,
    **fields: Any,
) -> None:
    issue(category(message, code, **fields))


def issue(warning: Warning) -> None:
    """Warn at the first line outside this package, however deep the call."""
    frame = inspect.currentframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").startswith(INNER):
        frame = frame.f_back
        level += 1
    warnings.warn(warning, stacklevel=level)


def any_rank() -> AbstractContextManager[Any]:
    """Hush a solve whose rank is not the user's concern, such as that of a shuffle."""
    return warnings.catch_warnings(action="ignore", category=StructureWarning)


def warn_unconverged(
    what: str, steps: int, reached: float, asked: float, round_off: bool = False
) -> None:
    advice = ONE_SCALE if round_off else "Raise max_iter or tol."
    warn(
        f"{what} is {reached:.2e} after {steps} iterations, but {asked:.2e} was "
        f"asked for. {advice}",
        ConvergenceWarning,
        code="unconverged",
        steps=steps,
        reached=reached,
        asked=asked,
        round_off=round_off,
    )


def shown(value: Any) -> str:
    """Quote a value as it would be typed, without NumPy's type names."""
    return repr(value.item() if isinstance(value, np.generic) else value)


def listing(items: Any, quote: Any = shown) -> str:
    """Quote the first few items."""
    rest = f" and {len(items) - 8} more" if len(items) > 8 else ""
    return ", ".join(map(quote, items[:8])) + rest


def plot_labels(labels: Iterable[Any]) -> list[str]:
    """Stop Matplotlib from reading a name with dollar signs as a formula."""
    return [str(label).replace("$", r"\$") for label in labels]


def outline(heading: str, lines: Iterable[str]) -> str:
    """Return what `print` shows of a result: a heading and its first few lines."""
    lines = list(lines)
    if len(lines) > MOST_LINES:
        lines[MOST_LINES:] = [f"and {len(lines) - MOST_LINES} more"]
    return "\n  ".join([heading, *lines])


def variables_of(v: Any) -> str:
    """Say how many variables a vector uses, and the positions of the first few."""
    used = np.flatnonzero(v)
    if len(used) == len(v):
        return f"all {len(v):,} variables"
    return f"{len(used):,} of {len(v):,} variables, at {listing(used)}"


def ending(converged: bool, steps: int) -> str:
    state = "converged in" if converged else "not converged after"
    return f"{state} {steps:,} step(s)"
