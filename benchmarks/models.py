"""The L1 penalty, the elastic net and the joint multiclass losses, against CVXPY with Clarabel."""

import re
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import cyclopts
import numpy as np
from scipy import sparse
from sklearn.datasets import load_digits, load_iris
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import SGDClassifier
from sklearn.preprocessing import maxabs_scale
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

from rivals import by_cvxpy
from svm_oracle import Problem, solve
from svm_oracle.formats.data import read_data
from svm_oracle.formulations.piecewise import dual, primal
from svm_oracle.problem.arrays import dense
from timing import header, row, seconds, timed
from verdicts import GRACE, Cell, cpu_seconds, verdict_on
from workloads import noisy_line, overlapping, text_like

L1 = {"penalty": "l1"}
SQUARED_L1 = {"penalty": "l1", "loss": "squared_hinge", "intercept": "penalized"}  # LinearSVC's
NET = {"penalty": "elasticnet", "l1_ratio": 0.15}  # SGDClassifier's
JOINT = [
    {"multiclass": "crammer-singer"},
    {"multiclass": "weston-watkins"},
    {"multiclass": "weston-watkins", "loss": "squared_hinge"},
]
ESTIMATORS = [
    LinearSVC(penalty="l1", random_state=0),
    LinearSVC(multi_class="crammer_singer", random_state=0),
    SGDClassifier(penalty="l1", random_state=0),
    SGDClassifier(penalty="elasticnet", random_state=0),
]


def documents(n: int, words: int, seed: int) -> tuple[Any, Any]:
    """tf-idf of generated texts on two topics, whose words follow Zipf's law."""
    rng = np.random.default_rng(seed)
    y, rates = rng.integers(2, size=n), np.exp(0.5 * rng.normal(size=(2, words))) / np.arange(5, words + 5)
    counts = [sparse.csr_array(rng.poisson(100 * rates[[k]] / rates[k].sum())) for k in y]
    return TfidfTransformer().fit_transform(sparse.vstack(counts)), y


def problems(data_dir: Path | None, seed: int) -> Iterator[tuple[str, Any, list[dict[str, Any]]]]:
    yield "digits", partial(load_digits, return_X_y=True), JOINT
    yield "documents", partial(documents, 2000, 20_000, seed), [L1, SQUARED_L1, NET]
    yield "sparse", partial(text_like, 2000, 5000, seed), [L1, SQUARED_L1]
    yield "clouds", partial(overlapping, 1000, 20, seed), [L1, SQUARED_L1, NET]
    yield "clouds", partial(overlapping, 10_000, 50, seed), [L1, SQUARED_L1, NET]
    yield "line", partial(noisy_line, 5000, 20, seed), [each | {"task": "epsilon-svr"} for each in (L1, NET)]
    binary = {name: [L1, SQUARED_L1, NET] for name in ["a1a", "w1a", "mushrooms.gz", "spambase.csv.gz"]}
    for name, models in (binary | {"winequality-red.csv": JOINT}).items() if data_dir else ():
        yield name, partial(_read, data_dir and data_dir / name), models


def _read(path: Any) -> tuple[Any, Any]:
    read = read_data(path, task="epsilon-svr" if "wine" in path.name else "c-svc")
    return read.X, read.y


def proved(problem: Problem) -> Any:
    """With all that a reference works out on first use."""
    ref: Any = solve(problem)
    return ref, ref.w, ref.w_radius, ref.zeros


def _by_clarabel(problem: Problem, objective: float, patience: float) -> tuple[float, str]:
    """The time of the quicker program. If neither reaches the objective, that of the first to give up."""
    reached, missed = list[float](), list[float]()
    for form in (primal, dual):
        rival = by_cvxpy(form, "CLARABEL", max_threads=1, time_limit=min([patience, *reached]))
        time, found = timed(partial(rival, problem))
        (reached if np.isclose(found(), objective, 1e-4) else missed).append(time)
    return (min(reached), "") if reached else (min(missed), "over ")


def _time_verdicts(data_dir: Path | None, only: str, seed: int) -> None:
    header("Verdicts", "Data", "Model", "Verdict", "Fit, s", "Ratio")
    warnings.simplefilter("ignore")
    verdict_on(Cell("", ESTIMATORS[0].fit(*(data := load_iris(return_X_y=True))), *data), diagnose=False)
    for name, load, _ in problems(data_dir, seed):
        X, y = load()
        for model in ESTIMATORS if name != "line" else ():
            if re.search(only, f"{name} {model}"):
                X = X if X.shape[1] > X.shape[0] else maxabs_scale(dense(X))
                fit, _ = cpu_seconds(partial(model.fit, X, y))
                spent, status = cpu_seconds(partial(verdict_on, Cell(name, model, X, y), diagnose=False))
                row(
                    f"{name}, {X.shape[0]:,} × {X.shape[1]:,}",
                    model,
                    status,
                    f"{fit:.2f}",
                    f"{spent / (fit + GRACE):.1f}",
                )


def main(
    *,
    data_dir: Path | None = None,
    only: str = "",
    seed: int = 0,
    patience: float = 60,
    verdicts: bool = False,
) -> None:
    """Clarabel gets `patience` seconds for the primal, and as long for the dual.

    `verdicts` times assert_optimal beside scikit-learn's fit instead.
    """
    if verdicts:
        with threadpool_limits(1):
            _time_verdicts(data_dir, only, seed)
        return
    header("Other models", "Data", "Model", "Proof", "w within", "svm-oracle", "Clarabel", "Times quicker")
    with threadpool_limits(1):
        for name, load, models in problems(data_dir, seed):
            for model in models:
                words = ", ".join(map(str, model.values()))
                if not re.search(only, f"{name} {words}"):
                    continue
                problem = Problem(*load(), **model)
                ours, (ref, *_) = timed(partial(proved, problem))
                theirs, over = _by_clarabel(problem, ref.objective, patience)
                data = f"{name}, {problem.n:,} × {problem.d:,}"
                times = seconds(ours), over + seconds(theirs), f"{over}{theirs / ours:.1f}"
                row(data, words, ref.proof, f"{ref.w_radius:.0e}", *times)


if __name__ == "__main__":
    cyclopts.run(main)
