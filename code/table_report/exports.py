"""The loadings and the scores, as files for a spreadsheet."""

import csv
from pathlib import Path

import pandas as pd

from .analysis import Analysis
from .text import inert


def loadings(analysis: Analysis) -> pd.DataFrame:
    found = analysis.found
    parts = [
        found.sparse.loadings_,
        found.stability.add_prefix("stability_"),
        found.classical.loadings_.add_prefix("classical_"),
    ]
    members = found.members.set_index(["variable", "component"])
    for column in ("confirmed", "p_value", "correlation", "low", "high"):
        wide = members[column].unstack().reindex_like(parts[0])
        parts.append(wide.add_prefix(f"{column}_"))
    return pd.concat(parts, axis=1).rename_axis("variable").reset_index()


def scores(analysis: Analysis) -> pd.DataFrame:
    """Return every row of the file, in order; one that was left out has no scores."""
    labels, names = analysis.table.labels, analysis.found.sparse.loadings_.columns
    values = pd.DataFrame(analysis.found.scores, analysis.table.X.index, names)
    rows = pd.Series(range(1, len(labels) + 1), labels.index, name="row")
    if (partial := analysis.found.partial).any():
        values["partial"] = [" ".join(names[lacking]) for lacking in partial]
    labels = labels.rename(
        columns={name: f"{name} (label)" for name in ("row", *values)}
    )
    return pd.concat([rows, labels, values.reindex(labels.index)], axis=1)


def write(table: pd.DataFrame, path: Path) -> None:
    """Quote all text, since some spreadsheets split at semicolons too."""
    safe = table.map(lambda cell: inert(cell) if isinstance(cell, str) else cell)
    safe.rename(columns=inert).to_csv(
        path, index=False, quoting=csv.QUOTE_NONNUMERIC, encoding="utf-8-sig"
    )
