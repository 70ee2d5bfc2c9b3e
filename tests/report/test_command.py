"""The whole command, and the care that it takes of the reader's folder."""

import shutil
import subprocess
import sys
from pathlib import Path

import lxml.html
import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

from table_report import __main__ as command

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


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def call(*arguments, folder):
    line = [sys.executable, "-P", "-m", "table_report", *arguments]
    return subprocess.run(line, cwd=folder, capture_output=True, text=True)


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
    return folder


@needs_quarto
def test_the_report_is_whole_and_asks_for_no_other_file(home):
    assert listed(home / "out/first") == FILES
    page = lxml.html.parse(home / "out/first/report.html")
    assert len(page.xpath("//img[@alt]")) == 4
    assert all(url.startswith("data:") for url in page.xpath("//@src | //link/@href"))
    assert "Do the tasks agree?" in page.xpath("//h2/text()")


@needs_quarto
def test_names_stay_text_everywhere(home):
    out = home / "out/first"
    page = lxml.html.parse(out / "report.html")
    cells = [cell.text_content() for cell in page.xpath("//td")]
    printed = "\n".join(p.extract_text() for p in PdfReader(out / "report.pdf").pages)
    for name in NAMES:
        assert name in cells
        assert printed.count(name) >= 2  # in the figure and in the table
    assert "$a$ (20)" in printed and "=<i> (20)" in printed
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


@needs_quarto
def test_a_report_saved_in_format_2_renders(tmp_path):
    out = shutil.copytree(Path(__file__).parents[1] / "format_2", tmp_path / "old")
    result = call("old/report/report.qmd", folder=tmp_path)
    assert result.returncode == 0, result.stderr
    assert listed(out / "report") == FILES
    page = lxml.html.parse(out / "report/report.html")
    assert len(page.xpath("//img[@alt]")) == 4
    assert "Confirmed" in page.xpath("//th/text()")


@pytest.fixture
def run(tmp_path, monkeypatch, rng):
    """The command, with a renderer that only touches its files, or then fails."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(command.STAGE, "")
    pd.DataFrame(rng.normal(size=(12, 3)), columns=[*"abc"]).to_csv("t.csv")

    def go(file="t.csv", failure=None, **options):
        def render(source, folder):
            for name in set(FILES) - {"report.qmd"}:
                (source.parent / name).write_text(str(options))
            if failure:
                raise failure

        monkeypatch.setattr(command, "render", render)
        monkeypatch.setattr(command, "check_quarto", lambda: None)
        command.run(Path(file), **options)

    return go


def test_a_second_run_replaces_an_untouched_report(run):
    run()
    run(components=2)
    assert "components=2" in Path("results/report.qmd").read_text()


@pytest.mark.parametrize("name", ["report.qmd", "scores.csv"])
def test_an_edited_file_is_replaced_only_on_request(run, name):
    run()
    (path := Path("results", name)).write_text("mine")
    with pytest.raises(ValueError, match="--overwrite"):
        run()
    assert path.read_text() == "mine"
    run(overwrite=True)
    assert path.read_text() != "mine"


def test_the_input_is_never_replaced_even_through_a_link(run):
    Path("t.csv").rename("scores.csv")
    Path("alias.csv").symlink_to("scores.csv")
    for file in ("scores.csv", "alias.csv"):
        with pytest.raises(ValueError, match="would replace the input"):
            run(file, out=Path(), overwrite=True)


def test_a_quarto_project_such_as_the_checkout_is_not_written_into(run):
    Path("_quarto.yml").touch()
    with pytest.raises(ValueError, match="is a Quarto project"):
        run(out=Path(), overwrite=True)


@pytest.mark.parametrize("failure", [ValueError, KeyboardInterrupt])
def test_a_failed_render_leaves_things_as_they_were(run, tmp_path, failure):
    run()
    before = contents(tmp_path)
    for out in ("results", "new/deep"):
        with pytest.raises(failure):
            run(failure=failure, out=Path(out), components=2)
    assert contents(tmp_path) == before and listed(tmp_path) == ["results", "t.csv"]


def test_a_bad_option_gets_one_line_in_the_commands_own_terms(run, tmp_path):
    result = call("t.csv", "--variables", "9", folder=tmp_path)
    assert result.returncode == 1 and listed(tmp_path) == ["t.csv"]
    assert result.stderr.splitlines()[-1].startswith("Error: --variables must be")
