"""Read a table and examine it once, keeping every warning."""

import os
import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Memory

from sparsepc import Examination, JointSparsePCA, examine
from sparsepc.evidence.examine import QUICK_WORK
from sparsepc.evidence.skew import transformed

from .classes import Classes, candidates, most_telling
from .differences import Difference, differences
from .folder import STAGE
from .names import distinct
from .options import OWN_SCALE_ROWS, SCALES, Options
from .reading.doubts import typed
from .reading.table import Table, read_table
from .text import LONGEST_NAME, escaped
from .wording import warnings_to_show

PARALLEL_CELLS = 20_000  # a smaller table does not repay the time to start workers


@dataclass(frozen=True)
class Analysis:
    options: Options
    table: Table
    scale: bool | str
    found: Examination
    warnings: list[str]
    values: pd.DataFrame  # the columns of the fit, after any transform
    scores: pd.DataFrame
    classes: Classes | None
    differences: list[Difference]

    def only_in(self, component: str) -> pd.Series:
        """Return, by variable, the task that alone shows it to be of this component."""
        only_in = self.found.only_in
        if only_in is None or component not in only_in:
            return pd.Series()
        return only_in[component]

    @cached_property
    def local(self) -> dict[str, str]:
        """Return the task of each component that is wholly of one task."""
        local = {}
        for name, length in self.found.members.groupby("component").size().items():
            tasks = self.only_in(name)
            if len(tasks) == length and tasks.nunique() == 1:
                local[name] = tasks.iloc[0]
        return local

    @property
    def cautions(self) -> list[str]:
        """Only a saved report goes on past a doubt, so that it still renders."""
        guess = "The likeliest reading was used, as by"
        doubts = [f"{d} {guess} {typed(**d.settings)}." for d in self.table.doubts]
        return [*doubts, *self.table.cautions]

    @property
    def labels(self) -> pd.DataFrame:
        """The columns that go beside the scores, for every row of the file."""
        labels = self.table.labels
        if self.classes is None or self.classes.name in labels:
            return labels
        return labels.join(self.table.classes[self.classes.name])

    @cached_property
    def short(self) -> dict[str, str]:
        """What the prose calls each column, task and class."""
        names = list(self.table.X.columns)
        if self.table.tasks is not None:
            names += list(self.table.tasks.unique())
        if self.classes is not None:
            names += list(self.classes.values.cat.categories)
        return distinct(names, LONGEST_NAME)

    def named(self, name: str) -> str:
        """Return one of those as Markdown."""
        return f"“{escaped(self.short[name])}”"


def _scale(options: Options, table: Table) -> bool | str:
    """Unless told otherwise, standardise: within each task, if all are large enough."""
    if options.scale:
        return SCALES[options.scale]
    if table.tasks is None:
        return True
    fewest_rows = table.tasks.value_counts().min()
    return "task" if fewest_rows >= OWN_SCALE_ROWS else True


def _shuffled(table: Table, seed: int) -> Table:
    X = table.X.sample(frac=1, random_state=np.random.default_rng(seed))
    tasks = None if table.tasks is None else table.tasks[X.index]
    groups = None if table.groups is None else table.groups[X.index]
    return replace(table, X=X, tasks=tasks, groups=groups)


def _scores_of_values(
    values: pd.DataFrame, tasks: pd.Series | None, model: JointSparsePCA
) -> pd.DataFrame:
    """In a table sorted by class, taking out the drift takes out the classes too."""
    by_task = values.groupby(pd.Series(0, values.index) if tasks is None else tasks)
    centred = values - by_task.transform("mean")
    scaled = centred / centred.std() if model.scale else centred
    return scaled.fillna(0) @ model.loadings_


def _analyse(options: Options, table: Table | None, verbose: bool) -> Analysis:
    table = table or read_table(options)
    if options.shuffle:
        table = _shuffled(table, options.seed)
    scale = _scale(options, table)
    labels = candidates(table, options)
    n_components = "auto" if options.components is None else options.components
    n_nonzero = "auto" if options.variables is None else options.variables
    max_work = QUICK_WORK if options.max_work is None else options.max_work
    n_jobs = -1 if table.X.size > PARALLEL_CELLS else None
    with warnings.catch_warnings(record=True, action="always") as caught:
        found = examine(
            table.X,
            n_components,
            n_nonzero,
            tasks=table.tasks,
            groups=table.groups,
            transform=options.transform,
            scale=scale,
            max_work=max_work,
            random_state=options.seed,
            n_jobs=n_jobs,
            verbose=verbose,
        )
    shown = warnings_to_show(record.message for record in caught)
    used, components = found.sparse.loadings_.axes
    scores = pd.DataFrame(found.scores, table.X.index, components)
    analysed = transformed(table.X[used].to_numpy(float), options.transform, used)
    values = pd.DataFrame(analysed, table.X.index, used)
    to_compare = scores
    if found.fitted_to == "innovations":
        to_compare = _scores_of_values(values, table.tasks, found.sparse)
    classes = most_telling(labels, to_compare, table.groups)
    odd = []
    if table.tasks is not None:
        odd = differences(table.X[used], table.tasks, table.groups)
    return Analysis(options, table, scale, found, shown, values, scores, classes, odd)


def analyse(
    options: Options, table: Table | None = None, verbose: bool = False
) -> Analysis:
    """Under the command, analyse once and let the HTML and the PDF share the result.

    The `table` is what `read_table` gives for these options, if that is known already.
    """
    stage = os.environ.get(STAGE)
    cache = Path(stage, ".cache") if stage else None
    memory = Memory(cache, verbose=0)
    cached = memory.cache(_analyse, ignore=["table", "verbose"])
    return cached(options, table, verbose)
