"""Read a table and examine it once, keeping every warning."""

import os
import re
import warnings
from dataclasses import dataclass
from pathlib import Path

from joblib import Memory

from sparsepc import Examination, examine
from sparsepc.evidence.examine import QUICK_WORK
from sparsepc.evidence.notices import TableNotice

from .folder import STAGE
from .options import SCALES, Options
from .reading.table import Table, read_table

OWN_SCALE_ROWS = 10
SHORTENED = "Long lists show only"  # a warning that the summary gives in its own words

# The library speaks to a programmer; these put its messages in the command's terms.
PLAIN = {
    r"^Component 1 is not proved best: its variance is": (
        "The search for the best first component ended without a proof: the best that "
        "it found has variance"
    ),
    r"Raise max_work, or lower n_nonzero": "Raise --max-work, or lower --variables",
    r"^The (residual of component \d+|last step's gain) is (\S+) after": (
        r"A solver stopped early, so some weights may be a little off. Its error was "
        r"\2 after"
    ),
    r" Raise max_iter or tol\.": "",
    r"Observed pairs need not form a true covariance: ask for fewer components": (
        "Gaps can cause this: lower --components"
    ),
    r"transform='(log|rank)'": r"--transform \1",
    r"^The last row of X": "The last row",
    r"^X is square and symmetric(.*)\. If it holds .*": (
        r"The table is square and symmetric\1."
    ),
    r"which scale='task' allows": (
        f"which --scale task allows if each task has {OWN_SCALE_ROWS} rows or so"
    ),
    r"^missing='pairwise' is limited to (.*) X has": (
        r"A table with gaps is limited to \1 this one has"
    ),
    r"^With n_features = (\d+), n_components": r"With \1 columns, --components",
    r"^n_nonzero": "--variables",
    r"^n_components": "--components",
    r"^max_work": "--max-work",
    r"of X is (\S+); change units": r"of the table is \1; change units",
}


@dataclass(frozen=True)
class Analysis:
    options: Options
    table: Table
    scale: bool | str
    found: Examination
    warnings: list[str]


def plainly(message: object) -> str:
    text = str(message)
    for pattern, words in PLAIN.items():
        text = re.sub(pattern, words, text)
    return text


def _analyse(options: Options, verbose: bool) -> Analysis:
    table = read_table(options)
    large = (
        table.tasks is not None and table.tasks.value_counts().min() >= OWN_SCALE_ROWS
    )
    scale = SCALES[options.scale or ("task" if large else "yes")]
    with warnings.catch_warnings(record=True, action="always") as caught:
        found = examine(
            table.X,
            "auto" if options.components is None else options.components,
            "auto" if options.variables is None else options.variables,
            tasks=table.tasks,
            groups=table.groups,
            transform=options.transform,
            scale=scale,
            max_work=QUICK_WORK if options.max_work is None else options.max_work,
            random_state=options.seed,
            n_jobs=-1 if table.X.size > 20_000 else None,  # workers take time to start
            verbose=verbose,
        )
    # Refits repeat a warning with other figures in it, so one of each kind is kept.
    said = [plainly(w.message) for w in caught if w.category is not TableNotice]
    said = [text for text in said if not text.startswith(SHORTENED)]
    kinds = {re.sub(r"\d[\d.e+-]*", "", text): text for text in reversed(said)}
    return Analysis(options, table, scale, found, list(reversed(kinds.values())))


def analyse(options: Options, verbose: bool = False) -> Analysis:
    stage = os.environ.get(STAGE)
    memory = Memory(stage and Path(stage, ".cache"), verbose=0)
    return memory.cache(_analyse, ignore=["verbose"])(options, verbose)
