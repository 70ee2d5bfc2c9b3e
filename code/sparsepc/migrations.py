"""The one place that opens what earlier releases pickled.

Format 1 is that of commit 92768f2, and format 2 that of commit 36c0f5d. The package
loads this module first, so it imports the rest only when a pickle is opened.
"""

import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np

State = dict[str, Any]

# Each module that is gone, where its classes are now, and which ones pickles seek.
# `solvers.power` and `tuning` are now folders, so they hand theirs on by an import.
MOVED = {
    "borrowing": ("tasks.borrowing", ["Pool"]),
    "examination": ("evidence.examination", ["Examination"]),
    "optimum": ("solvers.optimum.result", ["Optimum"]),
    "solvers.covariance": ("core.covariance", ["MatrixCovariance"]),
    "solvers.loop": ("solvers.power.result", ["Components"]),
    "solvers.messages": ("core.messages", ["ConvergenceWarning", "StructureWarning"]),
    "solvers.operator": ("core.operator", ["Operator"]),
    "solvers.sparse_pls": ("solvers.pls.result", ["PairResult"]),
    "solvers.survey": ("core.survey", ["Survey"]),
}


def register_old_modules() -> None:
    for old, (home, names) in MOVED.items():
        module = ModuleType(f"{__package__}.{old}")
        vars(module)["__getattr__"] = partial(_find, home, names)
        sys.modules[module.__name__] = module


def _find(home: str, names: list[str], name: str) -> type:
    if name not in names:
        raise AttributeError(name)
    return getattr(import_module(f".{home}", __package__), name)


def upgraded(item: object, state: State) -> State:
    """Return an object's pickled state, with all that today's class expects."""
    for kind in type(item).__mro__:
        if kind.__name__ in UPGRADES and kind.__module__.startswith(f"{__package__}."):
            state = UPGRADES[kind.__name__](state)
    return state


def _fitted_loadings(state: State) -> State:
    """Format 1 lacks three measures, and formats 1 and 2 the columns' limits."""
    from .sample.scores import UNLIMITED

    if "components_" not in state:
        return state
    k = len(state["components_"])
    later = {
        "_limits": UNLIMITED,
        "predicted_variance_ratio_": np.full(k, np.nan),
        "adjusted_variance_ratio_": np.full(k, np.nan),
        "score_correlations_": np.full((k, k), np.nan),
    }
    return later | state


def _sparse_power_pca(state: State) -> State:
    """A fit of format 1 was not certified."""
    if "components_" not in state:
        return state
    return {"value_": None, "bound_": None, "optimal_": None} | state


def _joint_sparse_pca(state: State) -> State:
    """A fit of format 2 omitted nothing for brevity."""
    if "components_" not in state:
        return state
    return {"n_omitted_": np.zeros(len(state["components_"]), np.intp)} | state


def _fantope_model(state: State) -> State:
    """Format 1 lacks three settings, and a record of how the solve ended."""
    from .tuning.subspace import solution_rank

    later: State = {"n_variables": None, "min_penalty": 0.0, "rotate": False}
    if "components_" in state and "ending_" not in state:
        later["ending_"] = "unrecorded"
        later["rank_"] = solution_rank(state["_block"])
        later["doubtful_"] = []
    return later | state


def _meta_sparse_pca(state: State) -> State:
    """Formats 1 and 2 pooled tasks as they were. Format 1 had one scale and no pool."""
    later: State = {"match_units": False}
    if "components_" in state:
        shape = state["task_means_"].shape
        later["task_scales_"] = np.broadcast_to(state["scale_"], shape)
        later["_needs_tasks"] = False
        later["_pool"] = None
    return later | state


def _sparse_pls(state: State) -> State:
    """Format 2 recorded only whether there were groups, so they must be passed."""
    groups = np.empty(0, np.intp) if state.get("_grouped") else None
    return {"_groups": groups} | state


def _iterate(state: State) -> State:
    """Format 1 calls the sparse iterate Y."""
    return {"L" if name == "Y" else name: value for name, value in state.items()}


def _fantope_result(state: State) -> State:
    """Formats 1 and 2 kept the workings as four fields."""
    from .solvers.fantope.result import Workings

    if "workings" in state:
        return state
    parts = [
        state.pop(name) for name in ("_covariance", "_inside", "_kept", "_progress")
    ]
    return state | {"workings": Workings(*parts)}


def _operator(state: State) -> State:
    """Format 2 counted the passes in a list. It is in a detached Fantope result."""
    from .core.operator import PassCounter

    if "shift" in state:
        return state
    return state | {"passes": PassCounter(), "shift": 0.0}


def _examination(state: State) -> State:
    """Format 2 keeps its `verdict` and `z`. What needs the table is NaN, or empty."""
    import pandas as pd

    from .evidence.influence import influence

    state = {"by_task": None, "weak_in": None, "only_in": None} | state
    if "members" in state:
        return state
    return state | {
        "p_value": np.nan,
        "dependence": "none",
        "members": _members(state),
        "fitted_to": "values",
        "partial": np.isnan(state["scores"]),
        "influence": influence(state["scores"]),
        "dominant": pd.DataFrame(columns=["share", "set_aside"]),
        "copies": pd.Index([]),
        "sums": pd.DataFrame(columns=["total", "parts"]),
        "skewed": pd.DataFrame(columns=["skewness", "remedy"]),
    }


def _members(state: State) -> Any:
    members = state["sparse"].summary()[["weight"]].reset_index()
    listed = list(zip(members.variable, members.component, strict=True))
    return members.assign(
        correlation=[state["correlations"].at[place] for place in listed],
        low=np.nan,
        high=np.nan,
        stability=[state["stability"].at[place] for place in listed],
        p_value=np.nan,
        confirmed=False,
    )


UPGRADES: dict[str, Callable[[State], State]] = {
    "Examination": _examination,
    "FantopeModel": _fantope_model,
    "FantopeResult": _fantope_result,
    "FittedLoadings": _fitted_loadings,
    "Iterate": _iterate,
    "JointSparsePCA": _joint_sparse_pca,
    "MetaSparsePCA": _meta_sparse_pca,
    "Operator": _operator,
    "SparsePLS": _sparse_pls,
    "SparsePowerPCA": _sparse_power_pca,
}
