"""Each candidate is graded on the problem that it declares."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC

import svm_oracle as so
from svm_oracle.corpus.case import Case
from svm_oracle.grading.posing import NotPosed, content_hash, pose

FIVE = so.Problem([[1, 2], [2, 2], [2.5, 2.5], [3, 1], [3, 3]], [1, 1, -1, -1, 1])
FOUR = so.Problem([[1, 2], [2, 2], [3, 1], [3, 3]], [1, 1, -1, 1], C=math.inf)  # w = (−1, 1), b = 1
UNEVEN = replace(FIVE, X=np.column_stack([FIVE.X * [1, 30], np.full(5, 0.1)]))


def grade(candidate, *problems, **keywords):
    cases = [Case(f"case-{i}", "core", (), "", problem) for i, problem in enumerate(problems)]
    return so.grade(candidate, cases=cases, isolate=False, **keywords)


def statuses(results):
    return [case.status for case in results.cases]


def textbook(X, y, C):
    return SVC(C=C, kernel="linear", tol=1e-9).fit(X, y)


def hard_margin(X, y):
    model = textbook(X, y, 100.0)
    if min(y * model.decision_function(X)) < 0.99:
        raise ValueError("not separable")
    return model.coef_[0], model.intercept_[0]


def max_r(X, y):
    w, b = hard_margin(X, y)
    return w / np.linalg.norm(w), b / np.linalg.norm(w)


@pytest.mark.parametrize(
    "variant",
    [{}, {"sample_weight": [1, 1e-3, 1e-3, 0]}, {"X": FOUR.X * 1e-4}, {"kernel": "rbf", "gamma": 0.3}],
)
def test_a_finite_C_stands_for_the_hard_margin(variant):
    hard = replace(FOUR, **variant)
    soft, expected = so.solve(pose(hard, so.Declaration()).given), so.solve(hard)
    assert math.isfinite(soft.problem.C)
    assert soft.decision_function(hard.X) == pytest.approx(expected.decision_function(hard.X), rel=1e-10)
    assert soft.b_interval == pytest.approx(expected.b_interval, rel=1e-10)


def test_the_squared_hinge_is_graded_on_the_C_that_it_gets():
    posed = pose(FOUR, so.Declaration(loss="squared_hinge"))
    assert posed.reference.problem.C == posed.given.C < math.inf


def test_a_hard_margin_without_a_solution_is_not_posed_to_an_ordinary_candidate():
    assert statuses(grade(textbook, FOUR, replace(FIVE, C=math.inf))) == ["pass", "unsupported"]


@pytest.mark.parametrize(("solver", "form"), [(hard_margin, "hard-margin"), (max_r, "max-r")])
def test_a_hard_margin_solver_is_graded_in_its_own_scaling(solver, form):
    results = grade(solver, replace(FOUR, C=0.01), FIVE, form=form)
    assert [(case.status, case.graded_on) for case in results.cases] == [
        ("pass", "scores"),
        ("pass", "refusal"),
    ]
    assert results.cases[0].reference.w == pytest.approx(solver(FOUR.X, FOUR.y)[0])
    assert not grade(solver, FOUR, form={"hard-margin": "max-r", "max-r": "hard-margin"}[form])


@pytest.mark.parametrize(("converged", "status"), [(False, "pass"), (True, "fail"), (None, "fail")])
def test_data_that_is_not_separable_must_be_refused(converged, status):
    results = grade(lambda X, y: {"w": [1, 1], "b": 0, "converged": converged}, FIVE, form="hard-margin")
    assert statuses(results) == [status]
    assert not results.passed


@pytest.mark.parametrize("outputs", [{}, {"w": [math.nan] * 2, "b": None}])
def test_a_refusal_needs_no_model_but_separable_data_does(outputs):
    results = grade(lambda X, y: {"converged": False, **outputs}, FIVE, FOUR, form="max-r")
    assert statuses(results) == ["pass", "fail"]


def test_a_solver_without_C_must_declare_its_form():
    with pytest.raises(so.InputError, match="hard-margin"):
        grade(hard_margin, FOUR)


def test_the_parameter_is_what_the_candidate_declares():
    def mean_loss(X, y, lam):
        return textbook(X, y, 1 / (2 * len(y) * lam))

    problem = replace(FIVE, C=0.5)
    assert not grade(mean_loss, problem)
    declared = so.declare(parameter="1/nC", parameter_factor=0.5)(mean_loss)
    assert grade(declared, problem, level="strict")
    assert not grade(declared, problem, parameter_factor=5)
    assert not grade(declared, problem, declaration=so.Declaration())


@pytest.mark.parametrize("parameter", ["C", "nC", "C/n", "1/C", "1/nC"])
def test_C_is_recovered_from_the_parameter(parameter):
    declaration = so.Declaration(parameter=parameter, parameter_factor=3)
    assert declaration.C_for(declaration.parameter_for(0.7, 11), 11) == pytest.approx(0.7)


@pytest.mark.parametrize(("scaler", "name"), [(StandardScaler, "z-score"), (MinMaxScaler, "min-max")])
def test_the_scaling_of_a_pipeline_is_read_from_it(scaler, name):
    pipeline = make_pipeline(scaler(), SVC(tol=1e-9))
    problems = UNEVEN, replace(UNEVEN, kernel="rbf", gamma=0.7, sample_weight=[1, 2, 3, 1, 1])
    results = grade(pipeline, *problems, level="strict")
    assert (statuses(results), results.declaration.feature_scaling) == (["pass", "pass"], name)
    assert name in results.objective
    assert statuses(grade(pipeline, replace(FIVE, X=FIVE.X @ FIVE.X.T, kernel="precomputed"))) == [
        "unsupported"
    ]
    assert statuses(grade(pipeline, *problems, feature_scaling="none")) == ["fail", "fail"]


def test_with_scaled_features_w_and_b_belong_to_the_features_as_given():
    @so.declare(feature_scaling="z-score-sample")
    def fit(X, y, C):
        mean, spread = X.mean(axis=0), X.std(axis=0, ddof=1)
        model = textbook((X - mean) / spread, y, C)
        w, alpha = model.coef_[0] / spread, np.bincount(model.support_, abs(model.dual_coef_[0]), len(y))
        return {"w": w, "b": model.intercept_[0] - w @ mean, "alpha": alpha}

    (case,) = grade(fit, replace(FIVE, X=FIVE.X * [1, 30]), level="strict").cases
    assert case.passed
    assert case.candidate.w == pytest.approx(case.reference.w, rel=1e-5)
    assert case.measures.suboptimality < 1e-5


def test_the_content_hash_follows_the_numbers_and_not_their_storage():
    assert content_hash(FIVE) == content_hash(replace(FIVE, X=sparse.coo_array(FIVE.X), y=FIVE.y > 0))
    variants = [
        {},
        {"C": 2},
        {"X": FIVE.X + 1e-15},
        {"y": -FIVE.y},
        {"class_weight": {1: 2}},
        {"kernel": "rbf"},
    ]
    assert len({content_hash(replace(FIVE, **variant)) for variant in variants}) == len(variants)


def test_classes_that_touch_are_not_parted_by_the_rounding_of_a_scaling():
    """(2.5, 2.5) lies between two rows of the other class. Once z-scored in floats, it lies 1e-17 aside."""
    problem = so.Problem([[1, 2], [2, 2], [2.5, 2.5], [3, 1], [3, 3]], [1, 1, -1, -1, 1], C=math.inf)
    with pytest.raises(NotPosed, match="The classes touch"):
        pose(problem, so.Declaration(feature_scaling="z-score-sample"))
