"""The problems that are timed. Synthetic ones are seeded, so that a run can be repeated on other seeds."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.datasets import load_breast_cancer

from svm_oracle.formats.data import read_data

REAL_SETS = (
    *("heart_scale", "a1a", "a9a.gz", "w1a", "w1a.t.gz", "mushrooms.gz", "splice_all.gz", "australian"),
    *("german.numer.gz", "svmguide1", "sonar_scale", "banknote.csv", "spambase.csv.gz"),
)


@dataclass(frozen=True)
class Workload:
    group: str
    name: str
    load: Callable[[], tuple[Any, Any]]
    keywords: dict[str, Any] = field(default_factory=dict)
    with_qp_solvers: bool = True  # off where they would need many minutes or an n × n matrix


def overlapping(n: int, d: int, seed: int) -> tuple[Any, Any]:
    """Two Gaussian clouds whose centers are two standard deviations apart."""
    rng = np.random.default_rng(seed)
    y = rng.choice([-1.0, 1.0], n)
    X = rng.normal(size=(n, d))
    X += y[:, None] / np.sqrt(d)
    return X, y


def text_like(n: int, d: int, seed: int) -> tuple[Any, Any]:
    """Positive rows of length 1 at 0.5% density, labelled by a noisy linear rule."""
    rng = np.random.default_rng(seed)
    X = sparse.random_array((n, d), density=0.005, format="csr", rng=rng)
    X = sparse.csr_array(sparse.diags_array(1 / sparse.linalg.norm(X, axis=1)) @ X)
    return X, np.sign(X @ rng.normal(size=d) + 0.3 * rng.normal(size=n))


def noisy_line(n: int, d: int, seed: int) -> tuple[Any, Any]:
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d))
    return X, X @ rng.normal(size=d) / np.sqrt(d) + 0.5 * rng.normal(size=n)


def workloads(data_dir: Path | None, seed: int) -> list[Workload]:
    def synthetic(group: str, make: Any, n: int, d: int, qp: bool = True, **keywords: Any) -> Workload:
        words = [keywords[key] for key in ("task", "kernel") if key in keywords]
        return Workload(group, " ".join([*words, f"{n:,} × {d:,}"]), partial(make, n, d, seed), keywords, qp)

    chosen = [
        *(synthetic("dense", overlapping, *shape) for shape in [(200, 5), (2000, 20), (10**4, 50)]),
        *(synthetic("dense", overlapping, *shape) for shape in [(10**5, 50), (5000, 200), (5000, 784)]),
        synthetic("huge", overlapping, 10**6, 20, qp=False),
        synthetic("text", text_like, 2000, 10**4),
        synthetic("kernel", overlapping, 2000, 20, kernel="rbf"),
        *(synthetic("kernel", overlapping, 10**4, d, qp=False, kernel="rbf") for d in (20, 2)),
    ]
    makers = {
        "nu-svc": overlapping,
        "epsilon-svr": noisy_line,
        "nu-svr": noisy_line,
        "one-class": overlapping,
    }
    for task, make in makers.items():
        chosen += [synthetic("models", make, n, 10, task=task, nu=0.6) for n in (200, 5000)]
        chosen += [synthetic("models", make, n, 10, task=task, nu=0.6, kernel="rbf") for n in (200, 1000)]
    if data_dir:
        loaders = {name.removesuffix(".gz"): cache(partial(_read, data_dir / name)) for name in REAL_SETS}
        loaders["breast cancer"] = partial(load_breast_cancer, return_X_y=True)
        chosen += [
            Workload("real", f"{name}, C = {C:g}", load, {"C": C})
            for C in (0.01, 1.0, 100.0)
            for name, load in loaders.items()
        ]
    return chosen


def _read(path: Path) -> tuple[Any, Any]:
    data = read_data(path)
    return data.X, data.y
