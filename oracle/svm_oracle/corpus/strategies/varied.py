"""Given problems under other kernels, losses, intercepts, weights and tasks."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, get_args

import numpy as np
from hypothesis import strategies as st

from svm_oracle.corpus.strategies.plain import Problems
from svm_oracle.problem.arrays import dense
from svm_oracle.problem.kernels import KERNELS, KernelName
from svm_oracle.problem.problem import Problem
from svm_oracle.problem.tasks import TASKS, Intercept, Loss, TaskName

_CHOICES: dict[str, list[float]] = {
    "gamma": [0.5, 0.25, 2.0, 0.1],
    "degree": [2, 3, 1],
    "coef0": [1.0, 0.0, 2.0, 0.5],
}


@st.composite
def variants(
    draw: st.DrawFn,
    problems: Problems,
    *,
    kernels: Sequence[KernelName] = get_args(KernelName),
    losses: Sequence[Loss] = get_args(Loss),
    intercepts: Sequence[Intercept] = get_args(Intercept),
    weighted: bool = True,
) -> Problem:
    """The given linear problems under other kernels, losses, intercepts and weights."""
    problem = draw(problems)
    changes = _kernel_keywords(draw, problem, draw(st.sampled_from(kernels)))
    changes["loss"] = draw(st.sampled_from(losses))
    changes["intercept"] = draw(st.sampled_from(intercepts))
    if changes["intercept"] == "penalized":
        changes["intercept_scaling"] = draw(st.sampled_from([1.0, 2.0, 0.5, 10.0]))
    return replace(problem, **changes, **(_weight_keywords(draw, problem) if weighted else {}))


@st.composite
def as_task(draw: st.DrawFn, problems: Problems, task: TaskName) -> Problem:
    """The given two-class problems, posed to another task. Targets are drawn near twice the labels."""
    problem = draw(problems)
    y = problem.signs
    if TASKS[task].is_regression:
        y = 2 * y + np.array(draw(st.lists(st.integers(-6, 6), min_size=problem.n, max_size=problem.n))) / 2
    return replace(
        problem,
        y=y,
        task=task,
        C=problem.C if problem.C < math.inf else 1.0,
        nu=draw(st.sampled_from([0.5, 0.25, 0.75, 0.3, 0.1, 0.9])),
        epsilon=draw(st.sampled_from([0.5, 0.1, 1.0, 0.0, 2.0])),
        sample_weight=problem.weights,
        class_weight=None,
    )


def _kernel_keywords(draw: st.DrawFn, problem: Problem, kernel: KernelName) -> dict[str, Any]:
    keywords: dict[str, Any] = {"kernel": kernel}
    if not KERNELS[kernel].has_features:
        keywords["X"] = dense(problem.X @ problem.X.T)
    return keywords | {name: draw(st.sampled_from(_CHOICES[name])) for name in KERNELS[kernel].parameters}


def _weight_keywords(draw: st.DrawFn, problem: Problem) -> dict[str, Any]:
    negative, positive = problem.classes
    keywords = {"class_weight": draw(st.sampled_from([None, "balanced", {negative: 2.0, positive: 0.5}]))}
    if not draw(st.booleans()):
        return keywords
    weights = np.array([draw(st.sampled_from([1.0, 2.0, 0.0, 0.5, 3.0, 0.1])) for _ in range(problem.n)])
    for sign in (-1, 1):
        if not weights[problem.signs == sign].any():
            weights[problem.signs == sign] = 1.0
    return {**keywords, "sample_weight": weights}
