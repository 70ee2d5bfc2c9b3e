"""What runs a reader's cell: its text, figures, errors, limits and edited loops."""

import numpy as np
import pytest
from native_runs import joined, messages, panels

import runner

SKETCH = "import numpy as np\nfrom sparsepc.sketch import *\n"
SPARSE = """
import numpy as np
from sparsepc.algorithms.sparse_power import sparse_components
X = np.random.default_rng(0).normal(size=(9, 3))
print(sparse_components(X, 1, np.copy, np.random.default_rng(0)))
"""
LAZY = "def converge(steps, tol):\n    return np.array([7.0, 0, 0])"


def test_text_and_figures_arrive_in_order_with_gaps_as_null():
    code = "print('a', end='')\ndraw(weights([1, np.inf]))\nprint('b', end='')"
    first, figure, last = messages(SKETCH + code)
    assert (first, last) == ({"text": "a"}, {"text": "b"})
    assert figure["panels"][0]["values"]["stems"] == [1, None]


def test_an_edited_loop_reaches_the_modules_that_import_it_for_one_run():
    one_start = "def good_starts(X, rng):\n    print('mine')\n    return [X[0]]"
    plain = joined(messages(SPARSE))
    edited = joined(messages(SPARSE, sparse_power=one_start, power=LAZY))
    assert edited == "mine\n[[7. 0. 0.]]\n"
    assert joined(messages(SPARSE)) == plain != edited


def test_a_run_inherits_no_names_or_settings():
    messages("import numpy as np\nx = 1\nnp.set_printoptions(1)\nnp.seterr('raise')")
    sent = messages("import numpy as np\nprint(np.array([0.125]))\nx")
    assert joined(sent) == "[0.125]\n" and "NameError" in joined(sent, "error")
    assert np.geterr()["divide"] == "warn"


def test_a_run_inherits_no_seed_and_no_overwritten_function():
    draw = "import numpy as np\nprint(np.random.rand(), np.linalg.norm([3, 4]))"
    spoil = "import numpy as np\nnp.random.seed(0)\nnp.linalg.norm = 1"
    first, second = (messages(spoil) + messages(draw) for _ in range(2))
    assert joined(first) != joined(second) and joined(first).endswith(" 5.0\n")


def test_a_plain_exit_is_no_error():
    assert messages("import sys\nsys.exit()\nprint(1)") == []


def test_a_traceback_shows_only_the_readers_lines():
    error = joined(messages(SPARSE, power="def unit(x):\n    return 1 / 0"), "error")
    assert error.splitlines() == [
        "In the cell, line 5:",
        f"    {SPARSE.splitlines()[4]}",
        "In the loop, line 2:",
        "    return 1 / 0",
        "ZeroDivisionError: division by zero",
    ]


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("def f(): f()\nf()", "RecursionError"),
        ("x = 1\nif x\n", "line 2"),
        ("raise SystemExit(3)", "SystemExit: 3"),
        ("raise ValueError('x' * 10**6)", "ValueError: xxx"),
        ("import absent", "absent. The browser has only NumPy"),
        (SKETCH + "draw(image(np.ones((400, 400))))", "at most 50,000 numbers"),
        (SKETCH + "while True: draw(weights(np.ones(9000)))", "at most 50,000 numbers"),
        (SKETCH + "while True: draw(weights([1]))", "at most 24 panels"),
    ],
)
def test_any_error_is_short_and_names_its_cause(code, said):
    sent = messages(code)
    error = joined(sent, "error")
    assert said in error and len(error.splitlines()) <= 10 and len(error) < 2500
    assert len(panels(sent)) <= runner.MOST_PANELS


@pytest.mark.parametrize("line", ["", "x", "x" * 6, "x" * 30_000], ids=len)
def test_a_flood_of_text_is_cut_once_and_hides_no_error(line):
    sent = messages(f"for _ in range(25_000): print({line!r})\n1 / 0")
    shown, _ = joined(sent).split("\n[Only 20,000 characters")
    assert len(shown) == runner.MOST_CHARACTERS
    assert "ZeroDivisionError" in joined(sent, "error")
