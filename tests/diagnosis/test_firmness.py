"""A cause is stated only as firmly as it was shown."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.svm import SVC, NuSVR

import svm_oracle as so
from diagnosis.test_diagnosis import clouds, codes
from diagnosis.test_large import rivals  # noqa: F401  (a fixture)
from solvers import algorithms as use
from svm_oracle.corpus.case import Case
from svm_oracle.diagnosis import diagnose
from svm_oracle.grading.stored import to_document

WIDE = clouds(0, n=120, d=10)


def test_an_answer_that_is_only_near_gets_a_guess_in_words_and_in_json():
    ref = so.solve(WIDE)
    verdict = so.check(ref, w=ref.w + 0.01 * np.cos(np.arange(10)), b=ref.b)
    (found,) = to_document(verdict)["diagnoses"]
    assert (found["code"], found["is_guess"]) == ("not-converged", True)
    assert found["message"].startswith("Perhaps")


def test_a_tolerance_makes_a_fact_of_what_alpha_alone_suggests():
    model = SVC(kernel="linear", C=WIDE.C, tol=0.3).fit(WIDE.X, WIDE.y)
    (found,) = so.check(WIDE, model).diagnoses
    assert (found.code, found.is_guess, "tol=0.3" in found.message) == ("not-converged", False, True)
    alpha = np.bincount(model.support_, np.abs(model.dual_coef_[0]), WIDE.n)
    (found,) = so.check(WIDE, alpha=alpha, b=model.intercept_[0]).diagnoses
    assert (found.code, found.is_guess) == ("not-converged", True)


@pytest.mark.parametrize(
    ("changes", "code", "constant"),
    [
        ({"C": 0.03}, "c-rescaled", 0.1),
        ({"intercept": "penalized"}, "penalized-intercept", 1),
        ({"intercept": "none"}, "no-intercept", None),
        ({"gamma": 0.1}, "gamma-convention", 2),
    ],
)
def test_f_alone_shows_its_problem_with_no_solve(rivals, changes, code, constant):  # noqa: F811
    problem = replace(WIDE, kernel="rbf", gamma=0.05) if "gamma" in changes else WIDE
    other = so.solve(replace(problem, **changes))
    (found,) = so.check(problem, decision_function=other.decision_function).diagnoses
    assert (found.code, found.constant, rivals) == (code, constant and pytest.approx(constant, rel=0.01), [])


def test_the_tail_of_the_features_is_missed_by_name():
    other = so.solve(replace(WIDE, X=WIDE.X[:, :8]))
    (found,) = so.check(WIDE, w=np.append(other.w, [0, 0]), b=other.b).diagnoses
    assert (found.code, "[8, 9]" in found.evidence[1]) == ("dropped-features", True)


@pytest.mark.parametrize(
    ("alpha", "words"),
    [
        ([1, 0, 1, 0], "Σαᵢyᵢ is 2 and must be 0"),
        ([3, 3, 0, 0], "row 0 is 3, which is 2 above its bound of 1"),
        ([-0.5, -0.5, 1, 1], "row 0 is -0.5, which is 0.5 below 0"),
    ],
)
def test_an_infeasible_alpha_is_told_which_constraint_and_by_how_much(alpha, words):
    problem = so.Problem([[2], [-1], [3], [-4]], [1, -1, 1, -1])
    ref = so.solve(problem)
    verdict = so.check(ref, decision_function=ref.decision_function, alpha=alpha)
    (found,) = (each for each in verdict.diagnoses if each.code == "infeasible-dual")
    assert words in found.evidence[0]


def test_prediction_in_float32_is_no_loose_tolerance():
    problem = replace(clouds(0), X=clouds(0).X + 1e6, kernel="rbf", gamma=0.3)
    ref, rows = so.solve(problem), problem.X.astype(np.float32)

    def decision_function(Z):
        return use.gram(Z.astype(np.float32), rows, "rbf", 0.3) @ ref.dual_coef + ref.b

    assert codes(so.check(ref, decision_function=decision_function)) == ["single-precision"]


def test_float64_that_cancels_is_not_taken_for_float32():
    """At 1e9 the curvature of two neighbours, 1, is lost from products of 1e18, and α runs to its bound."""
    problem = so.Problem([[1e9], [1e9 + 1]], [-1, 1], C=10)
    (found,) = so.check(problem, w=[10], b=-1e10 - 5, alpha=[10, 10]).diagnoses
    assert found.code != "single-precision"


def test_a_random_start_that_never_moves_is_not_said_to_ignore_C():
    def fit(X, y, C):
        return np.random.standard_normal(X.shape[1]), 0.0

    results = so.grade(fit, cases=["bounded-first", "far-intercept", "large-positive-b"], isolate=False)
    assert "c-ignored" not in codes(results)
    assert not results.passed


def test_arguments_that_slipped_by_one_place_are_named():
    def fit(X, y, C, nu):
        return NuSVR(kernel="linear", C=nu, nu=0.1, tol=1e-6).fit(X, y)

    (found,) = so.grade(fit, task="nu-svr", isolate=False).diagnoses
    assert (found.code, found.constant) == ("parameters-exchanged", pytest.approx(0.1, rel=0.02))


def test_unknown_says_what_is_right_and_gives_one_step(monkeypatch):
    monkeypatch.setattr(diagnose, "located", lambda trials, found, *_: (trials, found))  # no tracing

    def fit(X, y, C):
        w, b, alpha = use.linear(X, y, C)
        return (w + np.sin(np.arange(len(w)) + len(y)), b) if alpha.max() > 0.999 * C else (w, b)

    cases = ["two-points", "bounded-first", "decisive-both-ends", "correlated-features"]
    found = so.grade(fit, cases=cases, isolate=False).diagnoses[0]
    assert "It is right where no row has a loss." in found.evidence
    assert found.remedy == "Check each use of C: the upper bound, or the loss."


def test_unknown_says_up_to_which_size_it_is_right(monkeypatch):
    monkeypatch.setattr(diagnose, "located", lambda trials, found, *_: (trials, found))

    def fit(X, y, C):
        return use.linear(X[np.arange(len(y)) % 24], y, C)[:2]

    cases = [Case(f"rows-{n}", "real", (), "", clouds(n, n=n)) for n in (*range(16, 25), 50)]
    (found,) = so.grade(fit, cases=cases, isolate=False).diagnoses
    assert "It is right on up to 24 rows." in found.evidence
