"""Verdicts where many solutions are optimal. Each optimal set here is worked out by hand."""

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.linear_model import SGDClassifier, SGDOneClassSVM, SGDRegressor
from sklearn.svm import SVC, LinearSVC

import svm_oracle as so
from svm_oracle.candidates.interface import Outcome
from svm_oracle.grading.posing import as_stated
from svm_oracle.grading.question import Question
from svm_oracle.grading.trial import judge
from svm_oracle.problem.answer import Answer

# |w₁| + |w₂| + 10 (1 − w₁ − w₂)₊ is least on the segment from (1, 0) to (0, 1).
TWINS = so.Problem([[1, 1], [-1, -1]], [1, -1], C=5, penalty="l1", intercept="none")
# With equal rows W is 0. Three hinges 1 + bₖ − b_y and their opposites add up to 6 while no b is 1 ahead.
ALIKE = so.Problem([[1.0]] * 3, list("abc"), multiclass="weston-watkins")
X, Y = (each[::3] for each in load_iris(return_X_y=True))


@pytest.mark.parametrize("w", [[1, 0], [0, 1], [0.25, 0.75]])
def test_every_optimal_w_passes(w):
    assert so.check(TWINS, w=w, level="precise").passed


def test_a_w_beyond_the_end_of_the_segment_fails_though_it_is_right_at_every_row():
    verdict = so.check(TWINS, w=[1.5, -0.5])
    assert verdict.status == "fail"
    assert verdict.worst.row is None
    # The probes lie at ±(1, 1) ± (1, −1), where f is 1 away from that of (1, 0). The unit there is 1.
    assert verdict.least_error == pytest.approx(1.0)
    assert verdict.error == pytest.approx(1.0)


def test_the_error_is_the_distance_to_the_nearest_optimum():
    problem = so.Problem([[1], [-1]], [1, -1], C=0.25, penalty="l1")  # w = 0, and any b from −1 to 1
    assert so.check(problem, w=[0], b=-1, level="precise").passed
    assert so.check(problem, w=[0], b=1.005).error == pytest.approx(0.005)
    verdict = so.check(problem, w=[0], b=1.02)
    assert (verdict.status, verdict.least_error) == ("fail", pytest.approx(0.02))


def test_a_tie_that_only_rounding_breaks_is_no_failure():
    # |w| + 10 × 0.1 × (1 − w)₊ is flat from 0 to 1, but the float 0.1 is a little more than a tenth.
    problem = so.Problem([[1], [-1]] * 5, [1, -1] * 5, C=0.1, penalty="l1", intercept="none")
    assert [so.check(problem, w=[w]).status for w in (1, 0.5, 1.2)] == ["pass", "undecided", "fail"]


def test_one_answer_leaves_no_trace_on_the_next():
    def judged(question, w):
        return judge(question, Outcome(ending="answered", answer=Answer(w=np.array(w))), "precise")

    question = Question.of(as_stated(TWINS), seed=0)
    first = judged(question, [1.5, -0.5])
    assert first.optimum.w == pytest.approx([1, 0])
    second = judged(Question(first.posed, first.expected, seed=0), [-1.0, 2.0])
    assert second.error == judged(question, [-1.0, 2.0]).error


def test_labels_are_held_to_the_whole_set_too():
    assert so.check(TWINS, predict=lambda X: np.where(X[:, 0] > 0, 1, -1)).passed
    assert so.check(TWINS, predict=lambda X: np.where(X[:, 0] > 0, -1, 1)).status == "fail"


@pytest.mark.parametrize(
    ("b", "error"), [([0, 0, 0], 0), ([7, 8, 8], 0), ([0, 0.3, 1], 0), ([0, 0.5, 1.25], 0.25)]
)
def test_the_optimal_intercepts_form_a_polytope(b, error):
    verdict = so.check(ALIKE, w=np.zeros((3, 1)), b=b, level="precise")
    assert verdict.status == ("fail" if error else "pass")
    assert verdict.least_error == pytest.approx(error)


@pytest.fixture(scope="module", params=["weston-watkins", "crammer-singer"])
def joint(request):
    return so.solve(so.Problem(X, Y, multiclass=request.param))


def test_one_function_added_to_every_class_changes_nothing(joint):
    def scores(X):
        return joint.decision_function(X) + np.sin(X[:, :1])

    verdict = so.check(joint, decision_function=scores, predict=lambda X: scores(X).argmax(axis=1))
    assert verdict.passed
    assert so.check(joint, w=joint.w + 3, b=joint.b - 2, level="precise").passed


def test_a_joint_failure_counts_the_classes_that_change(joint):
    order = [1, 0, 2]
    verdict = so.check(joint, w=joint.w[order], b=joint.b[order], X_test=X[:5])
    swapped = np.count_nonzero(joint.decision_function(X).argmax(axis=1) < 2)
    assert verdict.status == "fail"
    assert [(each.rows, each.changed) for each in verdict.consequences] == [(len(X), swapped), (5, 5)]


def test_a_joint_predict_must_follow_its_scores(joint):
    verdict = so.check(joint, w=joint.w, b=joint.b, predict=lambda X: np.zeros(len(X)))
    assert [each.code for each in verdict.diagnoses] == ["inconsistent-outputs"]
    assert "a row for each class" in so.check(joint, w=joint.w.T, b=joint.b).message


def test_multipliers_do_not_state_f_under_l1():
    with pytest.raises(so.InputError, match="does not state f"):
        so.check(TWINS, alpha=[0.5, 0.5])


def test_a_matrix_of_scores_is_graded_pair_by_pair():
    svc = SVC(kernel="linear", tol=1e-9, decision_function_shape="ovo").fit(X, Y)
    problem = so.Problem(X, Y, multiclass="ovo")
    assert so.check(problem, decision_function=svc.decision_function, predict=svc.predict).passed
    verdict = so.check(problem, decision_function=lambda X: svc.decision_function(X) * [1, 1, -1])
    assert verdict.status == "fail"
    assert verdict.problem.startswith("class 1 against 2")
    reversed_ = so.check(problem, decision_function=lambda X: -svc.decision_function(X))
    assert reversed_.consequences[0].changed == len(X)  # the class that won every pair now loses them


def test_each_class_against_the_rest_may_have_an_l1_term():
    problem = so.Problem(X, Y, multiclass="ovr", penalty="l1")
    optima = [so.solve(each) for each in so.subproblems(problem).values()]
    w, b = np.array([each.w for each in optima]), np.array([each.b for each in optima])
    assert [so.check(problem, w=w * factor, b=b).status for factor in (1, 2)] == ["pass", "fail"]


LONG = {"learning_rate": "constant", "eta0": 0.002, "max_iter": 20_000, "tol": None, "random_state": 0}
TIGHT = {"max_iter": 100_000, "tol": 1e-8, "random_state": 0}
Z = (X - X.mean(axis=0)) / X.std(axis=0)


@pytest.mark.parametrize(
    ("estimator", "y", "other"),
    [
        (LinearSVC(penalty="l1", intercept_scaling=3, **TIGHT), Y, {"penalty": "l2"}),
        (LinearSVC(multi_class="crammer_singer", C=0.1, **TIGHT), Y, {"multiclass": "weston-watkins"}),
        (LinearSVC(multi_class="crammer_singer", fit_intercept=False, **TIGHT), Y == 1, {"parameter": "nC"}),
        (SGDClassifier(penalty="l1", alpha=0.05, **LONG), Y, {"penalty": "l2"}),
        (
            SGDClassifier(penalty="elasticnet", l1_ratio=0.4, alpha=0.1, **LONG),
            Y,
            {"penalty": "elasticnet", "l1_ratio": 0.8},
        ),
        (SGDRegressor("epsilon_insensitive", penalty="l1", alpha=0.3, **LONG), Y, {"penalty": "l2"}),
    ],
)
def test_an_estimator_is_optimal_for_what_it_states_and_for_nothing_else(estimator, y, other):
    weights = 1.0 + np.arange(len(y)) % 3
    level = "standard" if isinstance(estimator, LinearSVC) else "loose"
    so.assert_optimal(estimator.fit(Z, y, sample_weight=weights), Z, y, weights, level=level)
    with pytest.raises(AssertionError):
        so.assert_optimal(estimator, Z, y, weights, level=level, diagnose=False, **other)


@pytest.mark.parametrize("weights", [None, 1.0 + np.arange(len(X)) % 3])
def test_a_long_fit_of_sgd_solves_our_one_class_problem(weights):
    estimator = SGDOneClassSVM(nu=0.3, **LONG | {"eta0": 0.0002}).fit(Z + 2, sample_weight=weights)
    so.assert_optimal(estimator, Z + 2, sample_weight=weights)
    with pytest.raises(AssertionError):
        so.assert_optimal(estimator.set_params(nu=0.5), Z + 2, sample_weight=weights, diagnose=False)


def test_a_tiny_w_that_makes_all_of_f_is_not_taken_for_zero():
    X = 1e6 + np.random.default_rng(0).normal(size=(25, 3))
    stated = {"penalty": "elasticnet", "l1_ratio": 0.999, "loss": "squared_hinge", "intercept": "none"}
    reference = so.solve(so.Problem(X, np.arange(25) < 13, C=0.1, **stated), proof="exact")
    assert X @ reference.w == pytest.approx(0.04, rel=1e-3)  # the mean of the labels
    assert not so.check(reference, w=1.6 * reference.w, level="loose", diagnose=False).passed
    assert so.check(reference, w=reference.w, level="loose", diagnose=False).passed
