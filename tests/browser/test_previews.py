"""Link previews never get in the way of a reader who uses the keyboard."""

import pytest
from built import LAPTOP, PHONE, settle

PREVIEW = ".tippy-box[data-state=visible]"
COVER = """() => {
  const focused = document.activeElement;
  if (!focused.closest("main")) return null;
  const { x, y, width, height } = focused.getClientRects()[0];
  const middle = Math.min(Math.max(y + height / 2, 1), innerHeight - 1);
  const cover = document.elementFromPoint(x + width / 2, middle)
    ?.closest("[data-tippy-root], #quarto-header");
  return cover && !cover.contains(focused) ? cover.textContent : null;
}"""


@pytest.mark.parametrize(("key", "width"), [("Tab", LAPTOP), ("Shift+Tab", PHONE)])
def test_nothing_covers_the_focus_on_the_way_to_a_cell(visit, key, width):
    page = visit("chapters/el-nino.html", width)
    links = page.locator("main p a:visible")
    (links.first if key == "Tab" else links.last).focus()
    for _ in range(100):
        if page.locator(".live :focus").count():
            break
        page.keyboard.press(key)
        settle(page)
        assert not page.evaluate(COVER)
    assert page.locator(".live :focus").count() == 1
    assert page.locator(PREVIEW).count() == 0


def test_a_preview_that_arrives_late_stays_shut(visit):
    page, waiting = visit("index.html"), []
    page.route("**/chapters/*.html", lambda route: waiting.append(route))
    link = page.locator("main a.quarto-xref").first
    with page.expect_request("**/chapters/*.html"):
        link.focus()
    page.locator("main a[href$='book.pdf']").focus()
    page.clock.install()
    waiting[0].continue_()
    page.wait_for_function("a => a._tippy.state.isEnabled", arg=link.element_handle())
    page.clock.run_for(1000)
    assert not link.evaluate("link => link._tippy.state.isVisible")


@pytest.mark.parametrize("approach", ["focus", "hover"])
@pytest.mark.parametrize("link", ["a.quarto-xref", "a[role=doc-biblioref]"])
def test_escape_closes_a_preview(visit, link, approach):
    page = visit("chapters/el-nino.html")
    getattr(page.locator(f"main {link}").first, approach)()
    page.locator(PREVIEW).wait_for()
    page.keyboard.press("Escape")
    assert page.locator(PREVIEW).count() == 0
