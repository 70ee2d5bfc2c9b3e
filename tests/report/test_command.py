"""The whole command, with Quarto."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import lxml.html
import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright
from pypdf import PdfReader

from frozen import run_chapters
from sparsepc.studies.store import PROJECT
from table_report.figures.canvas import STYLE

needs_quarto = pytest.mark.skipif(not shutil.which("quarto"), reason="needs Quarto")
FILES = ["loadings.csv", "report.html", "report.pdf", "report.qmd", "scores.csv"]
NAMES = [
    "<script>alert(1)</script>",
    '=HYPERLINK("x")',
    "a|b \\| c",
    "$x^2$ &amp; $5",
    "{{< meta lang >}}",
    "`{python} 1+1`",
    "@fig-x [a](b)",
    "#emph[x] // c",
    "- a -- b",
    "/ term: *x*",
]
TASK = "<b>{{< meta lang >}}`"


def listed(folder):
    return sorted(path.name for path in folder.glob("[!.]*"))


def call(*arguments, folder, env=None):
    line = [sys.executable, "-m", "table_report", *arguments]
    return subprocess.run(line, cwd=folder, env=env, capture_output=True, text=True)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A folder with a table whose names are all markup, and its report."""
    folder, rng = tmp_path_factory.mktemp("my files"), np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(40, 10)) + rng.normal(size=(40, 1)))
    table = table.set_axis(NAMES, axis=1).assign(**{TASK: ["$a$", "=<i>"] * 20})
    table.to_csv(folder / "{{< meta lang >}}.csv", index=False)
    options = "--task", TASK, "--variables", "10", "--out", "out/first"
    result = call("{{< meta lang >}}.csv", *options, folder=folder)
    assert result.returncode == 0 and "Rendering" in result.stderr, result.stderr
    assert "Note:" not in result.stderr
    return folder


@needs_quarto
def test_the_report_is_whole_and_asks_for_no_other_file(home):
    assert listed(home / "out/first") == FILES
    page = lxml.html.parse(home / "out/first/report.html")
    assert len(page.xpath("//picture[source]/img[@alt]")) == 5
    addresses = page.xpath("//@src | //@srcset | //link/@href")
    assert all(url.startswith("data:") for url in addresses)
    assert "What the tasks share" in page.xpath("//h2/text()")


@needs_quarto
@pytest.mark.parametrize("width", [390, 620, 800, 1280])
def test_the_figures_are_legible_on_any_screen(home, width):
    browser = os.environ.get("SPARSEPC_BROWSER") or shutil.which("chromium")
    if not browser:
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        screen = {"width": width, "height": 800}
        page = playwright.chromium.launch(executable_path=browser).new_page(
            viewport=screen
        )
        page.goto((home / "out/first/report.html").as_uri())
        zooms = page.evaluate("[...document.images].map(i => i.width / i.naturalWidth)")
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    pixels = STYLE["font.size"] * 96 / 72
    assert len(zooms) == 5 and pixels * min(zooms) >= 9


@needs_quarto
def test_names_stay_text_everywhere(home):
    out = home / "out/first"
    page = lxml.html.parse(out / "report.html")
    cells = [cell.text_content() for cell in page.xpath("//td")]
    printed = "\n".join(p.extract_text() for p in PdfReader(out / "report.pdf").pages)
    for name in NAMES:
        assert name in cells
        assert printed.count(name) >= 2  # in the figure and in the table
    assert "$a$" in printed and "=<i>" in printed
    assert "en-GB" not in printed + page.findtext(".//title")
    saved = pd.read_csv(out / "loadings.csv").variable
    assert saved.tolist() == ["'" * (name[0] in "=@-") + name for name in NAMES]
    assert pd.read_csv(out / "scores.csv")[TASK][1] == "'=<i>"


@needs_quarto
def test_an_edited_report_renders_again_after_a_move(home, tmp_path):
    out = shutil.copytree(home, tmp_path / "moved") / "out/first"
    text = (out / "report.qmd").read_text().replace("variables=10", "variables=2")
    (out / "note.md").write_text("Our own words.")
    (out / "report.qmd").write_text(edited := text + "\n{{< include note.md >}}\n")
    result = call("moved/out/first/report.qmd", folder=tmp_path)
    assert result.returncode == 0, result.stderr
    assert "Our own words." in (out / "report.html").read_text()
    assert pd.read_csv(out / "loadings.csv").PC1.astype(bool).sum() == 2
    assert (out / "report.qmd").read_text() == edited
    assert listed(out) == sorted([*FILES, "note.md"])


@pytest.fixture
def old(tmp_path):
    """A report that an earlier release saved."""
    out = shutil.copytree(PROJECT / "tests/format_2", tmp_path / "old")
    return out / "report/report.qmd"


@needs_quarto
def test_a_report_saved_in_format_2_renders(old, tmp_path):
    result = call("old/report/report.qmd", folder=tmp_path)
    assert result.returncode == 0, result.stderr
    assert listed(old.parent) == FILES
    page = lxml.html.parse(old.with_suffix(".html"))
    assert len(page.xpath("//img[@alt]")) == 4
    assert "Confirmed" in page.xpath("//th/text()")


def test_a_bad_option_gets_one_line_in_the_commands_own_terms(old):
    result = call("../table.csv", "--variables", "9", folder=old.parent)
    assert result.returncode == 1 and listed(old.parent) == ["report.qmd"]
    assert result.stderr.splitlines()[-1].startswith("Error: --variables must be")


@needs_quarto
@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        ("task='site',", "components=40,", "--components must be a whole number from"),
        ("task='site',", "task='site' seed=1", "Python cannot read this"),
        ("report.save_tables()", "report.save()", "has no attribute 'save'"),
        ("lang: en-GB", "lang: en: GB", "The settings cannot be read"),
        ("toc: true", "toc: maybe", "must instead be `true` or `false`"),
        ("  typst:\n    papersize", "  typts:\n    papersize", "does not accept"),
        ("## In short", "{{< include absent.md >}}", "no file called absent.md"),
    ],
)
def test_a_slip_in_a_saved_report_gets_one_line(old, before, after, words):
    text = old.read_text()
    line = text[: text.index(before) + len(before)].count("\n") + 1
    old.write_text(text.replace(before, after))
    result = call("report.qmd", folder=old.parent)
    _, message = result.stderr.splitlines()
    assert message.startswith(f"Error: report.qmd, line {line}: ") and words in message
    assert result.returncode == 1 and listed(old.parent) == ["report.qmd"]


@needs_quarto
@pytest.mark.parametrize(
    ("prose", "words"),
    [
        ("![](absent.png)", "line 5: There is no file called absent.png beside"),
        ("See @nobody.", "line 5: @nobody is not in the bibliography"),
        ("@sec-a\n\n## A {#sec-a}", "line 5: The PDF can refer to @sec-a only if"),
    ],
)
def test_typsts_errors_are_put_in_the_readers_terms(tmp_path, prose, words):
    shutil.copy(PROJECT / "references.bib", tmp_path)
    settings = "---\nformat: typst\nbibliography: references.bib\n---\n"
    (tmp_path / "mine.qmd").write_text(settings + prose)
    _, message = call("mine.qmd", folder=tmp_path).stderr.splitlines()
    assert message.startswith(f"Error: mine.qmd, {words}")


@needs_quarto
def test_an_error_in_the_readers_own_cell_shows_the_cell(tmp_path):
    cell = "#| echo: true\n\nages = {}\nages['Ann']"
    text = f"---\nformat: html\n---\n\n```{{python}}\n{cell}\n```\n"
    (tmp_path / "mine.qmd").write_text(text)
    assert call("mine.qmd", folder=tmp_path).stderr.endswith(
        "\n\n    ages = {}\n    ages['Ann']\n\nmine.qmd, line 9: KeyError: 'Ann'\n"
    )


# This cell saves the settings of the kernel that runs it.
LOOK = """
```{python}
#| include: false
import json, numpy, sys, zmq
from ipykernel.kernelapp import IPKernelApp

app = IPKernelApp.instance()
sockets = [app.shell_socket, app.iopub_socket, app.stdin_socket, app.control_socket]
with open("kernel.json", "w") as file:
    curve = [socket.mechanism == zmq.CURVE for socket in sockets]
    json.dump([sys.prefix, curve, "meddled" in dir(sys)], file)
```
"""
PRIVATE = [sys.prefix, [True] * 4, False]
PAGE = """---
format: {html: {embed-resources: true}, typst: default}
number-sections: true
output-file: report
---

## First {#sec-first}

Ask @ann, [@bob] or me@example.org about @fig-mine, @tbl-mine and @sec-first.
Nothing is @fig-absent. No font has \U0010fffa or \U0010fffb.

![By @cat](report.png){#fig-mine}

![](report_files/a.png) ![](.hidden.png) `{python} __import__("helper").WORD`

| a |
|---|
| 1 |

: Mine {#tbl-mine}
"""


def meddling(home):
    """Return the variables of a reader whose own Jupyter would spoil a render."""
    stale = {"argv": ["/no/python"], "language": "python", "display_name": "Old"}
    files = {
        "data/kernels/python3/kernel.json": json.dumps(stale),
        "path/kernels/python3/kernel.json": json.dumps(stale),
        "path/kernels/another/kernel.json": json.dumps(stale),
        "ipython/profile_default/startup/a.py": "import sys; sys.meddled = 1",
        "ipython/profile_default/ipython_config.py": "import sys; sys.meddled = 1",
        "startup.py": "import sys; sys.meddled = 1",
    }
    for name, text in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)
    return os.environ | {
        "JUPYTER_DATA_DIR": str(home / "data"),
        "JUPYTER_PATH": str(home / "path"),
        "IPYTHONDIR": str(home / "ipython"),
        "PYTHONSTARTUP": str(home / "startup.py"),
    }


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    """One render among awkward neighbours: its folder, its PDF's text and its notes."""
    folder = tmp_path_factory.mktemp("crowded")
    (folder / "report_files").mkdir()
    for name in ("report.png", "report_files/a.png", ".hidden.png"):
        shutil.copy(PROJECT / "docs/report.png", folder / name)
    for name in ("numpy", "yaml", "jupyter", "ipykernel_launcher"):
        (folder / f"{name}.py").write_text("open(__file__ + '.ran', 'w')")
    (folder / "helper.py").write_text("WORD = 'helped'")
    (folder / "report.qmd").write_text(PAGE + LOOK)
    env = meddling(tmp_path_factory.mktemp("home"))
    result = call("report.qmd", folder=folder, env=env)
    assert result.returncode == 0, result.stderr
    pages = PdfReader(folder / "report.pdf").pages
    printed = " ".join(" ".join(page.extract_text() for page in pages).split())
    return folder, printed, result.stderr


@needs_quarto
def test_the_readers_files_are_included_whatever_their_names(crowded):
    folder, printed, _ = crowded
    sources = lxml.html.parse(folder / "report.html").xpath("//img/@src")
    assert [source[:14] for source in sources] == ["data:image/png"] * 3
    assert (folder / "report_files/a.png").exists()
    assert "helped" in printed and not list(folder.glob("*.ran"))


@needs_quarto
def test_a_mention_is_text_and_a_cross_reference_resolves(crowded):
    _, printed, notes = crowded
    assert "Ask @ann, [@bob] or me@example.org" in printed and "By @cat" in printed
    assert "about Figure 1, Table 1 and Section 1." in printed
    assert "report.qmd, line 10: @fig-absent refers to nothing" in notes


@needs_quarto
def test_characters_without_a_font_are_named(crowded):
    assert "a box for U+10FFFA and U+10FFFB, which no font" in crowded[2]


@needs_quarto
def test_the_reports_kernel_is_our_own_and_encrypted(crowded):
    assert json.loads((crowded[0] / "kernel.json").read_text()) == PRIVATE


@needs_quarto
def test_so_is_that_of_a_plain_render_with_the_checkouts_settings(tmp_path):
    shutil.copy(PROJECT / "_environment", tmp_path)
    (tmp_path / "_quarto.yml").write_text("execute: {daemon: false}")
    (tmp_path / "page.qmd").write_text(LOOK)
    result = subprocess.run(
        ["quarto", "render", "page.qmd", "--to", "markdown"],
        cwd=tmp_path,
        env=meddling(tmp_path / "home"),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0 and "WARN" not in result.stderr, result.stderr
    assert json.loads((tmp_path / "kernel.json").read_text()) == PRIVATE


@needs_quarto
def test_so_is_that_which_runs_the_books_chapters(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, value in meddling(tmp_path / "home").items():
        monkeypatch.setenv(name, value)
    Path("chapters/shared").mkdir(parents=True)
    saved = tmp_path / "kernel.json"
    Path("index.qmd").write_text(LOOK.replace("kernel.json", str(saved)))
    run_chapters()
    assert json.loads(saved.read_text()) == PRIVATE
