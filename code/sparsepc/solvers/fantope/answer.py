"""Reading an answer from the solver's state, and judging whether it has settled."""

from typing import NamedTuple

import numpy as np

from ..linalg import EPS, Array, Indices, submatrix
from .admm import Iterate
from .certificate import objective
from .problem import LARGE, ROUND_OFF, Problem
from .projection import project_fantope
from .working_set import MOST, Progress

FIRM = 1e-4  # a settled answer vouches for the leverages above this
SETTLED = 1e-3  # and has moved less than this while the gap fell tenfold


class Answer(NamedTuple):
    """A feasible H on its sorted support, and its objective."""

    support: Indices
    block: Array
    value: float


def embed(block: Array, support: Indices, p: int) -> Array:
    matrix = np.zeros((p, p))
    matrix[np.ix_(support, support)] = block
    return matrix


def read_answer(problem: Problem, progress: Progress, enough: float) -> Answer:
    """Cut H down to the sparse iterate's support, unless that forfeits the gap."""
    S, k, rho = problem
    state, order, answers = progress.state, progress.active.argsort(), []
    for matrix, floor in ((state.L, ROUND_OFF), (state.H, ROUND_OFF), (state.H, EPS)):
        rows = order[matrix.diagonal()[order] > floor]
        if len(rows) >= k:
            support, H = progress.active[rows], submatrix(state.H, rows)
            H = (H + H.T) / 2 if len(rows) == len(order) else project_fantope(H, k)
            answers.append(Answer(support, H, objective(submatrix(S, support), H, rho)))
            if answers[-1].value >= enough:
                break
    return max(answers, key=lambda answer: answer.value)


def narrowed(progress: Progress, answer: Answer) -> Progress:
    """Cut a large working set down to the answer's support, keeping every dual.

    The duals of those that leave are nearly right by now, so few have to return.
    A set that had to take in every variable would only grow back.
    """
    active = progress.active
    state = progress.state
    support = answer.support
    whole = len(active) == len(progress.W)
    if whole or len(active) < LARGE or len(support) > MOST * len(active):
        return progress
    order = active.argsort()
    rows = order[active[order].searchsorted(support)]
    L = submatrix(state.L, rows)
    W = submatrix(state.W, rows)
    return Progress(support, Iterate(answer.block, L, W, state.tau), progress.W)


def pinned(problem: Problem, answer: Answer, giants: Indices) -> Answer:
    """Make these leverages exactly 1, since a huge variance magnifies any shortfall."""
    S, k, rho = problem
    H, rest = embed(answer.block, answer.support, len(S)), giants[:0]
    H[giants], H[:, giants], H[giants, giants] = 0, 0, 1
    if k > len(giants):
        rest = np.setdiff1d(answer.support, giants)
        H[np.ix_(rest, rest)] = project_fantope(submatrix(H, rest), k - len(giants))
    H = submatrix(H, support := np.union1d(rest, giants))
    return Answer(support, H, objective(submatrix(S, support), H, rho))


def doubts_if_settled(old: Answer, new: Answer) -> Indices | None:
    """Return the variables too faint to vouch for, or None if the answer still moves.

    It moves if H does, or if some leverage is nearer to `FIRM` than its last change.
    """
    either = np.union1d(old.support, new.support)
    was, now = (
        embed(H, either.searchsorted(support), len(either))
        for support, H, _ in (old, new)
    )
    change, leverages = now - was, now.diagonal()
    wavering = np.abs(leverages - FIRM) < np.abs(change.diagonal())
    if np.linalg.norm(change) > SETTLED or wavering.any():
        return None
    return either[leverages <= FIRM]
