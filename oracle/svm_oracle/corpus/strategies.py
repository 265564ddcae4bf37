"""Hypothesis strategies of problems. docs/hunt.md lists them."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any, get_args

import numpy as np
from hypothesis import strategies as st

from svm_oracle.corpus.case import Ground
from svm_oracle.corpus.recipes.recipe import drifting
from svm_oracle.corpus.recipes.shapes import clouds
from svm_oracle.problem.arrays import dense
from svm_oracle.problem.kernels import KERNELS, KernelName
from svm_oracle.problem.problem import Problem
from svm_oracle.problem.tasks import DEFAULT_TASK, TASKS, Intercept, JointLoss, Loss, Scheme, TaskName

Problems = st.SearchStrategy[Problem]

MANY_ROWS = 270
_USUAL_C = st.sampled_from([1.0, 10.0, 0.5, 2.0, 0.1, 100.0])
_KERNEL_PARAMETERS: dict[str, list[float]] = {
    "gamma": [0.5, 0.25, 2.0, 0.1],
    "degree": [2, 3, 1],
    "coef0": [1.0, 0.0, 2.0, 0.5],
}


@st.composite
def well_scaled_problems(
    draw: st.DrawFn,
    *,
    max_rows: int = 12,
    min_features: int = 1,
    max_features: int = 3,
    steps: Sequence[int] = (1, 2, 4),
) -> Problem:
    """Linear textbook problems with coordinates in [-5, 5], all multiples of 1/step for one of the steps."""
    d = draw(st.integers(min_features, max_features))
    step = draw(st.sampled_from(steps))
    point = st.lists(st.integers(-5 * step, 5 * step), min_size=d, max_size=d)
    rows = [(draw(point), label) for label in draw(st.permutations([-1, 1]))]
    rows += draw(st.lists(st.tuples(point, st.sampled_from([-1, 1])), max_size=max_rows - 2))
    X, y = zip(*rows, strict=True)
    return Problem(np.array(X) / step, y, draw(_USUAL_C))


@st.composite
def separable_problems(draw: st.DrawFn, *, gaps: Sequence[float] = (1.0, 2.0, 0.5)) -> Problem:
    """Hard-margin problems whose classes lie exactly one of the gaps apart."""
    problem = draw(well_scaled_problems())
    X, gap = problem.X.copy(), draw(st.sampled_from(gaps))
    # The first two rows are of opposite classes; they face each other across x₁ = 0.
    X[:2] = X[0]
    X[:2, 0] = 0
    X[:, 0] = problem.signs * (np.abs(X[:, 0]) + gap / 2) + draw(st.integers(-3, 3))
    return replace(problem, X=X, C=math.inf)


@st.composite
def cloud_problems(draw: st.DrawFn, *, max_rows: int = 60, max_features: int = 5) -> Problem:
    """Two bell-shaped classes, as in tutorials: more rows than Hypothesis would draw one by one."""
    shape = clouds(
        draw(st.integers(6, max_rows)),
        draw(st.integers(1, max_features)),
        apart=draw(st.sampled_from([2, 1, 4])),
        positive=draw(st.sampled_from([0.5, 0.2, 0.8])),
        center=draw(st.sampled_from([0, 1, -2])),
        step=4,
    )
    return replace(shape(Random(draw(st.integers(0, 2**32)))), C=draw(_USUAL_C))


@st.composite
def many_row_problems(draw: st.DrawFn) -> Problem:
    """Enough rows to fill a cache, of which few are support vectors. The later rows lie elsewhere."""
    shape = clouds(draw(st.integers(MANY_ROWS, 600)), draw(st.integers(2, 5)), apart=4, center=0, step=8)
    problem = drifting(2, -1)(shape(Random(draw(st.integers(0, 2**32)))))
    return replace(problem, C=draw(st.sampled_from([0.1, 0.05, 0.25])))


# Linear problems that are degenerate or badly scaled


@st.composite
def _with_copies(draw: st.DrawFn, label_factor: int) -> Problem:
    problem = draw(well_scaled_problems(max_rows=8))
    rows = draw(st.lists(st.integers(0, problem.n - 1), min_size=1, max_size=6))
    X = np.vstack([problem.X, problem.X[rows]])
    return replace(problem, X=X, y=np.concatenate([problem.y, label_factor * problem.y[rows]]))


@st.composite
def _with_dependent_feature(draw: st.DrawFn, slopes: Sequence[int]) -> Problem:
    problem = draw(well_scaled_problems())
    column = draw(st.sampled_from(slopes)) * problem.X[:, 0] + draw(st.integers(-3, 3))
    return replace(problem, X=np.column_stack([problem.X, column]))


@st.composite
def _with_zero_w(draw: st.DrawFn) -> Problem:
    """Each class is symmetric about the origin. So -w is optimal with w, and w is unique."""
    problem = draw(well_scaled_problems(max_rows=6))
    return replace(problem, X=np.vstack([problem.X, -problem.X]), y=np.tile(problem.y, 2))


@st.composite
def _with_no_free_multiplier(draw: st.DrawFn) -> Problem:
    """Equal classes, and C so small that |w·x| < 1 even with every multiplier at its bound."""
    X = draw(well_scaled_problems()).X
    pairs = len(X) // 2
    return Problem(X[: 2 * pairs], [-1, 1] * pairs, 2.0 ** -draw(st.integers(10, 20)))


@st.composite
def _with_thin_margin(draw: st.DrawFn) -> Problem:
    problem = draw(separable_problems(gaps=[2.0**-bits for bits in range(8, 41)]))
    return replace(problem, C=draw(st.sampled_from([math.inf, 1e12, 1e6])))


@st.composite
def _with_offset(draw: st.DrawFn) -> Problem:
    problem = draw(well_scaled_problems())
    return replace(problem, X=problem.X + draw(_powers_of_ten(2, 9)))


@st.composite
def _with_feature_scales(draw: st.DrawFn) -> Problem:
    problem = draw(well_scaled_problems())
    return replace(problem, X=problem.X * [draw(_powers_of_ten(-8, 8)) for _ in range(problem.d)])


@st.composite
def _in_other_units(draw: st.DrawFn) -> Problem:
    problem, power = draw(well_scaled_problems()), draw(st.integers(-8, 8))
    return replace(problem, X=problem.X * 10.0**power, C=problem.C / 100.0**power)


def _powers_of_ten(lowest: int, highest: int) -> st.SearchStrategy[float]:
    return st.integers(lowest, highest).map(lambda exponent: float(f"1e{exponent}"))


AWKWARD_KINDS: dict[str, Problems] = {
    "repeated-rows": _with_copies(label_factor=1),
    "opposite-labels": _with_copies(label_factor=-1),
    "one-decimal": well_scaled_problems(max_rows=30, steps=[10]),
    "collinear-features": _with_dependent_feature(slopes=[1, -1, 2, 3]),
    "constant-feature": _with_dependent_feature(slopes=[0]),
    "wide": well_scaled_problems(max_rows=4, min_features=5, max_features=9),
    "two-points": well_scaled_problems(max_rows=2),
    "zero-w": _with_zero_w(),
    "no-free-multiplier": _with_no_free_multiplier(),
    "thin-margin": _with_thin_margin(),
    "offset": _with_offset(),
    "feature-scales": _with_feature_scales(),
    "other-units": _in_other_units(),
    "extreme-c": st.builds(replace, well_scaled_problems(), C=_powers_of_ten(-12, 12)),
    "hard-margin": st.builds(replace, well_scaled_problems(), C=st.just(math.inf)),
}


def awkward_problems(*kinds: str) -> Problems:
    """Degenerate or badly scaled linear problems, of the kinds named in AWKWARD_KINDS (default: all)."""
    return st.one_of([AWKWARD_KINDS[kind] for kind in kinds or AWKWARD_KINDS])


# Given problems under other kernels, losses, intercepts, weights and tasks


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
    problem, kernel = draw(problems), KERNELS[draw(st.sampled_from(kernels))]
    changes: dict[str, Any] = {"kernel": kernel.name}
    if not kernel.has_features:
        changes["X"] = dense(problem.X @ problem.X.T)
    changes |= {name: draw(st.sampled_from(_KERNEL_PARAMETERS[name])) for name in kernel.parameters}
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


@st.composite
def with_more_classes(draw: st.DrawFn, problems: Problems, multiclass: Scheme | JointLoss) -> Problem:
    """The given linear two-class problems, with one or two more classes: moved copies of their own."""
    problem = draw(problems)
    labels = draw(st.sampled_from([(0, 1, 2), (7, 2, 5), (0, 1, 2, 3), (3, -1, 4, 1)]))
    groups = [problem.X[problem.class_indices == index % 2] for index in range(len(labels))]
    moves = st.lists(st.integers(-4, 4), min_size=problem.d, max_size=problem.d).filter(any)
    X = np.vstack([*groups[:2], *(group + draw(moves) for group in groups[2:])])
    y = np.repeat(labels, [len(group) for group in groups])
    order = np.random.default_rng(draw(st.integers(0, 2**32))).permutation(len(y))
    return Problem(X[order], y[order], problem.C if problem.C < math.inf else 1.0, multiclass=multiclass)


def _weight_keywords(draw: st.DrawFn, problem: Problem) -> dict[str, Any]:
    uneven = dict.fromkeys(problem.classes, 0.5) | {problem.classes[0]: 2.0}
    keywords = {"class_weight": draw(st.sampled_from([None, "balanced", uneven]))}
    if not draw(st.booleans()):
        return keywords
    weights = np.array([draw(st.sampled_from([1.0, 2.0, 0.0, 0.5, 3.0, 0.1])) for _ in range(problem.n)])
    weights[np.bincount(problem.class_indices, weights)[problem.class_indices] == 0] = 1.0
    return {**keywords, "sample_weight": weights}


def hunting_problems(
    suite: Ground = "core",
    *,
    kernels: Sequence[KernelName] = ("linear",),
    weighted: bool = False,
    task: TaskName = "c-svc",
    multiclass: Scheme | JointLoss | None = None,
) -> Problems:
    """The textbook problems that a hunt draws. In `core` it then skips those that are not well scaled."""
    badly_scaled = ("offset", "feature-scales", "other-units", "extreme-c", "thin-margin")
    degenerate = (
        "repeated-rows",
        "opposite-labels",
        "one-decimal",
        "collinear-features",
        "constant-feature",
        "wide",
    )
    groups = [well_scaled_problems(), cloud_problems(), separable_problems(), awkward_problems(*degenerate)]
    if suite == "stress":
        groups += [awkward_problems("zero-w", "no-free-multiplier"), *map(awkward_problems, badly_scaled)]
    many = [with_more_classes(group, multiclass) for group in groups] if multiclass else []
    groups = [*(groups + many) * 5, many_row_problems()]  # these cost the most
    groups = many if multiclass in get_args(JointLoss) else groups
    problems = st.sampled_from(groups).flatmap(lambda group: group)  # one_of would flatten the groups
    textbook = partial(variants, problems, losses=["hinge"], intercepts=["free"])
    mixed = textbook(kernels=kernels[:1], weighted=False) | textbook(kernels=kernels, weighted=weighted)
    return mixed if task == DEFAULT_TASK else as_task(mixed, task)
