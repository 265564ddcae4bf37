from dataclasses import replace

import pytest
from hypothesis import assume, given, settings
from sklearn.svm import SVC

import svm_oracle as so
from svm_oracle.corpus.admission import objection
from svm_oracle.corpus.load import find_case
from svm_oracle.corpus.strategies import hunting_problems


@pytest.mark.parametrize(
    ("id", "reason"),
    [
        ("five-point-hard", "no solution"),
        ("five-point-zero-weight", "weight 0"),
        ("c-1e-5", "spans"),
        ("xor-linear", "spans 0"),
        ("two-points-at-1e4", "times as large"),
        ("c-1e5", "times as large"),
    ],
)
def test_badly_scaled_problems_are_refused(id, reason):
    assert reason in objection(so.solve(find_case(id).problem))


@pytest.mark.parametrize(("reach", "is_admitted"), [(3.5, True), (4.5, False)])
def test_sensitivity_is_the_leverage_of_the_margin_rows(reach, is_admitted):
    # f = x₂. The positive margin rows are at x₁ = ±1, so moving their targets by ±1 tilts f by x₁.
    X = [[-1, 1], [1, 1], [0, -1], [reach, 1.01]]
    reason = objection(so.solve(so.Problem(X, [1, 1, -1, 1], C=10)))
    assert (reason is None) == is_admitted


@settings(max_examples=150)
@given(hunting_problems(kernels=["linear", "rbf", "poly"], weighted=True))
def test_libsvm_passes_what_is_admitted_with_room_to_spare(problem):
    problem = replace(problem, C=min(problem.C, 100))
    ref = so.solve(problem)
    assume(objection(ref) is None)
    gamma = problem.gamma if problem.kernel != "linear" else 1
    svc = SVC(C=problem.C, kernel=problem.kernel, gamma=gamma, degree=problem.degree, coef0=problem.coef0)
    assert so.check(ref, svc.fit(problem.X, problem.y, problem.weights)).error < 0.005
