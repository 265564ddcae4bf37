"""What a lone answer must not be told, and what its other outputs add."""

from dataclasses import replace

import numpy as np
import pytest

import svm_oracle as so
from diagnosis.one_answer import FAULTS, outcome, trial
from diagnosis.test_diagnosis import clouds, codes


@pytest.mark.parametrize("code", FAULTS)
def test_a_drawn_fault_gets_its_own_code_and_never_another(code):
    """One answer may be too little to tell, so each fault has up to three draws in which to be named."""
    for draw in range(3):
        _, _, verdict = trial(list(FAULTS).index(code) + draw * len(FAULTS))
        assert outcome(code, verdict) != "wrong"
        if codes(verdict) == [code]:
            return
    pytest.fail(f"{code} was never named.")


@pytest.mark.parametrize("factor", [0.37, 3])
def test_alpha_tells_the_factor_on_C_with_one_feature(factor):
    problem = clouds(0, d=1)
    other = so.solve(replace(problem, C=factor * problem.C))
    (found,) = so.check(problem, w=other.w, b=other.b, alpha=other.alpha).diagnoses
    assert (found.code, found.constant) == ("c-rescaled", pytest.approx(factor))


def test_with_one_feature_z_scores_cannot_be_told_from_another_C():
    problem = clouds(0, d=1)
    other = so.solve(replace(problem, C=problem.C / problem.X.var()))
    assert codes(so.check(problem, w=other.w, b=other.b)) == ["unknown"]


def test_another_C_is_not_taken_for_z_scores_that_share_its_optimum():
    """Every row is on the margin from C = 30 on, and for z-scores at C = 3 already. That alone fixes f."""
    problem = so.Problem(np.eye(10) / 5, [1, -1] * 5, C=3)
    other = so.solve(replace(problem, C=60))
    assert codes(so.check(problem, w=other.w, b=other.b)) == ["unknown"]


def test_a_wrong_sign_on_two_points_is_no_flip_unless_it_is_exact():
    problem = so.Problem([[4000], [3000]], [-1, 1], C=1e-6)  # w = −1e-3, and b from 3 to 4
    assert codes(so.check(problem, w=[0.95e-3], b=0)) == ["unknown"]
    assert codes(so.check(problem, w=[1e-3], b=-3.5)) == ["flipped"]


def test_a_flip_is_named_on_the_case_of_two_points_from_w_or_from_labels():
    def by_w(X, y, C):
        ref = so.solve(so.Problem(X, y, C))
        return -ref.w, -ref.b

    def by_labels(X, y, C):
        w, b = by_w(X, y, C)
        return {"predict": lambda Z: np.where(Z @ w + b > 0, 1, -1)}

    for fit in (by_w, by_labels):
        assert codes(so.grade(fit, cases=["two-points"], isolate=False)) == ["flipped"]


def test_labels_are_checked_beside_an_alpha_with_no_b():
    ref = so.solve(clouds(0))

    def cut_at(level):
        return lambda X: np.where(ref.decision_function(X) > level, 1, -1)

    assert so.check(ref, alpha=ref.alpha, predict=cut_at(0))
    assert codes(so.check(ref, alpha=ref.alpha, predict=cut_at(0.5))) == ["inconsistent-outputs"]


@pytest.mark.parametrize("b", [-0.5, 0.5])
def test_those_labels_may_come_from_any_optimal_b(b):
    problem = so.Problem([[1], [-1]], [1, -1], C=0.25)  # w = 1/2, and b from −1/2 to 1/2
    assert so.check(problem, alpha=[0.25, 0.25], predict=lambda X: np.where(X[:, 0] / 2 + b > 0, 1, -1))


def test_labels_show_junk_in_w_outside_the_span():
    X = np.random.default_rng(0).standard_normal((6, 12))
    ref, junk = so.solve(so.Problem(X, [1, -1] * 3)), np.linalg.svd(X)[2][-1]
    assert so.check(ref, predict=lambda Z: np.where(Z @ ref.w + ref.b > 0, 1, -1), level="precise")
    assert not so.check(ref, predict=lambda Z: np.where(Z @ (ref.w + 0.1 * junk) + ref.b > 0, 1, -1))


def test_a_rescaled_C_is_named_on_a_large_problem():
    y = np.where(np.arange(20_000) % 3, -1, 1)
    problem = so.Problem(np.random.default_rng(0).standard_normal((20_000, 20)) + 0.3 * y[:, None] + 1, y)
    other = so.solve(replace(problem, C=0.37))
    (found,) = so.check(problem, w=other.w, b=other.b).diagnoses
    assert found.code == "c-rescaled"
    # 21 rows on the margin fix w and b, so a range of C has this optimum.
    assert so.check(replace(problem, C=found.constant), w=other.w, b=other.b, level="strict")
