"""The code that a reader is shown runs as shown, and does what the text says."""

import re
import subprocess
import sys
from functools import cache

import matplotlib.pyplot as plt
import numpy as np
import pytest
import sklearn
from book_cells import PAGES, open_cells

from sparsepc.studies.store import PROJECT

BOOK = (PROJECT / "_quarto-book.yml").read_text()
CHAPTERS = re.findall(r"^ {8}- chapters/(.*)\.qmd", BOOK, re.M)
WITH_CELLS = {page.stem: page for page in PAGES if open_cells(page)}

pytestmark = pytest.mark.filterwarnings("error", "ignore:FigureCanvasAgg")


def check_labels(figure):
    figure.draw_without_rendering()
    for label in (a.label for ax in figure.axes for a in (ax.xaxis, ax.yaxis)):
        corners = label.get_window_extent().corners() if label.get_text() else []
        assert all(figure.bbox.contains(*xy) for xy in corners), label


@cache
def run(cell):
    """Run a cell with no name that it does not define, and keep the names."""
    names = {}
    plt.close("all")
    # A reader has matplotlib's own style, whose labels are larger than the book's.
    with sklearn.config_context(), plt.style.context("default"):
        exec(cell, names)
        for figure in map(plt.figure, plt.get_fignums()):
            check_labels(figure)
    plt.close("all")
    return names


def ordered(*values):
    return all(np.diff(values) > 0)


# What the text says of the names that a chapter's cells leave behind.
CLAIMS = {
    "pca": "raw.loadings_.PC1.proline > 0.999"
    " and raw.explained_variance_ratio_[0] > 0.99 and np.argmin("
    "[norm(panel.values['grid'] - truth) for panel in panels]) == 2",
    "power": "ordered(*(error[-1] for error in errors.values()))",
    "sparse-power": "np.allclose(variances, [1.9] * 2 + [1.4] * 5)",
    "simulations": "wild.components_[0, 99] > 0.9"
    " and ranked.support_.tolist() == [0, 1, 2, 3, 4]"
    " and errors[:2].min() > 45 and errors[2] > 1.5 * errors[3]"
    " and 0.1 < recall[0, 0] < 0.3 < recall[1, 0] < 0.5 < recall[2, 0] < 0.7"
    " and recall[-1, 0] > 0.95 and abs(recall[:, 0] - recall[:, 1]).max() < 0.1",
    "tuning": "np.allclose(np.mean(variances, axis=0), [2, 1], atol=0.2)"
    " and sizes[close.argmax()] == 5 and set(shares.argmax(axis=1)) == {4}",
    "el-nino": "in_box > 8 and 5 <= shared <= 8"
    " and np.corrcoef(V @ sea.values.T)[0, 1] > 0.9",
    "several": "all(key[name][key[name] != 0].index.str[0].nunique() == 1"
    " for name in key) and abs(r) < 0.1",
    "lists": "lengths[0] == [12, 4] and lengths[1] <= 2"
    " and length(0.3) == length(0.6) == 12",
    "other-methods": "seen > 0.6 and abs(new) < 0.1"
    " and ordered(*cosines[sizes.index(10)])",
    "is-it-real": "verdicts == ['nothing', 'found'] and p_value == 0.005",
    "confirming": "best[0] > 3.5 and best[1] < 2"
    " and set(found.members.query('confirmed').variable) == set(range(5))",
    "analysis": "left < 0.5 and count > 2 and numbers.duplicated().sum() == 4"
    " and numbers.std().max() > 30 * numbers.std().min()",
    "rows": "ordered(1.3, *values, 2.5)",
    "optimum": "abs(best.value - max(every)) < 1e-9 and len(every) == 1287"
    " and beaten == [False, True]",
    "fantope": "abs(leverage - formula) < 1e-4"
    " and abs(panels[2].values['grid'][8:]).max() < 1e-3 and sum(found) < 8",
    "admm": "abs(H[1, 1] - np.sin(np.pi / 8) ** 2) < 1e-4"
    " and gaps['tau = 2'][29] < min(gaps['tau = 0.1'][29], gaps['tau = 40'][29])",
    "meta": "len(pool.support_) == 8 and error < 0.1"
    " and [(p.values['stems'][:8] > 0.1).all() for p in panels] == [False, True, True]"
    " and adapted.support_.tolist() == [0, 1, 2, 4, 5, 6]",
    "replication": "all((size == 5) == (c > needed) for c, size in sizes.items())"
    " and (fit.projection.diagonal() > 0.01).sum() == 5 < len(fit.support)",
    "borrowing": "captured[0][0] < 0.6 * captured[0][1]"
    " and abs(np.diff(captured[1])) < 0.003",
    "brains-and-tumours": "common >= 9",
}


@pytest.mark.parametrize("name", CHAPTERS)
def test_each_open_cell_and_solution_runs_alone(name):
    names = {"np": np, "ordered": ordered}
    for cell in open_cells(WITH_CELLS[name]):
        assert "typeset" not in cell
        names |= run(cell)
    for claim in CLAIMS[name].split(" and "):
        assert eval(claim, names), claim


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_chapter_has_a_cell_that_plots_and_stands_alone(name):
    cells = open_cells(WITH_CELLS[name])
    (cell,) = (cell for cell in cells if "#| label: fig-" in cell)
    assert run(cell)["figure"].axes


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_chapter_ends_with_reading_and_solved_exercises(name):
    text = WITH_CELLS[name].read_text()
    body, exercises = text.split("\n## Exercises\n")
    assert re.findall("^## (.*)", body, re.M)[-3:] == [
        "Try it",
        "What to remember",
        "Further reading",
    ]
    kinds = re.findall(r"^::: \{?#?(exr|answer)", exercises, re.M)
    assert kinds in [["exr", "answer"] * count for count in (3, 4, 5)]
    assert "code-fold: false" in exercises


def test_the_readme_example_runs_in_a_fresh_python(tmp_path):
    readme = (PROJECT / "README.md").read_text()
    script = "\n".join(re.findall(r"^```python\n(.*?)^```", readme, re.S | re.M))
    result = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert result.returncode == 0 and result.stdout, result.stderr
    assert not result.stderr
