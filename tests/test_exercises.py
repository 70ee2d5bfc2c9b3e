"""The checks pass right answers however they are written, and name each fault."""

import sys

import pytest
from answers import RIGHT, WRONG, answer
from book_cells import starter_and_solution

from sparsepc.exercises import check_power, marking


def cases(answers):
    return [(chapter, case) for chapter in answers for case in answers[chapter]]


@pytest.fixture
def verdict(capsys):
    def run(code):
        exec(code, {})
        return " ".join(capsys.readouterr().out.split())

    return run


@pytest.mark.parametrize("chapter", RIGHT)
def test_the_starter_fails_and_the_solution_passes_with_room(
    verdict, chapter, monkeypatch
):
    starter, _ = starter_and_solution(chapter)
    assert verdict(starter) == "Not yet. The function returns nothing."
    monkeypatch.setattr(marking, "MOST_LINES", marking.MOST_LINES // 10)
    assert verdict(answer(chapter)).startswith("Right.")


@pytest.mark.parametrize(("chapter", "edits"), cases(RIGHT))
def test_a_right_answer_passes(verdict, chapter, edits):
    assert verdict(answer(chapter, *edits)).startswith("Right.")


@pytest.mark.parametrize(("chapter", "case"), cases(WRONG))
def test_a_wrong_answer_is_told_why(verdict, chapter, case):
    fault, *edits = case
    said = verdict(answer(chapter, *edits))
    assert said.startswith("Not yet.") and fault in said


@pytest.mark.parametrize(
    ("edits", "ending"), [((), "any units."), (WRONG["power"][0][1:], "v and -v.")]
)
def test_printing_at_every_step_neither_changes_nor_buries_the_verdict(
    verdict, edits, ending
):
    said = verdict(answer("power", "g = A @ v", "g = A @ v; print(v, g)", *edits))
    assert said.startswith("[") and "more lines]" in said
    assert said.endswith(ending) and len(said) < 8000


def test_a_threshold_at_the_end_alone_is_caught(verdict):
    code = """
import numpy as np
from sparsepc.exercises import check_sparse_power

def trimmed(S, s, v):
    kept = np.argsort(-abs(np.linalg.eigh(S)[1][:, -1]))[:s]
    v = np.zeros(len(S))
    v[kept] = np.linalg.eigh(S[kept][:, kept])[1][:, -1]
    return v

check_sparse_power(trimmed)
"""
    assert "Threshold at every step" in verdict(code)


def test_an_answers_own_error_reaches_the_reader_and_tracing_ends():
    before = sys.gettrace()
    with pytest.raises(ZeroDivisionError):
        check_power(lambda A, v: 1 / 0)
    assert sys.gettrace() is before
