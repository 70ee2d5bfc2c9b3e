"""What is too wide for a phone can be scrolled or enlarged."""

import pytest
from built import LAPTOP, PHONE, settle, unfold

SCROLLBAR = 15  # pixels, which a headless browser does not spend


@pytest.mark.parametrize("kind", [".math", ".sourceCode", ".table-box", "pre"])
def test_the_arrow_keys_scroll_a_wide_box(visit, kind):
    pages = {
        ".table-box": "manual/speed",
        "pre": "chapters/analysis",
        ".sourceCode": "chapters/rows",
    }
    name = pages.get(kind, "chapters/fantope")
    page = visit(f"{name}.html", PHONE)
    box = page.locator(f"{kind}.scrolls:visible").first
    box.press("ArrowRight")
    page.wait_for_function("document.activeElement.scrollLeft > 0")
    assert box.evaluate("box => box === document.activeElement")


def test_a_figure_can_be_enlarged(visit):
    page = visit("chapters/el-nino.html", PHONE)
    figure = page.locator("figure.quarto-float-fig").first
    small, large = figure.locator("img:visible"), page.locator("dialog img")
    button = figure.get_by_role("button", name="Enlarge")
    button.press("Enter")
    settle(page)
    assert large.get_attribute("alt") == small.get_attribute("alt")
    assert large.bounding_box()["width"] > 2 * small.bounding_box()["width"]
    assert page.locator("dialog .scrolls").is_visible()
    page.keyboard.press("Escape")
    assert large.is_hidden()
    assert button.evaluate("button => button === document.activeElement")


@pytest.mark.parametrize("holder", ["main section", "details.answer"])
def test_a_line_of_88_characters_fits_on_a_laptop(visit, holder):
    page = visit("chapters/pca.html", LAPTOP - SCROLLBAR)
    unfold(page)
    box = page.locator(f"{holder} div.sourceCode").first
    box.locator("code > span").first.evaluate("line => line.innerText = 'x'.repeat(88)")
    settle(page)
    assert box.evaluate("box => box.scrollWidth <= box.clientWidth")
