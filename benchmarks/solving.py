"""From arrays to a proved answer with its floats, beside the approximate solvers."""

import math
from functools import partial
from itertools import groupby
from statistics import geometric_mean
from time import perf_counter
from typing import Any

import rivals
from svm_oracle import Problem, Reference, solve
from timing import header, peak_bytes, row, seconds, timed
from workloads import Workload

TITLES = {
    "dense": "Dense, overlapping classes",
    "huge": "A million rows",
    "text": "Sparse and wide",
    "kernel": "Kernels",
    "models": "The other models",
    "real": "Real data sets",
}
PATIENCE = 20  # seconds: where Clarabel takes longer, PIQP is left out
MOST_ROWS_FOR_LIBSVM = 10_000


def proved(X: Any, y: Any, **keywords: Any) -> Reference:
    ref = solve(Problem(X, y, **keywords))
    _ = ref.w, ref.b, ref.alpha, ref.objective
    return ref


def report(workloads: list[Workload], others: bool) -> None:
    for group, members in groupby(workloads, lambda workload: workload.group):
        header(TITLES[group], "Problem", "Proof", "Time", "Clarabel", "PIQP", "LIBSVM", "LIBLINEAR")
        ratios: dict[float, list[float]] = {}
        for workload in members:
            ratios.setdefault(workload.keywords.get("C", 1), []).append(_report(workload, others))
        if group == "real":
            for C, values in ratios.items():
                row(f"geometric mean, C = {C:g}", "", "", f"{geometric_mean(values):.3g}×", "", "", "")


def _report(workload: Workload, others: bool) -> float:
    X, y = workload.load()
    ours, ref = timed(partial(proved, X, y, **workload.keywords))
    problem, cells, ratio = (
        ref.problem,
        dict.fromkeys(["Clarabel", "PIQP", "LIBSVM", "LIBLINEAR"], ""),
        math.nan,
    )

    def cell(time: float, objective: float) -> str:
        if math.isnan(objective):
            return "no answer"
        error = max(abs(objective - ref.objective) / (abs(ref.objective) or 1), 1e-16)
        return f"{float(f'{time / ours:.3g}'):g}× ({max(0, -math.log10(error)):.0f})"

    def beside(name: str, rival: rivals.Rival) -> None:
        time, objective = timed(partial(rival, problem))
        cells[name] = cell(time, objective())

    if workload.with_qp_solvers:
        time, objective, form = _best_of_clarabel(problem)
        cells["Clarabel"], ratio = cell(time, objective), time / ours
        if others and time < PATIENCE:
            beside("PIQP", rivals.by_cvxpy(form, "PIQP"))
    if problem.task == "c-svc" and (others or not workload.with_qp_solvers):
        if problem.n <= MOST_ROWS_FOR_LIBSVM:
            beside("LIBSVM", rivals.libsvm)
        if problem.kernel == "linear":
            beside("LIBLINEAR", rivals.liblinear)
    proof = f"enclosure ({ref.enclosure.objective_digits:.0f})" if ref.enclosure else "exact"
    row(workload.name, proof, seconds(ours), *cells.values())
    if not workload.with_qp_solvers:
        _report_large(problem, ours, partial(proved, X, y, **workload.keywords))
    return ratio


def _report_large(problem: Problem, ours: float, work: Any) -> None:
    memory = peak_bytes(work)
    share = f", {memory / problem.X.nbytes:.1f} × X" * (problem.kernel == "linear")
    row("its peak memory", "", f"{memory / 2**20:.0f} MiB{share}", "", "", "", "")
    if problem.kernel == "linear":
        time, _ = timed(partial(rivals.liblinear, problem, "squared_hinge"))
        row("against `LinearSVC()`", "", "", "", "", "", f"{time / ours:.3g}×")


def _best_of_clarabel(problem: Problem) -> tuple[float, float, Any]:
    """Its quickest formulation. Each later one is cut off, by the wall clock, once it has surely lost."""
    best: tuple[float, float, Any] = (math.inf, math.nan, None)
    limit = math.inf
    for form in rivals.formulations(problem):
        start = perf_counter()
        time, objective = timed(
            partial(rivals.by_cvxpy(form, "CLARABEL", max_threads=1, time_limit=limit), problem)
        )
        if time < best[0] and not math.isnan(objective()):
            best, limit = (time, objective(), form), 1.3 * (perf_counter() - start)
    return best
