"""Branch and bound at its plainest, which the submission prints.

It shares no code with `solvers/optimum/branching.py`, so each is a check on the other.
"""

import numpy as np

from ...core.linalg import Array


def has_rival(A: Array, r: int, level: float) -> bool:
    """Say whether some r variables of A have an eigenvalue that passes the level."""
    while len(A) >= r:
        slack = level - A.diagonal()
        if slack.min() <= 0 or r == 1:
            return bool(slack.min() <= 0)
        links = A**2 / np.outer(slack, slack)
        np.fill_diagonal(links, 0)
        credit = np.sort(links)[:, 1 - r :].sum(axis=1)
        if np.sort(credit)[-r:].sum() <= r / (r - 1):
            return False
        j = credit.argmax()
        rest = np.arange(len(A)) != j
        a, A = A[j, rest], A[rest][:, rest]  # the next pass goes without j
        if has_rival(A + np.outer(a, a) / slack[j], r - 1, level):
            return True
    return False


def is_best(X: Array, support: Array) -> bool:
    """Say whether no other set of as many columns gives more variance."""
    S = np.cov(np.asarray_chkfinite(X).T)
    block = S[support][:, support]
    return not has_rival(S, len(block), np.linalg.eigvalsh(block)[-1] * (1 + 1e-9))
