"""The proved solutions of one set of data as C varies."""

import math
import time
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from svm_oracle.engine.reference import Reference
from svm_oracle.engine.solve import solve
from svm_oracle.problem.errors import InputError, Undecided
from svm_oracle.report.plots.chart import Axis, Chart

# Nearest first, so that a large problem spends its time on the values that matter most.
FACTORS = (1e-1, 1e1, 1e-2, 1e2, 0.3, 3, 1e-3, 1e3, 0.03, 30)
SECONDS = 5.0


@dataclass(frozen=True)
class Sweep:
    """`solutions` are in order of C. `center` is the problem's C, or where a soft margin turns hard."""

    center: float
    solutions: list[Reference]
    unproved: int

    def charts(self, marked: float) -> list[Chart]:
        sizes = {each.problem.C: size_of(each) for each in self.solutions if math.isfinite(size_of(each))}
        losses = {each.problem.C: total_loss(each) for each in self.solutions}
        x = Axis.around("C", np.log10(list(losses)), is_log=True)
        curves = {self.size_name: sizes, "total loss": losses}
        return [_curve(x, name, values, marked) for name, values in curves.items() if values]

    @property
    def size_name(self) -> str:
        return "margin width 2/‖w‖" if self.solutions[0].problem.is_classification else "‖w‖"

    def samples(self) -> list[Reference]:
        """A small, a middling and a large C."""
        nearest = (
            min(self.solutions, key=lambda each: abs(math.log(each.problem.C / (factor * self.center))))
            for factor in (1e-1, 1, 1e1)
        )
        return list({each.problem.C: each for each in nearest}.values())


def sweep(reference: Reference, seconds: float = SECONDS) -> Sweep:
    problem, deadline = reference.problem, time.monotonic() + seconds
    center = _hardening(reference) if problem.is_hard_margin else problem.C
    solutions = [] if problem.is_hard_margin else [reference]
    for factor in (1, *FACTORS) if problem.is_hard_margin else FACTORS:
        if (left := deadline - time.monotonic()) > 0:
            with suppress(Undecided, InputError):  # out of time, or C is out of range: the page counts these
                solutions.append(solve(replace(problem, C=center * factor), time_limit=left))
    return Sweep(
        center, sorted(solutions, key=lambda each: each.problem.C), 1 + len(FACTORS) - len(solutions)
    )


def size_of(reference: Reference) -> float:
    return reference.margin_width if reference.problem.is_classification else 1 / reference.margin


def total_loss(reference: Reference) -> float:
    """What C multiplies in the objective."""
    problem = reference.problem
    tube = problem.nu * (reference.epsilon or 0) if problem.task_type.finds_epsilon else 0
    return float(problem.weights @ (tube + reference.slacks ** (2 if problem.loss == "squared_hinge" else 1)))


def _hardening(reference: Reference) -> float:
    """Once every multiplier of the hard margin fits under C·sᵢ, the soft margin has the same solution."""
    if reference.status != "optimal":
        return 1.0
    weights = reference.problem.weights
    return float(np.max(reference.alpha[weights > 0] / weights[weights > 0]))


def _curve(x: Axis, name: str, values: dict[float, float], marked: float) -> Chart:
    heights = np.array(list(values.values()))
    is_log = heights.max() > 100 * heights.min() > 0
    points = np.column_stack([np.log10(list(values)), np.log10(heights) if is_log else heights])
    y = Axis.around(name, points[:, 1] if is_log else [0, *heights], is_log=is_log)
    chart = Chart(f"The {name} as C varies", x, y, 0.55)
    if math.isfinite(marked):
        chart.rules("margin", "this problem's C", x=[math.log10(marked)])
    chart.lines("curve", "", [points])
    chart.markers("value", "proved solution", points, 3)
    return chart
