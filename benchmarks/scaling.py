"""The plot of time against rows."""

from functools import partial
from pathlib import Path

import matplotlib.pyplot as plt

import rivals
from solving import proved
from svm_oracle import Problem
from timing import timed
from workloads import overlapping

FEATURES, LONGEST = 20, 1.5  # a solver that took longer, in seconds, is not given more rows


def plot(path: Path, seed: int) -> None:
    solvers = {
        "svm-oracle (exact)": lambda problem: proved(problem.X, problem.y),
        "CVXPY with Clarabel": rivals.by_cvxpy(rivals.primal, "CLARABEL", max_threads=1),
        "LIBSVM": rivals.libsvm,
        "LIBLINEAR, hinge loss": rivals.liblinear,
    }
    times: dict[str, dict[int, float]] = {name: {} for name in solvers}
    for n in (100, 300, 1_000, 3_000, 10_000, 30_000, 100_000, 300_000, 1_000_000):
        problem = Problem(*overlapping(n, FEATURES, seed))
        for name, solver in solvers.items():
            if max(times[name].values(), default=0) < LONGEST:
                times[name][n] = timed(partial(solver, problem))[0]
    _, axes = plt.subplots(figsize=(6.4, 4), layout="constrained")
    for (name, line), color, marker in zip(
        times.items(), ["#0072b2", "#d55e00", "#009e73", "#777"], "osD^", strict=True
    ):
        axes.loglog(list(line), list(line.values()), color=color, marker=marker, markersize=4, label=name)
    axes.set(xlabel=f"rows, of {FEATURES} features", ylabel="seconds")
    axes.grid(alpha=0.25)
    axes.legend(frameon=False)
    plt.savefig(path, dpi=120)
