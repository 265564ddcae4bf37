"""Regression, ν-SVC and one-class: the unit of each error, and what may differ between right answers."""

import json
from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import SGDRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR, LinearSVR, NuSVC, NuSVR, OneClassSVM

import svm_oracle as so
from svm_oracle.cli import run
from svm_oracle.corpus.strategies import hunting_problems
from svm_oracle.grading.measure.error import score_error
from svm_oracle.grading.measure.expected import expected_of
from svm_oracle.grading.posing import NotPosed, as_stated
from svm_oracle.problem.kernels import KernelName
from svm_oracle.report.plots.answer import chart_for

GENERATOR = np.random.default_rng(0)
X = GENERATOR.normal(size=(40, 2)) + 1
TARGETS = X @ [2, -1] + GENERATOR.normal(size=40)
LABELS = np.where(TARGETS > 1, "high", "low")
WEIGHTS = GENERATOR.uniform(0.5, 2, size=40)
MODELS = [(SVR, TARGETS), (NuSVR, TARGETS), (NuSVC, LABELS), (OneClassSVM, None)]


@pytest.mark.parametrize(("factor", "offset"), [(1, 0), (1e-6, 0), (1000, 1e6)])
def test_a_regressions_error_is_a_share_of_half_the_range_of_f(factor, offset):
    # With ε = 0 and a large C, f* is the line through both points: it rises by 4.
    problem = so.Problem(
        [[0], [2]], [offset, offset + 4 * factor], 10 * factor, task="epsilon-svr", epsilon=0
    )
    assert so.check(problem, w=[2 * factor], b=offset, level="precise")
    assert so.check(problem, w=[2 * factor], b=offset + 0.1 * factor).error == pytest.approx(0.1 / 2)


def test_a_constant_is_no_answer_to_a_regression_with_a_small_c():
    problem = so.Problem(X, TARGETS, 1e-5, task="epsilon-svr")
    assert score_error(expected_of(as_stated(problem), 0), np.full(240, so.solve(problem).b)).value > 0.5


def test_a_tube_that_holds_every_point_allows_any_b_that_keeps_them_inside():
    problem = so.Problem([[0], [1], [2]], [1, 2, 1], task="epsilon-svr", epsilon=2)  # b from 0 to 3
    assert all(so.check(problem, w=[0], b=b, alpha=[1e-12, 0, 0], level="precise") for b in (0, 1.7, 3))
    assert so.check(replace(problem, kernel="rbf", epsilon=0.5), alpha=[0, 0, 0], b=1.5)
    assert so.check(problem, w=[0], b=3.1).error == pytest.approx(0.1 / 0.5)


def test_every_optimal_rho_of_a_nu_svc_passes_and_no_other():
    # α = 1 at ±1, so g = 2x. The rows at ±1 and ±3 leave 2 ≤ ρ + b ≤ 6 and 2 ≤ ρ − b ≤ 6.
    problem = so.Problem([[-3], [-1], [1], [3]], [-1, -1, 1, 1], task="nu-svc", nu=0.5)
    for rho, b in [(2, 0), (6, 0), (4, 2), (3, -1), (5.5, 0.25)]:
        verdict = so.check(problem, w=[2 / rho], b=b / rho, alpha=[0, 1 / rho, 1 / rho, 0], level="precise")
        assert verdict
        assert verdict.measures.suboptimality == pytest.approx(0, abs=1e-12)
    for rho, b in [(1.8, 0), (6.5, 0), (2, 1), (6, -1), (4, 2.2)]:
        assert so.check(problem, w=[2 / rho], b=b / rho, diagnose=False).status == "fail"


def test_a_nu_that_is_whole_only_after_rounding_keeps_its_interval():
    # 0.3 × 10 is 3 in floats, and a hair less exactly. With α = 1 on the rows 1, 2, 3, ρ is from 18 to 24.
    problem = so.Problem(np.arange(1.0, 11)[:, None], task="one-class", nu=0.3)
    assert all(so.check(problem, w=[6], b=-rho, level="strict") for rho in (18, 21, 24))
    assert not so.check(problem, w=[6], b=-25)


def test_the_error_of_one_class_is_a_share_of_rho():
    problem = so.Problem([[2], [5], [9]], task="one-class", nu=0.25)  # α = 0.75 at 2: w = 1.5 and ρ = 3
    assert so.check(problem, w=[1.5], b=-3.3).error == pytest.approx(0.1)


def test_an_optimum_of_zero_takes_noise_but_no_model():
    problem = so.Problem([[-1], [1], [2]], task="one-class", nu=0.5)
    assert so.check(problem, w=[1e-7], b=1e-7, level="strict")
    assert not so.check(problem, w=[1], b=0)
    assert so.check(so.Problem([[0], [0]], task="one-class"), w=[0], b=0)


@pytest.mark.parametrize(("nu", "words"), [(0.9, "infeasible"), (0.1, "rho is 0")])
def test_a_nu_without_a_decision_function_is_refused(nu, words):
    problem = so.Problem([[0], [1], [2]], [1, -1, 1], task="nu-svc", nu=nu)
    with pytest.raises(so.InputError, match=words):
        so.check(problem, w=[1], b=0)


@pytest.mark.parametrize("task", ["epsilon-svr", "nu-svr", "nu-svc", "one-class"])
def test_the_optimum_has_no_residuals_and_multipliers_beyond_their_bounds_fail(task):
    rows = np.vstack([X, X])
    y = np.tile(LABELS if task == "nu-svc" else TARGETS, 2)
    ref = so.solve(so.Problem(rows, y, 0.5, task=task, nu=0.43, sample_weight=np.tile(WEIGHTS, 2)))
    alpha = ref.dual_coef * ref.problem.directions
    verdict = so.check(ref, w=ref.w, b=ref.b, alpha=alpha, level="precise")
    assert verdict
    assert all(abs(value) < 1e-9 for value in vars(verdict.measures).values() if value is not None)
    on_first_copies = np.append(alpha[:40] + alpha[40:], np.zeros(40))  # the same f
    assert [each.code for each in so.check(ref, b=ref.b, alpha=on_first_copies).diagnoses] == [
        "infeasible-dual"
    ]


@pytest.mark.parametrize("task", ["epsilon-svr", "nu-svr", "nu-svc", "one-class"])
@given(data=st.data())
def test_the_rounded_optimum_never_fails(task, data):
    problem = data.draw(hunting_problems("stress", kernels=get_args(KernelName), weighted=True, task=task))
    try:
        posed = as_stated(problem)
    except (NotPosed, so.Undecided):
        return
    ref = posed.reference
    verdict = so.check(ref, w=ref.w, b=ref.b, alpha=ref.dual_coef * problem.directions, level="strict")
    assert verdict.status != "fail", str(verdict)


@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["plain", "weighted"])
@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly"])
@pytest.mark.parametrize(("kind", "y"), MODELS)
def test_scikit_learn_is_optimal_for_its_parameters(kind, y, kernel, weights):
    model = kind(kernel=kernel, degree=2, tol=1e-7).fit(X, y, sample_weight=weights)
    so.assert_optimal(model, X, y, weights)


@pytest.mark.parametrize(("kind", "y"), MODELS)
def test_a_model_is_not_optimal_for_another_epsilon_or_nu(kind, y):
    model = kind(tol=1e-7).fit(X, y).set_params(**{"epsilon": 1.0} if kind is SVR else {"nu": 0.625})
    with pytest.raises(AssertionError, match=r"optimal for (ε = 0\.1|ν = 0\.5),"):
        so.assert_optimal(model, X, y)


@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize("loss", ["epsilon_insensitive", "squared_epsilon_insensitive"])
def test_linear_svr_in_a_pipeline(loss, fit_intercept):
    svr = LinearSVR(loss=loss, fit_intercept=fit_intercept, epsilon=0.3, C=0.2, intercept_scaling=2, tol=1e-7)
    model = make_pipeline(StandardScaler(), svr.set_params(random_state=0, max_iter=10**6))
    model.fit(X, TARGETS, linearsvr__sample_weight=WEIGHTS)
    so.assert_optimal(model, X, TARGETS, WEIGHTS)


def test_sgd_regressor_is_graded_on_its_mean_loss():
    model = SGDRegressor(loss="epsilon_insensitive", alpha=0.1, tol=None, max_iter=3000, random_state=0)
    assert "C = 0.25" in so.assert_optimal(model.fit(X, TARGETS), X, TARGETS, level="loose").problem


@pytest.mark.parametrize(("kind", "y"), MODELS)
def test_scikit_learn_passes_core_at_a_tight_tolerance(kind, y):
    results = so.grade(kind(tol=1e-8), isolate=False)
    assert results.passed, str(results)
    assert results.counts["pass"] == len(results.cases) >= 17
    assert all(case.id.startswith(results.declaration.task) for case in results.cases)


def test_the_stress_suite_finds_that_nu_svc_ignores_class_weight():
    found = {each.code: each.message for each in so.grade(NuSVC, "stress", isolate=False).diagnoses}
    assert "class_weight" in found["weights-ignored"]


@pytest.mark.parametrize(
    ("fit", "task"),
    [
        (lambda X, y, C, epsilon: SVR(kernel="linear", C=C, epsilon=epsilon).fit(X, y), "epsilon-svr"),
        (lambda X, y, C, nu: NuSVR(kernel="linear", C=C, nu=nu).fit(X, y), "nu-svr"),
        (lambda X, y, nu: NuSVC(kernel="linear", nu=nu).fit(X, y), "nu-svc"),
        (lambda X, nu: OneClassSVM(kernel="linear", nu=nu).fit(X), "one-class"),
    ],
)
def test_a_function_declares_its_task_by_the_keywords_that_it_requires(fit, task):
    results = so.grade(fit, isolate=False)
    assert results.passed
    assert results.declaration.task == task


def test_a_case_of_another_task_is_not_posed():
    (case,) = so.grade(SVR, cases=["five-point"], isolate=False).cases
    assert case.status == "unsupported"
    assert "--task c-svc" in case.message


@pytest.mark.parametrize("d", [1, 2, 3])
@pytest.mark.parametrize("task", ["epsilon-svr", "one-class"])
def test_a_failure_is_drawn_without_classes(task, d):
    ref = so.solve(so.Problem(np.column_stack([X + 2, WEIGHTS])[:, :d], TARGETS, task=task))
    chart = chart_for(so.check(ref, w=-ref.w, b=-ref.b))
    assert "training point" in repr(vars(chart))
    assert "y = +1" not in repr(vars(chart))


def test_a_file_is_graded_over_a_range_of_nu(tmp_path, capsys):
    np.savetxt(file := tmp_path / "rows.csv", np.column_stack([X, TARGETS > 1]), delimiter=",")
    assert run(["grade", "sklearn-nusvc", "--data", str(file), "--kernel", "rbf", "--json", "-"]) in {0, 1}
    cases = json.loads(capsys.readouterr().out)["cases"]
    assert [case["status"] for case in cases if "--nu=0.5" in case["replay"]] == ["pass"]
