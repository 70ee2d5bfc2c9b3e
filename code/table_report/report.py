"""What a report's cells call. Reports that readers have saved rely on these names."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from IPython.display import Markdown, display
from matplotlib.figure import Figure

from . import exports, figures
from .analysis import analyse
from .folder import STAGE, TABLES, protect_input
from .options import Options
from .prose import evidence, findings, inputs


def _markdown(paragraphs: Iterable[str]) -> Markdown:
    return Markdown("\n\n".join(paragraphs) + "\n")


class Report:
    """A table's analysis, in pieces to display.

    The keywords are the command's options. `X` holds the numbers that were used, and
    `found` is their `sparsepc.Examination`.
    """

    def __init__(self, file: str, **options: Any) -> None:
        path = Path(file).parent.resolve() / Path(file).name
        protect_input(path, Path(), TABLES)
        self._analysis = analyse(Options(path, **options))
        self.X = self._analysis.table.X
        self.found = self._analysis.found
        figures.use_style()

    def save_tables(self) -> None:
        """Write the loadings and the scores beside the report."""
        folder = Path(os.environ.get(STAGE, ""))
        loadings_name, scores_name = TABLES
        exports.write(exports.loadings(self._analysis), folder / loadings_name)
        exports.write(exports.scores(self._analysis), folder / scores_name)

    def verdict(self) -> Markdown:
        return _markdown(findings.verdict(self._analysis))

    def what_was_read(self) -> Markdown:
        return _markdown(inputs.read(self._analysis))

    def what_was_decided(self) -> Markdown:
        parts = (
            inputs.transform,
            inputs.scaling,
            inputs.number_of_components,
            inputs.sparsity,
        )
        return _markdown(part(self._analysis) for part in parts)

    def components(self) -> Markdown:
        return _markdown(findings.components(self._analysis))

    def held_out(self) -> Markdown:
        return _markdown(evidence.held_out(self._analysis))

    def optimum(self) -> Markdown:
        return _markdown([evidence.optimum(self._analysis)])

    def warnings(self) -> Markdown:
        return _markdown([findings.warned(self._analysis)])

    def plot_weights(self) -> Figure:
        return figures.weights(self._analysis)

    def plot_decisions(self) -> Figure:
        return figures.decisions(self._analysis)

    def plot_scores(self) -> Figure:
        return figures.scores(self._analysis)

    def show_tasks(self) -> None:
        """Display a whole section, if there are tasks."""
        if self.found.agreement is not None:
            text = evidence.agreement(self._analysis)
            display(_markdown(["## Do the tasks agree?", text]))
            display(figures.tasks(self._analysis))
