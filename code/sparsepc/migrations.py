"""Opens an `Examination` of format 2, whose class has since moved and grown."""

import sys
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd

from .evidence.examination import Examination
from .evidence.influence import influence


class _ExaminationOfFormat2:
    """It keeps its `verdict` and `z`. What needs the table is NaN, or empty."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        vars(self).update(
            p_value=np.nan,
            dependence="none",
            members=_members(state),
            fitted_to="values",
            partial=np.isnan(state["scores"]),
            influence=influence(state["scores"]),
            dominant=pd.DataFrame(columns=["share", "set_aside"]),
            copies=pd.Index([]),
            sums=pd.DataFrame(columns=["total", "parts"]),
            skewed=pd.DataFrame(columns=["skewness", "remedy"]),
        )
        self.__class__ = Examination  # type: ignore[assignment]


def _members(state: dict[str, Any]) -> pd.DataFrame:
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


_old_module = ModuleType("sparsepc.examination")
vars(_old_module)["Examination"] = _ExaminationOfFormat2
sys.modules[_old_module.__name__] = _old_module
