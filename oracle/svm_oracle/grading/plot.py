"""The numbers from which a report draws an answer beside the optimum."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from svm_oracle.grading.examiner import Examiner
from svm_oracle.grading.measure import outputs
from svm_oracle.grading.measure.error import Error, finite
from svm_oracle.grading.measure.expected import Expected
from svm_oracle.grading.measure.probes import stacked
from svm_oracle.grading.posing import Posed
from svm_oracle.grading.results import Numbers, Plot
from svm_oracle.grading.trial import Trial
from svm_oracle.problem.arrays import Floats, dense
from svm_oracle.problem.problem import Problem

MOST_POINTS = 200
TICKS = {1: 101, 2: 41}
DIGITS = 6


def grid_axes(problem: Problem) -> tuple[Floats, ...]:
    """Ticks around the data, in one or two dimensions. Otherwise there is nothing to draw on."""
    if problem.d not in TICKS or not problem.kernel_type.has_features:
        return ()
    X = dense(problem.X)
    ranges = np.ptp(X, axis=0)
    paddings = 0.15 * np.where(ranges > 0, ranges, np.maximum(ranges.max() or 1.0, 1e-6 * np.abs(X[0])))
    ends = zip(X.min(axis=0) - paddings, X.max(axis=0) + paddings, strict=True)
    return tuple(np.linspace(low, high, TICKS[problem.d]) for low, high in ends)


def grid_points(axes: tuple[Floats, ...]) -> Floats:
    """One row a point. The last axis varies fastest."""
    return np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, len(axes))


def illustrated(trial: Trial, examiner: Examiner) -> Trial:
    """With a plot, if it did not pass. Scores or labels on a grid take one more fit."""
    expected, answer, error = trial.expected, trial.outcome.answer, trial.error
    if trial.verdict.passed or expected is None or answer is None or error is None:
        return trial

    def evaluate(grid: Floats) -> Floats | None:
        if answer.scores is None and not answer.has_only_labels:
            stated = next(outputs.statements(trial.posed, answer, grid))
            return stated.scores if stated.has_intercept else None
        rows = expected.rows
        again = examiner.fit(replace(trial.request, queries=stacked(expected.queries[:rows], grid))).answer
        if again is None:
            return None
        found = again.labels if again.scores is None else again.scores / trial.posed.unit
        is_same_model = found is not None and np.allclose(found[:rows], shown[:rows], atol=1e-9)
        return found[rows:] if found is not None and is_same_model else None

    shown = np.asarray(answer.labels if trial.scores is None else trial.scores)
    with np.errstate(all="ignore"):
        plot = plot_of(trial.posed, expected, shown, error, evaluate)
    return replace(trial, verdict=replace(trial.verdict, plot=plot))


def plot_of(
    posed: Posed,
    expected: Expected,
    scores: Floats,
    error: Error,
    evaluate: Callable[[Floats], Floats | None],
) -> Plot:
    """`evaluate` gives the candidate's f at other points, where it can."""
    problem, reference = posed.given, posed.reference
    rows = np.arange(problem.n)
    if problem.n > MOST_POINTS:
        sample = np.random.default_rng(0).choice(problem.n, MOST_POINTS - 1, replace=False)
        rows = np.union1d(sample, [min(error.worst, problem.n - 1)])
    plot = Plot(
        task=problem.task,
        targets=_short(problem.y[rows]) if problem.is_regression else (),
        epsilon=reference.epsilon or 0.0,
        labels=tuple(problem.directions[rows].astype(int).tolist()),
        support=tuple((reference.alpha[rows] > 0).tolist()),
        candidate=_short(scores[rows]),
        reference=_short(expected.values[rows] + error.shift),
    )
    if not (axes := grid_axes(problem)):
        return plot
    grid = grid_points(axes)
    found = evaluate(grid)
    optimal = reference.decision_function(posed.scaling.apply(grid))
    if expected.sides and np.ptp(
        own := reference.scores().value
    ):  # under the ρ that the answer was graded by
        optimal = optimal * np.ptp(expected.values[: problem.n]) / np.ptp(own)
    return replace(
        plot,
        points=tuple(map(tuple, dense(problem.X[rows]).tolist())),
        axes=tuple(tuple(axis.tolist()) for axis in axes),
        candidate_grid=() if found is None else _short(found),
        reference_grid=_short(optimal + error.shift),
    )


def _short(values: Floats) -> Numbers:
    """Few digits keep a results file small."""
    return tuple(float(f"{value:.{DIGITS}g}") for value in finite(values).tolist())
