"""The power loop watched step by step, on matrices whose answer is known."""

from itertools import islice

import numpy as np
from numpy.linalg import norm

from ... import sparse_power_method
from ...algorithms.power import power_steps
from ...core.linalg import Array
from ...datasets import planted, spiked
from ..runner import Rows, Study

P = 30


def watch(X: Array, start: Array, top: Array, steps: int) -> Rows:
    """Yield each step's tangent of the angle to `top`, and its residual."""
    for count, (v, _, residual) in enumerate(islice(power_steps(X, start), steps + 1)):
        along = v @ top
        yield {
            "step": count,
            "sine": norm(v - along * top),
            "cosine": max(abs(along), 1e-300),
            "residual": residual,
        }


def with_ratio(ratio: float) -> Array:
    """Return a diagonal matrix with d_1 = 1 and d_2 = ratio."""
    return np.diag([1, ratio, *np.linspace(0.75 * ratio, 0.1 * ratio, P - 2)])


def rate(rng: np.random.Generator, ratios: list[float], steps: int) -> Rows:
    start = rng.standard_normal((P,))
    for ratio in ratios:
        for row in watch(with_ratio(ratio), start, np.eye(P)[0], steps):
            yield {"ratio": ratio, **row}


def failure(rng: np.random.Generator, case: str, steps: int) -> Rows:
    X = with_ratio({"near tie": 0.999, "exact tie": 1}.get(case, 0.8))
    start = np.ones(P)
    # Real round-off differs between processors, so a trace of its size stands in.
    start[0] = {"orthogonal start": 0, "rescued by round-off": 1e-16}.get(case, 1)
    yield from watch(X, start, np.eye(P)[0], steps)


def ascent(
    rng: np.random.Generator, n: int, p: int, s: int, starts: int, strength: float = 4
) -> Rows:
    X = spiked(rng, n, planted(rng, p, s), strength) / np.sqrt(n)
    for kind, budget in (
        ("hard", {"n_nonzero": s}),
        ("soft", {"l1_bound": 0.9 * s**0.5}),
    ):
        for run, start in enumerate([None, *rng.standard_normal((starts, p))]):
            history = sparse_power_method(X, start=start, tol=1e-4, **budget).history[0]
            for step, value in enumerate(history):
                yield {"kind": kind, "run": run, "step": step, "variance": value**2}


RATE = Study(
    "power-rate",
    rate,
    {"ratios": [[0.5, 0.7, 0.8, 0.9, 0.95, 0.99]], "steps": [80]},
    1,
    stored=False,
)
CASES = ["near tie", "exact tie", "orthogonal start", "rescued by round-off"]
FAILURES = Study(
    "power-failures", failure, {"case": CASES, "steps": [150]}, 1, stored=False
)
ASCENT = Study(
    "sparse-ascent",
    ascent,
    {"n": [60], "p": [200], "s": [5], "starts": [30]},
    1,
    stored=False,
)
