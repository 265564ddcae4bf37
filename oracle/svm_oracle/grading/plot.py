"""The numbers from which a report draws an answer beside the optimum."""

from dataclasses import replace

import numpy as np

from svm_oracle.grading.examiner import Examiner
from svm_oracle.grading.measure import outputs
from svm_oracle.grading.measure.error import finite
from svm_oracle.grading.measure.probes import stacked
from svm_oracle.grading.results import Numbers, Plot
from svm_oracle.grading.trial import Trial
from svm_oracle.problem.answer import Answer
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
    """With a plot, if it did not pass."""
    expected, answer, error = trial.expected, trial.outcome.answer, trial.error
    if trial.verdict.passed or expected is None or answer is None or error is None:
        return trial
    problem, reference = trial.posed.given, trial.optimum
    if problem.is_joint:  # a plot shows one function
        return trial
    shown = np.asarray(answer.labels if trial.scores is None else trial.scores)
    rows = np.arange(problem.n)
    if problem.n > MOST_POINTS:
        sample = np.random.default_rng(0).choice(problem.n, MOST_POINTS - 1, replace=False)
        rows = np.union1d(sample, [min(error.worst, problem.n - 1)])
    with np.errstate(all="ignore"):
        plot = Plot(
            task=problem.task,
            targets=_short(problem.y[rows]) if problem.is_regression else (),
            epsilon=reference.epsilon or 0.0,
            labels=tuple(problem.directions[rows].astype(int).tolist()),
            support=tuple((reference.alpha[rows] > 0).tolist()),
            candidate=_short(shown[rows]),
            reference=_short(expected.values[rows] + error.shift),
        )
        if axes := grid_axes(problem):
            grid = grid_points(axes)
            found = _found_on(grid, trial, answer, shown[: problem.n], examiner)
            optimal = reference.decision_function(trial.posed.scaling.apply(grid))
            # Under the ρ that the answer was graded by.
            if expected.sides and (spread := np.ptp(reference.scores().value)):
                optimal = optimal * np.ptp(expected.values[: problem.n]) / spread
            plot = replace(
                plot,
                points=tuple(map(tuple, dense(problem.X[rows]).tolist())),
                axes=tuple(tuple(axis.tolist()) for axis in axes),
                candidate_grid=() if found is None else _short(found),
                reference_grid=_short(optimal + error.shift),
            )
    return trial.amended(plot=plot)


def _found_on(grid: Floats, trial: Trial, answer: Answer, shown: Floats, examiner: Examiner) -> Floats | None:
    """Scores or labels on a grid take one more fit, which must repeat those shown for the training rows."""
    if answer.scores is None and not answer.has_only_labels:
        stated = next(outputs.statements(trial.posed, answer, grid))
        return stated.scores if stated.has_intercept else None
    assert trial.expected
    rows = len(shown)
    queries = stacked(trial.expected.queries[:rows], grid)
    if (again := examiner.fit(replace(trial.request, queries=queries)).answer) is None:
        return None
    found = again.labels if again.scores is None else again.scores / trial.posed.unit
    return found[rows:] if found is not None and np.allclose(found[:rows], shown, atol=1e-9) else None


def _short(values: Floats) -> Numbers:
    """Few digits keep a results file small."""
    return tuple(float(f"{value:.{DIGITS}g}") for value in finite(values).tolist())
