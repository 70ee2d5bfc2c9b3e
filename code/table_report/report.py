"""What a report's cells call. Reports that readers have saved rely on these names."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from IPython.display import Markdown, display
from matplotlib.figure import Figure

from . import exports
from .analysis import analyse
from .figures.canvas import use_style
from .figures.decisions import decisions
from .figures.embedding import embedded
from .figures.members import members
from .figures.scores import scores
from .figures.tasks import strengths
from .figures.weights import weights
from .folder import STAGE, TABLES, protect_input
from .options import Options
from .prose import classes, evidence, findings, inputs, tasks
from .prose.summary import summary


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
        use_style()

    def save_tables(self) -> None:
        """Write the loadings and the scores beside the report."""
        folder = Path(os.environ.get(STAGE, ""))
        loadings_name, scores_name = TABLES
        exports.write(exports.loadings(self._analysis), folder / loadings_name)
        exports.write(exports.scores(self._analysis), folder / scores_name)

    def verdict(self) -> Markdown:
        return _markdown(summary(self._analysis))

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

    def classes(self) -> Markdown:
        return _markdown(classes.by_class(self._analysis))

    def plot_members(self, narrow: bool = False) -> Figure:
        return members(self._analysis, narrow)

    def plot_weights(self, narrow: bool = False) -> Figure:
        return weights(self._analysis, narrow)

    def plot_decisions(self, narrow: bool = False) -> Figure:
        return decisions(self._analysis, narrow)

    def plot_scores(self, narrow: bool = False) -> Figure:
        return scores(self._analysis, narrow)

    def plot_tasks(self, narrow: bool = False) -> Figure:
        return strengths(self._analysis, narrow)

    def show(self, plot: Callable[[bool], Figure], alt: str) -> Markdown:
        """Show one of the plots, in a form that suits the reader's screen."""
        return _markdown([embedded(plot(False), plot(True), alt)])

    def show_tasks(self) -> None:
        """Display a whole section, if there are tasks."""
        if self.found.by_task is None:
            return
        alt = "A grid of tasks by components, darker where a task shows a component."
        parts = [
            '::: {.block breakable="false"}\n## What the tasks share {#tasks}',
            tasks.picture(self._analysis),
            self.show(self.plot_tasks, alt).data,
            ":::",
            *tasks.differing(self._analysis),
        ]
        display(_markdown(parts))
