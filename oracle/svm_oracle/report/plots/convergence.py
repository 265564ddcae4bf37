"""Digits against work, and against time."""

from collections.abc import Callable, Sequence
from itertools import cycle
from typing import get_args

import numpy as np

from svm_oracle.converging.results import Convergence, Measurement
from svm_oracle.grading.levels import TOLERANCES, Level
from svm_oracle.grading.results import MOST_DIGITS
from svm_oracle.report.plots.chart import Axis, Chart, SeriesLine
from svm_oracle.report.wording.summary import label

Steps = Sequence[Measurement]
Named = Sequence[tuple[str, Steps]]
LONGEST_NAME = 50
SHORTEST_SECONDS = 1e-6


def charts(runs: Sequence[Convergence]) -> list[Chart]:
    """One line for each solver, or with one solver for each case."""
    named = [(label(run), run.worst) for run in runs]
    if len(runs) == 1 and len(runs[0].curves) <= len(get_args(SeriesLine)):
        named = [(curve.id, curve.measurements) for curve in runs[0].curves]
    if not any(steps for _, steps in named):
        return []
    names = dict.fromkeys(f"1/√{run.varied}" if run.is_tolerance else run.varied for run in runs)
    return [
        _chart(
            f"work: {', '.join(names)}", lambda steps: [each.work for each in steps], named, runs[0].level
        ),
        _chart("seconds for one fit", _seconds, named, runs[0].level),
    ]


def _seconds(steps: Steps) -> list[float]:
    """A fit that took longer than one with more work was held up, as by warming up."""
    return [max(SHORTEST_SECONDS, min(each.seconds for each in steps[i:])) for i in range(len(steps))]


def _chart(title: str, costs: Callable[[Steps], list[float]], named: Named, level: Level) -> Chart:
    lines = [np.c_[np.log10(costs(steps)), [_digits(each.error) for each in steps]] for _, steps in named]
    (x, y), required = np.vstack(lines).T, _digits(TOLERANCES[level])
    axes = Axis.around(title, x, is_log=True), Axis.around("digits", [0, required, *y])
    chart = Chart(f"Digits against {title}", *axes)
    chart.rules("margin", f"level {level}", y=[required])
    for (name, steps), line, style in zip(named, lines, cycle(get_args(SeriesLine))):
        short = name if len(name) <= LONGEST_NAME else f"…{name[1 - LONGEST_NAME :]}"
        chart.lines(style, short, [line] if steps else [])
    return chart


def _digits(error: float) -> float:
    return max(0.0, -float(np.log10(max(error, 10**-MOST_DIGITS))))
