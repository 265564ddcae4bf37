"""A start may change the time, and never the result."""

import math
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from scipy import sparse
from sklearn.svm import SVC, SVR, NuSVC, NuSVR, OneClassSVM

from svm_oracle import InputError, Problem, solve
from svm_oracle.engine.spaces.rbf import RbfSpace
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
