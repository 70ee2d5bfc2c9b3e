"""The care that the command takes of the reader's folder, and its advice."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from table_report import __main__ as command
from table_report.record import RECORD
from table_report.rendering import fill_template

REPORT = Path("results/report.qmd")
COPY = Path("results/copy.qmd")
SCORES = Path("results/scores.csv")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def edit(path, before, after, save_as=None):
    text = path.read_text()
    assert before in text
    (save_as or path).write_text(text.replace(before, after))


def keep_only_checksums():
    """Leave the record as the previous release wrote it."""
    path = Path("results", RECORD)
    entries = json.loads(path.read_text())
    path.write_text(json.dumps({name: e["checksum"] for name, e in entries.items()}))


@pytest.fixture
def analysed():
    return []


@pytest.fixture
def run(tmp_path, monkeypatch, analysed):
    """The command, with a renderer that copies the source to its files, or fails."""
    home = tmp_path / "home"
    (home / "other").mkdir(parents=True)
    monkeypatch.chdir(home)
    monkeypatch.setenv(command.STAGE, "")
    for name in ("t.csv", "u.csv", "other/t.csv"):
        Path(name).write_text("a,b\n1,2\n")

    def new_source(file, folder, settings, placing):
        analysed.append(file)
        return fill_template(file, folder, settings), ""

    def go(file="t.csv", failure=None, **options):
        def render(source, stage, folder):
            tables = command.TABLES if source.saves_tables() else []
            for name in ["report.html", "report.pdf", *tables]:
                (stage / name).write_text(source.text)
            if failure:
                raise failure
            return []

        monkeypatch.setattr(command, "render", render)
        command.run(Path(file), **options)

    monkeypatch.setattr(command, "_new_source", new_source)
    monkeypatch.setattr(command, "check_quarto", lambda: None)
    return go


@pytest.fixture(params=["this release", "the previous release"])
def first(request, run):
    """A report on t.csv."""
    run()
    if request.param == "the previous release":
        keep_only_checksums()


def test_the_same_table_replaces_its_report_though_corrected_or_moved(run, first):
    Path("t.csv").write_text("a,b\n1,3\n")
    Path.cwd().rename("../moved")
    run(components=2)
    assert "components=2" in REPORT.read_text()
    assert str(Path.cwd().parent) not in Path("results", RECORD).read_text()


@pytest.mark.parametrize("table", ["u.csv", "other/t.csv"])
def test_another_table_is_refused_before_it_is_analysed(run, first, analysed, table):
    before = contents(Path())
    with pytest.raises(ValueError, match=r"\(\.\./t\.csv\).*--out.*--overwrite"):
        run(table)
    assert contents(Path()) == before and len(analysed) == 1
    run(table, out=Path("second"))
    run(table, overwrite=True)
    assert table in SCORES.read_text()
    with pytest.raises(ValueError, match="another table"):
        run()


def test_a_report_is_protected_even_without_its_source(run, first):
    REPORT.unlink()
    with pytest.raises(ValueError, match="another table"):
        run("u.csv")


@pytest.mark.parametrize("previous_release", [False, True])
def test_another_sheet_is_another_table(run, rng, previous_release):
    with pd.ExcelWriter("book.xlsx") as book:
        for name in ("One", "Two"):
            table = pd.DataFrame(rng.normal(size=(12, 3)), columns=[*"abc"])
            table.to_excel(book, sheet_name=name, index=False)
    run("book.xlsx")
    if previous_release:
        keep_only_checksums()
    with pytest.raises(ValueError, match="sheet One"):
        run("book.xlsx", sheet="Two")
    run("book.xlsx", sheet="One")
    assert "sheet='One'" in REPORT.read_text()


@pytest.mark.parametrize("table", ["'../u.csv'", "'../u' + '.csv'"])
def test_a_copy_on_another_table_spares_the_first_ones_scores(run, first, table):
    edit(REPORT, "'../t.csv'", table, save_as=COPY)
    with pytest.raises(ValueError, match=r"Remove the line report\.save_tables\(\)"):
        run(COPY)
    edit(COPY, "report.save_tables()", "# report.save_tables()")
    run(COPY)
    assert "t.csv" in SCORES.read_text() and COPY.with_suffix(".pdf").exists()


def test_a_copy_may_change_the_options_but_not_then_the_table(run, first):
    edit(REPORT, "'../t.csv',", "'../t.csv', seed=1", save_as=COPY)
    run(COPY)
    assert "seed=1" in SCORES.read_text()
    edit(COPY, "t.csv", "u.csv")
    with pytest.raises(ValueError, match="another table"):
        run(COPY)
    run(COPY, overwrite=True)
    for file in ("t.csv", REPORT):
        with pytest.raises(ValueError, match=r"another table \(\.\./u\.csv\)"):
            run(file)


def test_a_report_can_follow_its_table_to_a_new_name(run, first):
    Path("t.csv").rename("new.csv")
    edit(REPORT, "t.csv", "new.csv")
    run(REPORT)
    assert "new.csv" in SCORES.read_text()


@pytest.mark.parametrize("path", [REPORT, SCORES])
def test_an_edited_file_is_replaced_only_on_request(run, path):
    run()
    path.write_text("mine")
    with pytest.raises(ValueError, match=r"--out, or pass --overwrite"):
        run()
    assert path.read_text() == "mine"
    run(overwrite=True)
    assert path.read_text() != "mine"


def test_the_way_to_render_an_edited_source_is_quoted(run, monkeypatch):
    monkeypatch.setenv("TABLE_REPORT_COMMAND", "../run analyse")
    run()
    edit(REPORT, "In short", "In brief")
    with pytest.raises(ValueError, match=r"run: \.\./run analyse /.*/report\.qmd$"):
        run()


@pytest.mark.parametrize("remedy", ["rename", "overwrite"])
def test_the_advice_on_edited_scores_works_for_an_edited_report(run, remedy):
    run()
    SCORES.write_text("mine")
    with pytest.raises(ValueError, match=r"Rename it .*--overwrite") as refusal:
        run(REPORT)
    assert "--out" not in str(refusal.value)
    if remedy == "rename":
        SCORES.rename("results/mine.csv")
    run(REPORT, overwrite=remedy == "overwrite")
    assert SCORES.read_text() != "mine"


@pytest.mark.parametrize("file", ["t.csv", REPORT])
def test_a_folder_in_a_files_place_must_be_renamed(run, file):
    run()
    SCORES.unlink()
    SCORES.mkdir()
    with pytest.raises(ValueError, match=r"is a folder.*Rename it"):
        run(file, overwrite=True)
    SCORES.rename("results/mine")
    run(file)
    assert SCORES.is_file()


def test_the_input_is_never_replaced_even_through_a_link(run):
    run(out=Path())
    Path("t.csv").rename("scores.csv")
    Path("alias.csv").symlink_to("scores.csv")
    edit(Path("report.qmd"), "'t.csv'", "'scores.csv'")
    for file in ("scores.csv", "alias.csv"):
        with pytest.raises(ValueError, match="would replace the input"):
            run(file, out=Path(), overwrite=True)
    with pytest.raises(ValueError, match="would replace the input"):
        run("report.qmd", overwrite=True)


def test_a_quarto_project_such_as_the_checkout_is_not_written_into(run):
    run()
    Path("results/_quarto.yml").touch()
    with pytest.raises(ValueError, match=r"is a Quarto project.*--out"):
        run(overwrite=True)
    with pytest.raises(ValueError, match=r"project\. Copy report\.qmd to another"):
        run(REPORT)
    run(shutil.copy(REPORT, "other"))
    assert Path("other/report.pdf").exists()


@pytest.mark.parametrize("failure", [ValueError, KeyboardInterrupt])
def test_a_failed_render_leaves_things_as_they_were(run, failure):
    run()
    before = contents(Path())
    for out in ("results", "new/deep"):
        with pytest.raises(failure):
            run(failure=failure, out=Path(out), components=2)
    assert contents(Path()) == before and not Path("new").exists()
