"""Identifiers, dates, codes and words are not mistaken for measurements, nor they."""

import numpy as np
import pandas as pd
import pytest
from reader import CLEAN, assert_clean

RNG = np.random.default_rng(2)
DISTINCT = RNG.choice(np.arange(10_000, 90_000), 12, replace=False)
DAYS = RNG.integers(1, 28, 12)
TALL = pd.DataFrame(RNG.normal(size=(200, 2)).round(2), columns=["x", "y"])
AGREEMENT = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
ANSWERS = pd.DataFrame(RNG.integers(1, 6, (200, 5))).add_prefix("q")
NAMES = ["SEQN", "pid", "userid", "ID number", "Unnamed: 0", "caseID", "Sample No."]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        *((name, DISTINCT) for name in NAMES),
        ("id", [*DISTINCT[1:], None]),
        ("tweet", [f"12345678901234{n}" for n in DISTINCT]),
        ("area", [f"{n:06}" for n in DISTINCT]),
        ("timestamp", 1.7e9 + DISTINCT),
        ("created_at", 1_700_000_000_000 + DISTINCT),
        ("wave", 20240100 + DAYS),
        ("Visit date", 45_300.5 + DAYS),
        ("day", 45_300 + DAYS),
    ],
)
def test_identifiers_and_dates_are_left_out_unless_kept(read, name, values):
    assert_clean(read(CLEAN.assign(**{name: values})))
    assert name in read(None, f"--keep '{name}'").X


@pytest.mark.parametrize(
    ("name", "values"),
    [
        *((n, DISTINCT) for n in ["population", "acid", "lipid", "response", "time"]),
        ("population", DISTINCT * 8000 + 10**9),
        ("start_salary", 40_000 + DAYS * 300),
        ("PID", DAYS % 7),
    ],
)
def test_a_measurement_with_whole_values_stays(read, name, values):
    table = read(CLEAN.assign(**{name: values}))
    assert name in table.X and not table.cautions


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (range(1, 8), [9]),
        (range(1, 6), [8, 9]),
        ([0, 1], [999]),
        (range(0, 5000, 300), [-999]),
        (range(18, 30), [-9, 99]),
        ([1, 5], [998, 999]),
    ],
)
def test_a_code_is_a_gap_and_is_named_unless_kept(read, values, codes):
    column = np.resize([*values, *codes], 200)
    table = read(TALL.assign(a=column, b=column[::-1]))
    assert set(table.X.a.dropna()) == set(values)
    (caution,) = table.cautions
    assert f"{codes[-1]} in 'a' and 'b'" in caution
    assert read(None, "--keep a").X.a.tolist() == column.tolist()
    assert not read(None, " ".join(f"--na={code}" for code in codes)).cautions


@pytest.mark.parametrize(
    "values",
    [
        [*RNG.poisson(2, 199).clip(0, 6), 9],
        [*RNG.integers(40, 96, 190), *[99] * 10],
        [1, 3, 5, 7, 9],
        [0, 1, 3, 9],
        [-1, 0, 1],
        range(10),
    ],
)
def test_honest_nines_stay(read, values):
    table = read(TALL.assign(a=np.resize(values, 200)))
    assert table.X.a.notna().all() and not table.cautions


def test_na_can_name_one_column(read):
    table = read(CLEAN.assign(a=[5.0, 6, 7] * 4, b=[5, 6, 7] * 4), "--na a=5")
    assert table.X.a.count() == 8 and table.X.b.count() == 12


@pytest.mark.parametrize(
    ("values", "words"),
    [
        (1000 + np.arange(12) * 5 % 12, "may be labels"),
        ([*DAYS[1:], 5555], "Far from the rest"),
        ([*DAYS[1:], "-"], "If it stands for zero"),
        ([f"{n} {'kg' if n % 2 else 'lb'}" for n in DISTINCT], "other units"),
        (["1,2", "3", "2,4"] * 4, "separate a list"),
        (["a", "b", "Subtotal", "c"] * 3, "within the table"),
    ],
)
def test_what_is_suspect_draws_one_caution(read, values, words):
    table = read(CLEAN.assign(a=values, b=values))
    (caution,) = table.cautions
    assert words in caution and not table.doubts


def in_words(scale):
    return ANSWERS.map(lambda answer: scale[answer - 1])


def test_items_on_a_customary_scale_are_scored(read):
    words = in_words(AGREEMENT)
    words.iloc[0, 0] = "Don’t know"
    words.iloc[1] = words.iloc[1].str.upper()
    table = read(words)
    np.testing.assert_array_equal(table.X[1:], ANSWERS[1:])
    assert table.X.count().sum() == 999 and "'neutral' as 3" in table.taken[0]


def test_other_items_are_scored_once_their_order_is_given(read):
    scale = ["nie", "selten", "manchmal", "oft", "immer"]
    assert "--levels" in read(TALL.join(in_words(scale))).cautions[0]
    table = read(None, f"--levels {' '.join(scale)}")
    np.testing.assert_array_equal(table.X[ANSWERS.columns], ANSWERS)
    with pytest.raises(ValueError, match="--levels"):
        read(in_words(scale))


def test_yes_and_no_are_classes_unless_they_are_a_battery(read):
    answers = in_words(["no", "no", "yes", "yes", ""])
    few = read(TALL.join(answers.iloc[:, :3]).assign(smoker=TALL.x > 0))
    assert list(few.classes) == ["q0", "q1", "q2", "smoker"] and list(few.X) == [*TALL]
    assert set(few.classes.q0) == {"no", "yes", ""}
    assert "smoker" in read(None, "--keep smoker").X
    battery = read(TALL.join(answers).join(answers, rsuffix="b"))
    assert battery.X.shape == (200, 12) and battery.classes.empty


def test_the_label_is_kept_as_typed(read):
    table = read(CLEAN.assign(dose=["01", "2.0", "NA"] * 4), "--label dose")
    assert table.classes.dose.tolist() == ["01", "2.0", ""] * 4


def test_spellings_of_a_class_are_one_unless_they_are_short(read):
    table = read(CLEAN.assign(a=["red", "blue", "Red.", "red"] * 3, b=["Aa", "AA"] * 6))
    assert set(table.classes.a) == {"red", "blue"}
    assert set(table.classes.b) == {"Aa", "AA"}
    assert "'Red.' and 'red'" in table.taken[0]


def test_the_parts_of_a_date_and_the_codes_of_labels_are_left_out(read):
    cycle = np.arange(12) % 3
    extra = {"Year": 2007 + cycle, "month": 1 + 2 * cycle, "day": 3 + cycle**3}
    extra |= {"kind": [*"xyz"] * 4, "k": (cycle + 1) % 3, "date": 2001 + cycle / 4}
    assert_clean(table := read(CLEAN.assign(**extra)))
    assert table.columns_out["numbers the labels of 'kind'; --keep uses it"] == ["k"]
    kept = read(CLEAN.assign(day=extra["day"], kind=extra["kind"], dose=10 * cycle))
    assert list(kept.X) == [*CLEAN, "day", "dose"]


def test_whole_lines_in_quotation_marks_are_named(read):
    lines = CLEAN.to_csv().splitlines()
    with pytest.raises(ValueError, match=r"separates the fields, pass"):
        read("".join(f'"{line}"\n' for line in lines))


@pytest.mark.parametrize(
    ("top", "codes"), [(5, [8, 9]), (5, [8]), (7, [9]), (400, [-999])]
)
def test_a_code_that_is_rare_in_each_column_is_a_gap_in_all(read, rng, top, codes):
    for _ in range(5):
        X = pd.DataFrame(rng.integers(1, top + 1, (80, 10))).add_prefix("q")
        coded = rng.random(X.shape) < 0.02
        table = read(X.mask(coded, rng.choice(codes, X.shape)))
        np.testing.assert_array_equal(table.X.isna(), coded)


def test_the_high_answers_of_a_divided_panel_are_not_codes(read, rng):
    for _ in range(10):
        answers = np.repeat([2.5, 7.5], 15)[:, None] + rng.standard_normal((30, 10))
        X = pd.DataFrame(answers.round().clip(1, 9)).add_prefix("q")
        assert read(X).X.notna().all(axis=None)


def test_sales_to_date_are_no_date(read):
    assert "sales to date" in read(CLEAN.assign(**{"sales to date": DISTINCT})).X
