"""What one answer allows. Whole solvers are diagnosed in tests/solvers."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.svm import SVC

import svm_oracle as so


def clouds(seed, n=40, d=4):
    random = np.random.default_rng(seed)
    y = np.where(np.arange(n) % 3, -1, 1)
    return so.Problem(
        random.standard_normal((n, d)) * np.linspace(0.5, 2, d) + 0.6 * y[:, None] + 2, y, C=0.3
    )


def codes(verdict):
    return [each.code for each in verdict.diagnoses]


@pytest.mark.parametrize(
    ("changes", "code", "constant"),
    [
        ({"C": 0.3 * 0.37}, "c-rescaled", 0.37),
        ({"loss": "squared_hinge"}, "squared-hinge", None),
        ({"intercept": "none"}, "no-intercept", None),
        ({"intercept": "penalized", "intercept_scaling": 0.6}, "penalized-intercept", 0.6),
    ],
)
def test_one_answer_names_the_problem_that_it_solves(changes, code, constant):
    other = so.solve(replace(clouds(0), **changes))
    (found,) = so.check(clouds(0), w=other.w, b=other.b).diagnoses
    assert (found.code, found.constant) == (code, constant and pytest.approx(constant, rel=0.01))


@pytest.mark.parametrize(
    ("of_w", "of_b", "code"),
    [(-1, -1, "flipped"), (1, -1, "intercept-sign"), (1, 0, "wrong-intercept"), (3, 3, "score-scale")],
)
def test_one_answer_read_out_wrongly(of_w, of_b, code):
    ref = so.solve(clouds(1))
    assert codes(so.check(ref, w=of_w * ref.w, b=of_b * ref.b)) == [code]


def test_predicting_0_and_1_is_not_blamed_on_f():
    ref = so.solve(clouds(1))
    (found,) = so.check(ref, predict=lambda X: (ref.decision_function(X) > 0).astype(int)).diagnoses
    assert found.code == "inconsistent-outputs"
    assert "not 0 and 1" in found.remedy


@pytest.mark.parametrize("d", [1, 2, 4])
def test_an_arbitrary_answer_is_given_no_cause(d):
    random = np.random.default_rng(d)
    for seed in range(3):
        verdict = so.check(clouds(seed, 15, d), w=random.standard_normal(d), b=3 * random.standard_normal())
        assert codes(verdict) == ["unknown"]


def test_a_right_answer_has_no_diagnosis():
    ref = so.solve(clouds(2))
    assert codes(so.check(ref, w=ref.w, b=ref.b, alpha=ref.alpha)) == []


def test_assert_optimal_names_the_float32_kernel_of_svc():
    X, y = [[10000.0], [10001.0]], [-1, 1]
    with pytest.raises(AssertionError, match="single-precision"):
        so.assert_optimal(SVC(kernel="linear", C=10).fit(X, y), X, y)


def test_the_live_faults_of_svc_are_found():
    cases = ["five-point-offset-1e4", "five-point-zero-weight", "precomputed-zero-weight", "nearly-collinear"]
    results = so.grade(SVC(), cases=["five-point", *cases], isolate=False)
    assert [codes(case) for case in results.cases] == [
        [],
        ["single-precision"],
        ["inconsistent-outputs"],
        ["weights-misapplied"],
        ["storage-dependent"],
    ]
