"""The slips in a saved report that are named before Quarto starts."""

import pytest

from sparsepc.studies.store import PROJECT
from table_report.saved import Source
from table_report.slips import check_source

FOLDER = PROJECT / "tests/format_2/report"
TEXT = (FOLDER / "report.qmd").read_text()
OPTION = "task='site',"


def check(before, after):
    return check_source(Source("mine.qmd", TEXT.replace(before, after, 1)), FOLDER)


@pytest.mark.parametrize(
    ("before", "after", "sentence"),
    [
        (OPTION, "compnents=2", "no option called compnents; did you mean components?"),
        (OPTION, "zzz=len('a')", "no option called zzz, only id, task,"),
        (OPTION, "components='2'", "components must be a whole number, not '2'."),
        (OPTION, "components=True", "components must be a whole number, not True."),
        (OPTION, "skip=['3']", "skip must be a whole number or a list of such"),
        (OPTION, "task=['a', 'b']", "task must be text in quotes"),
        (OPTION, "variables=[2, 0]", "'0' is not a whole number of at least 1."),
        (OPTION, "scale='maybe'", "scale: invalid choice: 'maybe'"),
        ("'../table.csv'", "'../tabel.csv'", "There is no table at '../tabel.csv'"),
        ("'../table.csv'", "3", "The table's path must be text in quotes, not 3."),
        ('csv"\n', "csv\n", "A quote is opened but not closed."),
        ("---\n", "", "need a line of --- above them"),
    ],
)
def test_a_slip_is_named_with_its_line(before, after, sentence):
    line = TEXT[: TEXT.index(before)].count("\n") + 1
    with pytest.raises(ValueError, match=rf"^mine\.qmd, line {line}: .*\Z") as refusal:
        check(before, after)
    assert sentence in str(refusal.value)


@pytest.mark.parametrize(
    "options",
    [
        "drop='a', keep=('b', 2019), na=[999, -9.5, '', '-'], skip=3",
        "variables=[2, 3], max_work=10**6, seed=None, sep='\\t', header=0",
        "drop=[f'q{i}' for i in range(3)], max_work=1000, **more",
    ],
)
def test_what_a_report_accepts_is_no_slip(options):
    assert check(OPTION, options) is None


def test_a_report_in_another_encoding_is_refused(tmp_path):
    (tmp_path / "mine.qmd").write_text("café", encoding="cp1252")
    with pytest.raises(ValueError, match="must be saved as UTF-8"):
        Source.read(tmp_path / "mine.qmd")
