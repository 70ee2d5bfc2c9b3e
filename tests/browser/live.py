"""A live cell, as a reader works it."""

import pytest
from built import SITE
from playwright.sync_api import expect

PATIENCE = 120_000  # milliseconds, as other tests may be loading Python too
needs_python = pytest.mark.skipif(
    not (SITE / "theme/vendor/live").exists(),
    reason="the site was built without Python for the browser",
)
# Keeps what each worker tells the page, which holds the numbers behind the figures.
OVERHEAR = """window.heard = [];
window.Worker = class extends Worker {
  constructor(...options) {
    super(...options);
    this.addEventListener("message", ({ data }) => heard.push(data));
  }
};"""


class Cell:
    def __init__(self, page, selector=".live"):
        self.page = page
        self.box = page.locator(f"main {selector}").first
        self.editor = self.box.get_by_role("textbox")
        self.status = self.box.get_by_role("status")
        self.output = self.box.locator(".live-output")
        self.result = self.output.locator(".live-result")
        self.plots = self.result.locator("svg[role=img]")

    def button(self, name):
        return self.box.get_by_role("button", name=name)

    def read(self):
        return "\n".join(self.editor.locator(".cm-line").all_text_contents())

    def write(self, code):
        self.editor.focus()
        self.editor.press("ControlOrMeta+a")
        self.editor.evaluate(
            """(editor, code) => {
              const paste = new Event("paste", { bubbles: true, cancelable: true });
              paste.clipboardData = { getData: () => code };
              editor.dispatchEvent(paste);
            }""",
            code,
        )

    def wait(self):
        expect(self.button("Stop")).to_be_hidden(timeout=PATIENCE)
        return "".join(self.result.locator("pre").all_text_contents())

    def run(self, code=None):
        """Press Run, and return what is printed."""
        if code is not None:
            self.write(code)
        self.button("Run").click()
        return self.wait()
