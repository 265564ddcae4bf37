"""The pictures of a sweep over C."""

import math
from typing import TYPE_CHECKING

import numpy as np

from svm_oracle.engine.reference import Reference
from svm_oracle.report.plots.chart import Axis, Chart

if TYPE_CHECKING:
    from svm_oracle.sweep import Sweep


def charts(sweep: "Sweep", marked: Reference) -> list[Chart]:
    sizes = {each.problem.C: size_of(each) for each in sweep.solutions if math.isfinite(size_of(each))}
    losses = {each.problem.C: total_loss(each) for each in sweep.solutions}
    x = Axis.around("C", np.log10(list(losses)), is_log=True)
    curves = {size_name(marked): sizes, "total loss": losses}
    return [_curve(x, name, values, marked.problem.C) for name, values in curves.items() if values]


def samples(sweep: "Sweep") -> list[Reference]:
    """A small, a middling and a large C."""
    nearest = (
        min(sweep.solutions, key=lambda each: abs(math.log(each.problem.C / (factor * sweep.center))))
        for factor in (1e-1, 1, 1e1)
    )
    return list(dict.fromkeys(nearest))


def size_name(reference: Reference) -> str:
    return "margin width 2/‖w‖" if reference.problem.is_classification else "‖w‖"


def size_of(reference: Reference) -> float:
    return reference.margin_width if reference.problem.is_classification else 1 / reference.margin


def total_loss(reference: Reference) -> float:
    """What C multiplies in the objective."""
    problem = reference.problem
    tube = problem.nu * (reference.epsilon or 0) if problem.task_type.finds_epsilon else 0
    return float(problem.weights @ (tube + reference.slacks ** (2 if problem.loss == "squared_hinge" else 1)))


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
