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


@cache
def run(*cells):
    """Run cells in order, with no name that they do not define, and keep the names."""
    names = {}
    with sklearn.config_context():
        for cell in cells:
            exec(cell, names)
    for figure in map(plt.figure, plt.get_fignums()):
        figure.draw_without_rendering()
        for label in (a.label for ax in figure.axes for a in (ax.xaxis, ax.yaxis)):
            corners = label.get_window_extent().corners() if label.get_text() else []
            assert all(figure.bbox.contains(*xy) for xy in corners), label
    plt.close("all")
    return names


def ordered(*values):
    return all(np.diff(values) > 0)


# What each chapter's solutions say of the names that their code leaves behind.
CLAIMS = {
    "pca": "raw.loadings_.PC1.proline > 0.999"
    " and raw.explained_variance_ratio_[0] > 0.99",
    "power": "0.7 * predicted < steps < predicted",
    "sparse-power": "0.1 < (shares > 0.999).mean() < 0.7 and shares.min() < 0.5",
    "tuning": "np.allclose(np.mean(variances, axis=0), [2, 1], atol=0.2)"
    " and top[0][4] > 5 * top[0][5] and 0.2 < top[1][4] < top[1][0] < top[0][4]",
    "simulations": "np.allclose(np.mean(angles, axis=0), [7, 88, 7], atol=3)",
    "el-nino": "in_box > 8 and 5 <= shared <= 8"
    " and model.score_correlations_[0, 1] > 0.9",
    "other-methods": "seen > 0.6 and abs(new) < 0.1",
    "optimum": "abs(best.value - max(every)) < 1e-9 and len(every) == 1287"
    " and all(proof.optimal for proof in proofs)"
    " and ordered(1.3, *(proof.value for proof in proofs), 2.5)",
    "several": "fits[0].n_nonzero_ == [12, 4] and fits[1].n_nonzero_ <= 2",
    "is-it-real": "verdicts == ['nothing', 'found']"
    " and set(found.members.query('confirmed').variable) == set(range(5))",
    "fantope": "optimum + 0.01 < bound < optimum + (top - optimum) / 4"
    " and not panels['Penalty 0.35'][8:].any()",
    "meta": "min(wins.values()) >= 15 and len(meta.support_) == 8"
    " and fits['Adapted'].support_.tolist() == [0, 1, 2, 4, 5, 6]",
    "theory": "[size == 4 for size in sizes.values()] == [0, 0, 1, 1, 1, 1, 0]"
    " and error[-1] > 0.15",
    "replication": "all((size == 5) == (c > needed) for c, size in sizes.items())"
    " and (fit.projection.diagonal() > 0.01).sum() == 5 < len(fit.support)",
    "borrowing": "captured[40][0] < 0.6 * captured[40][1]"
    " and abs(np.diff(captured[400])) < 0.003",
    "brains-and-tumours": "common >= 9 and within.median() < 0.5"
    " and max(shares, key=shares.get) == 'borrowed'",
}


@pytest.mark.parametrize("name", WITH_CELLS)
def test_open_cells_and_solutions_run_in_order(name, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    cells = open_cells(WITH_CELLS[name])
    assert "typeset" not in "".join(cells)
    names = run(*cells) | {"np": np, "ordered": ordered}
    for claim in CLAIMS[name].split(" and ") if name in CHAPTERS else []:
        assert eval(claim, names), claim


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_chapter_has_a_cell_that_plots_and_stands_alone(name):
    (cell,) = (cell for cell in open_cells(WITH_CELLS[name]) if "plt.show()" in cell)
    assert run(cell)["figure"].axes


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_chapter_ends_with_reading_and_solved_exercises(name):
    text = WITH_CELLS[name].read_text()
    body, exercises = text.split("\n## Exercises\n")
    assert re.findall("^## (.*)", body, re.M)[-2:] == [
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
