import re
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from report.samples import AXES, PLOT, X, optimal, printed
from svm_oracle.grading.results import Plot
from svm_oracle.report.plots.answer import chart_of
from svm_oracle.report.plots.chart import Axis
from svm_oracle.report.rendering import render

FLOATS = st.floats(allow_nan=False, allow_infinity=False)


def drawn(chart, style):
    """The points of a layer, read back into the units of the data."""
    [path] = [layer.path for layer in chart.layers if layer.style == style]
    pixels = np.array(" ".join(re.findall(r"M([-\d. ]+)", path)).split(), dtype=float).reshape(-1, 2)
    x, y = (pixels / (chart.width, chart.height)).T
    return np.column_stack([chart.x.low + x * chart.x.span, chart.y.high - y * chart.y.span])


@pytest.mark.parametrize(
    ("style", "f", "values"),
    [
        ("optimal", optimal, {0}),
        ("margin", optimal, {-1, 1}),
        ("candidate", printed, {0}),
        ("candidate-margin", printed, {-1, 1}),
    ],
)
def test_each_line_lies_where_f_has_its_value(style, f, values):
    assert set(np.round(f(drawn(chart_of(PLOT), style)), 2)) == values


@pytest.mark.parametrize(
    ("style", "rows"),
    [("positive", [0, 1, 4]), ("negative", [2, 3]), ("support", [3, 4]), ("violation", [1, 2])],
)
def test_each_point_has_its_marks(style, rows):
    assert drawn(chart_of(PLOT), style) == pytest.approx(np.array(X)[rows], abs=0.01)


def test_a_curved_boundary_keeps_its_shape():
    circle = tuple(1.5 - (x - 2) ** 2 - (y - 1.75) ** 2 for x, y in product(*AXES))
    points = drawn(chart_of(replace(PLOT, reference_grid=circle)), "optimal")
    assert len(points) > 30
    assert np.hypot(*(points - (2, 1.75)).T) == pytest.approx(1.5**0.5, abs=0.02)


def test_a_constant_function_has_no_boundary():
    ones = (1.0,) * len(PLOT.reference_grid)
    styles = {layer.style for layer in chart_of(replace(PLOT, reference_grid=ones)).layers}
    assert not styles & {"optimal", "margin"}


def test_one_feature_gives_both_functions():
    line = Plot(
        labels=(-1, 1),
        support=(True, True),
        candidate=(-5, 5),
        reference=(-1, 1),
        points=((10000,), (10001,)),
        axes=((9999, 10002),),
        candidate_grid=(-15, 15),
        reference_grid=(-3, 3),
    )
    chart = chart_of(line)
    assert drawn(chart, "optimal") == pytest.approx(np.array([(9999, -3), (10002, 3)]), abs=0.02)
    assert drawn(chart, "candidate") == pytest.approx(np.array([(9999, -15), (10002, 15)]), abs=0.02)


def test_more_features_give_scores_against_scores():
    chart = chart_of(
        Plot(labels=PLOT.labels, support=PLOT.support, candidate=printed(X), reference=optimal(X))
    )
    assert drawn(chart, "negative") == pytest.approx(np.array([(0.75, 1.35), (-1, 0.68)]), abs=0.01)


@given(st.lists(FLOATS, min_size=1, max_size=3))
def test_ticks_differ_and_lie_on_the_axis(values):
    shares, labels = zip(*Axis.around("x", values).ticks(), strict=True)
    assert len(set(labels)) == len(labels)
    assert all(-0.02 <= share <= 1.02 for share in shares)


def test_ticks_tell_an_offset_apart():
    assert [label for _, label in Axis("x", 1e9, 1e9 + 2).ticks()] == [
        "1000000000",
        "1000000001",
        "1000000002",
    ]


@pytest.mark.filterwarnings("error")
@given(st.tuples(*[FLOATS] * 5), st.booleans())
def test_any_finite_answer_can_be_drawn(scores, in_the_plane):
    grid = tuple(np.resize(scores, len(PLOT.reference_grid)))
    plot = replace(PLOT, candidate=scores, candidate_grid=grid)
    if not in_the_plane:
        plot = Plot(labels=PLOT.labels, support=PLOT.support, candidate=scores, reference=PLOT.reference)
    assert not re.search("nan|inf", render("plot.svg", chart=chart_of(plot)))
