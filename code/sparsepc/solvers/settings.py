"""What each setting may be, in whichever function or estimator it appears."""

from collections.abc import Callable, Collection
from functools import partial
from numbers import Integral, Real
from typing import Any

import numpy as np

from .messages import shown

RULES = ("best", "one_se", "paired_se")


def _refuse(name: str, allowed: str, value: Any) -> None:
    raise ValueError(f"{name} must be {allowed}, not {shown(value)}.")


def check_count(value: Any, name: str, most: float = np.inf, least: int = 1) -> int:
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not (whole and least <= value <= most):
        span = f"of at least {least}" if most == np.inf else f"from {least} to {most}"
        _refuse(name, f"a whole number {span}", value)
    return int(value)


def check_number(value: Any, name: str, least: float = 0) -> float:
    real = isinstance(value, Real) and not isinstance(value, bool)
    if not (real and least <= value < np.inf):
        _refuse(name, f"a finite number of at least {least}", value)
    return float(value)


def check_choice(value: Any, name: str, options: tuple[Any, ...]) -> None:
    if np.ndim(value) or value not in options:
        _refuse(name, f"one of {options}", value)


def _check_list(values: Any, name: str) -> None:
    listed = isinstance(values, Collection) and not isinstance(values, str)
    if values is not None and not (listed and len(values)):
        _refuse(name, "None or a list with at least one entry", values)


def check_grid_counts(grid: Any, most: float) -> None:
    for size in [] if grid is None else grid:
        check_count(size, "Each count in grid", most)


def _check_share(value: Any, name: str) -> None:
    if not 0 < check_number(value, name) <= 1:
        _refuse(name, "a share above 0 and at most 1, such as 0.95", value)


def _check_seed(value: Any, name: str) -> None:
    if isinstance(value, Real | str):  # NumPy judges generators and the like
        check_count(value, name, least=0)


def _check_switch(value: Any, name: str) -> None:
    if not isinstance(value, Integral | np.bool_ | None):
        _refuse(name, "True or False", value)


def _check_cores(value: Any, name: str) -> None:
    if value is not None and not (isinstance(value, Integral) and value != 0):
        _refuse(name, "None, a count of cores, or -1 for all", value)


_COUNTS = "n_components", "n_starts", "max_iter", "n_subsamples", "n_permutations"
_SWITCHES = "scale", "assume_centered", "by_component", "verbose", "certify"
CHECKS: dict[str, Callable[[Any, str], Any]] = {
    **dict.fromkeys(_COUNTS, check_count),
    **dict.fromkeys(
        (*_SWITCHES, "nonnegative", "rotate", "match_units"), _check_switch
    ),
    "most": check_count,
    "labelled": partial(check_count, least=0),
    **dict.fromkeys(("tol", "max_work", "min_penalty"), check_number),
    "keep": _check_share,
    "objective": partial(check_choice, options=("volume", "projected")),
    "cv": partial(check_count, least=2),
    "rule": partial(check_choice, options=RULES),
    "missing": partial(check_choice, options=("error", "pairwise")),
    "random_state": _check_seed,
    "n_jobs": _check_cores,
    **dict.fromkeys(("grid", "variables"), _check_list),
}


def check_settings(settings: dict[str, Any]) -> None:
    """Check those of a call's arguments that mean the same everywhere."""
    for name, value in settings.items():
        if name in CHECKS:
            CHECKS[name](value, name)


def check_fantope_settings(settings: dict[str, Any]) -> None:
    """Do the same where `tol` may also be "auto"."""
    if isinstance(tol := settings.get("tol"), str):
        if tol != "auto":
            _refuse("tol", 'a number or "auto"', tol)
        settings = settings | {"tol": 0}
    check_settings(settings)
