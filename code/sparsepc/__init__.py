"""Sparse PCA by the power method, the Fantope relaxation and pooling across tasks."""

from importlib.metadata import version

from . import migrations  # noqa: F401  (importing it lets old pickles open)
from .estimators.fantope import FantopePCA
from .estimators.joint import JointSparsePCA
from .estimators.meta import MetaSparsePCA
from .estimators.pls import SparsePLS
from .estimators.power import PowerPCA, SparsePowerPCA
from .evidence.examination import Examination
from .evidence.examine import examine
from .optimum import Optimum, optimal_component
from .resampling import parallel_analysis, stability_selection
from .solvers.fantope.result import FantopeResult
from .solvers.fantope.solve import fantope_admm
from .solvers.loop import Components
from .solvers.messages import ConvergenceWarning, StructureWarning
from .solvers.power import PowerResult, power_method
from .solvers.sparse_pls import PairResult, sparse_pls
from .solvers.sparse_power import sparse_power_method, sparse_power_path
from .tuning import TuningCurve

__version__ = version(__name__)

__all__ = [
    "Components",
    "ConvergenceWarning",
    "Examination",
    "FantopePCA",
    "FantopeResult",
    "JointSparsePCA",
    "MetaSparsePCA",
    "Optimum",
    "PairResult",
    "PowerPCA",
    "PowerResult",
    "SparsePLS",
    "SparsePowerPCA",
    "StructureWarning",
    "TuningCurve",
    "examine",
    "fantope_admm",
    "optimal_component",
    "parallel_analysis",
    "power_method",
    "sparse_pls",
    "sparse_power_method",
    "sparse_power_path",
    "stability_selection",
]
