"""Faulty solvers of regression, ν-SVC and one-class, each told its own fault and no other."""

import runpy
import sys

import numpy as np
import pytest
from sklearn.svm import SVR, NuSVC, NuSVR, OneClassSVM

import svm_oracle as so


def solved(kind, X, y=None, **parameters):
    model = kind(kernel="linear", tol=1e-7, **parameters).fit(X, y)
    return model.coef_[0], model.intercept_[0]


def c_for_epsilon(X, y, C, epsilon):
    return solved(SVR, X, y, C=epsilon or 1e-9, epsilon=C)


def c_for_nu(X, y, C, nu):
    return solved(NuSVR, X, y, C=nu, nu=min(C, 1))


def default_epsilon(X, y, C, epsilon):
    return solved(SVR, X, y, C=C)


def no_tube(X, y, C, epsilon):
    return solved(SVR, X, y, C=C, epsilon=0)


def default_nu(X, y, nu):
    return solved(NuSVC, X, y, nu=0.45)


def epsilon_as_the_whole_width(X, y, C, epsilon):
    return solved(SVR, X, y, C=C, epsilon=epsilon / 2)


def standardized_targets(X, y, C, epsilon):
    w, b = solved(SVR, X, (y - y.mean()) / y.std(), C=C, epsilon=epsilon)
    return w * y.std(), b * y.std() + y.mean()


def targets_left_in_the_unit_range(X, y, C, nu):
    return solved(NuSVR, X, (y - y.min()) / np.ptp(y), C=C, nu=nu)


def three_quarters_of_nu(X, y, C, nu):
    return solved(NuSVR, X, y, C=C, nu=nu * 0.75)


def multipliers_that_sum_to_one(X, nu):
    w, b = solved(OneClassSVM, X, nu=nu)
    return w / (nu * len(X)), b / (nu * len(X))


def not_divided_by_rho(X, y, nu):
    model = NuSVC(kernel="linear", tol=1e-7, nu=nu).fit(X, y)
    rho = nu * len(X) / np.abs(model.dual_coef_).sum()
    return model.coef_[0] * rho, model.intercept_[0] * rho


def bounded_by_one(X, y, C, nu):
    return solved(NuSVR, X, y, C=1, nu=min(1, C * nu))


def mean_loss(X, y, C, nu):
    return solved(NuSVR, X, y, C=C / len(X), nu=nu)


def rho_for_b(X, nu):
    w, b = solved(OneClassSVM, X, nu=nu)
    return w, -b


FAULTY_MODELS = [
    (c_for_epsilon, "parameters-exchanged", "C for ε"),
    (c_for_nu, "parameters-exchanged", "C for ν"),
    (default_epsilon, "parameter-ignored", "ε = 0.1,"),
    (no_tube, "parameter-ignored", "ε = 0,"),
    (default_nu, "parameter-ignored", "whatever nu it is given"),
    (epsilon_as_the_whole_width, "epsilon-rescaled", "0.5·ε"),
    (standardized_targets, "targets-rescaled", "z-scores, and scales f back"),
    (targets_left_in_the_unit_range, "targets-rescaled", "[0, 1], and does not"),
    (three_quarters_of_nu, "nu-normalized", "·ν"),
    (multipliers_that_sum_to_one, "nu-normalized", "add up to 1"),
    (not_divided_by_rho, "nu-normalized", "does not divide by ρ"),
    (bounded_by_one, "nu-normalized", "by 1 in place of C"),
    (mean_loss, "c-rescaled", "C/n"),
    (rho_for_b, "intercept-sign", "wrong sign"),
]


@pytest.mark.parametrize(("solver", "code", "says"), FAULTY_MODELS)
def test_a_faulty_solver_is_told_its_fault_and_no_other(solver, code, says):
    results = so.grade(solver, isolate=False)
    assert [each.code for each in results.diagnoses] == [code], str(results)
    assert says in results.diagnoses[0].message
    if constant := {default_nu: 0.45, three_quarters_of_nu: 0.75}.get(solver):
        assert results.diagnoses[0].constant == pytest.approx(constant, rel=0.02)


@pytest.mark.parametrize(("of_C", "of_epsilon"), [(3.3, 1), (1, 1.7), (0.2, 1.4)])
def test_odd_factors_on_C_and_epsilon_are_fitted_alone_and_together(of_C, of_epsilon):
    def fit(X, y, C, epsilon):
        return solved(SVR, X, y, C=of_C * C, epsilon=of_epsilon * epsilon)

    factors = {"c-rescaled": of_C, "epsilon-rescaled": of_epsilon}
    found = {each.code: each.constant for each in so.grade(fit, isolate=False).diagnoses}
    assert found == pytest.approx({code: k for code, k in factors.items() if k != 1}, rel=0.01)


def test_the_hunt_draws_rbf_problems_for_one_class():
    def half_of_gamma(X, nu, gamma):
        return OneClassSVM(nu=nu, gamma=gamma / 2).fit(X)

    assert so.hunt(half_of_gamma, isolate=False, budget=60).finding.case.problem.kernel == "rbf"


@pytest.mark.parametrize(
    ("solver", "right"),
    [
        (default_epsilon, "lambda X, y, C, epsilon: SVR(kernel='linear', C=C, epsilon=epsilon).fit(X, y)"),
        (mean_loss, "lambda X, y, C, nu: NuSVR(kernel='linear', C=C, nu=nu).fit(X, y)"),
        (not_divided_by_rho, "lambda X, y, nu: NuSVC(kernel='linear', nu=nu).fit(X, y)"),
        (rho_for_b, "lambda X, nu: OneClassSVM(kernel='linear', nu=nu).fit(X)"),
    ],
)
def test_the_hunt_finds_a_small_problem_whose_script_tells_wrong_from_right(
    solver, right, tmp_path, monkeypatch, capfd
):
    finding = so.hunt(solver, isolate=False, budget=60).finding
    assert finding.case.problem.n <= 4
    (tmp_path / "replay.py").write_text(finding.script, encoding="utf-8")
    mended = f"mended_{solver.__name__}"
    (tmp_path / f"{mended}.py").write_text(f"from sklearn.svm import *\nfit = {right}\n")
    monkeypatch.syspath_prepend(tmp_path)  # so that what the script adds is taken back
    for name, word in ((f"{__name__}:{solver.__name__}", "WRONG"), (f"{mended}:fit", "RIGHT")):
        monkeypatch.setattr(sys, "argv", ["replay.py", name])
        with pytest.raises(SystemExit):
            runpy.run_path(str(tmp_path / "replay.py"), run_name="__main__")
        assert capfd.readouterr().out.split()[-1] == word
