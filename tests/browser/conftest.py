"""The built site in a real browser, under a sub-path as on GitHub Pages."""

import os
import re
import shutil
from functools import partial

import pytest
from built import LAPTOP, SITE, settle
from serving import serve

BROWSER = (
    os.environ.get("SPARSEPC_BROWSER")
    or shutil.which("chromium")
    or shutil.which("google-chrome")
)
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
# Imitating a graphics card costs more than drawing without one.
FLAGS = ["--disable-gpu", "--disable-software-rasterizer"]


@pytest.fixture(scope="module")
def root():
    if not SITE.exists():
        pytest.skip("the site is not built: ./run book")
    with serve(SITE.parent) as origin:
        yield f"{origin}/{SITE.name}/"


@pytest.fixture(scope="module")
def playwright(root):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="module")
def launch_chromium(playwright):
    if not BROWSER:
        pytest.skip("no chromium on the PATH, and SPARSEPC_BROWSER is unset")
    return partial(playwright.chromium.launch, executable_path=BROWSER, args=FLAGS)


@pytest.fixture(scope="module")
def launch_firefox(playwright):
    if not FIREFOX:
        pytest.skip("no firefox on the PATH")
    # This channel drives an ordinary Firefox, and not Playwright's own build.
    options = {"channel": "moz-firefox", "executable_path": FIREFOX}
    return partial(playwright.firefox.launch, **options)


@pytest.fixture(scope="module")
def browser(launch_chromium):
    with launch_chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser, root):
    """Open a page; fail on any script error or bad request."""
    page, faults = browser.new_page(reduced_motion="reduce"), []

    def refuse(route):
        faults.append(f"outside request: {route.request.url}")
        route.abort()

    def go(name, width=LAPTOP, theme="light"):
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(color_scheme=theme)
        page.goto(root + name)
        settle(page)
        return page

    page.route(re.compile(f"^(?!{re.escape(root)})"), refuse)
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("response", lambda reply: reply.status < 400 or faults.append(reply.url))
    yield go
    page.close()
    assert not faults
