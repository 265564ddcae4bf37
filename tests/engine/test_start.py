"""A start may change the time, and never the result."""

import math
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC, SVR, NuSVC, NuSVR, OneClassSVM

from svm_oracle import InputError, Problem, solve
from svm_oracle.engine.guess import blocks, pivoting
from svm_oracle.engine.guess.guess import guess
from svm_oracle.engine.spaces.choose import space_of
from svm_oracle.engine.spaces.rbf import RbfSpace
from svm_oracle.problem.dual import dual_of
from svm_oracle.problem.kkt import Multipliers
from svm_oracle.proof.checker import verify

ESTIMATORS = {"c-svc": SVC, "nu-svc": NuSVC, "epsilon-svr": SVR, "nu-svr": NuSVR, "one-class": OneClassSVM}


def noisy(rows, **keywords):
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, 8))
    y = X[:, 0] + random.normal(size=rows)
    return Problem(X, y if "svr" in keywords.get("task", "") else np.sign(y), gamma=0.2, **keywords)


@pytest.mark.parametrize("task", ESTIMATORS)
@pytest.mark.parametrize("repeats", [1, 2], ids=["one optimal alpha", "many"])
def test_no_start_changes_an_exact_certificate(task, repeats):
    problem = noisy(20, task=task, kernel="poly", degree=2)
    problem = problem.of_rows(np.tile(np.arange(20), repeats))
    ref, random = solve(problem), np.random.default_rng(1)
    fitted = ESTIMATORS[task](kernel="poly", degree=2, gamma=0.2).fit(problem.X, problem.targets)
    other = solve(replace(problem, gamma=1))
    for start in (ref, other, fitted, np.zeros(problem.n), random.normal(size=problem.n) * 1e9):
        assert solve(problem, start=start).certificate() == ref.certificate()


@pytest.mark.parametrize("task", ESTIMATORS)
def test_a_fitted_estimator_saves_kernel_values_and_leaves_the_optimum(task):
    problem = noisy(1000, task=task, kernel="rbf")
    fitted = ESTIMATORS[task](gamma=0.2).fit(sparse.csr_matrix(problem.X), problem.targets)

    def solved(start):
        with patch.object(RbfSpace, "gram", autospec=True, side_effect=RbfSpace.gram) as gram:
            ref = solve(problem, start=start)
        return ref, sum(len(rows) * len(columns) for (_, rows, columns), _ in gram.call_args_list)

    (cold, cold_values), (warm, warm_values) = solved(None), solved(fitted)
    assert warm_values < cold_values
    assert warm.dual_coef == pytest.approx(cold.dual_coef, abs=1e-7)
    assert warm.objective == pytest.approx(cold.objective, rel=1e-10)


def test_a_start_does_not_hide_an_overlap():
    problem = Problem([[0], [1], [2], [3]], [1, -1, 1, -1], math.inf, kernel="poly", degree=1)
    for start in (np.ones(4), solve(problem), solve(replace(problem, C=1))):
        assert verify(solve(problem, start=start).certificate()).status == "infeasible"


@pytest.mark.parametrize(
    ("start", "message"),
    [
        ([1, 2], "start must hold 4 numbers"),
        ([1, 1, 1, math.nan], "must be finite"),
        (SVC(), "Fit it first"),
        (SVC().fit([[0], [1], [2]], [0, 1, 2]), "over two classes"),
        (SVC().fit(np.eye(6), [0, 1] * 3), "other rows"),
    ],
)
def test_a_start_for_another_problem_is_refused(start, message):
    with pytest.raises(InputError, match=message):
        solve(noisy(4), start=start)


@pytest.mark.parametrize("task", ESTIMATORS)
@pytest.mark.parametrize("kernel", ["rbf", "poly"])
@pytest.mark.parametrize("start", ["fitted", "cut short", "random"])
def test_any_start_leads_to_the_optimum_among_repeated_rows(task, kernel, start):
    problem = noisy(350, task=task, kernel=kernel, nu=0.7)
    problem = problem.of_rows(np.arange(900) % 350)
    settings = {"kernel": kernel, "gamma": 0.2, "nu": 0.7, "tol": 1e-3 if start == "fitted" else 1}
    model = ESTIMATORS[task]()
    model.set_params(**{key: settings[key] for key in settings.keys() & model.get_params()})
    alpha = np.random.default_rng(2).normal(size=900)
    if start != "random":
        alpha = alpha_of(model.fit(problem.X, problem.targets), problem)
    with patch.object(blocks, "interior_point", wraps=blocks.interior_point) as fallback:
        require_optimal(problem, guessed_from(alpha, problem))
    assert not (fallback.called and start == "fitted")


def alpha_of(model, problem):
    return np.bincount(model.support_, model.dual_coef_[0], problem.n) * problem.directions


def guessed_from(alpha, problem):
    start = Multipliers(problem, alpha)
    return guess(start.dual, space_of(problem), start, any_optimum=True)


def require_optimal(problem, alpha):
    """α is feasible, and in no group would moving β from one variable to another lower the objective."""
    dual = dual_of(problem)
    settings = {"degree": 3, "coef0": 0} if problem.kernel == "poly" else {}
    gram = pairwise_kernels(problem.X[dual.rows], metric=problem.kernel, gamma=problem.gamma, **settings)
    beta = dual.signs * alpha
    slopes = gram @ beta - dual.targets + dual.signs * dual.epsilon
    low, high = np.sort([0 * beta, dual.signs * dual.upper], axis=0)
    assert np.all((low <= beta) & (beta <= high))
    for group, total in enumerate(dual.totals):
        own = dual.groups == group
        assert beta[own].sum() == pytest.approx(float(total), abs=1e-9 * alpha.sum())
        assert slopes[own & (beta > low)].max() < slopes[own & (beta < high)].min() + 1e-8


@pytest.mark.parametrize("gamma", [1, 10])
def test_more_free_rows_than_a_block_holds_take_turns(gamma):
    problem = replace(noisy(1200, kernel="rbf", C=100), gamma=gamma)
    with patch.object(blocks, "_MOST_FREE", 500):
        alpha = guess(dual_of(problem), space_of(problem))
    assert np.count_nonzero((alpha > 0) & (alpha < 100)) > 1000
    require_optimal(problem, alpha)


def test_a_nu_svr_with_no_tube_keeps_one_free_variable_in_most_rows():
    problem = replace(noisy(300, task="nu-svr", kernel="rbf", C=100), gamma=1)
    alpha = guessed_from(alpha_of(NuSVR(C=100, gamma=1).fit(problem.X, problem.y), problem), problem)
    assert np.count_nonzero((alpha > 0) & (alpha < 100)) <= problem.n + 1
    require_optimal(problem, alpha)


def test_the_interior_point_method_takes_over_where_pivoting_fails():
    problem = noisy(700, kernel="rbf")
    with patch.object(pivoting, "_MOST_SETBACKS", 0):
        require_optimal(problem, guessed_from(np.zeros(700), problem))


@pytest.mark.parametrize("task", ESTIMATORS)
def test_from_nothing_equal_rows_are_seldom_free_together(task):
    problem = noisy(640, task=task, kernel="rbf", C=0.7).of_rows(np.arange(1280) % 640)
    dual = dual_of(problem)
    alpha = guess(dual, space_of(problem))
    free = dual.rows[(alpha > 0) & (alpha < dual.upper)]
    assert len(free) < 1.1 * len(set(free % 640))
    require_optimal(problem, alpha)
