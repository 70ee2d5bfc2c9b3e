"""Every page is whole, fits every width and can be read in both themes."""

import re
from urllib.parse import unquote, urldefrag

import pytest
from built import LAPTOP, PAGES, PHONE, SITE, faint_text, resize, settle, unfold

TOO_WIDE = """() => [...document.querySelectorAll("main *")]
  .filter(box => box.scrollWidth > box.clientWidth + 1 && box.checkVisibility())
  .filter(box => getComputedStyle(box).overflowX !== "visible")
  .filter(box => !box.closest(".katex"))
  .map(box => ({
    text: box.textContent.trim().slice(0, 60),
    figure: box.querySelector("img") !== null,
    display: box.matches(".math"),
    announced: getComputedStyle(box, "::before").content.includes("Scroll"),
    focusable: box.getAttribute("tabindex") === "0",
  }))"""
STRAY_STOPS = """() => [...document.querySelectorAll("main .math.inline")]
  .filter(formula => /^[.,;:)]/.test(formula.nextSibling?.data))
  .filter(formula => {
    const stop = new Range();
    stop.setStart(formula.nextSibling, 0);
    stop.setEnd(formula.nextSibling, 1);
    const end = [...formula.querySelectorAll(".base")].at(-1)?.getBoundingClientRect();
    return stop.getBoundingClientRect().left < end?.left;
  })
  .map(formula => formula.textContent)"""
ALTERED_IMAGES = """images => images.filter(image => {
  for (let up = image; up; up = up.parentElement) {
    const { filter, mixBlendMode, opacity } = getComputedStyle(up);
    if (filter !== "none" || mixBlendMode !== "normal" || opacity < 1) return true;
  }
}).map(image => image.alt)"""


@pytest.mark.parametrize("name", PAGES)
def test_page(root, visit, name):
    """Loading a page is the slow part, so one visit serves every check."""
    page = visit(f"{name}?q=sparse", PHONE)
    page.eval_on_selector_all(
        "details.answer", "all => all.forEach(d => d.open = true)"
    )
    check_whole(page, root)
    unfold(page)
    check_widths(page)
    check_themes(page)


def check_widths(page):
    for width in (PHONE, 768, 1024, 1200, 1280, 1920):
        resize(page, width)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert not page.evaluate(STRAY_STOPS), width
        boxes = page.evaluate(TOO_WIDE)
        for box in boxes:
            assert not box["figure"], width
            assert not box["display"] or width < 1024, (width, box["text"])
            assert box["announced"] and box["focusable"], (width, box["text"])
        assert page.locator("main .scrolls").count() == len(boxes), width


def check_themes(page):
    for theme in ("light", "dark"):
        page.emulate_media(color_scheme=theme)
        settle(page)
        assert page.locator(f"body.quarto-{theme}").count() == 1
        assert not faint_text(page), theme
        assert not page.eval_on_selector_all("main img", ALTERED_IMAGES), theme


def check_whole(page, root):
    assert page.locator(".katex-error, span.math:not(:has(.katex))").count() == 0
    assert page.locator("main img:not([alt]), main img[alt='']").count() == 0
    text = page.locator("main").inner_text()
    assert not [
        trace for trace in ("{python}", "$", "np.float", "?@", ":::") if trace in text
    ]
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE
    assert page.eval_on_selector_all(
        ".katex-html > .tag",
        "tags => tags.every(tag => tag.getBoundingClientRect().left"
        " >= tag.previousElementSibling.getBoundingClientRect().right)",
    ), "An equation runs into its number."
    for link in set(
        page.eval_on_selector_all("a[href]", "links => links.map(a => a.href)")
    ):
        assert link.startswith(root) or "127.0.0.1" not in link
        if link.startswith(root):
            address, anchor = urldefrag(link.replace("?q=sparse", ""))
            target = SITE / address.removeprefix(root)
            if address.endswith("/"):
                target /= "index.html"
            assert target.is_file(), link
            assert not anchor or f'id="{unquote(anchor)}"' in target.read_text(), link
    for label in page.locator("main a.quarto-xref").all_text_contents():
        assert re.fullmatch(r"([A-Z][a-z]+\s)?[A-Z\d][\d.]*", label)


def test_a_solution_is_folded_until_it_is_asked_for(visit):
    answer = visit("chapters/pca.html").locator("#exr-pca-units + details.answer")
    assert answer.inner_text().strip() == "Solution"
    answer.locator("summary").press("Enter")
    assert "load_wine" in answer.inner_text() and "'proline'" in answer.inner_text()


def test_the_sidebar_numbers_the_parts(visit):
    sidebar = visit("index.html").locator("#quarto-sidebar").inner_text()
    assert re.findall(r"Part (I+)\b", sidebar) == ["I", "II", "III"]


def test_the_sidebar_has_the_manual_with_its_reference_folded(visit):
    sidebar = visit("index.html").locator("#quarto-sidebar").inner_text()
    assert re.search(r"Manual\s+Installing", sidebar) and "API reference" in sidebar
    assert "MetaSparsePCA" not in sidebar and "Appendi" not in sidebar


@pytest.mark.parametrize("width", [PHONE, LAPTOP])
def test_a_method_is_in_the_contents_of_its_class(visit, width):
    page = visit("manual/reference/MetaSparsePCA.html", width)
    contents = page.locator("nav[role=doc-toc]:visible")
    contents.get_by_role("link", name="MetaSparsePCA.borrow").click()
    page.wait_for_url("**#metasparsepca-borrow")


def test_both_pdfs_are_linked(visit):
    page = visit("index.html")
    assert all(
        page.locator(f"a[href$='{name}.pdf']").count() for name in ("book", "report")
    )
