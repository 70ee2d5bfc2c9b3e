"""Answers to the checked exercises, as edits of the book's solutions."""

from book_cells import changed, starter_and_solution

RULE = "norm(v - (v @ old) * old) < 1e-10"
CUT = 'g[np.argsort(-abs(g), kind="stable")[s:]] = 0'
SOFT = "np.sign(H + U) * np.maximum(abs(H + U) - rho, 0)"
BOUNDED = (
    "while True:",
    "for _ in range(1000):",
    "    return v\n",
    "    break\n    return v\n",
)

# For each chapter: what the check should say, and the edits that earn it.
WRONG = {
    "power": [
        ("A change of sign defeats", RULE, "norm(v - old) < 1e-10"),
        ("A change of sign defeats", RULE, "np.allclose(v, old, 0, 1e-11)", *BOUNDED),
        ("stops too soon", RULE, "1 - abs(v @ old) < 1e-10"),
        ("stops too soon", "1e-10", "1e-6"),
        ("even sqrt(1 - cos**2)", RULE, "max(0, 1 - (v @ old) ** 2) ** 0.5 < 1e-10"),
        ("lost their signs", "return v", "return abs(v)"),
        ("ignores the start", "v = v / norm(v)", "v = np.ones(len(v)) / len(v) ** 0.5"),
        ("not stopping on the residual", RULE, "False", *BOUNDED),
        ("not stopping on the residual", "v / norm(v)", "np.linalg.eigh(A)[1][:, -1]"),
        ("multiplied by 1e-12", RULE, "norm(A @ v - (v @ A @ v) * v) < 1e-10"),
        ("does not stop", "g / norm(g)", "g"),
        ("should have length 1", "return v", "return 2 * v"),
        ("not near the top", "A @ v", "np.linalg.solve(A, v)"),
        ("not a tuple", "return v", "return v, norm(g)"),
        ("the shape (4,)", "return v", "return v[:, None]"),
        ("NaN", "return v", "return v * np.nan"),
    ],
    "sparse-power": [
        ("large negative weight", "-abs(g)", "-g"),
        ("lost their signs", "return v", "return abs(v)"),
        ("just once", "S @ v", "S @ S @ v"),
        ("even sqrt(1 - cos**2)", RULE, "max(0, 1 - (v @ old) ** 2) ** 0.5 < 1e-10"),
        ("has 5 non-zero", CUT, "pass"),
        ("has 2 non-zero", "[s:]", "[s - 1:]"),
        ("When entries tie", CUT, "g[abs(g) < np.sort(abs(g))[-s]] = 0"),
        (
            "unshrunk",
            CUT,
            "g = np.sign(g) * (abs(g) - np.sort(abs(g))[-s - 1]).clip(0)",
        ),
        ("support has settled", RULE, "((v != 0) == (old != 0)).all()"),
        (
            "poor start",
            CUT,
            f"{CUT[:-4]} = 0\n        if (v != 0).sum() == s: g = S @ v * (v != 0)",
        ),
        ("does not stop", RULE, "False"),
    ],
    "admm": [
        ("not stop with a penalty", "U = U + H - L", "U = H - L", "L - U + S", "L + S"),
        ("with k = 2", "[-k:]", "[-1:]"),
        ("between 0 and 1", ".clip(0, 1)", ".clip(0)"),
        ("negative covariance", SOFT, "np.maximum(H + U - rho, 0)"),
        ("negative covariance", "rho * abs(H).sum()", "rho * H.sum()"),
        ("should be k = 1", "h.sum() > k", "h.sum() > 2 * k", "< 1e-9", "< 1e9"),
        ("no penalty", "L - U + S", "L - U - S"),
        ("optimum. Stop only when", "< 1e-9", "< 1e-4"),
    ],
}
RIGHT = {
    "power": [
        (RULE, "min(norm(v - old), norm(v + old)) < 1e-10"),
        (RULE, "norm(A @ v - (v @ A @ v) * v) < 1e-10 * norm(A @ v)"),
        ("A @ v", "np.array([sum(a * x for a, x in zip(row, v)) for row in A])"),
        ("return v", "return -old"),
        ("return v", "return list(v)"),
        ("v = v / norm(v)", "v /= norm(v)\n    A *= 2"),
        BOUNDED,
    ],
    "sparse-power": [
        (CUT, "g[np.argsort(abs(g))[:-s]] = 0"),
        (CUT, "g[np.argpartition(abs(g), -s)[:-s]] = 0"),
        (RULE, "norm(v - old) < 1e-10"),
    ],
    "admm": [
        ("range(60)", "range(1000)"),
        ("eigvalsh(S - U)", "eigvalsh(S - rho * (U / rho))"),
        (SOFT, "H + U - (H + U).clip(-rho, rho)"),
        ("values[0] - 1, values[-1]", "-1000, 1000"),
    ],
}


def answer(chapter, *edits):
    """The book's solution with these edits, as far as its check."""
    _, solution = starter_and_solution(chapter)
    head, call, tail = solution.partition("\ncheck_")
    code = head + call + tail.partition("\n")[0]
    return changed(f"import numpy as np\n{code}", *edits)
