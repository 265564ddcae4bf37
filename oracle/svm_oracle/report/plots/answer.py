"""The picture of an answer: its f in one or two dimensions, and its scores in more."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from contourpy import contour_generator
from numpy.typing import NDArray

from svm_oracle.grading.results import Numbers, Plot, Verdict
from svm_oracle.problem.tasks import TASKS
from svm_oracle.report.plots.chart import LARGEST, Axis, Chart, marker_size

# A plot holds rounded scores, so a row this close to the margin is drawn on it.
ON_MARGIN = 1e-5


class Surface:
    """A function of two features, known on a grid."""

    def __init__(self, axes: Sequence[Numbers], grid: Numbers) -> None:
        x, y = axes
        heights = np.clip(grid, -LARGEST / 2, LARGEST / 2).reshape(len(x), len(y)).T
        self._is_constant = np.ptp(heights) <= 1e-12 * abs(grid[0])
        self._contours: Any = contour_generator(x, y, heights, line_type="Separate", fill_type="OuterOffset")

    def at(self, *levels: float) -> list[Any]:
        """Where f is constant, as it is for w = 0, its contours would only trace rounding."""
        return [] if self._is_constant else [line for level in levels for line in self._contours.lines(level)]

    def between(self, low: float, high: float) -> list[Any]:
        """The outlines of a region, and of its holes."""
        polygons, offsets = self._contours.filled(low, high)
        return [ring for each, at in zip(polygons, offsets, strict=True) for ring in np.split(each, at[1:-1])]


def chart_for(verdict: Verdict) -> Chart | None:
    plot = verdict.plot
    return chart_of(plot, of_labels=verdict.graded_on == "labels") if plot and plot.labels else None


def chart_of(plot: Plot, *, of_labels: bool = False) -> Chart:
    """`of_labels` says that the candidate's numbers are labels."""
    task = TASKS[plot.task]
    features = len(plot.axes) if all(len(axis) > 1 for axis in plot.axes) else 0
    if features == 1 and task.has_y:
        return regression_chart(plot) if task.is_regression else _line(plot, of_labels)
    if features == 2 and not task.is_regression:
        return _boundary(plot, of_labels) if task.is_classification else _region(plot)
    return _scores(plot, of_labels)


def overlap_chart(X: NDArray[Any], labels: Any, in_proof: NDArray[Any], axes: Sequence[Numbers]) -> Chart:
    description = "The training points, with those that prove that the classes overlap"
    if len(axes) == 2:
        chart = _plane(description, axes)
    else:
        chart = Chart(description, Axis.around("x", axes[0], 0), Axis("label", -2, 2), 0.4)
        X = np.column_stack([X, labels])
    _mark_classes(chart, labels, X)
    chart.markers("support", "in the proof", X[in_proof], marker_size(len(labels)))
    return chart


def regression_chart(plot: Plot) -> Chart:
    """Targets over the one feature, or else over the optimal f, with the tube around f."""
    is_curve = len(plot.axes) == 1
    places = np.ravel(plot.points if is_curve else plot.reference)
    x = Axis.around("x", plot.axes[0], 0) if is_curve else Axis.around("optimal f(x)", places)
    middle = np.column_stack([plot.axes[0], plot.reference_grid] if is_curve else [[x.low, x.high]] * 2)
    low, high = middle - (0, plot.epsilon), middle + np.array([0, plot.epsilon])
    y = Axis.around("target", [*plot.targets, *low[:, 1], *high[:, 1]])
    chart = Chart("The targets, with the optimal function and its tube", x, y)
    chart.lines("band", "", [[*low, *high[::-1]]])
    chart.lines("margin", "optimal f ± ε", [low, high])
    chart.lines("optimal", "optimal f", [middle])
    if is_curve and plot.candidate_grid:
        chart.lines("candidate", "candidate f", [np.column_stack([plot.axes[0], plot.candidate_grid])])
    return _with_support(chart, plot, np.column_stack([places, plot.targets]))


def distribution_chart(plot: Plot) -> Chart:
    """Each class, or all the rows, as the distribution of the optimal scores."""
    scores, labels, shares = np.array(plot.reference), np.array(plot.labels), np.zeros(len(plot.labels))
    for rows in (labels < 0, labels > 0):
        shares[rows] = 100 * (np.argsort(scores[rows]).argsort() + 0.5) / max(rows.sum(), 1)
    places = np.column_stack([scores, shares])
    if not TASKS[plot.task].is_classification:
        x, y = Axis.around("optimal f(x)", [0, *scores]), Axis("percentile", -4, 104)
        chart = Chart("The distribution of the optimal score", x, y)
        chart.rules("optimal", "f = 0", x=[0])
        return _with_support(chart, plot, places)
    x, y = Axis.around("optimal f(x)", [-1, 1, *scores]), Axis("percentile within the class", -4, 104)
    chart = Chart("The distribution of the optimal score in each class", x, y)
    chart.lines("band", "", [[(-1, y.low), (1, y.low), (1, y.high), (-1, y.high)]])
    chart.rules("margin", "f = ±1", x=[-1, 1])
    chart.rules("optimal", "f = 0", x=[0])
    return _with_rows(chart, plot, places)


def _plane(description: str, axes: Sequence[Numbers]) -> Chart:
    x, y = (Axis.around(name, values, 0) for name, values in zip(("x₁", "x₂"), axes, strict=True))
    # Equal scales keep the margin at right angles to the boundary, unless they would leave a sliver.
    return Chart(description, x, y, y.span / x.span if 0.4 <= y.span / x.span <= 1.25 else 0.8)


def _boundary(plot: Plot, of_labels: bool) -> Chart:
    chart = _plane("The training points with the decision boundary and the margin", plot.axes)
    optimal = Surface(plot.axes, plot.reference_grid)
    chart.lines("band", "", optimal.between(-1, 1))
    chart.lines("margin", "optimal f = ±1", optimal.at(-1, 1))
    chart.lines("optimal", "optimal f = 0", optimal.at(0))
    if plot.candidate_grid:
        found = Surface(plot.axes, plot.candidate_grid)
        # Under the even-odd rule, the two positive regions fill where exactly one of them lies.
        positive = [*optimal.between(0, LARGEST), *found.between(0, LARGEST)]
        if np.any(np.sign(plot.candidate_grid) * np.sign(plot.reference_grid) < 0):
            chart.lines("difference", "labels differ", positive)
        chart.lines("candidate", "candidate f = 0", found.at(0))
        chart.lines("candidate-margin", "candidate f = ±1", [] if of_labels else found.at(-1, 1))
    return _with_support(chart, plot, np.array(plot.points))


def _region(plot: Plot) -> Chart:
    chart = _plane("The training points with the region that holds the inliers", plot.axes)
    optimal = Surface(plot.axes, plot.reference_grid)
    chart.lines("band", "inliers", optimal.between(0, LARGEST))
    chart.lines("optimal", "optimal f = 0", optimal.at(0))
    if plot.candidate_grid:
        chart.lines("candidate", "candidate f = 0", Surface(plot.axes, plot.candidate_grid).at(0))
    return _with_support(chart, plot, np.array(plot.points))


def _line(plot: Plot, of_labels: bool) -> Chart:
    [x] = plot.axes
    heights = Axis.around(
        "f(x), and each point's label", [-1.2, 1.2, *plot.reference_grid, *plot.candidate_grid]
    )
    chart = Chart("The decision function over the one feature", Axis.around("x", x, 0), heights)
    chart.lines("band", "", [[(x[0], -1), (x[-1], -1), (x[-1], 1), (x[0], 1)]])
    chart.rules("guide", "", y=[0])
    chart.rules("margin", "f = ±1", y=[-1, 1])
    chart.lines("optimal", "optimal f", [np.column_stack([x, plot.reference_grid])])
    if plot.candidate_grid:
        name = "candidate's label" if of_labels else "candidate f"
        chart.lines("candidate", name, [np.column_stack([x, plot.candidate_grid])])
    return _with_support(chart, plot, np.column_stack([plot.points, plot.labels]))


def _scores(plot: Plot, of_labels: bool) -> Chart:
    x = Axis.around("optimal f(x)", plot.reference)
    required = [-1, 1] if of_labels else plot.reference
    y = Axis.around("candidate's label" if of_labels else "candidate f(x)", [*plot.candidate, *required])
    chart = Chart("The candidate's score against the optimal score, for each training point", x, y, 0.8)
    chart.rules("guide", "", x=[0], y=[0])
    step = [(min(x.low, 0), -1), (0, -1), (0, 1), (max(x.high, 0), 1)]
    chart.lines("optimal", "a right answer", [step if of_labels else [(x.low, x.low), (x.high, x.high)]])
    return _with_rows(chart, plot, np.column_stack([plot.reference, plot.candidate]))


def _with_rows(chart: Chart, plot: Plot, places: NDArray[Any]) -> Chart:
    if TASKS[plot.task].is_classification:
        _mark_classes(chart, plot.labels, places)
    else:
        chart.markers("value", "training point", places, marker_size(len(places)))
    return chart


def _with_support(chart: Chart, plot: Plot, places: NDArray[Any]) -> Chart:
    """The rows, with a mark around each support vector."""
    _with_rows(chart, plot, places)
    is_short = np.multiply(plot.labels, plot.reference) < 1 - ON_MARGIN
    violates, size = is_short & TASKS[plot.task].is_classification, marker_size(len(places))
    chart.markers("support", "support vector", places[np.array(plot.support) & ~violates], size)
    chart.markers("violation", "violates the margin", places[violates], size)
    return chart


def _mark_classes(chart: Chart, labels: Any, places: NDArray[Any]) -> None:
    is_positive = np.array(labels) > 0
    chart.markers("positive", "y = +1", places[is_positive], marker_size(len(labels)))
    chart.markers("negative", "y = −1", places[~is_positive], marker_size(len(labels)))
