"""The code that a reader is shown runs as shown, in a fresh Python."""

import os
import re
import subprocess
import sys

import pytest

from sparsepc.studies.store import PROJECT

PAGES = [PROJECT / "README.md", PROJECT / "index.qmd", *PROJECT.glob("chapters/*.qmd")]
NOTHING_CLIPPED = """
import sys
if "matplotlib.pyplot" in sys.modules:
    import matplotlib.pyplot as plt
    for figure in map(plt.figure, plt.get_fignums()):
        figure.draw_without_rendering()
        for label in (a.label for ax in figure.axes for a in (ax.xaxis, ax.yaxis)):
            corners = label.get_window_extent().corners() if label.get_text() else []
            assert all(figure.bbox.contains(*xy) for xy in corners), label
"""


def with_includes(page):
    return re.sub(
        r"\{\{< include (\S+) >\}\}",
        lambda found: (page.parent / found[1]).read_text(),
        page.read_text(),
    )


def open_cells(page):
    cells = re.findall(
        r"^```(\{?)python\}?\n(.*?)^```", with_includes(page), re.S | re.M
    )
    return [code for runs, code in cells if not runs or "code-fold: false" in code]


WITH_CELLS = sorted(page for page in PAGES if open_cells(page))


def test_the_open_cells_are_found():
    expected = {"README", "pca", "power", "fantope", "meta", "theory", "your-data"}
    assert {page.stem for page in WITH_CELLS} >= expected


@pytest.mark.parametrize("page", WITH_CELLS, ids=lambda page: page.stem)
def test_open_cells_run_in_order_with_no_helper(page, tmp_path):
    script = "\n".join(open_cells(page))
    assert "typeset" not in script
    result = subprocess.run(
        [sys.executable, "-W", "ignore:FigureCanvasAgg", "-"],
        input=script + NOTHING_CLIPPED,
        cwd=tmp_path,
        env=os.environ | {"MPLBACKEND": "Agg", "TMPDIR": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0 and result.stdout, result.stderr
    # The README tells its reader to expect this one.
    expected = page.stem == "README" and "a summary and not" in result.stderr
    assert result.stderr.count("Warning") == expected
