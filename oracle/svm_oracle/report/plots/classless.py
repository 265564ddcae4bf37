"""The picture of a regression, or of a one-class model. Neither uses the plot's labels."""

from typing import Any

import numpy as np

from svm_oracle.grading.results import Plot
from svm_oracle.report.plots.answer import percentiles
from svm_oracle.report.plots.chart import LARGEST, Axis, Chart, marker_size
from svm_oracle.report.plots.surface import Surface, plane


def regression_chart(plot: Plot, targets: Any, epsilon: float) -> Chart:
    """Targets over the one feature, or else over the optimal f, with the tube around f."""
    is_curve = len(plot.axes) == 1
    places = np.ravel(plot.points if is_curve else plot.reference)
    x = Axis.around("x", plot.axes[0], 0) if is_curve else Axis.around("optimal f(x)", places)
    middle = np.column_stack([plot.axes[0], plot.reference_grid] if is_curve else [[x.low, x.high]] * 2)
    low, high = middle - (0, epsilon), middle + np.array([0, epsilon])
    y = Axis.around("target", [*targets, *low[:, 1], *high[:, 1]])
    chart = Chart("The targets, with the optimal function and its tube", x, y)
    chart.lines("band", "", [[*low, *high[::-1]]])
    chart.lines("margin", "optimal f ± ε", [low, high])
    chart.lines("optimal", "optimal f", [middle])
    if is_curve and plot.candidate_grid:
        chart.lines("candidate", "candidate f", [np.column_stack([plot.axes[0], plot.candidate_grid])])
    return _with_rows(chart, plot, np.column_stack([places, targets]))


def one_class_chart(plot: Plot) -> Chart:
    if len(plot.axes) != 2:
        x, y = Axis.around("optimal f(x)", [0, *plot.reference]), Axis("percentile", -4, 104)
        chart = Chart("The distribution of the optimal score", x, y)
        chart.rules("optimal", "f = 0", x=[0])
        return _with_rows(chart, plot, np.column_stack([plot.reference, percentiles(plot.reference)]))
    chart = plane("The training points with the region that holds the inliers", plot.axes)
    optimal = Surface(plot.axes, plot.reference_grid)
    chart.lines("band", "inliers", optimal.between(0, LARGEST))
    chart.lines("optimal", "optimal f = 0", optimal.at(0))
    if plot.candidate_grid:
        chart.lines("candidate", "candidate f = 0", Surface(plot.axes, plot.candidate_grid).at(0))
    return _with_rows(chart, plot, np.array(plot.points))


def _with_rows(chart: Chart, plot: Plot, places: Any) -> Chart:
    chart.markers("value", "training point", places, marker_size(len(places)))
    chart.markers("support", "support vector", places[np.array(plot.support)], marker_size(len(places)))
    return chart
