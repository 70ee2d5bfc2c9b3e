"""What each kind of setting may be. Every entry point calls these for its own."""

from collections.abc import Collection
from numbers import Integral, Real
from typing import Any, NoReturn

import numpy as np

from .messages import InputError, shown

RULES = ("best", "one_se", "paired_se")


def refuse(name: str, allowed: str, value: Any) -> NoReturn:
    message = f"{name} must be {allowed}, not {shown(value)}."
    raise InputError(message, "setting", name=name, allowed=allowed, value=value)


def check_count(value: Any, name: str, most: float = np.inf, least: int = 1) -> int:
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not (whole and least <= value <= most):
        span = f"of at least {least}" if most == np.inf else f"from {least} to {most}"
        refuse(name, f"a whole number {span}", value)
    return int(value)


def check_components(k: Any, p: float) -> None:
    """Refuse more components than columns, in words that scikit-learn expects."""
    if check_count(k, "n_components") > p:
        raise InputError(
            f"With n_features = {p}, n_components must be a whole number from 1 to "
            f"{p}, not {k}.",
            "too_many_components",
            n_components=k,
            n_features=p,
        )


def check_number(value: Any, name: str, least: float = 0) -> float:
    real = isinstance(value, Real) and not isinstance(value, bool)
    if not (real and least <= value < np.inf):
        refuse(name, f"a finite number of at least {least}", value)
    return float(value)


def check_share(value: Any, name: str) -> None:
    if not 0 < check_number(value, name) <= 1:
        refuse(name, "a share above 0 and at most 1, such as 0.95", value)


def check_choice(value: Any, name: str, options: tuple[Any, ...]) -> None:
    if np.ndim(value) or value not in options:
        refuse(name, f"one of {options}", value)


def check_switch(value: Any, name: str) -> None:
    if not isinstance(value, Integral | np.bool_ | None):
        refuse(name, "True or False", value)


def check_list(values: Any, name: str) -> None:
    listed = isinstance(values, Collection) and not isinstance(values, str)
    if values is not None and not (listed and len(values)):
        refuse(name, "None or a list with at least one entry", values)


def check_grid_counts(grid: Any, most: float) -> None:
    for size in [] if grid is None else grid:
        check_count(size, "Each count in grid", most)


def check_stopping(tol: Any, max_iter: Any) -> None:
    check_number(tol, "tol")
    check_count(max_iter, "max_iter")


def check_missing(missing: Any) -> None:
    check_choice(missing, "missing", ("error", "pairwise"))


def check_rule(rule: Any) -> None:
    check_choice(rule, "rule", RULES)


def check_seed(random_state: Any) -> None:
    if isinstance(random_state, Real | str):  # NumPy judges generators and the like
        check_count(random_state, "random_state", least=0)


def check_workers(n_jobs: Any, verbose: Any) -> None:
    if n_jobs is not None and not (isinstance(n_jobs, Integral) and n_jobs != 0):
        refuse("n_jobs", "None, a count of cores, or -1 for all", n_jobs)
    check_switch(verbose, "verbose")
