"""Workbooks give their table or a reason, and never bring the process down."""

from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from openpyxl import Workbook
from openpyxl.chart import BarChart
from reader import CLEAN, TEXT, assert_clean


@pytest.fixture
def book():
    book = Workbook()
    book.active.title = "Data"
    book.active.append(list(CLEAN))
    for row in CLEAN.astype(object).where(CLEAN.notna(), None).to_numpy():
        book.active.append(list(row))
    return book


@pytest.fixture
def read_book(read, book, tmp_path):
    def call(typed="", name="book.xlsx", edit=None):
        book.save(tmp_path / name)
        if edit:
            with ZipFile(tmp_path / name) as archive:
                parts = {part: archive.read(part) for part in archive.namelist()}
            with ZipFile(tmp_path / name, "w", ZIP_DEFLATED) as archive:
                for part, content in parts.items():
                    archive.writestr(part, content.replace(*edit))
        return read(None, typed, name)

    return call


def test_the_visible_sheet_with_the_table_is_taken_and_named(book, read_book):
    hidden = book.copy_worksheet(book["Data"])
    hidden["A2"] = 0
    hidden.sheet_state = "hidden"
    book.move_sheet(hidden, -1)
    book.create_sheet("Empty", 0)
    notes = book.create_sheet("Read me", 0)
    for n in range(30):
        notes.append([f"item {n}", "what it means"])
    book.create_chartsheet("Chart", 0).add_chart(BarChart())
    assert_clean(table := read_book())
    assert table.sheet == "Data" and "'Data'" in table.taken[0]
    assert read_book("--sheet 'Data Copy'").X.iloc[0, 0] == 0
    for name, words in {"Empty": "no rows", "Chart": "must be one of"}.items():
        with pytest.raises(ValueError, match=words):
            read_book(f"--sheet {name}")


def test_lines_are_numbered_as_the_spreadsheet_does(book, read_book):
    book.active.move_range("A1:C13", rows=3, cols=2)
    assert_clean(table := read_book())
    assert table.X.index[0] == 5 and table.taken == table.cautions == []
    assert_clean(read_book("--decimal , --thousands ."))


def test_the_content_decides_and_not_the_ending(read, read_book):
    assert_clean(read_book(name="book.xls"))
    assert_clean(read_book(name="book.csv"))
    assert_clean(read(TEXT, name="text.xls"))
    with pytest.raises(ValueError, match="cannot be read as a workbook"):
        read(b"PK\x03\x04 and no more", name="cut.xlsx")


@pytest.mark.parametrize("error", [b"#SPILL!", b"#CALC!", b"#DIV/0!"])
def test_an_error_is_a_gap(book, read_book, error):
    book.active["C5"] = "#REF!"
    assert_clean(read_book(edit=(b"#REF!", error)))


def test_what_the_eye_misses_is_named(book, read_book):
    sheet = book.active
    sheet.row_dimensions[4].hidden = True
    sheet.column_dimensions["B"].hidden = True
    sheet["C5"] = "=A5+1"
    for line, cell in {1: "site", 2: "north", 8: "south"}.items():
        sheet.cell(line, 4, cell)
    sheet.merge_cells("D2:D7")
    sheet.merge_cells("D8:D13")
    assert_clean(table := read_book("--task site"))
    assert table.tasks.tolist() == ["north"] * 6 + ["south"] * 6
    causes = ["hides line 4", "hides column 2", "lines 2 and 8", "cell C5"]
    for cause, caution in zip(causes, table.cautions, strict=True):
        assert cause in caution


def test_booleans_are_classes_and_rounded_identifiers_make_no_groups(book, read_book):
    book.active["D1"] = "smoker"
    book.active["E1"] = "user_id"
    for line in range(2, 14):
        book.active.cell(line, 4, line % 2 == 0)
        book.active.cell(line, 5, 1234567890123456789 + 300 * line)
    assert_clean(table := read_book())
    assert list(table.classes) == ["smoker"] and table.groups is None
    assert "rounded" in table.cautions[0]


@pytest.mark.parametrize("corner", ["XFD1048576", "Z300000", "XFD20"])
def test_a_stray_cell_is_refused_whatever_size_the_sheet_claims(
    book, read_book, corner
):
    book.active[corner] = 1
    with pytest.raises(ValueError, match="stray cell"):
        read_book(edit=(f"A1:{corner}".encode(), b"A1:C13"))
