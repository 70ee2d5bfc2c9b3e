"""Where the built site is, and what it holds."""

import re
from pathlib import Path

from sparsepc.studies.store import PROJECT
from typeset.pages import site_pages

SITE = PROJECT / "_book"
CHAPTERS = {
    f"chapters/{file.stem}.html": file.read_text(encoding="utf-8")
    for file in sorted(PROJECT.glob("chapters/*.qmd"))
}
PAGES = [
    page.relative_to(PROJECT).with_suffix(".html").as_posix()
    for page in site_pages(PROJECT)
]
FAINT_TEXT = Path(__file__).with_name("contrast.js").read_text()
PHONE, LAPTOP = 375, 1280
# Pagefind fills in each hit as it comes into view.
LOADED = """() => [...document.querySelectorAll(".pf-result")].slice(0, 3)
  .every(hit => hit.querySelector("a"))"""


def settle(page):
    """Wait for the fonts, and for the frames in which the layout answers a change."""
    page.evaluate(
        """async () => {
          await document.fonts.ready;
          for (let i = 0; i < 3; i++) await new Promise(requestAnimationFrame);
        }"""
    )


def resize(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    settle(page)


def unfold(page):
    page.eval_on_selector_all("details", "all => all.forEach(d => d.open = true)")
    page.eval_on_selector_all(
        ".callout-collapse", "all => all.forEach(c => c.classList.add('show'))"
    )
    settle(page)


def faint_text(page, within="body"):
    return page.locator(within).evaluate(FAINT_TEXT)


def search(page, query):
    """Type into the search box and return the links that it offers."""
    box, summary = page.locator(".pf-input"), page.locator("pagefind-summary")
    if not box.is_visible():
        page.locator(".pf-trigger-btn:visible").click()
    box.fill(query)
    answered = re.compile(rf"results? for {re.escape(query)}$")
    summary.filter(has_text=answered).wait_for()
    page.wait_for_function(LOADED)
    return page.locator(".pf-result-link")
