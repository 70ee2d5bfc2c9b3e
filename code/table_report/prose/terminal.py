"""What the command prints when it has finished."""

from sparsepc.core.messages import listing

from ..analysis import Analysis
from ..text import counted
from . import cautions
from .summary import MOST_CAUTIONS, headline


def gist(analysis: Analysis) -> str:
    table = analysis.table
    n_used = len(analysis.found.stability)
    lines = [*table.taken, f"Used {len(table.X):,} rows and {n_used:,} columns."]
    for why, names in table.columns_out.items():
        lines.append(f"Left out {listing(names)}: {why}.")
    for why, rows in table.rows_out.items():
        lines.append(f"Left out {counted(len(rows), 'row')}: {why}.")
    lines += cautions.everything(analysis)
    for text in (*table.cautions[:MOST_CAUTIONS], *analysis.warnings):
        lines.append(f"Warning: {text}")
    lines.append(f"Is anything there? {headline(analysis)}")
    return "\n".join(lines) + "\n"
