"""One penalty or multiclass loss taken for another."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.svm import LinearSVC

import svm_oracle as so

X, Y = make_classification(60, 8, n_informative=5, n_classes=3, random_state=0)
TWO = so.Problem(X, Y == 0, C=0.3)
WW = so.Problem(X, Y, C=0.05, multiclass="weston-watkins", intercept="none")
CS = replace(WW, multiclass="crammer-singer")
L1, NET = replace(TWO, penalty="l1"), replace(TWO, penalty="elasticnet", l1_ratio=0.5)


def causes(problem, w, b=0, **more):
    verdict = so.check(problem, w=w, b=b, **more)
    assert verdict.status == "fail"
    return [(each.code, each.message) for each in verdict.diagnoses]


@pytest.mark.parametrize(
    ("stated", "solved", "code", "words"),
    [
        (L1, TWO, "wrong-penalty", "is optimal for the penalty ½‖w‖²"),
        (TWO, L1, "wrong-penalty", "is optimal for the penalty ‖w‖₁"),
        (NET, L1, "wrong-penalty", "is optimal for the penalty ‖w‖₁"),
        (WW, CS, "wrong-joint-loss", "is optimal for Crammer-Singer"),
        (CS, WW, "wrong-joint-loss", "is optimal for Weston-Watkins"),
    ],
)
def test_the_model_that_was_solved_is_named(stated, solved, code, words):
    optimum = so.solve(solved)
    ((found, message),) = causes(stated, optimum.w, optimum.b)
    assert found == code
    assert words in message


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_more_work_is_tried_under_l1():
    results = so.grade(
        LinearSVC(penalty="l1", max_iter=2, random_state=0), cases=["correlated-features"], isolate=False
    )
    assert "max_iter" in results.diagnoses[0].message


def test_one_against_the_rest_is_named():
    w = [so.solve(each).w for each in so.subproblems(replace(WW, multiclass="ovr")).values()]
    assert "each class against the rest" in causes(WW, w)[0][1]


def test_the_true_class_in_the_count_is_named():
    W, own = np.zeros((3, 8)), (np.arange(len(Y)), Y)
    for step in range(1, 5000):
        scores = X @ W.T
        inside = 1.0 * (1 + scores - scores[own][:, None] > 0)
        inside[own] = -inside.sum(axis=1)  # which has counted the true class too
        W -= (W + WW.C * inside.T @ X) / step
    assert "counts the true class" in causes(WW, W)[0][1]


@pytest.mark.parametrize("problem", [L1, NET, WW, CS])
def test_another_fault_gets_no_cause_unless_the_solver_admits_it(problem):
    other = so.solve(replace(problem, C=4 * problem.C))
    assert causes(problem, other.w, other.b) == []
    assert causes(problem, 0 * other.w, other.b, converged=False)[0][0] == "not-converged"
