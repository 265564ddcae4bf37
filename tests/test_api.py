import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_iris
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import SGDClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC

import svm_oracle as so

IRIS = load_iris()
X, y = IRIS.data[50:] - IRIS.data[50:].mean(axis=0), IRIS.target_names[IRIS.target[50:]]
FRAME = pd.DataFrame(X, columns=list("abcd"))
WEIGHTS = np.linspace(0.5, 3, len(y))
TIGHT = {"tol": 1e-10, "max_iter": 1_000_000}


def test_svc_passes_core():
    results = so.grade(SVC, isolate=False)
    assert set(results.counts) == {"pass"}


def test_stress_catches_svc_on_two_points_far_from_the_origin():
    (case,) = so.grade(SVC, cases=["two-points-at-1e4"], isolate=False).cases
    assert (case.status, case.reference.w, case.reference.b) == ("fail", (2,), -20001)
    assert case.replay == "svm_oracle.grade(SVC, cases=['two-points-at-1e4'])"


def test_a_tight_linearsvc_solves_its_own_problem_and_not_the_textbooks():
    own = so.grade(LinearSVC(dual=True, **TIGHT), level="strict", isolate=False)
    assert own.passed
    assert own.objective.startswith("min ½‖w‖² + ½b² + C Σ sᵢ max(0, 1 − yᵢf(xᵢ))²")
    textbook = so.grade(LinearSVC(**TIGHT), cases=["five-point"], declaration=so.Declaration(), isolate=False)
    assert not textbook.passed


def test_several_jobs_give_the_results_of_one():
    def noisy(X, y, C):
        return {"predict": lambda points, w=np.random.randn(X.shape[1]): np.where(points @ w > 0, 1, -1)}  # noqa: B008

    cases = ["five-point", "five-point-rbf", "two-points-at-1e4", "four-point-hard"]
    one, two = (so.grade(noisy, cases=cases, jobs=jobs, isolate=jobs > 1) for jobs in (1, 2))
    assert [(case.id, case.error) for case in two.cases] == [(case.id, case.error) for case in one.cases]
    assert so.grade(noisy, cases=cases[::-1], isolate=False).cases[-1].error == one.cases[0].error


@pytest.mark.parametrize(
    "estimator",
    [
        SVC(tol=1e-9),
        SVC(kernel="linear", C=3, class_weight="balanced", tol=1e-9),
        SVC(kernel="poly", degree=2, coef0=1, gamma="auto", class_weight={"virginica": 2}, tol=1e-9),
        LinearSVC(class_weight="balanced", dual=True, **TIGHT),
        LinearSVC(loss="hinge", fit_intercept=False, **TIGHT),
    ],
)
def test_assert_optimal_reads_the_problem_from_the_estimator(estimator):
    estimator.fit(X, y, sample_weight=WEIGHTS)
    assert so.assert_optimal(estimator, X, y, WEIGHTS, level="strict")
    with pytest.raises(AssertionError, match="error"):
        so.assert_optimal(estimator, X, y, diagnose=False)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("estimator", "data"),
    [
        (make_pipeline(StandardScaler(), SVC()), X * [1, 10, 100, 1000]),
        (GridSearchCV(make_pipeline(SVC()), {"svc__C": [0.5, 2]}, cv=2), X),
        (SVC(kernel="linear"), FRAME),
        (FrozenEstimator(LinearSVC(**TIGHT).fit(X, y)), X),
        (SVC(kernel="linear"), sparse.csr_matrix(X)),
        (SVC(kernel="precomputed"), X @ X.T),
    ],
)
def test_assert_optimal_takes_what_scikit_learn_takes(estimator, data):
    assert so.assert_optimal(estimator.fit(data, y), data, y)


@pytest.mark.filterwarnings("ignore:Liblinear failed to converge")
def test_an_svc_that_was_fitted_to_dense_rows_is_checked_against_sparse_ones():
    X, y = load_iris(return_X_y=True)
    rows, svc = sparse.csr_array(X), SVC(kernel="linear", tol=1e-6)
    assert so.check(so.Problem(rows, y == 2), svc.fit(X, y == 2))
    assert so.assert_optimal(svc.fit(X, y), rows, y)
    assert so.assert_optimal(OneVsRestClassifier(svc).fit(X, y), rows, y)


def test_a_linearsvc_that_ran_out_of_iterations_is_told_so():
    with pytest.raises(AssertionError, match="Fit the LinearSVC with tol=1e-08, max_iter="):
        so.assert_optimal(LinearSVC(C=100, dual=True, max_iter=3, random_state=0).fit(X, y), X, y)


def test_the_alpha_of_sgd_stands_for_C():
    model = SGDClassifier(alpha=0.1, loss="squared_hinge", tol=None, max_iter=3000, random_state=0)
    model.set_params(learning_rate="invscaling", eta0=0.01)
    assert "C = 0.1" in so.assert_optimal(model.fit(X, y), X, y, level="loose").problem


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: so.assert_optimal(SVC(), X, y), "not fitted"),
        (lambda: so.check(so.Problem(X, y), SVC()), "not fitted"),
        (lambda: so.assert_optimal(SVC, X, y), "is a class"),
        (lambda: so.assert_optimal(SVC(kernel=np.inner).fit(X, y), X[:, :1], y), "kernel"),
        (lambda: so.assert_optimal(SVC().fit(X, y), X), "y is missing"),
        (lambda: so.assert_optimal(SVC().fit(X, y), X, y == y[0]), "has the classes"),
        (lambda: so.assert_optimal(SVC().fit(X, y), X[:, :3].tolist(), y), "4 features, and X has 3"),
        (lambda: so.check(so.Problem(X[:, :3], y), SVC().fit(X, y)), "4 features, and X has 3"),
        (lambda: so.assert_optimal(SVC().fit(FRAME, y), FRAME[list("dcba")], y), "another order"),
        (lambda: so.assert_optimal(object(), X, y), "no model"),
        (lambda: so.check(X, w=[1], b=0), "Problem"),
        (lambda: so.check(so.Problem(X, y)), "w and b"),
        (lambda: so.check(so.Problem(X, y), w=[1] * 4, b=0, level="tight"), "standard"),
        (lambda: so.grade(SVC, los="hinge"), "Did you mean loss"),
        (lambda: so.grade(SVC, time_limit=0), "positive"),
        (lambda: so.grade(SVC, "cor", isolate=False), "core"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(so.InputError, match=words):
        call()
