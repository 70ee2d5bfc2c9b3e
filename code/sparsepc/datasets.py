"""Simulated tables whose components are known: the models of the book."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from .algorithms.power import Array
from .core.settings import check_count, check_number


def planted(rng: Generator, p: int, s: int) -> Array:
    """Return a unit vector with s equal weights of random sign, at random places.

    Parameters
    ----------
    rng : numpy.random.Generator
        The source of the places and signs.
    p : int
        The number of variables.
    s : int
        How many of them have weight, from 1 to p.

    Returns
    -------
    v : ndarray of shape (p,)
        A true component, to pass to `spiked`.

    Examples
    --------
    >>> import numpy as np
    >>> from sparsepc.datasets import planted
    >>> np.sort(abs(planted(np.random.default_rng(0), p=6, s=4)))
    array([0. , 0. , 0.5, 0.5, 0.5, 0.5])
    """
    if not 1 <= s <= p:
        raise ValueError(f"s must be from 1 to p = {p}, not {s}.")
    v = np.zeros(p)
    v[rng.choice(p, s, replace=False)] = rng.choice([-1, 1], s) / np.sqrt(s)
    return v


def decaying(rng: Generator, p: int) -> Array:
    """Return a unit vector with no zero weight, whose j-th largest falls as 1/j.

    Parameters
    ----------
    rng : numpy.random.Generator
        The source of the order and signs.
    p : int
        The number of variables.

    Returns
    -------
    v : ndarray of shape (p,)
        A true component that is only nearly sparse.

    Examples
    --------
    >>> import numpy as np
    >>> from sparsepc.datasets import decaying
    >>> 7 * np.sort(abs(decaying(np.random.default_rng(0), p=3))).round(12)
    array([2., 3., 6.])
    """
    ranks = np.arange(1, check_count(p, "p") + 1)
    v = rng.permutation(rng.choice([-1, 1], p) / ranks)
    return v / np.linalg.norm(v)


def spiked(rng: Generator, n: int, v: Array, strength: float) -> Array:
    """Draw Gaussian rows with covariance `I + strength v v'`.

    Parameters
    ----------
    rng : numpy.random.Generator
        The source of the rows.
    n : int
        The number of rows.
    v : array of shape (p,)
        The planted component, usually of unit length.
    strength : float
        The variance that it adds; zero gives pure noise.

    Returns
    -------
    X : ndarray of shape (n, p)
        The rows, whose true mean is zero.

    Examples
    --------
    >>> import numpy as np
    >>> from sparsepc.datasets import spiked
    >>> X = spiked(np.random.default_rng(0), 10_000, np.array([1, 0]), strength=3)
    >>> X.var(axis=0).round()
    array([4., 1.])
    """
    if not strength >= 0:
        raise ValueError(f"strength must be at least 0, not {strength}.")
    signal = np.sqrt(strength) * np.outer(rng.standard_normal(n), v)
    return signal + rng.standard_normal((n, len(v)))


def blocks(
    rng: Generator, n: int, p: int, sizes: Sequence[int], weight: float = 0.8
) -> Array:
    """Draw standard normal noise, and add a factor of its own to each run of columns.

    Parameters
    ----------
    rng : numpy.random.Generator
        The source of the rows.
    n : int
        The number of rows.
    p : int
        The number of columns.
    sizes : sequence of int
        The lengths of the runs, which follow one another from the first column.
    weight : float, default 0.8
        The standard deviation of each factor.

    Returns
    -------
    X : ndarray of shape (n, p)
        The rows, whose true mean is zero.

    Examples
    --------
    >>> import numpy as np
    >>> from sparsepc.datasets import blocks
    >>> X = blocks(np.random.default_rng(0), 10_000, 4, [2, 1], weight=2)
    >>> np.cov(X.T)[0].round().astype(int)
    array([5, 4, 0, 0])
    """
    used = check_count(sum(sizes), "The sum of sizes", p, least=0)
    X = rng.standard_normal((n, p))
    factors = rng.standard_normal((n, len(sizes)))
    X[:, :used] += weight * np.repeat(factors, sizes, axis=1)
    return X


def factor_loadings(
    p: int,
    blocks: tuple[int, int] = (4, 4),
    correlation: float = 0.7,
    background: float = 1.7,
) -> Array:
    """Return two factors on blocks from variables 0 and 4, and a weak one on the rest.

    Parameters
    ----------
    p : int
        The number of variables, at least 10.
    blocks : pair of int, default (4, 4)
        How many of variables 0 to 3, and of 4 to 7, follow their factor.
    correlation : float, default 0.7
        The size of the correlations within a block; their signs alternate.
    background : float, default 1.7
        What the weak factor adds to the top eigenvalue of variables 8 onwards.

    Returns
    -------
    loadings : ndarray of shape (3, p)
        Each variable's slope on each factor, to pass to `factor_rows`.

    Examples
    --------
    >>> from sparsepc.datasets import factor_loadings
    >>> factor_loadings(12, correlation=0.64)[0, :6]
    array([ 0.8, -0.8,  0.8, -0.8,  0. ,  0. ])
    """
    loadings = np.zeros((3, check_count(p, "p", least=10)))
    slope = np.sqrt(check_number(correlation, "correlation"))
    for factor, size in enumerate(blocks):
        start = 4 * factor
        signs = (-1) ** np.arange(size)
        loadings[factor, start : start + size] = slope * signs
    correlation_of_rest = check_number(background, "background") / (p - 9)
    loadings[2, 8:] = np.sqrt(correlation_of_rest)
    return loadings


def factor_rows(
    rng: Generator, loadings: Array, n: int, strengths: Array | float = 1.0
) -> Array:
    """Draw Gaussian rows from factors, with noise that brings each variance up to 1.

    Parameters
    ----------
    rng : numpy.random.Generator
        The source of the rows.
    loadings : ndarray of shape (k, p)
        Each variable's slopes on the factors; their squares sum to at most 1.
    n : int
        The number of rows.
    strengths : float or ndarray of shape (k,), default 1
        The variances of the factors. The noise does not change with them.

    Returns
    -------
    X : ndarray of shape (n, p)
        The rows, whose true mean is zero.

    Examples
    --------
    >>> import numpy as np
    >>> from sparsepc.datasets import factor_loadings, factor_rows
    >>> X = factor_rows(np.random.default_rng(0), factor_loadings(12), 10_000)
    >>> np.cov(X.T)[0, :3].round(1)
    array([ 1. , -0.7,  0.7])
    """
    shared = (loadings**2).sum(axis=0)
    if shared.max() > 1:
        raise ValueError(
            f"The factors give variable {shared.argmax()} a variance of "
            f"{shared.max():.3g}, which is more than 1. Lower its loadings."
        )
    factors = rng.standard_normal((n, len(loadings))) * np.sqrt(strengths)
    noise = np.sqrt(1 - shared) * rng.standard_normal((n, len(shared)))
    return factors @ loadings + noise


def factor_tasks(
    rng: Generator, loadings: Array, m: int, n: int, roughness: float = 0.3
) -> Array:
    """Stack tasks that each have their own strengths and their own mixing.

    A task's strengths are uniform from 0.2 to 1.8, and its variables are mixed by
    `I + roughness G / sqrt(p)`, where G holds random signs.

    Parameters
    ----------
    rng : numpy.random.Generator
        The source of the tasks and their rows.
    loadings : ndarray of shape (k, p)
        What the tasks share, as for `factor_rows`.
    m : int
        The number of tasks.
    n : int
        The number of rows in each.
    roughness : float, default 0.3
        How far the mixing strays from the identity.

    Returns
    -------
    X : ndarray of shape (m n, p)
        The rows, task by task, so that their labels are `np.repeat(range(m), n)`.

    Examples
    --------
    >>> import numpy as np
    >>> from sparsepc.datasets import factor_loadings, factor_tasks
    >>> factor_tasks(np.random.default_rng(0), factor_loadings(12), m=40, n=5).shape
    (200, 12)
    """
    k, p = loadings.shape
    tasks = []
    for _ in range(check_count(m, "m")):
        strengths = rng.uniform(0.2, 1.8, k)
        X = factor_rows(rng, loadings, n, strengths)
        G = 2.0 * rng.integers(0, 2, (p, p), dtype=np.int8) - 1
        tasks.append(X + roughness / np.sqrt(p) * X @ G.T)
    return np.vstack(tasks)
