"""The picture of an answer: its boundary in one or two dimensions, and its scores in more."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svm_oracle.grading.results import Numbers, Plot
from svm_oracle.report.plots.chart import LARGEST, Axis, Chart, marker_size
from svm_oracle.report.plots.surface import Surface, plane

# A plot holds rounded scores, so a row this close to the margin is drawn on it.
ON_MARGIN = 1e-5


def chart_of(plot: Plot, *, of_labels: bool = False) -> Chart | None:
    """`of_labels` says that the candidate's numbers are labels."""
    if not plot.labels:
        return None
    if len(plot.axes) in {1, 2} and min(map(len, plot.axes)) > 1:
        return _boundary(plot, of_labels) if len(plot.axes) == 2 else _line(plot, of_labels)
    return score_chart(plot, of_labels)


def overlap_chart(X: NDArray[Any], labels: Any, in_proof: NDArray[Any], axes: Sequence[Numbers]) -> Chart:
    description = "The training points, with those that prove that the classes overlap"
    if len(axes) == 2:
        chart = plane(description, axes)
    else:
        chart = Chart(description, Axis.around("x", axes[0], 0), Axis("label", -2, 2), 0.4)
        X = np.column_stack([X, labels])
    _classes(chart, labels, X)
    chart.markers("support", "in the proof", X[in_proof], marker_size(len(labels)))
    return chart


def _boundary(plot: Plot, of_labels: bool) -> Chart:
    chart = plane("The training points with the decision boundary and the margin", plot.axes)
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
    _rows(chart, plot, np.array(plot.points))
    return chart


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
    _rows(chart, plot, np.column_stack([plot.points, plot.labels]))
    return chart


def score_chart(plot: Plot, of_labels: bool) -> Chart:
    x = Axis.around("optimal f(x)", plot.reference)
    required = [-1, 1] if of_labels else plot.reference
    y = Axis.around("candidate's label" if of_labels else "candidate f(x)", [*plot.candidate, *required])
    chart = Chart("The candidate's score against the optimal score, for each training point", x, y, 0.8)
    chart.rules("guide", "", x=[0], y=[0])
    step = [(min(x.low, 0), -1), (0, -1), (0, 1), (max(x.high, 0), 1)]
    chart.lines("optimal", "a right answer", [step if of_labels else [(x.low, x.low), (x.high, x.high)]])
    places = np.column_stack([plot.reference, plot.candidate])
    if plot.task.endswith("svc"):
        _classes(chart, plot.labels, places)
    else:
        chart.markers("value", "training point", places, marker_size(len(places)))
    return chart


def distribution_chart(plot: Plot) -> Chart:
    """Each class as the distribution of its optimal scores."""
    scores, labels, shares = np.array(plot.reference), np.array(plot.labels), np.zeros(len(plot.labels))
    for rows in (labels < 0, labels > 0):
        shares[rows] = percentiles(scores[rows])
    x, y = Axis.around("optimal f(x)", [-1, 1, *scores]), Axis("percentile within the class", -4, 104)
    chart = Chart("The distribution of the optimal score in each class", x, y)
    chart.lines("band", "", [[(-1, y.low), (1, y.low), (1, y.high), (-1, y.high)]])
    chart.rules("margin", "f = ±1", x=[-1, 1])
    chart.rules("optimal", "f = 0", x=[0])
    _classes(chart, plot.labels, np.column_stack([scores, shares]))
    return chart


def _rows(chart: Chart, plot: Plot, places: NDArray[Any]) -> None:
    _classes(chart, plot.labels, places)
    violates = np.multiply(plot.labels, plot.reference) < 1 - ON_MARGIN
    support = np.array(plot.support)
    chart.markers("support", "support vector", places[support & ~violates], marker_size(len(plot.labels)))
    chart.markers("violation", "violates the margin", places[violates], marker_size(len(plot.labels)))


def _classes(chart: Chart, labels: Any, places: NDArray[Any]) -> None:
    is_positive = np.array(labels) > 0
    chart.markers("positive", "y = +1", places[is_positive], marker_size(len(labels)))
    chart.markers("negative", "y = −1", places[~is_positive], marker_size(len(labels)))


def percentiles(scores: Any) -> Any:
    return 100 * (np.argsort(scores).argsort() + 0.5) / max(len(scores), 1)
