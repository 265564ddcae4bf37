from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from sklearn.svm import LinearSVC

import svm_oracle as so
from candidates.test_program import command
from grading.test_multiclass import InOrderOfAppearance
from solvers import formulations, held_out, numerics, readouts, reported  # noqa: F401  (they fill FAULTY)
from solvers.correct import CORRECT
from solvers.registry import FAULTY
from solvers.test_other_models import FAULTY_MODELS
from svm_oracle.candidates.scikit.parameters import declaration_of
from svm_oracle.diagnosis import catalogue, diagnose


def declared(estimator, **changes):
    estimator.declaration = replace(declaration_of(estimator), **changes)
    return estimator


BEYOND_A_BINARY_FIT = {
    "class-order": (InOrderOfAppearance, "ovo-unsorted-labels"),
    "broken-adapter": (so.Program(command("chatters")), "five-point"),
    "wrong-penalty": (declared(LinearSVC(tol=1e-8), penalty="l1"), "width-37"),
    "wrong-joint-loss": (
        declared(LinearSVC(multi_class="crammer_singer", random_state=0), multiclass="weston-watkins"),
        "joint-crowded",
    ),
}


@pytest.fixture(autouse=True)
def untraced(monkeypatch):
    """These are tests of the detectors. Tracing, which gives `wrong-line`, takes a second a solver."""
    monkeypatch.setattr(diagnose, "located", lambda trials, diagnoses, _: (trials, diagnoses))


@cache
def graded(name):
    return so.grade(FAULTY[name].solver, FAULTY[name].suite, isolate=False)


def test_every_code_has_a_solver_with_that_fault_alone():
    binary = {code for each in FAULTY.values() if len(each.codes) == 1 for code in each.codes}
    elsewhere = {"wrong-line", "quantized"}  # in the tests of tracing and of exports
    assert {*binary, *(code for _, code, _ in FAULTY_MODELS), *BEYOND_A_BINARY_FIT, *elsewhere} == {
        *catalogue.FAULTS
    }


@pytest.mark.parametrize("code", BEYOND_A_BINARY_FIT)
def test_a_faulty_multiclass_model_or_program_is_told_its_fault_and_no_other(code):
    solver, case = BEYOND_A_BINARY_FIT[code]
    results = so.grade(solver, cases=[case], isolate=False)
    assert [each.code for each in results.diagnoses] == [code], str(results)


@pytest.mark.parametrize("name", CORRECT)
def test_a_correct_solver_passes(name):
    results = so.grade(CORRECT[name], isolate=False)
    assert results.passed, str(results)
    assert not results.diagnoses


@pytest.mark.parametrize("name", FAULTY)
def test_a_faulty_solver_is_told_each_of_its_faults_once_and_no_other(name):
    expected, results = FAULTY[name], graded(name)
    assert not results.passed
    assert sorted(each.code for each in results.diagnoses) == sorted(expected.codes), str(results)
    assert all(each.evidence and each.remedy for each in results.diagnoses)
    assert any(expected.says in each.message for each in results.diagnoses)
    constants = {each.code: each.constant for each in results.diagnoses if each.code in expected.constants}
    assert constants == pytest.approx(expected.constants, rel=0.005)
    assert {each.code for case in results.cases for each in case.diagnoses} == expected.codes


@pytest.mark.parametrize(
    "name", ["c_taken_for_lambda", "mean_loss_with_a_constant_feature", "ridge_on_the_diagonal"]
)
def test_under_the_declaration_that_it_is_offered_a_solver_passes(name):
    words = [
        word for each in graded(name).diagnoses for word in each.remedy.partition("problem: ")[2].split()
    ]
    declared = {
        option[2:].replace("-", "_"): float(value) if option.endswith(("factor", "scaling")) else value
        for option, value in zip(words[::2], words[1::2], strict=True)
    }
    assert so.grade(FAULTY[name].solver, isolate=False, **declared).passed


def test_a_solver_that_stops_short_is_told_the_round_constant_that_it_means():
    def subgradient(X, y, lam):
        w, b = np.zeros(X.shape[1]), 0.0
        for t in range(1, 3001):
            pull = y * (y * (X @ w + b) < 1) / len(y)
            w, b = w - (lam * w - pull @ X) / (lam * t), b + pull.sum() / t**0.5
        return w, b

    (found,) = so.grade(subgradient, isolate=False).diagnoses
    assert (found.code, found.constant) == ("c-rescaled", 1)
    assert found.remedy.endswith("--parameter 1/nC")
