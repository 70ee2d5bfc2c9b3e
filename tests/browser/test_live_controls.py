"""Loading, stopping, errors, saved edits, and every way of reaching a live cell."""

from threading import Event

import pytest
from book_cells import experiment
from built import PHONE, SITE, faint_text, settle
from live import PATIENCE, Cell, needs_python
from playwright.sync_api import expect
from serving import Quiet, serve

pytestmark = needs_python

POWER = "chapters/power.html"
ENDLESS = "print('going')\nwhile True:\n    pass"
MARKUP = "<img src=x><b>bold</b> &amp;"


def test_python_loads_on_the_first_click_alone_with_progress_in_a_worker(root, browser):
    asked, release = [], Event()

    class Plain(Quiet):
        """A slow host, which knows the types of only pages, styles and .js files."""

        def guess_type(self, path):
            known = str(path).endswith((".html", ".css", ".js", ".svg"))
            return super().guess_type(path) if known else "application/octet-stream"

        def do_GET(self):
            asked.append(self.path.rpartition("/")[2])
            if self.path.endswith(".wasm"):
                release.wait(PATIENCE / 1000)
            super().do_GET()

    with serve(SITE, Plain) as origin, browser.new_page() as page:
        page.goto(f"{origin}/{POWER}")
        cell = Cell(page)
        cell.write(ENDLESS)
        assert not [name for name in asked if "pyodide" in name or ".zip" in name]
        assert not page.workers
        cell.button("Run").click()
        page.wait_for_function("document.querySelector('.live progress').value > 0.2")
        assert "Loading Python" in cell.status.inner_text()
        cell.button("Stop").click()
        assert cell.output.locator("img").is_visible()
        cell.button("Run").click()
        release.set()
        expect(cell.result).to_have_text("going", timeout=PATIENCE)
        assert len(page.workers) == 1 and not page.evaluate("crossOriginIsolated")
        cell.button("Stop").click()
        assert cell.run("print(1 + 1)") == "2\n"
        assert asked.count("pyodide.asm.wasm") == 1


@pytest.mark.parametrize("file", ["numpy.zip", "worker.js", "pyodide.asm.js"])
def test_a_failed_download_is_explained_and_can_be_retried(root, browser, file):
    lost = {file}

    class Forgetful(Quiet):
        def do_GET(self):
            if self.path.rpartition("/")[2] in lost:
                return self.send_error(503)
            return super().do_GET()

    with serve(SITE, Forgetful) as origin, browser.new_page() as page:
        page.goto(f"{origin}/{POWER}")
        cell = Cell(page)
        cell.run()
        assert "Python could not go on" in cell.status.inner_text()
        assert cell.output.locator("img").is_visible()
        lost.clear()
        assert "ratio 0.8" in cell.run()


def test_an_endless_loop_ends_on_stop_reset_or_another_run(visit):
    page = visit(POWER)
    cell, other = Cell(page), Cell(page, ".exercise .live")

    def start():
        cell.write(ENDLESS)
        cell.button("Run").click()
        expect(cell.status).to_have_text("Running…", timeout=PATIENCE)
        expect(cell.result).to_have_text("going")

    start()
    cell.button("Stop").press("Enter")
    assert cell.wait() == "going\n" and "Stopped" in cell.status.inner_text()
    expect(cell.button("Run")).to_be_focused()
    start()
    cell.button("Stop").dblclick()
    assert cell.read() == ENDLESS
    start()
    assert other.run().startswith("Not yet")
    assert "Stopped" in cell.status.inner_text()
    start()
    cell.button("Reset").click()
    assert cell.wait() == "" and cell.output.locator("img").is_visible()
    assert "ratio 0.8" in cell.run()


def test_errors_are_short_and_what_is_printed_or_drawn_stays_text(visit):
    cell = Cell(visit(POWER))
    assert cell.run("print('first')\n1 / 0").splitlines() == [
        "first",
        "In the experiment, line 2:",
        "    1 / 0",
        "ZeroDivisionError: division by zero",
    ]
    for line in ("import matplotlib.pyplot", "from sparsepc import PowerPCA"):
        assert "The browser has only NumPy" in cell.run(line)
    assert "Error" in cell.run("input()")
    assert "RecursionError" in cell.run("def f(): f()\nf()")
    cell.run(
        f"from sparsepc.sketch import *\nx = {MARKUP!r}\nprint(x)\n"
        "draw(weights([1], x), curves([1], {x: [1]}, x, x))\nraise ValueError(x)"
    )
    assert cell.result.text_content().count(MARKUP) == 6
    assert cell.result.locator("img, b").count() == 0
    assert "Only 20,000" in cell.run("for i in range(10**5): print(i)")


def test_edits_survive_a_reload_on_their_own_page_and_can_be_reset(visit):
    page = visit(POWER)
    cell, loop = Cell(page), Cell(page, ".live-loop")
    cell.write("print('mine')")
    loop.write("# my loop")
    assert Cell(visit("chapters/pca.html")).status.inner_text().startswith("Ctrl")
    visit(POWER)
    assert (cell.read(), loop.read()) == ("print('mine')", "# my loop")
    said = "Your version of Listing 2.1 and the experiment. Press Run for its result."
    assert cell.status.inner_text() == said
    assert cell.run() == "mine\n"
    assert cell.output.inner_text().strip() == "mine"  # and no caption of the book's
    cell.button("Reset").click()
    assert cell.read() == experiment("power")
    assert "Figure" in cell.output.inner_text()
    cell.button("Undo").click()
    assert cell.read() == "print('mine')" and cell.button("Undo").is_hidden()
    cell.button("Reset").click()
    loop.button("Reset").click()
    page.reload()
    assert cell.read() == experiment("power") and "def power_steps" in loop.read()


def test_a_second_tab_follows_the_first_and_loses_nothing(root, browser):
    with browser.new_context() as context:
        pages = [context.new_page() for _ in range(2)]
        for page in pages:
            page.goto(root + POWER)
        first, second = map(Cell, pages)
        first.write("work = 1")
        expect(second.editor).to_have_text("work = 1")
        second.editor.press("End")
        pages[1].keyboard.type("23")
        expect(first.editor).to_have_text("work = 123")
        pages[0].reload()
        assert first.read() == "work = 123"


def test_a_figure_of_any_shape_fits_the_screen(visit):
    cell = Cell(visit(POWER))
    cell.run(
        "import numpy as np\nfrom sparsepc.sketch import *\n"
        "for shape in [(500, 20), (100, 1), (1, 450), (9, 9)]:\n"
        "    draw(image(np.ones(shape)))\n"
        "draw(curves([0, 1], {'gaps': [0, np.nan]}, log='xy'), weights([0]))"
    )
    boxes = [plot.bounding_box() for plot in cell.plots.all()]
    assert len(boxes) == 6 and "Ran in" in cell.status.inner_text()
    assert all(30 <= box["height"] <= 400 and box["width"] >= 60 for box in boxes)
    assert boxes[3]["width"] == boxes[3]["height"]


def test_a_browser_that_stores_nothing_says_so(root, browser):
    with browser.new_page() as page:
        page.add_init_script("Storage.prototype.setItem = () => { throw Error() }")
        page.goto(root + POWER)
        cell = Cell(page)
        cell.write("x = 1")
        assert "will not keep your edits" in cell.status.inner_text()


def test_the_keyboard_passes_through_edits_runs_and_leaves(visit):
    page = visit(POWER)
    cell, keys = Cell(page), page.keyboard
    cell.button("Run").focus()
    keys.press("Shift+Tab")
    expect(cell.editor).to_be_focused()
    keys.press("Tab")
    expect(cell.button("Run")).to_be_focused()
    assert cell.read() == experiment("power")
    keys.press("Shift+Tab")
    keys.press("ControlOrMeta+a")
    keys.type("if True:\nprint(1)\n")
    keys.press("Shift+Tab")
    keys.type("print(2)")
    assert cell.read() == "if True:\n    print(1)\nprint(2)"
    keys.press("ControlOrMeta+Enter")
    assert cell.wait() == "1\n2\n"
    keys.press("Escape")
    keys.press("Tab")
    expect(cell.button("Run")).to_be_focused()


def test_copy_gives_the_edited_text(visit):
    page = visit(POWER)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    cell = Cell(page)
    cell.write("if x:\n    y")
    cell.button("Copy").click()
    expect(cell.button("Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == "if x:\n    y"


def test_it_fits_a_touched_phone_and_can_be_read_in_both_themes(root, browser):
    phone = {"viewport": {"width": PHONE, "height": 700}, "has_touch": True}
    with browser.new_page(is_mobile=True, reduced_motion="reduce", **phone) as page:
        page.goto(root + "chapters/tuning.html")
        cell = Cell(page)
        cell.editor.tap()
        page.keyboard.press("ControlOrMeta+End")
        page.keyboard.type("\n1 / 0")
        cell.button("Run").tap()
        assert "ZeroDivisionError" in cell.wait()
        for plot in cell.plots.all():
            assert 0.7 * PHONE < plot.bounding_box()["width"] < PHONE
        for theme in ("light", "dark"):
            page.emulate_media(color_scheme=theme)
            settle(page)
            assert not faint_text(page, "main .live"), theme
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE


def test_without_scripts_a_cell_shows_its_code_and_result(root, browser):
    with browser.new_page(java_script_enabled=False) as page:
        page.goto(root + POWER)
        cell = Cell(page)
        assert cell.box.locator("code").first.text_content() == experiment("power")
        assert "ratio 0.8" in cell.output.inner_text()
        assert cell.output.locator("img").is_visible()
        assert cell.button("Run").count() == 0


def test_a_search_for_a_word_of_a_cell_lands_on_it_and_changes_nothing(visit):
    page = visit(f"{POWER}?q=islice#try-it")
    cell = Cell(page)
    expect(cell.editor).to_be_in_viewport()
    assert cell.read() == experiment("power")
    assert cell.status.inner_text().startswith("Ctrl")


def test_a_preview_shows_a_whole_listing_and_cannot_be_typed_in(visit):
    page = visit(POWER)
    page.locator("#try-it a[href$=lst-loop]").focus()
    copy = page.locator(".tippy-box[data-state=visible] .cm-content")
    expect(copy).to_contain_text("raise RuntimeError")
    assert not copy.evaluate("copy => copy.isContentEditable")
