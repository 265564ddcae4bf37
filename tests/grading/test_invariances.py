from itertools import product

import numpy as np
import pytest

import svm_oracle as so
from solvers import algorithms, numerics
from svm_oracle.candidates.interface import Outcome
from svm_oracle.corpus.load import find_case
from svm_oracle.grading.invariances import INVARIANCES
from svm_oracle.grading.paired import breach, run_twin
from svm_oracle.grading.posing import pose
from svm_oracle.grading.question import question_for
from svm_oracle.grading.trial import judge
from svm_oracle.problem.answer import Answer
from svm_oracle.problem.declaration import Declaration

DECLARATIONS = [
    Declaration(),
    Declaration(loss="squared_hinge", intercept="penalized", intercept_scaling=2),
    Declaration(intercept="none", parameter="1/nC"),
    Declaration(intercept="penalized", feature_scaling="min-max"),
]
ON_THE_PROBLEM = [each for each in INVARIANCES if not each.is_same_problem]


def oracle(request):
    """Answers with the proved optimum."""
    posed = pose(request.problem, request.declaration)
    scores = posed.reference.decision_function(posed.scaling.apply(request.queries))
    return Outcome(ending="answered", answer=Answer(scores=scores))


def trial_of(case, declaration):
    question = question_for(find_case(case), declaration, 0)
    return judge(question, oracle(question.request), "standard", case)


@pytest.mark.parametrize(
    ("case", "declaration"),
    [
        *product(["weights-whole", "rbf-weighted", "poly-disc"], DECLARATIONS),
        ("precomputed-weighted", Declaration()),
    ],
)
def test_a_twin_is_offered_only_where_it_has_the_same_optimum(case, declaration):
    trial = trial_of(case, declaration)
    pairs = {
        each.when: pair for each in ON_THE_PROBLEM if (pair := run_twin(trial, each.twin(trial), oracle))
    }
    assert len(pairs) >= 2
    for when, pair in pairs.items():
        second = pair.sign * pair.second.scores[-len(trial.scores) :]
        assert second == pytest.approx(trial.scores, abs=1e-7), when


@pytest.mark.parametrize("invariance", ON_THE_PROBLEM, ids=lambda each: each.when)
def test_a_solver_that_knows_only_the_case_itself_breaks_every_invariance(invariance):
    trial = trial_of("weights-whole", Declaration())

    def rote(request):
        outcome, problem, known = oracle(request), request.problem, trial.posed.given
        is_known = problem.n == known.n and np.allclose(problem.X, known.X) and (problem.y == known.y).all()
        return (
            outcome
            if is_known
            else Outcome(ending="answered", answer=Answer(scores=2 * outcome.answer.scores))
        )

    assert breach(invariance, trial, oracle) is None
    assert invariance.when in breach(invariance, trial, rote).message


def test_a_broken_invariance_fails_a_case_that_replays_alone():
    (failure,) = so.grade(numerics.SignOfTheLabel, isolate=False).failures
    assert failure.error < 1e-4
    assert "labels are 0 and 1" in failure.message
    (again,) = so.grade(numerics.SignOfTheLabel, cases=[failure.id], isolate=False).failures
    assert again.diagnoses == failure.diagnoses


def test_an_estimator_may_refuse_other_labels():
    class Strict(algorithms.Estimator):
        def fit(self, X, y):
            if {*y} != {-1, 1}:
                raise ValueError("labels must be -1 and 1")
            return super().fit(X, y)

    assert so.grade(Strict, cases=["bounded-first"], isolate=False).passed


def test_noise_is_no_dependence_on_anything():
    random = np.random.default_rng(0)  # not one that the grader seeds

    def noisy(X, y, C):
        w, b, _ = algorithms.linear(X, y, C)
        return w + 0.02 * random.standard_normal(len(w)), b

    results = so.grade(noisy, cases=["bounded-first", "few-positives"], isolate=False)
    assert not {each.code for each in results.diagnoses} & {"stateful", "storage-dependent"}
