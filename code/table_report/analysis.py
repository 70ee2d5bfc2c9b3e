"""Read a table and examine it once, keeping every warning."""

import os
import warnings
from dataclasses import dataclass
from pathlib import Path

from joblib import Memory

from sparsepc import Examination, examine
from sparsepc.evidence.examine import QUICK_WORK

from .folder import STAGE
from .options import OWN_SCALE_ROWS, SCALES, Options
from .reading.table import Table, read_table
from .wording import warnings_to_show

PARALLEL_CELLS = 20_000  # a smaller table does not repay the time to start workers


@dataclass(frozen=True)
class Analysis:
    options: Options
    table: Table
    scale: bool | str
    found: Examination
    warnings: list[str]


def _scale(options: Options, table: Table) -> bool | str:
    """Unless told otherwise, standardise: within each task, if all are large enough."""
    if options.scale:
        return SCALES[options.scale]
    if table.tasks is None:
        return True
    fewest_rows = table.tasks.value_counts().min()
    return "task" if fewest_rows >= OWN_SCALE_ROWS else True


def _analyse(options: Options, verbose: bool) -> Analysis:
    table = read_table(options)
    scale = _scale(options, table)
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
    return Analysis(options, table, scale, found, shown)


def analyse(options: Options, verbose: bool = False) -> Analysis:
    """Under the command, analyse once and let the HTML and the PDF share the result."""
    stage = os.environ.get(STAGE)
    cache = stage and Path(stage, ".cache")
    memory = Memory(cache, verbose=0)
    cached = memory.cache(_analyse, ignore=["verbose"])
    return cached(options, verbose)
