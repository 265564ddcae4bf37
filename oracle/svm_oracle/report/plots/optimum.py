"""The picture of a proved solution."""

from collections.abc import Callable
from typing import Any

import numpy as np

from svm_oracle.engine.reference import Reference
from svm_oracle.grading.plot import grid_axes, grid_points
from svm_oracle.grading.results import Numbers, Plot
from svm_oracle.problem.arrays import Floats, Indices, Matrix, as_vector, dense
from svm_oracle.problem.problem import Problem
from svm_oracle.report.plots.answer import chart_of, distribution_chart, overlap_chart, regression_chart
from svm_oracle.report.plots.chart import Chart

MOST_DRAWN = 600
MOST_NUMBERED = 12
Scores = Callable[[Floats], Any]


def chart_of_optimum(ref: Reference, rival: Scores | None = None) -> Chart | None:
    """`rival` is another decision function to draw. None where there is nothing to draw."""
    problem = ref.problem
    problem.require_no_variant("drawn")
    sample = np.random.default_rng(0).permutation(problem.n)[:MOST_DRAWN]
    rows = np.unique([*sample, *(ref.overlap or ())])
    axes = _axes(problem, is_curved=not problem.kernel_type.has_w or rival is not None)
    if not ref.has_scores and not (ref.overlap and axes):
        return None
    if ref.overlap:
        in_proof = np.isin(rows, list(ref.overlap))
        chart = overlap_chart(dense(problem.X[rows]), problem.signs[rows], in_proof, axes)
    elif problem.is_regression:
        chart = regression_chart(_plot(ref, rows, axes, rival))
    elif len(axes) == 2 or (problem.is_classification and (axes or rival)):
        chart = chart_of(_plot(ref, rows, axes, rival))
    else:
        chart = distribution_chart(_plot(ref, rows, axes, rival))
    if problem.is_classification and axes and problem.n <= MOST_NUMBERED:
        chart.number_points(np.column_stack([dense(problem.X), problem.signs])[:, :2])
    return chart


def _plot(ref: Reference, rows: Indices, axes: tuple[Numbers, ...], rival: Scores | None) -> Plot:
    problem, X = ref.problem, ref.problem.X[rows]
    grid = grid_points(tuple(map(np.array, axes))) if axes else None
    return Plot(
        task=problem.task,
        targets=tuple(problem.y[rows]) if problem.is_regression else (),
        epsilon=ref.epsilon or 0.0,
        labels=tuple(map(int, problem.directions[rows])),
        support=tuple(ref.alpha[rows] > 0),
        candidate=_at(rival or ref.decision_function, X),
        reference=_at(ref.decision_function, X),
        points=tuple(map(tuple, dense(X).tolist())) if axes else (),
        axes=axes,
        candidate_grid=_at(rival, grid),
        reference_grid=_at(ref.decision_function, grid),
    )


def _at(f: Scores | None, X: Matrix | None) -> Numbers:
    return () if f is None or X is None else tuple(as_vector(f(X), "The scores", X.shape[0]).tolist())


def _axes(problem: Problem, *, is_curved: bool) -> tuple[Numbers, ...]:
    """The grader's box around the points, widened towards a square where the features are of one size."""
    boxes = grid_axes(problem)
    spans = [np.ptp(box) for box in boxes]
    if len(spans) == 2 and max(spans) < 8 * min(spans):
        spans = [max(spans[0], spans[1] / 0.9), max(spans[1], 0.6 * spans[0])]
    steps = np.linspace(-0.55, 0.55, 61 if is_curved else 3)
    return tuple(tuple((box.mean() + span * steps).tolist()) for box, span in zip(boxes, spans, strict=True))
