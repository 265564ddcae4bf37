"""The cases of regression, ν-SVC and one-class. Each theme is posed to every task."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from svm_oracle.corpus.recipes import real
from svm_oracle.corpus.recipes.recipe import (
    DataChange,
    Recipe,
    drifting,
    inner_products,
    mapped,
    recipe,
    rows,
    scaled,
    shifted,
    weighted,
    with_copies,
    with_scale_gamma,
)
from svm_oracle.corpus.recipes.shapes import FIVE_POINTS, clouds, curve, points
from svm_oracle.problem.problem import Problem
from svm_oracle.problem.tasks import DEFAULT_TASK, TASKS, TaskName


def _one(
    task: TaskName, id: str, catches: str, tags: str, data: Any, *changes: DataChange, **keywords: Any
) -> Recipe:
    title = TASKS[task].title
    title = title.capitalize() if title.isascii() else title  # ν and ε keep their case
    return recipe(f"{task}-{id}", f"{title}: {catches}", tags, data, *changes, task=task, **keywords)


def _each(
    id: str,
    catches: str,
    tags: str,
    n: int,
    d: int,
    *changes: DataChange,
    apart: float = 2.5,
    **keywords: Any,
) -> Iterator[Recipe]:
    is_coarse = {inner_products, with_scale_gamma} & {*changes} or "large" in tags
    step = 4 if is_coarse else 100  # so that products are exact, and files small
    for task in TASKS.values():
        if task.name == DEFAULT_TASK:  # it has recipes of its own
            continue
        if task.is_regression:
            shape = curve(n, d, bend=0.8 * ("kernel" in keywords), step=step)
        else:
            shape = clouds(n, d, apart=apart if task.is_classification else 1, positive=0.45, step=step)
        yield _one(task.name, id, catches, tags, shape, *changes, **keywords)


def _targets(factor: float, offset: float = 0.0) -> DataChange:
    return lambda problem: replace(problem, y=problem.y * factor + offset)


def _line(x: list[float], y: list[float]) -> Problem:
    return Problem(np.array(x)[:, None], y, task="epsilon-svr")


# fmt: off
CORE = [
    *_each("one-feature", "shapes that collapse when there is a single feature.",
           "one-feature parameter-ignored",
           14, 1, C=0.3, epsilon=0.6, nu=0.7),
    *_each("plane", "ν or ε left at its default.", "parameter-ignored", 20, 2, C=0.25, epsilon=0.75, nu=0.33),
    *_each("small-c", "parameters that changed places, where they are far apart.", "parameter-ignored",
           31, 2, C=0.06, epsilon=0.9, nu=0.8),
    *_each("large-c", "a bound on α that is scaled by the number of rows.", "parameter-ignored",
           11, 2, C=2, epsilon=0.4, nu=0.6),
    *_each("many-rows", "sums that are taken for means, on many rows.", "parameter-ignored",
           57, 3, C=0.04, epsilon=1.2, nu=0.28),
    *_each("five-features", "a solver that only converges in the plane.", "", 26, 5, C=0.15, epsilon=0.3,
           nu=0.62),
    *_each("off-center", "a wrong intercept, on features far from 0.", "intercept-sign", 17, 2, shifted(2, 1),
           C=0.5, epsilon=0.5, nu=0.44),
    *_each("unequal-spreads", "features that are rescaled unasked.", "features-rescaled", 23, 2,
           scaled(2, 0.5), C=0.12, epsilon=0.25, nu=0.55),
    *_each("repeated-rows", "a singular system, from rows that occur twice.", "duplicates", 13, 2,
           with_copies(5), C=0.2, epsilon=0.35, nu=0.65),
    *_each("weighted", "weights that are ignored, or left out of the sum that ν is a share of.",
           "weights-ignored", 18, 2, weighted(0.5, 3, 1.5), C=0.1, epsilon=0.45, nu=0.48),
    *_each("weighted-light", "weights that are rescaled to a mean of 1.", "weights-ignored", 25, 3,
           weighted(0.25, 1, 0.5, 0.75), C=0.2, epsilon=0.2, nu=0.72),
    *_each("rbf", "γ taken for a width, at γ < 1.", "gamma-convention", 28, 2, kernel="rbf", gamma=0.3,
           C=0.8, epsilon=0.3, nu=0.58),
    *_each("rbf-narrow", "γ taken for a width, at γ > 1.", "", 30, 1, kernel="rbf", gamma=1.6,
           C=0.4, epsilon=0.15, nu=0.75),
    *_each("rbf-weighted", "weights honoured by the linear code path only.", "weights-ignored", 21, 2,
           weighted(2, 0.5, 4), kernel="rbf", gamma=0.2, C=0.3, epsilon=0.2, nu=0.52),
    *_each("rbf-few-rows", "a starting α that is right only where there are many rows.", "", 7, 2,
           kernel="rbf", gamma=0.5, C=1.5, epsilon=0.1, nu=0.45),
    *_each("rbf-five-features", "a distance that is averaged over the features.", "", 24, 5, kernel="rbf",
           gamma=0.08, C=1.2, epsilon=0.5, nu=0.36),
    *_each("rbf-repeated-rows", "a step between equal rows, along which there is no curvature.",
           "duplicates", 12, 2, with_copies(6), kernel="rbf", gamma=0.25, C=0.6, epsilon=0.25, nu=0.63),
    *_each("rbf-mostly-bounded", "b averaged over all support vectors, when few of them are free.", "", 41, 2,
           kernel="rbf", gamma=0.12, C=0.2, epsilon=0.05, nu=0.83),
    *_each("rbf-mostly-free", "a solver that stops once its bounded multipliers are right.", "", 22, 3,
           apart=4, kernel="rbf", gamma=0.2, C=5, epsilon=0.35, nu=0.29),
    *_each("rbf-gamma-scale", 'another formula for gamma="scale", whose value this γ is.', "", 16, 2,
           shifted(2, -2), with_scale_gamma, C=0.7, epsilon=0.2, nu=0.54),
    *_each("rbf-rows-290", "a cache of kernel rows that serves a stale one.", "large tail-matters", 290, 2,
           drifting(3, -2), apart=6, kernel="rbf", gamma=0.1, C=0.2, epsilon=1, nu=0.31),
    *_each("rows-310", "a row's index kept in one byte, or shrinking that forgets a row.",
           "large tail-matters", 310, 2, drifting(2, -1), apart=5, C=0.03, epsilon=1, nu=0.41),
    *_each("width-35", "a loop unrolled by 4 to 32 that loses the features left over.",
           "wide last-feature-matters", 12, 35, scaled(*[0.25] * 34, 2), C=0.5, epsilon=0.3, nu=0.56),
    *_each("poly-cubic", "γ applied outside the power, or a degree fixed at 2.", "", 16, 2, kernel="poly",
           degree=3, gamma=0.15, coef0=0.5, C=0.4, epsilon=0.2, nu=0.47),
    *_each("poly-homogeneous", "coef0 = 0 mistaken for a missing value.", "", 14, 3, kernel="poly", degree=2,
           gamma=0.2, coef0=0, C=0.3, epsilon=0.6, nu=0.77),
    *_each("poly", "γ or coef0 dropped from a polynomial kernel.", "", 19, 2, kernel="poly", degree=2,
           gamma=0.3, coef0=2, C=0.1, epsilon=0.4, nu=0.68),
    *_each("precomputed", "a kernel matrix treated as rows of features.", "", 15, 2, inner_products,
           C=0.35, epsilon=0.55, nu=0.42),
    *_each("precomputed-unequal-diagonal", "K(x, x) assumed to be 1, as it is for RBF.", "", 13, 3,
           inner_products, mapped(lambda K: K + np.diag(np.arange(len(K)) % 3)), C=0.6, epsilon=0.15,
           nu=0.66),
    *_each("precomputed-weighted", "weights that lose their rows when the kernel matrix is indexed.",
           "weights-ignored", 12, 2, inner_products, weighted(3, 0.5, 1), C=0.15, epsilon=0.3, nu=0.59),
    _one("epsilon-svr", "no-tube", "ε = 0 mistaken for a missing value.", "", curve(15, 2), C=0.4, epsilon=0),
    _one("epsilon-svr", "no-free-vector", "b = NaN from a mean over no free support vector.",
         "no-free-vector", curve(12), C=0.05, epsilon=0.2),
    _one("epsilon-svr", "wide-targets", "targets that are standardized, which changes what C and ε mean.", "",
         curve(22, 2), _targets(8, 40), C=1.5, epsilon=3),
    _one("nu-svr", "wide-targets", "targets that are standardized, which changes what C means.", "",
         curve(24, 2), _targets(8, 40), C=1.2, nu=0.4),
    _one("nu-svr", "many-tubes", "a test that expects one ε, where a whole interval is optimal.",
         "many-optima", curve(16), C=0.06, nu=0.25),
    _one("nu-svr", "no-tube", "α and α* that overlap in a row, since ν = 1 shrinks the tube to nothing.", "",
         curve(13, 2), C=0.3, nu=1),
    _one("nu-svc", "many-margins",
         "a test that expects one scale of f, where a whole interval of ρ is optimal.",
         "many-optima", clouds(16, apart=3, positive=0.5), nu=0.5),
    _one("nu-svc", "unbalanced", "the two classes' sums of α, each of which must be νn/2.", "unbalanced",
         clouds(30, apart=3, positive=0.25), nu=0.38),
    _one("one-class", "many-thresholds", "ρ = NaN from a mean over no free support vector.", "many-optima",
         clouds(16), nu=0.25),
    _one("one-class", "rbf-many-thresholds", "ρ = NaN from a mean over no free vector, with a kernel.",
         "many-optima", clouds(8), kernel="rbf", gamma=0.1, nu=0.75),
    _one("one-class", "small-nu", "νn rounded down to no row at all.", "", clouds(15, center=3), nu=0.05),
    _one("nu-svr", "small-nu", "νn rounded down to no row at all.", "", curve(15), C=2, nu=0.05),
]

STRESS = [
    *_each("zero-weights", "rows of weight 0, which must act as deleted ones.", "zero-weight", 18, 2,
           weighted(0, 1, 2), C=0.3, epsilon=0.3, nu=0.6),
    *_each("offset", "kernel values rounded to float32, at an offset of 1000.", "offset", 16, 2,
           shifted(1000, 1000), C=1, epsilon=0.2, nu=0.64),
    *_each("small-features", "an absolute stopping tolerance, on features of size 0.01.", "scale", 20, 2,
           scaled(0.01), C=1000, epsilon=0.2, nu=0.66),
    *_each("integers", "integer features, which invite integer arithmetic.", "integers", 22, 3, scaled(2),
           mapped(lambda X: np.rint(X) + 0.0), C=0.1, epsilon=0.5, nu=0.57),
    _one("epsilon-svr", "tube-holds-all",
         "no support vector at all: w = 0, and any b that keeps the rows inside.",
         "zero-w", _line([0, 1, 2, 3], [1, 1.5, 0.75, 1.25]), epsilon=2),
    _one("epsilon-svr", "constant-targets", "a division by the spread of targets that are all equal.",
         "zero-w", _line([0, 1, 3], [2, 2, 2]), epsilon=0),
    _one("epsilon-svr", "small-targets", "an absolute stopping tolerance, on targets of size 0.001.", "scale",
         curve(18, 2), _targets(0.001), C=0.001, epsilon=0.0002),
    _one("epsilon-svr", "distant-targets", "targets at 1e6, whose differences float32 loses.", "offset",
         curve(18, 2), _targets(1, 1e6), epsilon=0.25),
    _one("one-class", "tiny-nu", "an absolute stopping tolerance, which ν = 1e-5 meets at the start.",
         "scale", clouds(40), kernel="rbf", gamma=0.3, nu=1e-5),
    _one("nu-svr", "tiny-nu", "an absolute threshold on multipliers, whose sum is 1e-5 of C·n.", "scale",
         curve(20, 2), C=1e4, nu=1e-5),
    _one("nu-svc", "tiny-nu", "a ρ that shrinks with ν, here 1e-5, far below the stopping tolerance.",
         "scale", clouds(20, apart=6), nu=1e-5),
    _one("nu-svr", "exact-line", "a tube of width 0 that holds every point.", "degenerate-tube",
         _line([0, 1, 2, 4], [1, 3, 5, 9]), C=8, nu=0.5),
    _one("nu-svc", "class-weights", "class weights that have no effect.", "weights-ignored",
         clouds(24, positive=0.3), class_weight={-1: 0.5, 1: 2}, nu=0.55),
    _one("nu-svc", "nearly-infeasible", "a ν just below the largest that the smaller class allows.", "",
         FIVE_POINTS, nu=0.79),
    _one("nu-svc", "thin-margin", "a ρ so small that the stopping tolerance is larger.", "scale",
         points(positive=[[0.01, 0], [0.01, 1], [1, 2]], negative=[[0, 0.5], [-1, 1], [-1, -1]]), nu=0.2),
    _one("one-class", "around-the-origin",
         "an optimum of 0: the origin lies among the rows, so w = 0 and ρ = 0.",
         "zero-w", points(positive=[[1, 0], [0, 2], [-1, 1]], negative=[[-2, -1], [1, -2]]), nu=0.4),
    _one("one-class", "all-on-boundary", "a kernel so narrow that f is 0 at every row.", "",
         FIVE_POINTS, kernel="rbf", gamma=3, nu=0.1),
]

_DIABETES = (real.PROGRESSION, real.standardized, rows(*range(120)))
REAL = [
    _one("epsilon-svr", "diabetes", "targets in clinical units, with ε at a tenth of their spread.",
         "diabetes", *_DIABETES, C=10, epsilon=8, credit=real.EFRON),
    _one("nu-svr", "diabetes-rbf", "a kernel model of a weak signal.", "diabetes", *_DIABETES, kernel="rbf",
         gamma=0.1, C=30, nu=0.4, credit=real.EFRON),
    _one("nu-svc", "iris", "overlapping classes at one decimal, with ties.", "iris", real.VIRGINICA, nu=0.3,
         credit=real.FISHER),
    _one("one-class", "iris-rbf", "the usual outlier detector, on two species.", "iris", real.VIRGINICA,
         kernel="rbf", gamma=0.5, nu=0.15, credit=real.FISHER),
]
# fmt: on
