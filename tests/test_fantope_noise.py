"""The draws behind the automatic penalty."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from sparsepc.sample.pooling import RowSample
from sparsepc.tuning.noise import STRIP_HEIGHT, half_signs, noise_maxima


@pytest.mark.parametrize("p", [20, 2 * STRIP_HEIGHT + 1])
def test_a_draw_is_the_difference_of_two_halves(rng, p):
    n = 41  # odd, so that the halves are unequal
    X = rng.normal(size=(n, p)) + rng.normal(size=(n, 1))
    maxima = noise_maxima(RowSample(X), np.random.default_rng(0))
    X -= X.mean(axis=0)
    replay = np.random.default_rng(0)
    for largest in maxima[:3]:
        signs = half_signs(np.full(n, 1 / n), 1, replay)[0]
        error = (X.T * signs) @ X / (n - 1) * np.sqrt(n / (n - 1))
        np.fill_diagonal(error, 0)
        assert_allclose(largest, np.abs(error).max(axis=0), rtol=1e-4)
