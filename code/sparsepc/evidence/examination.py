"""The record that `examine` returns."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from .. import migrations
from ..core.linalg import Array
from ..core.messages import listing, outline
from ..estimators.joint import JointSparsePCA
from ..estimators.power import PowerPCA, SparsePowerPCA


@dataclass(frozen=True, eq=False, repr=False)
class Examination:
    """What `examine` found. With tasks, all of it concerns variation within them.

    Attributes
    ----------
    verdict : str
        "found" if a component has confirmed variables, "nothing" if `p_value` is above
        0.05, and otherwise "unconfirmed".
    p_value : float
        Of "the columns are independent", by a permutation test. The least is 0.005,
        or 0.01 with groups.
    dependence : str
        What the evidence allowed for among the rows: "none", "order" or "groups".
    members : DataFrame
        A row for each `component` and `variable` that it lists, with the `weight`, the
        `correlation` with the score and its 95% interval from `low` to `high`, the
        `stability`, and a `p_value` that allows for the search and for all the others.
        A variable is `confirmed` if that is at most 0.05: it is then related to other
        columns, which need not make it the best of them, or a cause. One that is in
        `only_in` is not confirmed.
    fitted_to : str
        "values", or "innovations" if drift in time hid the pattern. The fits and the
        scores then describe what each row adds to its columns' trends and past, so the
        first few rows may have no score.
    sparse : JointSparsePCA
        The fit, without any total. Its own methods know nothing of tasks or of
        `transform`, so take `scores` from here.
    classical : PowerPCA
        As many classical components.
    scores : ndarray of shape (n, k)
        Each row's sparse scores; NaN if it lacks nearly all of a component's weight.
    partial : ndarray of shape (n, k)
        Whether the row lacks any of the component's variables.
    influence : ndarray of shape (n, k)
        Each row's share of each score's sum of squares.
    dominant : DataFrame
        By row label, those that held over a fifth of a score's sum of squares, beyond
        chance: that `share`, and whether the row was then `set_aside` from the fit.
    copies : Index
        The labels of rows that repeat earlier ones exactly, and so count once.
    sums : DataFrame
        Each `total` of other columns, which was left out, with its `parts`. Where the
        total is None, the parts have a fixed sum, and cannot confirm one another.
    skewed : DataFrame
        By column, any `skewness` beyond 2, and the `transform` that is its `remedy`.
    correlations : DataFrame of shape (p, k)
        Each variable's correlation with each score, in the rows that have both.
    spectrum : DataFrame
        The leading classical components' `share` of the variance of the columns'
        normal scores. The first of shuffled columns passes `chance` one time in twenty.
    n_above_chance : int
        How many of those shares are above chance. Only ten are tried, unless more
        components are asked for; `parallel_analysis` counts without that limit.
    held_out : DataFrame
        By `method` and `fold`, the `projected` and `predicted` shares of held-out
        variance: "sparse", "classical", and "random" supports of the same sizes,
        each with the weights that add most variance to the earlier ones'.
    stability : DataFrame of shape (p, k)
        The share of 50 random halves in which each component uses each variable.
    resampled : str
        What the folds and halves divide: "groups" if given, else "tasks" if there are
        at least 8, else "runs" of neighbouring rows if there is an order, else "rows".
    best : SparsePowerPCA
        The best single component as short as the first, with `value_` and `bound_`.
    first_variance : float
        The first sparse component's variance, to set beside those.
    agreement : DataFrame or None
        With tasks, the table of `MetaSparsePCA.task_report`, on this fit's variables.
    by_task : DataFrame of shape (m, k) or None
        With tasks, how strongly each shows each component: the mean correlation, by
        ranks, among its variables there, signed and weighted as in the component.
        It is near 0 where the pattern is absent, and NaN where it cannot be measured.
        With groups it is that within them or between them, whichever is surer.
    weak_in : DataFrame of shape (m, k) or None
        Whether that is, beyond chance, less than half of the leading task's.
    only_in : Series or None
        By component and variable, the task that alone shows the variable to go with
        the rest of its list, where there is such a task.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from sparsepc import examine
    >>> found = examine(load_wine(as_frame=True).data, 1, 3)
    >>> found.members[["variable", "low", "high", "confirmed"]].round(1)
                           variable  low  high  confirmed
    0                    flavanoids  0.9   1.0       True
    1                 total_phenols  0.9   0.9       True
    2  od280/od315_of_diluted_wines  0.9   0.9       True
    """

    verdict: str
    p_value: float
    dependence: str
    members: pd.DataFrame
    fitted_to: str
    sparse: JointSparsePCA
    classical: PowerPCA
    scores: Array
    partial: Array
    influence: Array
    dominant: pd.DataFrame
    copies: pd.Index
    sums: pd.DataFrame
    skewed: pd.DataFrame
    correlations: pd.DataFrame
    spectrum: pd.DataFrame
    n_above_chance: int
    held_out: pd.DataFrame
    stability: pd.DataFrame
    resampled: str
    best: SparsePowerPCA
    first_variance: float
    agreement: pd.DataFrame | None
    by_task: pd.DataFrame | None
    weak_in: pd.DataFrame | None
    only_in: pd.Series | None

    def __repr__(self) -> str:
        n = len(self.scores)
        p = len(self.correlations)
        heading = (
            f"Examination of {n:,} rows and {p:,} columns: verdict={self.verdict!r}, "
            f"p_value={self.p_value:.3g}"
        )
        lines = []
        for name, members in self.members.groupby("component", sort=False):
            confirmed = members.variable[members.confirmed].tolist()
            line = f"{name}: {len(members)} listed"
            if members.p_value.notna().any():  # an old pickle has tested none
                line += f", {len(confirmed)} confirmed"
            if confirmed:
                line += f": {listing(confirmed)}"
            if self.only_in is not None and name in self.only_in:
                local = self.only_in[name]
                line += f"; {len(local)} only in task {listing(local.unique())}"
            lines.append(line)
        return outline(heading, lines)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(migrations.upgraded(self, state))
