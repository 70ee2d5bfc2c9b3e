"""What is ambiguous is asked about once, with a command that settles it."""

import os
import shlex
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from reader import (
    BODY,
    CLEAN,
    TEXT,
    assert_clean,
    options_from,
)
from words import said

from table_report import __main__ as command
from table_report.reading.doubts import refusal
from table_report.reading.table import read_table
from table_report.report import Report

PAY = ["1.244", "945", "850", "2.010"] * 3
NUMBERED = "7157,19560,672\n" + "".join(BODY)
RNG = np.random.default_rng(1)
LEVELS = RNG.normal(8, 2, (40, 1)) + RNG.normal(0, 0.3, (40, 12))
GENES = pd.DataFrame(LEVELS.round(2)).add_prefix("sample_").add_prefix("g", axis=0)
GENES = GENES.rename_axis("gene")


def follow_the_advice(read, table):
    """Run the refusal's last line, which must give the same table and no doubt."""
    last = refusal(table, read.options).splitlines()[-1]
    assert last.startswith("  python -m table_report ")
    options = options_from(shlex.split(last)[3:])
    again = read_table(options)
    assert not again.doubts
    pd.testing.assert_frame_equal(again.X, table.X)
    return options


@pytest.fixture(autouse=True)
def usual_command(monkeypatch):
    monkeypatch.delenv("TABLE_REPORT_COMMAND", raising=False)


@pytest.mark.parametrize(
    ("content", "words", "options"),
    [
        (CLEAN.assign(pay=PAY), "Line 2 has '1.244' in 'pay'", "--whole pay"),
        (CLEAN.assign(a=PAY, b=PAY), "So too for 'b'", "--whole a b"),
        (TEXT + "1,2,3,4\n", "Line 14 has 4 fields", "--skip 14"),
        (TEXT + "1,2\n", "Line 14 has 2 fields", "--skip 14"),
        (TEXT + "1,inf,3\n", "Line 14 has 'inf'", "--na income=inf"),
        (TEXT + "1,a=b c,3\n", "'a=b c'", "--na 'income=a=b c'"),
        (TEXT + "-x,-x,3\n", "'größe' and 'income'", "--na=-x"),
        (NUMBERED, "--header 1", "--header 0"),
        (GENES.to_csv(), "on its side", "--transpose"),
    ],
    ids=range(9),
)
def test_a_doubt_names_its_cause_and_its_command_works(read, content, words, options):
    table = read(content)
    (doubt,) = table.doubts
    assert words in doubt.sentence and doubt.options == shlex.split(options)
    follow_the_advice(read, table)


def test_three_causes_make_one_message_that_keeps_the_options_given(read):
    text = CLEAN.assign(pay=PAY).to_csv(index=False, sep="\t")
    text += "1\tlost\t3\t900\n1\t2\t3\t4\t5\n"
    given = "--sep tab --variables 2,1 --na=-5 --seed 3 --max-work 1e6 --skip 99"
    table = read(text, given, "it's mine.txt")
    message = refusal(table, read.options)
    assert len(table.doubts) == 3
    assert all(words in message for words in ("5 fields", "'lost'", "'1.244'"))
    settled = {"skip": [99, 15], "na": ["-5", "income=lost"], "whole": ["pay"]}
    assert follow_the_advice(read, table) == replace(read.options, **settled)


def test_the_command_is_named_as_it_was_run(read, monkeypatch):
    monkeypatch.setenv("TABLE_REPORT_COMMAND", "./run analyse")
    assert "\n  ./run analyse /" in refusal(read(NUMBERED), read.options)


def test_a_fault_names_the_doubts_found_before_it(read):
    with pytest.raises(ValueError, match=r"needs 10 rows.*--header 0"):
        read("".join(NUMBERED.splitlines(keepends=True)[:8]))


def test_each_reading_of_a_mark_before_three_digits(read):
    assert read(CLEAN.assign(pay=PAY)).X.pay.iloc[0] == 1244
    assert read(None, "--decimal .").X.pay.iloc[0] == 1.244
    text = "a;b\n" + "".join(f"{n * n + 1}.250;{n % 5}\n" for n in range(12))
    assert "'1.250'" in read(text).doubts[0].sentence
    assert read(text, "--decimal , --thousands .").X.a.iloc[0] == 1250
    assert read(text.replace(";4", ";4,5")).X.a.iloc[0] == 1250


@pytest.mark.parametrize(
    ("cells", "first"),
    [
        (["1.244", "0.123", "2.5"], 1.244),
        (["1.244", "2", "3.125", "0"], 1.244),
        (["1,244", "945", "850"], 1244),
    ],
)
def test_what_only_resembles_that_is_no_doubt(read, cells, first):
    table = read(CLEAN.assign(a=np.resize(cells, 12)))
    assert table.X.a.iloc[0] == first and not table.doubts


def test_a_turned_table_is_indexed_by_the_files_columns(read):
    turned = CLEAN.assign(kind=[*"ab"] * 6).add_prefix("s", axis=0).T
    turned.insert(0, "about", "a remark")
    table = read("Title\n" + turned.to_csv(), "--transpose")
    assert_clean(table)
    assert table.place == "column" and table.X.index[0] == 3
    assert table.row_names[3] == "s0" and list(table.classes) == ["kind"]
    bare = read(CLEAN.T.to_csv(index=False, header=False), "--transpose --header 0")
    np.testing.assert_array_equal(bare.X, CLEAN)


def test_rows_may_be_observations_after_all(read):
    assert read(GENES.to_csv(), "--id gene").X.shape == (40, 12)
    years = GENES.set_axis(range(2001, 2013), axis=1).rename_axis("country")
    table = read(years.to_csv())
    assert not table.doubts and not table.cautions
    assert "on its side" in read(GENES.iloc[:, :6].to_csv()).cautions[0]


def test_a_first_line_like_the_rest_is_data(read):
    table = read("".join(BODY))
    np.testing.assert_array_equal(table.X, CLEAN)
    assert not table.doubts and "no names" in table.taken[0]


def test_a_new_report_is_refused_and_a_saved_one_says_what_it_took(
    read, tmp_path, monkeypatch
):
    monkeypatch.setattr(command, "check_quarto", lambda: None)
    monkeypatch.setenv(command.STAGE, "")
    read(CLEAN.assign(pay=PAY))
    out = tmp_path / "my results"
    with pytest.raises(ValueError, match="more than one way") as refused:
        command.run(read.options.file, out=out)
    last = shlex.split(str(refused.value).splitlines()[-1])
    assert last[-4:] == ["--whole", "pay", "--out", str(out)] and not out.exists()
    os.environ[command.STAGE] = ""  # the command's own folder is gone
    verdict = said(Report(str(read.options.file)).verdict())
    assert "The likeliest reading was used, as by --whole pay." in verdict


def test_a_list_with_commas_or_a_tab_does_not_settle_a_point(read):
    amounts = pd.DataFrame(1 + 8 * RNG.random((12, 3)), columns=[*"abc"]).map(
        "{:.3f}".format
    )
    for text in (amounts.assign(d="2,3").to_csv(), amounts.to_csv(sep="\t")):
        table = read(text)
        assert table.doubts[0].options == ["--decimal", "."] and table.X.a.max() < 9
