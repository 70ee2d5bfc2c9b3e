"""The loadings and the scores, as files for a spreadsheet."""

import csv
from pathlib import Path
from typing import Any

import pandas as pd

from .analysis import Analysis
from .text import inert


def loadings(analysis: Analysis) -> pd.DataFrame:
    found = analysis.found
    weights = found.sparse.loadings_
    parts = [
        weights,
        found.stability.add_prefix("stability_"),
        found.classical.loadings_.add_prefix("classical_"),
    ]
    members = found.members.set_index(["variable", "component"])
    for column in ("confirmed", "p_value", "correlation", "low", "high"):
        wide = members[column].unstack().reindex_like(weights)
        parts.append(wide.add_prefix(f"{column}_"))
    return pd.concat(parts, axis=1).rename_axis("variable").reset_index()


def scores(analysis: Analysis) -> pd.DataFrame:
    """Return every row of the file, in order; one that was left out has no scores."""
    found = analysis.found
    labels = analysis.labels
    values = analysis.scores.copy()
    components = values.columns
    if found.partial.any():
        values["partial"] = [" ".join(components[lacking]) for lacking in found.partial]
    numbers = pd.Series(range(1, len(labels) + 1), labels.index, name="row")
    # A column of labels may have the name of one of ours.
    clashes = {name: f"{name} (label)" for name in ("row", *values.columns)}
    labels = labels.rename(columns=clashes)
    return pd.concat([numbers, labels, values.reindex(labels.index)], axis=1)


def _inert_if_text(cell: Any) -> Any:
    return inert(cell) if isinstance(cell, str) else cell


def write(table: pd.DataFrame, path: Path) -> None:
    """Quote all text, since some spreadsheets split at semicolons too."""
    safe = table.map(_inert_if_text).rename(columns=inert)
    safe.to_csv(path, index=False, quoting=csv.QUOTE_NONNUMERIC, encoding="utf-8-sig")
