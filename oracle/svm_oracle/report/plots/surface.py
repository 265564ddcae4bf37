"""A function of two features, known on a grid."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from contourpy import contour_generator

from svm_oracle.grading.results import Numbers
from svm_oracle.report.plots.chart import LARGEST, Axis, Chart


class Surface:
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


def plane(description: str, axes: Sequence[Numbers]) -> Chart:
    x, y = (Axis.around(name, values, 0) for name, values in zip(("x₁", "x₂"), axes, strict=True))
    # Equal scales keep the margin at right angles to the boundary, unless they would leave a sliver.
    return Chart(description, x, y, y.span / x.span if 0.4 <= y.span / x.span <= 1.25 else 0.8)
