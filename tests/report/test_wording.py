"""The library's own warnings and refusals reach the reader in the command's terms."""

import re
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine

from sparsepc import JointSparsePCA, PowerPCA, SparsePowerPCA, examine, power_method
from sparsepc.core.messages import ONE_SCALE, warn_unconverged
from table_report import __main__ as command
from table_report.wording import reworded, warnings_to_show

WINE = load_wine(as_frame=True).data
NOISE = np.random.default_rng(0).standard_normal((40, 6))
WIDE = np.random.default_rng(0).standard_normal((300, 200))


def caught(call, *arguments, **options):
    with warnings.catch_warnings(record=True, action="always") as records:
        call(*arguments, **options)
    return [record.message for record in records]


def with_code(code, messages):
    """Return the first of the messages that has this code."""
    return next(message for message in messages if message.code == code)


@pytest.mark.parametrize("model", [SparsePowerPCA(l1_bound=5), JointSparsePCA(3, 4)])
def test_a_solver_that_stops_early_is_put_plainly(model):
    model.set_params(max_iter=1, tol=0)
    (text,) = warnings_to_show(caught(model.fit, WIDE))
    assert re.fullmatch(
        r"A solver stopped early, so some weights may be a little off\. Its error was "
        r"\d\.\d\de[+-]\d\d after 1 iterations, but 0\.00e\+00 was asked for\.",
        text,
    )


def test_a_proof_cut_short_gives_its_figures_and_names_the_options():
    model = SparsePowerPCA(1, 4, scale=True, certify=True, max_work=0)
    warning = with_code("unproved", caught(model.fit, WINE))
    assert reworded(warning) == (
        "The search for the best first component ended without a proof: the best that "
        f"it found has variance {model.value_[0]:.7g}, and none can exceed "
        f"{model.bound_[0]:.7g}. Raise --max-work, or lower --variables."
    )


def test_shares_past_the_whole_are_put_down_to_gaps():
    # Each pair is seen in other rows, and no table could have all three correlations.
    x = NOISE[:, 0]
    gap = np.full(40, np.nan)
    X = np.vstack([np.c_[x, x, gap], np.c_[gap, x, x], np.c_[x, gap, -x]])
    model = PowerPCA(2, missing="pairwise")
    warning = with_code("shares_past_whole", caught(model.fit, X))
    assert reworded(warning).endswith("Gaps can cause this: lower --components.")


def test_a_row_of_totals_is_not_said_to_be_in_x():
    X = np.vstack([NOISE, NOISE.sum(axis=0)])
    warning = with_code("totals_row", caught(PowerPCA(1).fit, X))
    assert reworded(warning) == str(warning).replace(" of X", "")


def test_a_symmetric_table_is_not_sent_to_a_python_method():
    warning = with_code("symmetric_table", caught(PowerPCA(1).fit, WINE.corr()))
    assert reworded(warning) == (
        "The table is square and symmetric, but is taken for rows of observations."
    )


@pytest.mark.parametrize("unit", [100, 0.01])
def test_other_units_keep_their_details_and_name_the_option(unit):
    tasks = np.repeat([*"abcd"], 10)
    X = pd.DataFrame(NOISE).add_prefix("v")
    X[tasks == "b"] *= unit
    warning = with_code("other_units", caught(examine, X, 1, 2, tasks=tasks))
    option = "--scale task allows if each task has 10 rows or so"
    assert reworded(warning) == str(warning).replace("scale='task' allows", option)


def too_wide_for_gaps():
    X = np.random.default_rng(0).standard_normal((10, 4001))
    X[0, 0] = np.nan
    return X


@pytest.mark.parametrize(
    ("X", "options", "sentence"),
    [
        (
            NOISE[:, :2],
            {"transform": "log"},
            "--transform log needs positive values, but there are zeros or negative "
            "ones in 'v0', 'v1'. Use --transform rank.",
        ),
        (
            too_wide_for_gaps(),
            {},
            "A table with gaps is limited to 4,000 columns, and this one has 4,001. "
            "Keep fewer columns, or fill in the missing values.",
        ),
        (
            NOISE,
            {"components": 7},
            "With 6 columns, --components must be a whole number from 1 to 6, not 7.",
        ),
        (NOISE, {"components": 0}, "--components must be a whole number of at least"),
        (NOISE, {"variables": 7}, "--variables must be a whole number from 1 to 6,"),
        (
            NOISE,
            {"components": 3, "variables": [2, 2]},
            "--variables has 2 entries for 3 component(s).",
        ),
        (NOISE, {"max_work": -1.0}, "--max-work must be a finite number of at least"),
        (NOISE * 1e-120, {}, "The largest entry of the table is 3.1e-120; change"),
        (np.tile(NOISE[:5], (3, 1)), {}, "The number of distinct rows must be a whole"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_refusal_is_in_the_commands_terms(tmp_path, X, options, sentence):
    file = tmp_path / "t.csv"
    pd.DataFrame(X).add_prefix("v").to_csv(file, index=False)
    with pytest.raises(ValueError, match=f"^{re.escape(sentence)}"):
        command._new_source(file, tmp_path, options)


def test_a_message_with_no_entry_appears_as_it_is():
    (coded,) = caught(power_method, [[1, 1], [2, 2]], 2)
    (foreign,) = caught(np.log, 0)
    assert warnings_to_show([coded, foreign]) == [str(coded), str(foreign)]
    assert reworded(ValueError("n_nonzero is a column.")) == "n_nonzero is a column."


def test_the_first_of_a_kind_stands_for_its_repeats():
    first = caught(JointSparsePCA(3, 4, max_iter=1, tol=0).fit, WIDE)
    second = caught(SparsePowerPCA(l1_bound=5, max_iter=2, tol=0).fit, WIDE)
    assert second
    assert warnings_to_show(first + second) == [reworded(first[0])]


def test_one_code_with_two_remedies_is_shown_twice():
    steps = caught(warn_unconverged, "The residual", 5, 0.1, 0.01)
    round_off = caught(warn_unconverged, "The residual", 5, 0.1, 0.01, round_off=True)
    shown = warnings_to_show(steps + round_off)
    assert [text.endswith(ONE_SCALE) for text in shown] == [False, True]


def test_one_code_about_other_columns_is_shown_twice():
    X = pd.DataFrame(NOISE, columns=[*"abcdef"])
    X.loc[2:19, "a"] = np.nan
    X.loc[20:, "b"] = np.nan
    fit = PowerPCA(1, missing="pairwise").fit
    ours = with_code("thin_pairs", caught(fit, X))
    others = with_code("thin_pairs", caught(fit, X.rename(columns=str.upper)))
    assert warnings_to_show([ours, ours, others]) == [str(ours), str(others)]


def test_warnings_with_no_code_are_told_apart_by_their_words():
    texts = ["Ill-conditioned (rcond=1e-17).", "Ill-conditioned (rcond=0.01).", "Slow."]
    assert warnings_to_show(map(RuntimeWarning, texts)) == [texts[0], texts[2]]


def test_what_the_summary_says_is_not_repeated():
    messages = caught(examine, np.vstack([NOISE, NOISE[:2]]), 1, 2)
    assert warnings_to_show([with_code("copies", messages)]) == []
