"""`solve` with RBF on large real sets, beside scikit-learn and, if it is installed, scikit-learn-intelex."""

import os
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from statistics import geometric_mean
from typing import Any
from unittest.mock import patch

import cyclopts
import numpy as np
from sklearn import svm
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

from solving import proved
from svm_oracle import assert_optimal
from svm_oracle.formats.data import read_data
from svm_oracle.formats.layout import Layout
from svm_oracle.problem.arrays import dense
from timing import header, peak_bytes, row, seconds, timed

SETS = ("spambase.csv.gz", "abalone.csv", "mushrooms.gz", "a9a.gz", "w1a.t.gz")
MOST_ROWS = 10_000


def loaded(path: Path, most_rows: int) -> tuple[Any, Any, float]:
    """X, standardized unless it is one-hot, two classes, and scikit-learn's default gamma."""
    is_abalone = path.name == "abalone.csv"
    layout, task = (Layout(ignore_columns="1"), "epsilon-svr") if is_abalone else (Layout(), "c-svc")
    data = read_data(path, layout, task=task)
    rows = np.random.default_rng(0).permutation(len(data.y))[:most_rows]
    X, y = dense(data.X[rows]), data.y[rows]
    X = X if np.isin(X, (0, 1)).all() else scale(X)
    return X, 1 * (y > np.median(y)) if is_abalone else y, 1 / (X.shape[1] * X.var())


def from_nothing(folder: Path, only: str) -> None:
    libraries = [svm]
    if find_spec("sklearnex"):
        import_module("daal4py").daalinit(1)
        libraries.append(import_module("sklearnex.svm"))
    names = ["SVC", "intelex"][: len(libraries)]
    header("RBF from nothing", "Problem", "`solve`", *names, "`solve` ÷ the quicker")
    ratios = []
    for name in (name for name in SETS if only in name):
        X, y, gamma = loaded(folder / name, MOST_ROWS)
        for C in (1, 100):
            ours, _ = timed(partial(proved, X, y, C=C, kernel="rbf", gamma=gamma), 2)
            theirs = [timed(partial(library.SVC(C=C, gamma=gamma).fit, X, y), 2)[0] for library in libraries]
            ratios.append(ours / min(theirs))
            title = f"{name.partition('.')[0]} {len(y):,} × {X.shape[1]}, C = {C}"
            row(title, *map(seconds, [ours, *theirs]), f"{ratios[-1]:.2f}")
    row("geometric mean", *[""] * (1 + len(names)), f"{geometric_mean(ratios):.2f}")


def on_many_rows(folder: Path) -> None:
    """a9a, filled up to 50,000 rows with some of its own, in each of which two features are flipped."""
    X, y, gamma = loaded(folder / "a9a.gz", 50_000)
    more, random = np.arange(50_000 - len(y)), np.random.default_rng(0)
    flipped = X[more]
    for features in random.integers(X.shape[1], size=(2, len(more))):
        flipped[more, features] = 1 - flipped[more, features]
    X, y = np.vstack([X, flipped]), np.append(y, y[more])
    fit, model = timed(partial(svm.SVC(gamma=gamma).fit, X, y))
    verdict, _ = timed(partial(assert_optimal, model, X, y))
    header("RBF on 50,000 rows", "Fit", "Verdict", "Verdict ÷ fit")
    row(seconds(fit), seconds(verdict), f"{verdict / fit:.2f}")


def on_two_cores(folder: Path) -> None:
    X, y, gamma = loaded(folder / "a9a.gz", 20_000)
    work = partial(proved, X, y, kernel="rbf", gamma=gamma)
    header("Wall time of `solve`, RBF on 20,000 rows of a9a", "One core", "Two", "Gain", "Peak memory")
    one, _ = timed(work, 10, wall=True)
    with patch.dict(os.environ, OMP_NUM_THREADS="2"):
        two, _ = timed(work, 10, wall=True)
    row(seconds(one), seconds(two), f"{one / two:.2f}×", f"{peak_bytes(work) / 2**20:.0f} MiB")


def main(*, data_dir: Path, only: str = "", large: bool = False, cores: bool = False) -> None:
    """Time `solve` from nothing, on one thread.

    Parameters
    ----------
    data_dir
        A folder with the real data sets.
    only
        A word of a set's name.
    large
        Time a verdict on 50,000 rows instead. It takes minutes.
    cores
        Time one core against two instead. It needs an idle machine.
    """
    os.environ["OMP_NUM_THREADS"] = "1"
    threadpool_limits(1)
    if large:
        on_many_rows(data_dir)
    elif cores:
        on_two_cores(data_dir)
    else:
        from_nothing(data_dir, only)


if __name__ == "__main__":
    cyclopts.run(main)
