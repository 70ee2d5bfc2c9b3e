"""Reading an answer from the solver's state, and judging whether it has settled."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...algorithms.fantope import objective
from ...core.linalg import EPS, Array, Indices, numerical_rank, submatrix
from .admm import Iterate
from .problem import LARGE, ROUND_OFF, Problem
from .projection import nearest_feasible, restored
from .working_set import Progress

NARROWER = 0.75  # a working set is cut down only to this share of itself, or less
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


def _valued(problem: Problem, support: Indices, H: Array) -> Answer:
    value = objective(submatrix(problem.S, support), H, problem.rho)
    return Answer(support, H, value)


def read_answer(problem: Problem, progress: Progress, enough: float) -> Answer:
    """Cut H down to the sparse iterate's support, unless that forfeits the gap."""
    k = problem.k
    state = progress.state
    order = progress.active.argsort()
    rank = max(k, numerical_rank(state.H, EPS))
    answers = []
    for matrix, floor in ((state.L, ROUND_OFF), (state.H, ROUND_OFF), (state.H, EPS)):
        rows = order[matrix.diagonal()[order] > floor]
        if len(rows) < k:
            continue
        H = submatrix(state.H, rows)
        H = (H + H.T) / 2 if len(rows) == len(order) else restored(H, k, rank)
        answers.append(_valued(problem, progress.active[rows], H))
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
    if whole or len(active) < LARGE or len(support) > NARROWER * len(active):
        return progress
    order = active.argsort()
    rows = order[active[order].searchsorted(support)]
    L = submatrix(state.L, rows)
    W = submatrix(state.W, rows)
    state = Iterate(answer.block, L, W, state.tau)
    return replace(progress, active=support, state=state)


def pinned(problem: Problem, answer: Answer, giants: Indices) -> Answer:
    """Make these leverages exactly 1, since a huge variance magnifies any shortfall."""
    H = embed(answer.block, answer.support, len(problem.S))
    H[giants] = 0
    H[:, giants] = 0
    H[giants, giants] = 1
    support = giants
    k_left = problem.k - len(giants)
    if k_left > 0:
        rest = np.setdiff1d(answer.support, giants)
        H[np.ix_(rest, rest)] = nearest_feasible(submatrix(H, rest), k_left)
        support = np.union1d(rest, giants)
    return _valued(problem, support, submatrix(H, support))


def doubts_if_settled(old: Answer, new: Answer) -> Indices | None:
    """Return the variables too faint to vouch for, or None if the answer still moves.

    A leverage is faint unless it is above `FIRM` by more than its last change.
    """
    either = np.union1d(old.support, new.support)
    was = embed(old.block, either.searchsorted(old.support), len(either))
    now = embed(new.block, either.searchsorted(new.support), len(either))
    change = now - was
    leverages = now.diagonal()
    if np.linalg.norm(change) > SETTLED:
        return None
    return either[leverages - np.abs(change.diagonal()) <= FIRM]
