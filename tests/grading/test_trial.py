"""What a verdict makes of labels, of several outputs and of multipliers."""

import math
from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import BaseEstimator

import svm_oracle as so

FIVE = so.Problem([[1, 2], [2, 2], [2.5, 2.5], [3, 1], [3, 3]], [1, 1, -1, -1, 1])
W, B, ALPHA = np.array([-0.5, 1]), -0.5, np.array([0, 1, 1, 0.75, 0.75])
SQUARE = so.Problem([[1, 1], [1, -1], [-1, 1], [-1, -1]], [1, 1, -1, -1])  # w = (1, 0), b = 0


def labels(w, b):
    return lambda X: np.where(X @ w + b > 0, 1, -1)


def codes(verdict):
    return {diagnosis.code for diagnosis in verdict.diagnoses}


def test_all_outputs_of_the_optimum_agree():
    verdict = so.check(
        FIVE,
        w=W,
        b=B,
        alpha=ALPHA,
        decision_function=lambda X: X @ W + B,
        predict=labels(W, B),
        level="precise",
    )
    assert verdict.passed
    assert set(vars(verdict.measures).values()) == {0, None}
    assert verdict.candidate.objective == verdict.reference.objective == 23 / 8


def test_the_measures_of_a_wrong_answer():
    verdict = so.check(FIVE, w=[0.67, 0.67], b=-2)  # hinge losses 0.99, 0.32, 2.35, 1.68 and 0
    assert verdict.candidate.objective == pytest.approx(0.67**2 + 5.34)
    assert verdict.measures.suboptimality == pytest.approx(5.7889 / 2.875 - 1)
    assert verdict.measures.w_error == pytest.approx(math.hypot(1.17, 0.33) / math.hypot(0.5, 1))
    assert verdict.measures.changed_predictions == 1
    assert (verdict.worst.row, verdict.worst.found, verdict.worst.required) == pytest.approx((3, 0.68, -1))


@pytest.mark.parametrize(
    ("variant", "w", "b", "alpha"),
    [
        ({"loss": "squared_hinge"}, 0.8, 0, [0.4, 0.4]),  # min w²/2 + 2(1 − w)²
        ({"intercept": "none"}, 1, None, [1, 0]),
        ({"intercept": "penalized", "intercept_scaling": 2, "X": [[1], [0]], "C": 9}, 2, -1, [2, 2.25]),
        ({"C": math.inf}, 1, 0, [0.5, 0.5]),
    ],
)
def test_each_model_has_its_own_primal_and_dual(variant, w, b, alpha):
    problem = replace(so.Problem([[1], [-1]], [1, -1]), **variant)
    verdict = so.check(problem, w=[w], b=b, alpha=alpha, level="precise")
    assert verdict.passed
    assert [value or 0 for value in vars(verdict.measures).values()] == pytest.approx([0] * 8, abs=1e-14)


@pytest.mark.parametrize("alpha", [[0.5, 0, 0.5, 0], [0, 0.5, 0, 0.5], [0.25] * 4])
def test_any_optimal_alpha_is_right(alpha):
    assert so.check(SQUARE, alpha=alpha, b=0, level="precise")


@pytest.mark.parametrize(
    ("outputs", "code"),
    [
        ({"alpha": [1, -0.5, 1, -0.5]}, "infeasible-dual"),  # it gives the right w
        ({"alpha": [0.5, 0.5, 0, 0]}, "infeasible-dual"),  # so does this, with Σαy = 1
        ({"alpha": [0.5] * 4}, "inconsistent-outputs"),
        ({"decision_function": lambda X: X[:, 0], "b": 0.5}, "inconsistent-outputs"),
        ({"predict": labels([1, 0], 0.5)}, "inconsistent-outputs"),
        ({"predict": lambda X: (X[:, 0] > 0) * 1}, "inconsistent-outputs"),
    ],
)
def test_a_right_f_does_not_excuse_another_output(outputs, code):
    verdict = so.check(SQUARE, **{"w": [1, 0], "b": 0} | outputs)
    assert (verdict.status, verdict.error, codes(verdict)) == ("fail", 0, {code})


class Plain:
    coef_, intercept_ = np.array([1.0, 0]), 0.0

    def predict(self, X):
        return np.sign(X[:, 0])


def test_the_sign_of_zero_is_a_note_unless_the_class_claims_to_be_scikit_learns():
    verdict = so.check(SQUARE, Plain())
    assert verdict.passed
    assert "np.sign" in verdict.notes[0]
    assert codes(so.check(SQUARE, type("Claiming", (Plain, BaseEstimator), {})())) == {"inconsistent-outputs"}


@pytest.mark.parametrize(
    ("positive", "passes"),
    [
        (lambda f: 1 / (1 + np.exp(-f)), True),
        (lambda f: (f > 0.3) * 1.0, True),
        (lambda f: 0.5 + 0 * f, True),
        (lambda f: 1 / (1 + np.exp(f)), False),
        (lambda f: np.abs(f), False),
    ],
)
def test_probabilities_must_not_fall_as_the_score_rises(positive, passes):
    model = Plain()
    model.predict_proba = lambda X: np.column_stack([1 - positive(X[:, 0]), positive(X[:, 0])])
    assert so.check(SQUARE, model).passed == passes


def test_a_model_cannot_take_its_support_vectors_from_the_queries():
    assert not so.check(FIVE, decision_function=lambda Z: Z @ Z[:5].T @ (ALPHA * FIVE.signs) + B)


@pytest.mark.parametrize("thing", [object(), "svm.model", {"weights": [1, 2]}, np.zeros(2), {"b": 0}])
def test_something_that_is_no_model_is_the_callers_slip(thing):
    with pytest.raises(so.InputError, match="does not state f"):
        so.check(FIVE, thing)


def test_alpha_must_reach_the_dual_value():
    flat = so.Problem([[-1], [0], [1]], [1, -1, 1])  # w = 0, b = 1, objective 2
    assert so.check(flat, alpha=[0.5, 1, 0.5], b=1)
    short = so.check(flat, alpha=[0.25, 0.5, 0.25], b=1)
    assert (short.status, short.error) == ("fail", 0)
    assert short.measures.dual_suboptimality == pytest.approx(0.5)


def test_alpha_alone_is_graded_with_the_best_intercept():
    verdict = so.check(FIVE, alpha=ALPHA, level="precise")
    assert verdict.passed
    assert "no b" in verdict.message
    assert not so.check(FIVE, alpha=ALPHA / 2)


def test_labels_are_graded_close_to_the_boundary():
    right = so.check(FIVE, predict=labels(3 * W, 3 * B), level="precise")
    assert (right.status, right.graded_on) == ("pass", "labels")
    assert "weaker" in right.message
    for shift, level in [(0.02, "standard"), (-0.02, "standard"), (2e-5, "strict")]:
        wrong = so.check(FIVE, predict=labels(W, B + shift), level=level)
        assert (wrong.status, wrong.measures.changed_predictions) == ("fail", 0)
        assert wrong.error <= abs(shift)
    assert so.check(FIVE, predict=labels(W, B + 0.009))


@pytest.mark.parametrize(("b", "passes"), [(-0.05, True), (0.05, True), (0.08, False)])
def test_labels_may_follow_any_optimal_b(b, passes):
    pair = so.Problem([[1], [-1]], [1, -1], C=0.475)  # w = 0.95, b in [−0.05, 0.05]
    assert so.check(pair, predict=labels([0.95], b)).passed == passes


def test_labels_of_a_kernel_model_in_the_problems_own_classes():
    problem = so.Problem([[1], [-1]], ["yes", "no"], 10, kernel="rbf", gamma=0.5)  # odd, so the boundary is 0
    assert so.check(problem, predict=lambda X: np.where(X[:, 0] > 0, "yes", "no"), level="strict")
    assert not so.check(problem, predict=lambda X: np.where(X[:, 0] > 1e-4, "yes", "no"), level="strict")


@pytest.mark.parametrize(
    ("outputs", "words"),
    [
        ({"w": [1, math.nan], "b": 0}, "w holds NaN"),
        ({"w": [1, 2, 3], "b": 0}, "shape (3,)"),
        ({"w": [1, 2]}, "no b"),
        ({"w": ["a", "b"], "b": 0}, "real numbers"),
        ({"decision_function": lambda X: X}, "decision_function has shape"),
    ],
)
def test_what_is_no_answer_fails_and_says_why(outputs, words):
    verdict = so.check(FIVE, **outputs)
    assert (verdict.status, verdict.error) == ("fail", None)
    assert words in verdict.message


@pytest.mark.parametrize("outputs", [{"w": [1, 0], "b": -2}, {"decision_function": lambda X: X[:, 0] - 2}])
def test_a_failure_carries_both_functions_on_a_grid(outputs):
    plot = so.check(FIVE, **outputs).plot
    x, z = (axis.ravel() for axis in np.meshgrid(*plot.axes, indexing="ij"))
    assert plot.candidate_grid == pytest.approx(x - 2, abs=1e-5)
    assert plot.reference_grid == pytest.approx(z - x / 2 - 0.5, abs=1e-5)
    assert plot.support == (False, True, True, True, True)


def test_a_proof_that_cannot_be_narrowed_leaves_the_verdict_undecided(monkeypatch):
    def refuse(*_):
        raise so.Undecided("too ill-conditioned")

    X = np.random.default_rng(0).normal(size=(120, 10))
    coarse = so.solve(so.Problem(X, X[:, 1] > 0, kernel="rbf"), digits=2)
    monkeypatch.setattr(so.Reference, "refined", refuse)
    assert so.check(coarse, alpha=coarse.alpha, b=coarse.b, level="precise").status == "undecided"


def test_an_enclosure_is_narrowed_as_far_as_the_level_needs():
    X = np.random.default_rng(0).normal(size=(120, 10))
    problem = so.Problem(X, np.sin(9 * X[:, 0]) + X[:, 1] > 0, kernel="rbf")
    coarse = so.solve(problem, digits=2)
    assert coarse.enclosure.score_radius > 1e-10
    fine = so.solve(problem, digits=13)
    assert so.check(coarse, decision_function=fine.decision_function, level="precise")
