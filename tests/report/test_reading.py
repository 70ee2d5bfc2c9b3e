"""A file as people save it gives the clean table, and the reading is told."""

import csv

import numpy as np
import pandas as pd
import pytest
from reader import (
    BODY,
    CLEAN,
    GROUPED,
    HEADER,
    TEXT,
    TOTALS,
    assert_clean,
)

from table_report.reading import cells
from table_report.reading import table as table_module

ROWS = "".join(BODY)
NAMED = CLEAN.set_axis([*"abcdefghijkl"])

SAME = {
    "byte-order mark": TEXT.encode("utf-8-sig"),
    "Windows line ends": TEXT.replace("\n", "\r\n"),
    "empty rows": "\n" + HEADER + ",,\n \n" + "".join(BODY) + ",,\n\n",
    "NA": CLEAN.to_csv(index=False, na_rep="NA"),
    "spaces": TEXT.replace(",", " , "),
    "quotation marks": CLEAN.to_csv(index=False, quoting=csv.QUOTE_ALL),
    "null bytes": TEXT.rstrip() + "\x1a" + "\0" * 8,
    "trailing separator": TEXT.replace("\n", ",\n"),
    "typeset minus": TEXT.replace("-", "−"),
    "decomposed accent": TEXT.replace("ö", "o\u0308"),
    "shuffled index": CLEAN.set_axis([5, 3, 90, *range(20, 29)]).to_csv(),
    "row numbers": CLEAN.assign(n=range(1, 13)),
    "identifiers": CLEAN.assign(patient_id=np.arange(12) ** 3 % 97),
    "text and dates": CLEAN.assign(a="x", b="2024-01-05", c="05.01.2024", d="9:30"),
    "names, one of them a number": CLEAN.assign(model=[*"abcdefghijk", "900"]),
    "labels such as 1A": CLEAN.assign(a=[f"{n // 2}{'AB'[n % 2]}" for n in range(12)]),
    "a list in every row": CLEAN.assign(tags="red;blue", more="a|b"),
    "lists of any length": CLEAN.assign(tags=["a;" * (2 + n % 4) for n in range(12)]),
    "one number among words": CLEAN.assign(mixed=[*["low"] * 11, "5"]),
    "constant and empty": CLEAN.assign(a=7, b=np.nan),
}


@pytest.mark.parametrize("case", SAME)
def test_an_ordinary_variation_gives_the_clean_table(read, case):
    table = read(SAME[case])
    assert_clean(table)
    assert table.taken == table.cautions == []
    assert table.n_columns == 3 + sum(map(len, table.columns_out.values()))


def dressed(form):
    return CLEAN.assign(income=CLEAN.income.map(form))


GERMAN = CLEAN.to_csv(index=False, sep=";", decimal=",")
SWAPPED = GROUPED.map(lambda x: x.translate({44: 46, 46: 44}), na_action="ignore")
# What the reader is told, the file, and the options that once were needed.
TOLD = [
    ("semicolons", CLEAN.to_csv(index=False, sep=";"), "--sep ';'"),
    ("decimal mark", GERMAN, "--sep ';' --decimal ,"),
    ("tabs", CLEAN.to_csv(index=False, sep="\t", decimal=","), "--sep tab"),
    ("bars", CLEAN.to_csv(index=False, sep="|"), ""),
    ("spaces", CLEAN.to_csv(index=False, sep=" ", na_rep="NA"), "--sep space"),
    ("spaces", CLEAN.to_string(index=False), ""),
    ("line 2", "sep=;\n" + GERMAN, ""),
    ("line 4", "Survey, wave 2, final\n# by us\n\n" + GERMAN, ""),
    ("decimal mark", CLEAN.to_csv(index=False, decimal=","), "--decimal ,"),
    ("thousands", GROUPED, "--thousands ,"),
    ("thousands", GROUPED.replace(",", "\u00a0", regex=True), "--thousands space"),
    ("thousands", GROUPED.replace(",", "’", regex=True), ""),
    ("thousands", SWAPPED, "--decimal , --thousands ."),
    ("line 3", "Survey of 2024\n\n" + TEXT, "--header 3"),
    ("line 3", "Survey, wave two, final\n\n" + TEXT, ""),
    ("line 2", "Survey,,\n" + TEXT, "--header 2"),
    ("line 2", "Body,Money,Money\n" + TEXT, ""),
    ("line 4", "Exported,today,\nRows,12,\n\n" + TEXT, "--header 4"),
    ("units", f"{HEADER}cm,EUR,%\n{ROWS}", "--skip 2"),
    ("units", f"{HEADER}-,-,-\n{ROWS}", ""),
    ("repeat", HEADER + "".join([*BODY[:5], HEADER, *BODY[5:]]), ""),
    ("notes", HEADER + "".join([*BODY[:5], "# later\n", *BODY[5:]]), ""),
    ("notes", f"{TEXT}\nSource: our survey, 2024\n", "--skip 15"),
    ("notes", f"{TEXT}All values are provisional,,\n", ""),
    ("Windows-1252", TEXT.encode("cp1252"), "--encoding cp1252"),
    ("UTF-16", TEXT.encode("utf-16"), "--encoding utf-16"),
    ("'?' was read as a gap", CLEAN.to_csv(index=False, na_rep="?"), "--na=?"),
    ("'.' was read as a gap", CLEAN.to_csv(index=False, na_rep="."), ""),
    ("read as a gap", CLEAN.to_csv(index=False, na_rep="#DIV/0!"), ""),
    ("'$'", dressed("${:,.2f}".format), ""),
    ("'€'", dressed("{} €".format), ""),
    ("'%'", dressed("{}%".format), ""),
    ("'mg/dL'", dressed("{} mg/dL".format), ""),
    ("negative", dressed(lambda x: f"(${-x})" if x < 0 else f"${x}"), ""),
    ("one name short", NAMED.to_csv(index_label=False), ""),
    ("one name short", "Title\n" + NAMED.to_csv(index_label=False, sep="\t"), ""),
]


@pytest.mark.parametrize(("words", "content", "typed"), TOLD, ids=range(len(TOLD)))
def test_a_table_as_people_save_it_needs_no_option(read, words, content, typed):
    table = read(content)
    assert_clean(table)
    assert words in " ".join(table.taken) and not table.cautions
    assert len(table.labels) == 12
    assert_clean(read(None, typed))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["€", "é", "µg/m³", "ÉTÉ", "“q”", "São"])
def test_the_encoding_is_found_from_a_single_name(read, name, encoding):
    for names in ([name, "b", "c"], ["a", "b", name]):
        text = CLEAN.set_axis(names, axis=1).to_csv(index=False)
        assert list(read(text.encode(encoding)).X) == names


SUMMARIES = {
    "total": pd.concat([CLEAN, CLEAN.agg(["sum"])]),
    "total on top": pd.concat([CLEAN.agg(["sum"]), CLEAN]),
    "mean and spread": pd.concat([CLEAN, CLEAN.agg(["mean", "std"]).round(2)]),
    "mean on top": pd.concat([CLEAN.agg(["mean"]), CLEAN]),
    "several": pd.concat([CLEAN, CLEAN.agg(["sum", "mean", "min", "max"])]),
}


@pytest.mark.parametrize("labelled", [True, False])
@pytest.mark.parametrize("case", SUMMARIES)
def test_rows_that_sum_up_the_others_are_left_out(read, case, labelled):
    table = read(SUMMARIES[case].to_csv(index=labelled))
    assert_clean(table)
    (lines,) = table.rows_out.values()
    assert len(lines) == len(SUMMARIES[case]) - 12 and len(table.labels) == 12


def test_rows_that_only_resemble_summaries_or_notes_stay(read):
    assert_clean(read(CLEAN.assign(name=[*"abcdefghijk", "Max"])))
    assert len(read(NAMED.to_csv() + "m,,,\n").labels) == 13
    corners = [[a, b, c] for a in (1, 3) for b in (1, 3) for c in (1, 3)]
    design = pd.DataFrame(corners + [[2, 2, 2]] * 3, columns=[*"abc"])
    assert len(read(design).X) == 11
    assert_clean(read(f"{TEXT}{TOTALS}\n", "--skip 14"))


def test_years_can_be_names(read):
    years = CLEAN.assign(a=CLEAN.income).set_axis([1990, 2000, 2005, 2006], axis=1)
    table = read(years)
    assert table.X.shape == (12, 4) and not table.doubts
    assert "--header 0" in table.taken[0]


def test_a_decimal_comma_is_never_taken_for_thousands(read):
    with pytest.raises(ValueError, match="other units or notations"):
        read(GERMAN, "--thousands ,")


def test_repeated_and_missing_names_keep_their_columns(read):
    table = read(CLEAN.assign(a=CLEAN.income).set_axis(["x", "x", "x (2)", ""], axis=1))
    assert table.X.columns.tolist() == ["x", "x (3)", "x (2)", "column 4"]
    np.testing.assert_array_equal(table.X.iloc[:, :3], CLEAN)


def test_row_numbers_can_be_kept_and_a_list_of_names_can_have_commas(read):
    assert list(read(SAME["row numbers"], "--keep n").X) == [*CLEAN, "n"]
    assert_clean(read(CLEAN.assign(a=CLEAN.income, b=CLEAN.income), "--drop A,b"))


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


@pytest.mark.parametrize(
    ("content", "typed", "words"),
    [
        (None, "", "no file"),
        ("", "", "no rows"),
        (HEADER + "".join(BODY[:9]), "", "needs 10 rows"),
        (TEXT + '1,"2,3\n', "", "stray quotation mark"),
        (CLEAN.T.cov().add_prefix("v"), "", "square and symmetric"),
        (TEXT, "--id incme", "Try 'income'"),
        (TEXT, "--task income", "12 labels in 12 rows"),
        (CLEAN.assign(t=["a", "b"] * 5 + ["A", "b"]), "--task t", "only in case"),
        (CLEAN.assign(t=["a", *[""] * 5] * 2), "--task t", "fill in every row"),
        (TEXT.encode("cp1252"), "--encoding utf-8", "not utf-8 text"),
        (bytes(range(256)), "", "not a workbook, nor text"),
        (TEXT, "--levels low high", "No column"),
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
    monkeypatch.setattr(table_module if "BYTES" in limit else cells, limit, 2)
    with pytest.raises(ValueError, match="The limits are 100 MB"):
        read(None, name=name)


@pytest.mark.parametrize("last", ["SD", "SE", "Max", "36%"])
def test_a_real_row_beside_a_total_stays(read, last):
    named = CLEAN.assign(name=[*"abcdefghijk", last])
    assert_clean(read(named.to_csv(index=False) + f"{TOTALS},Total\n"))


def test_whole_percentages_are_not_quartiles(read):
    shares = CLEAN.assign(share=[f"{25 * (1 + n % 3)}%" for n in range(12)])
    table = read(shares.to_csv(index=False) + f"{TOTALS},Total\n")
    assert len(table.X) == 12


@pytest.mark.parametrize(
    ("first", "other"), [("${}", "{}"), ("0", "{}%"), ("<{}", "{}")], ids=range(3)
)
def test_a_first_row_written_otherwise_is_not_units(read, first, other):
    forms = [first, *[other] * 11]
    cells = [
        [form.format(n * n + j + 0.5) for j in range(3)] for n, form in enumerate(forms)
    ]
    cells.append([other.format(j + 0.25) for j in range(3)])
    table = read(pd.DataFrame(cells, columns=[*"abc"]))
    assert list(table.X) == [*"abc"] and len(table.labels) == 13


def test_units_are_not_taken_for_names(read):
    body = "".join(f"r{n},{row}" for n, row in enumerate(BODY))
    assert_clean(read(f",{HEADER}unit,kg,m,s\n{body}"))
