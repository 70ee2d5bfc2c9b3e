"""Sparse PCA by the power method, the Fantope relaxation and pooling across tasks.

Each name is loaded on first use, so that `sparsepc.algorithms` needs only NumPy.
"""

from importlib import import_module, metadata
from typing import TYPE_CHECKING, Any

from . import migrations

if TYPE_CHECKING:  # editors, and the studies' hashes, follow these
    from .core.messages import ConvergenceWarning as ConvergenceWarning
    from .core.messages import StructureWarning as StructureWarning
    from .estimators.fantope import FantopePCA as FantopePCA
    from .estimators.joint import JointSparsePCA as JointSparsePCA
    from .estimators.meta import MetaSparsePCA as MetaSparsePCA
    from .estimators.pls import SparsePLS as SparsePLS
    from .estimators.power import PowerPCA as PowerPCA
    from .estimators.power import SparsePowerPCA as SparsePowerPCA
    from .evidence.examination import Examination as Examination
    from .evidence.examine import examine as examine
    from .evidence.rank import parallel_analysis as parallel_analysis
    from .evidence.stability import stability_selection as stability_selection
    from .solvers.fantope.result import FantopeResult as FantopeResult
    from .solvers.fantope.solve import fantope_admm as fantope_admm
    from .solvers.optimum.result import Optimum as Optimum
    from .solvers.optimum.solve import optimal_component as optimal_component
    from .solvers.pls.result import PairResult as PairResult
    from .solvers.pls.solve import sparse_pls as sparse_pls
    from .solvers.power.result import Components as Components
    from .solvers.power.result import PowerResult as PowerResult
    from .solvers.power.solve import power_method as power_method
    from .solvers.sparse.solve import sparse_power_method as sparse_power_method
    from .solvers.sparse.solve import sparse_power_path as sparse_power_path
    from .tuning.curve import TuningCurve as TuningCurve

_HOMES = {
    "Components": "solvers.power.result",
    "ConvergenceWarning": "core.messages",
    "Examination": "evidence.examination",
    "FantopePCA": "estimators.fantope",
    "FantopeResult": "solvers.fantope.result",
    "JointSparsePCA": "estimators.joint",
    "MetaSparsePCA": "estimators.meta",
    "Optimum": "solvers.optimum.result",
    "PairResult": "solvers.pls.result",
    "PowerPCA": "estimators.power",
    "PowerResult": "solvers.power.result",
    "SparsePLS": "estimators.pls",
    "SparsePowerPCA": "estimators.power",
    "StructureWarning": "core.messages",
    "TuningCurve": "tuning.curve",
    "examine": "evidence.examine",
    "fantope_admm": "solvers.fantope.solve",
    "optimal_component": "solvers.optimum.solve",
    "parallel_analysis": "evidence.rank",
    "power_method": "solvers.power.solve",
    "sparse_pls": "solvers.pls.solve",
    "sparse_power_method": "solvers.sparse.solve",
    "sparse_power_path": "solvers.sparse.solve",
    "stability_selection": "evidence.stability",
}
__all__ = list(_HOMES)

migrations.register_old_modules()


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return metadata.version(__name__)
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return sorted([*globals(), *_HOMES])
