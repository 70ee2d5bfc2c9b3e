"""Markdown tables, for the book and for a report on the reader's table."""

from collections.abc import Sequence

import pandas as pd


def markdown_table(
    rows: pd.DataFrame, left: int = 1, widths: Sequence[int] = ()
) -> str:
    cells = rows.astype(str)
    sizes = widths or [
        max(len(str(name)), cells[name].str.len().max()) for name in cells
    ]
    rules = [
        ":" + "-" * (size + 2) if j < left else "-" * (size + 2) + ":"
        for j, size in enumerate(sizes)
    ]
    lines = [cells.columns.astype(str), rules, *cells.to_numpy()]
    return "\n".join("| " + " | ".join(line) + " |" for line in lines)
