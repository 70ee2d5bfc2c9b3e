"""A file as people save it gives the clean table, or names the option that does."""

import csv
import shlex

import numpy as np
import pandas as pd
import pytest

from table_report.options import Options, parser
from table_report.reading import cells
from table_report.reading.table import read_table

DRAWS = np.random.default_rng(0).normal(0, [9, 3000, 1], (12, 3))
CLEAN = pd.DataFrame(DRAWS.round(2), columns=["größe", "income", "change"])
CLEAN.loc[3, "change"] = np.nan
TEXT = CLEAN.to_csv(index=False)
HEADER, *BODY = TEXT.splitlines(keepends=True)
TOTALS = ",".join(f"{total:.2f}" for total in CLEAN.sum())
GROUPED = CLEAN.map(lambda x: f"{x:,.2f}", na_action="ignore")


@pytest.fixture
def read(tmp_path):
    def call(content, typed="", name="table.csv"):
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False)
        if content is not None:
            data = content if isinstance(content, bytes) else content.encode()
            (tmp_path / name).write_bytes(data)
        arguments = parser().parse_args([str(tmp_path / name), *shlex.split(typed)])
        return read_table(Options(**vars(arguments)))

    return call


def assert_clean(table):
    pd.testing.assert_frame_equal(table.X.reset_index(drop=True), CLEAN)


SAME = {
    "byte-order mark": TEXT.encode("utf-8-sig"),
    "Windows line ends": TEXT.replace("\n", "\r\n"),
    "empty rows": "\n" + HEADER + ",,\n \n" + "".join(BODY) + ",,\n\n",
    "NA": CLEAN.to_csv(index=False, na_rep="NA"),
    "spaces": TEXT.replace(",", " , "),
    "quotation marks": CLEAN.to_csv(index=False, quoting=csv.QUOTE_ALL),
    "trailing separator": TEXT.replace("\n", ",\n"),
    "typeset minus": TEXT.replace("-", "−"),
    "decomposed accent": TEXT.replace("ö", "o\u0308"),
    "shuffled index": CLEAN.set_axis([5, 3, 90, *range(20, 29)]).to_csv(),
    "row numbers": CLEAN.assign(n=range(1, 13)),
    "identifiers": CLEAN.assign(patient_id=np.arange(12) ** 3 % 97),
    "text and dates": CLEAN.assign(a="x", b="2024-01-05", c="05.01.2024", d="9:30"),
    "names, one of them a number": CLEAN.assign(model=[*"abcdefghijk", "900"]),
    "constant and empty": CLEAN.assign(a=7, b=np.nan),
}


@pytest.mark.parametrize("case", SAME)
def test_an_ordinary_variation_gives_the_clean_table(read, case):
    table = read(SAME[case])
    assert_clean(table)
    assert table.n_columns == 3 + sum(map(len, table.columns_out.values()))


MENDED = {
    "--sep ';'": CLEAN.to_csv(index=False, sep=";"),
    "--sep ';' --decimal ,": CLEAN.to_csv(index=False, sep=";", decimal=","),
    "--sep tab": CLEAN.to_csv(index=False, sep="\t"),
    "--sep space": CLEAN.to_csv(index=False, sep=" ", na_rep="NA"),
    "--decimal ,": CLEAN.to_csv(index=False, decimal=","),
    "--thousands ,": GROUPED,
    "--thousands space": GROUPED.replace(",", "\u00a0", regex=True),
    "--header 3": "Survey of 2024\n\n" + TEXT,
    "--header 2": "Survey,,\n" + TEXT,
    "--header 4": "Exported,today\nBy,someone\n\n" + TEXT,
    "--skip 2": HEADER + "cm,EUR,%\n" + "".join(BODY),
    "--skip 14": f"{TEXT}{TOTALS}\n",
    "--decimal , --thousands .": GROUPED.map(
        lambda x: x.translate(str.maketrans(",.", ".,")), na_action="ignore"
    ),
    "--skip 15": f"{TEXT}\nSource: our survey\n",
    "--encoding cp1252": TEXT.encode("cp1252"),
    "--encoding utf-16": TEXT.encode("utf-16"),
    "--na='?'": CLEAN.to_csv(index=False, na_rep="?"),
    "--drop 'price'": CLEAN.assign(price=[f"${n * n}.50" for n in range(12)]),
    "--drop 'dose'": CLEAN.assign(dose=[f"{n * n} mg" for n in range(12)]),
    "--drop 'share'": CLEAN.assign(share=[f"{n * n}%" for n in range(12)]),
    "--drop 'mixed'": CLEAN.assign(mixed=[*["low"] * 11, "5"]),
}


@pytest.mark.parametrize("typed", MENDED)
def test_the_message_names_the_options_that_give_the_clean_table(read, typed):
    with pytest.raises(ValueError) as refusal:
        read(MENDED[typed])
    assert all(part.strip() in str(refusal.value) for part in typed.split("--"))
    assert_clean(read(None, typed))


def test_a_point_before_three_digits_is_not_guessed_at(read):
    text = "a;b\n" + "".join(f"{n * n + 1}.250;{n % 5}\n" for n in range(12))
    with pytest.raises(ValueError, match=r"'1\.250' can be read in two ways"):
        read(text, "--sep ';'")
    assert read(text, "--sep ';' --decimal .").X.a.iloc[0] == 1.25
    assert read(text, "--sep ';' --decimal , --thousands .").X.a.iloc[0] == 1250


def test_a_decimal_comma_is_never_taken_for_thousands(read):
    with pytest.raises(ValueError, match="Pass --decimal ,"):
        read(MENDED["--decimal ,"], "--thousands ,")


def test_a_first_line_of_numbers_is_not_taken_for_names_unasked(read):
    with pytest.raises(ValueError, match=r"--header 0.*--header 1"):
        read("".join(BODY))
    np.testing.assert_array_equal(read(None, "--header 0").X, CLEAN)
    assert len(read(None, "--header 1").X) == 11


def test_repeated_and_missing_names_keep_their_columns(read):
    table = read(CLEAN.assign(a=CLEAN.income).set_axis(["x", "x", "x (2)", ""], axis=1))
    assert table.X.columns.tolist() == ["x", "x (3)", "x (2)", "column 4"]
    np.testing.assert_array_equal(table.X.iloc[:, :3], CLEAN)


def test_row_numbers_can_be_kept_and_a_list_of_names_can_have_commas(read):
    assert list(read(SAME["row numbers"], "--keep n").X) == [*CLEAN, "n"]
    assert_clean(read(CLEAN.assign(a=CLEAN.income, b=CLEAN.income), "--drop A,b"))


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([1, 2, 3, 4, 5], [9]),
        ([0, 1], [999]),
        ([18, 40, 80], [-99]),
        ([1, 5], [998, 999]),
    ],
)
def test_a_code_for_gaps_draws_a_caution_until_it_is_named(read, values, codes):
    coded = CLEAN.assign(q=np.resize([*values, *codes], 12))
    coded.loc[0, "change"] = codes[0]
    everywhere = f"--na {' '.join(map(str, codes))}"
    here = "--na " + " ".join(f"'q={code}'" for code in codes)
    assert f"{everywhere}, or {here}" in read(coded).cautions[-1]
    table = read(coded, here)
    assert set(table.X.q.dropna()) == set(values) and table.X.change.iloc[0] == codes[0]
    assert read(coded, everywhere).cautions == []


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (CLEAN.assign(name=[*"abcdefghijk", "Std. Dev."]), "pass --skip 13."),
        (pd.concat([CLEAN, CLEAN.agg(["mean", "std"])]), "pass --skip 14 15."),
        (CLEAN.assign(subject=1000 + np.arange(12) * 5 % 12), "may be labels"),
    ],
)
def test_what_may_not_be_a_measurement_draws_a_caution(read, table, words):
    assert any(words in caution for caution in read(table).cautions)


def test_na_can_be_the_label_of_a_task(read):
    table = CLEAN.assign(region=["EU"] * 10 + ["NA"] * 2)
    assert "--keep" in next(iter(read(table, "--task region").rows_out))
    assert read(table, "--task region --keep region").tasks.tolist()[-1] == "NA"


def test_identifiers_stay_as_typed_and_unusable_rows_are_accounted_for(read):
    sites = ["a", " a ", *"aaabbbbb", "", "c"]
    table = read(CLEAN.assign(code="007", site=sites), "--id code --task site")
    assert table.labels.code.tolist() == ["007"] * 12
    assert table.tasks.tolist() == [*"aaaaabbbbb"]
    assert list(table.rows_out.values()) == [[12], [13]]


MANY = pd.concat([CLEAN.reset_index(drop=True) + shift for shift in (0, 0.25)])
PAIRS = np.arange(24) // 2


@pytest.mark.parametrize(
    ("columns", "options", "name"),
    [
        ({"subject": PAIRS}, "", "subject"),
        ({"Patient ID": PAIRS % 3}, "", "Patient ID"),
        ({"mouse": [*"abc"] * 8}, "", "mouse"),
        ({"country": [*"aabbccddeeffgghhiijjkkll"]}, "", "country"),
        ({"code": [f"P{n % 12}" for n in range(24)]}, "", "code"),
        ({"x": [*"abc"] * 8}, "--id x", "x"),
        ({"x": PAIRS, "subject": PAIRS % 4}, "--group x", "x"),
        ({"species": [*"abc"] * 8}, "", None),
        ({"month": [*"abcdefghijkl"] * 2}, "", None),
        ({"patient": [1, 2, 3, 2] * 6}, "", None),
        ({"subject": PAIRS}, "--keep subject", None),
        ({"subject": PAIRS, "site": PAIRS}, "--task site", None),
    ],
)
def test_which_column_names_the_groups(read, columns, options, name):
    table = read(MANY.assign(**columns), options)
    assert getattr(table.groups, "name", None) == name and name not in table.X


def test_group_labels_ignore_case_and_a_blank_stands_alone(read):
    labels = ["Ann", "ann ", "", "", *"bbccddee"]
    groups = read(CLEAN.assign(who=labels), "--group who").groups
    assert groups.tolist() == [0, 0, 1, 2, 3, 3, 4, 4, 5, 5, 6, 6]
    with pytest.raises(ValueError, match="only one label"):
        read(CLEAN.assign(who="a"), "--group who")


def test_workbooks_and_tab_separated_files(read, tmp_path):
    assert_clean(read(MENDED["--sep tab"], name="table.TSV"))
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"Notes": ["none"]}).to_excel(book, sheet_name="Read me")
        CLEAN.to_excel(book, sheet_name="Data", startrow=3, startcol=2, index=False)
    with pytest.raises(ValueError, match="--sheet picks another"):
        read(None, name="book.xlsx")
    assert_clean(table := read(None, "--sheet Data", "book.xlsx"))
    assert table.X.index[0] == 5  # as the spreadsheet numbers it
    assert_clean(read(None, "--sheet Data --decimal , --thousands .", "book.xlsx"))


@pytest.mark.parametrize(
    ("content", "typed", "words"),
    [
        (None, "", "no file"),
        ("", "", "no rows"),
        (HEADER + "".join(BODY[:9]), "", "needs 10 rows"),
        (TEXT + "1,2,3,4\n", "", "Line 14 has 4 fields"),
        (TEXT + '1,"2,3\n', "", "stray quotation mark"),
        (TEXT + "1,inf,3\n", "", "Line 14 has 'inf' in column 'income'"),
        (CLEAN.to_csv(index_label=False), "", "Row names need a heading"),
        (CLEAN.T.cov().add_prefix("v"), "", "square and symmetric"),
        (TEXT, "--id incme", "Try 'income'"),
        (TEXT, "--task income", "12 labels in 12 rows"),
        (CLEAN.assign(t=["a", "b"] * 5 + ["A", "b"]), "--task t", "only in case"),
        (f"{HEADER}{TOTALS}\n{''.join(BODY)}", "", "holds totals. Pass --skip 2"),
        (CLEAN.assign(t=["a", *[""] * 5] * 2), "--task t", "merged"),
        (TEXT, "--encoding nonsense", "not a known one"),
        (TEXT, "--scale task", "needs --task"),
    ],
)
def test_what_cannot_be_read_is_explained(read, content, typed, words):
    with pytest.raises(ValueError, match=words):
        read(content, typed)


@pytest.mark.parametrize("name", ["table.csv", "table.xlsx"])
@pytest.mark.parametrize("limit", ["MOST_BYTES", "MOST_CELLS", "MOST_COLUMNS"])
def test_each_limit_is_enforced(read, tmp_path, monkeypatch, limit, name):
    save = CLEAN.to_csv if name.endswith("csv") else CLEAN.to_excel
    save(tmp_path / name)
    monkeypatch.setattr(cells, limit, 2)
    with pytest.raises(ValueError, match="The limits are 100 MB"):
        read(None, name=name)
