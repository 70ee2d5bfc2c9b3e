"""Each experiment, loop and exercise does in a browser what it does natively."""

import numpy as np
import pytest
from answers import WRONG, answer
from book_cells import changed, experiment, starter_and_solution
from built import CHAPTERS, settle
from live import OVERHEAR, Cell, needs_python
from native_runs import joined, messages, panels

pytestmark = needs_python

SHIFT = "power", "edit(X.T @ u)", "edit(X.T @ u - 0.4 * v)"
FROZEN = "power", "if residual <= tol:", "if True:"
OVERSHOOT = "fantope", "overshoot: float = 1,", "overshoot: float = 1.7,"
ONE_START = "sparse_power", ", *(g for g in rows if g.any())]", "]"
# For each chapter, an edit of its experiment, and then one of a loop.
EDITS = {
    "pca": (("scale=0.3", "scale=0.8"), FROZEN),
    "power": (("0.99)", "0.95)"), SHIFT),
    "sparse-power": (("strength=4", "strength=2"), ONE_START),
    "simulations": (("s = 5", "s = 10"), FROZEN),
    "tuning": (("s=5", "s=100"), FROZEN),
    "el-nino": (("s=20", "s=160"), FROZEN),
    "fantope": (("n=100", "n=30"), OVERSHOOT),
    "admm": (("rho = 0.35", "rho = 0.2"), OVERSHOOT),
    "meta": (("m, n), m)", "m, n, roughness=1), m)"), OVERSHOOT),
}


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request):
    with request.getfixturevalue(f"launch_{request.param}")() as browser:
        yield browser


def run_and_compare(cell, code, **loops):
    """Run the cell as it stands, and return the native messages that it matches."""
    native = messages(code, **loops)
    cell.page.evaluate("heard.length = 0")
    assert cell.run() == joined(native) != ""
    drawn = panels(cell.page.evaluate("heard"))
    assert cell.plots.count() == len(drawn) > 0
    for ours, theirs in zip(drawn, panels(native), strict=True):
        assert ours["values"].keys() == theirs["values"].keys()
        for name, values in ours["values"].items():
            pair = (np.array(each, float) for each in (values, theirs["values"][name]))
            np.testing.assert_allclose(*pair, rtol=1e-6, atol=1e-8)
    return native


def test_every_live_cell_is_tested():
    counts = {name: text.count("#| classes: live") for name, text in CHAPTERS.items()}
    assert {name: count for name, count in counts.items() if count} == {
        f"chapters/{name}.html": 1 + (name in WRONG) for name in EDITS
    }


@pytest.mark.parametrize("chapter", EDITS)
def test_an_experiment_its_edit_and_an_edited_loop_match_native_python(visit, chapter):
    page = visit(f"chapters/{chapter}.html")
    page.evaluate(OVERHEAR + "0")
    edit, (module, *loop_edit) = EDITS[chapter]
    cell, code = Cell(page), experiment(chapter)
    assert cell.read() == code and "sparsepc.algorithms" in code
    stored = cell.output.locator("pre").text_content()
    as_printed = run_and_compare(cell, code)
    assert joined(as_printed).strip() == stored.strip()

    code = changed(code, *edit)
    cell.write(code)
    edited = run_and_compare(cell, code)
    assert edited != as_printed

    page.eval_on_selector_all("details", "all => all.forEach(d => d.open = true)")
    settle(page)
    loop = Cell(page, f".live-loop[data-module={module}]")
    mine = changed(loop.read(), *loop_edit)
    loop.write(mine)
    assert run_and_compare(loop, code, **{module: mine}) != edited
    assert cell.run() == loop.wait()
    assert " and the experiment." in cell.status.inner_text()


@pytest.mark.parametrize("chapter", WRONG)
def test_an_exercise_tells_right_from_wrong(visit, chapter):
    page = visit(f"chapters/{chapter}.html")
    Cell(page, ".live-loop").write("raise ValueError('no business of the exercise')")
    cell = Cell(page, ".exercise .live")
    starter, _ = starter_and_solution(chapter)
    assert cell.read() == starter
    stored = cell.output.locator("pre").text_content()
    assert cell.run().strip() == stored.strip()
    fault, *edits = WRONG[chapter][0]
    said = " ".join(cell.run(answer(chapter, *edits)).split())
    assert said.startswith("Not yet.") and fault in said
    assert cell.run(answer(chapter)).startswith("Right.")
