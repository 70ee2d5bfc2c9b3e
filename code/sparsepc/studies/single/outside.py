"""Components against what no fit was told: items' scales, and samples' tissues."""

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import train_test_split

from ... import FantopePCA, JointSparsePCA, power_method
from ...core.linalg import Array
from ..runner import Rows, Study
from .several import contenders, rotated
from .tables import personality, tissues

SCALE_OF = np.repeat(np.eye(5), 5, axis=0)
SHOWN = "joint", "projection deflation", "scikit-learn", "random"


def on_scale(V: Array) -> int:
    """Count the items that weigh most in the component best matched to their scale."""
    homes = (np.abs(V) == np.abs(V).max(axis=0)) & (V != 0)
    counts = homes @ SCALE_OF
    return int(counts[linear_sum_assignment(counts, maximize=True)].sum())


def scale_fits(X: Array, rng: np.random.Generator) -> dict[str, Array]:
    """Fit five components to centred items, with five each where a count is taken."""
    sparse = contenders(X, 5, 5, rng)
    return {method: sparse[method]() for method in SHOWN} | {
        "varimax": rotated(X, 5),
        "classical": power_method(X, 5).components,
        "Fantope, rotated": FantopePCA(5, rotate=True).fit(X).components_,
    }


def scales(rng: np.random.Generator, n: int, scale: bool) -> Rows:
    X = rng.permutation(personality().to_numpy())[:n]
    X = (X - X.mean(axis=0)) / (X.std(axis=0, ddof=1) if scale else 1)
    for method, V in scale_fits(X, rng).items():
        yield {"method": method, "items": on_scale(V), "_sum": np.abs(V).sum()}


def tissue_links(scores: Array, labels: pd.Series) -> pd.DataFrame:
    """Return each score's correlation with being of each tissue, a column a score."""
    members = pd.get_dummies(labels.to_numpy(), dtype=float)
    return pd.DataFrame(scores).apply(members.corrwith)


def tissue_check(rng: np.random.Generator) -> Rows:
    """Fit half the samples; the other half judges each component's chosen tissue."""
    genes, labels = tissues()
    genes = genes.drop_duplicates()  # a copy would leak from one half to the other
    labels = labels[genes.index]
    halves = {"test_size": 0.5, "random_state": rng.integers(2**31), "stratify": labels}
    train, test, known, truth = train_test_split(genes.to_numpy(), labels, **halves)
    train, test = train - train.mean(axis=0), test - train.mean(axis=0)
    model = JointSparsePCA("auto").fit(train)
    k, s = model.n_components_, round(np.mean(model.n_nonzero_))
    sparse = contenders(train, k, s, rng)
    fits = {method: sparse[method]() for method in (*SHOWN, "varimax, cut")}
    fits |= {"joint": model.components_, "classical": power_method(train, k).components}
    for method, V in fits.items():
        V = V[V.any(axis=1)]
        seen, unseen = tissue_links(train @ V.T, known), tissue_links(test @ V.T, truth)
        homes = seen.abs().idxmax()
        links = [unseen.at[t, j] * np.sign(seen.at[t, j]) for j, t in homes.items()]
        guesses = LinearDiscriminantAnalysis().fit(train @ V.T, known)
        yield {
            "method": method,
            "k": k,
            "genes": np.count_nonzero(V.any(axis=0)),
            "link": np.mean(links),
            "named": homes.nunique(),
            "accuracy": guesses.score(test @ V.T, truth),
        }


def gene_panels(rng: np.random.Generator, k: int) -> Rows:
    """Predict a hidden fifth of the samples from k scores, on as many genes each."""
    genes = rng.permutation(tissues()[0].drop_duplicates().to_numpy())
    test, train = np.split(genes, [len(genes) // 5])
    train, test = train - train.mean(axis=0), test - train.mean(axis=0)
    sparse = JointSparsePCA(k).fit(train).components_
    size = np.count_nonzero(sparse.any(axis=0))
    fits = {"sparse": sparse}
    for method, chosen in {
        "all": np.arange(genes.shape[1]),
        "most variable": np.argsort(-train.var(axis=0))[:size],
        "random": rng.choice(genes.shape[1], size, replace=False),
    }.items():
        fits[method] = np.zeros_like(sparse)
        fits[method][:, chosen] = power_method(train[:, chosen], k).components
    for method, V in fits.items():
        slopes = np.linalg.lstsq(train @ V.T, train, rcond=None)[0]
        missed = ((test - test @ V.T @ slopes) ** 2).sum() / (test**2).sum()
        yield {"method": method, "size": size, "predicted": 1 - missed}


SCALES = Study(
    "scales",
    scales,
    {"n": [100, 200, 400, 800], "scale": [False, True]},
    30,
    probe={"n": [400]},
)
TISSUES = Study("tissues", tissue_check, {}, 30)
PANELS = Study("gene-panels", gene_panels, {"k": [8]}, 30)
