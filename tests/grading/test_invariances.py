from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from sklearn.base import BaseEstimator

import svm_oracle as so
from solvers import algorithms, numerics
from svm_oracle.candidates.interface import Outcome
from svm_oracle.candidates.python.local import LocalSession
from svm_oracle.corpus.load import find_case
from svm_oracle.grading.examiner import Examiner
from svm_oracle.grading.invariances.paired import breach, run_twin
from svm_oracle.grading.invariances.twins import INVARIANCES, REFIT
from svm_oracle.grading.posing import pose
from svm_oracle.grading.question import question_for
from svm_oracle.problem.answer import Answer
from svm_oracle.problem.declaration import Declaration
from svm_oracle.report.rendering import render_markdown, render_results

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
    return Examiner(oracle, "standard").ask(question, case)


@pytest.mark.parametrize(
    ("case", "declaration"),
    [
        *product(["weights-whole", "rbf-weighted", "poly-disc"], DECLARATIONS),
        ("precomputed-weighted", Declaration()),
    ],
)
def test_a_twin_is_offered_only_where_it_has_the_same_optimum(case, declaration):
    trial = trial_of(case, declaration)
    examiner = Examiner(oracle, "standard")
    pairs = {
        each.when: pair for each in ON_THE_PROBLEM if (pair := run_twin(trial, each.twin(trial), examiner))
    }
    assert len(pairs) >= 2
    for when, pair in pairs.items():
        second = pair.sign * pair.second.scores[-len(trial.scores) :]
        assert second == pytest.approx(trial.scores, abs=1e-7), when


@pytest.mark.parametrize("invariance", ON_THE_PROBLEM, ids=lambda each: each.when)
def test_a_solver_that_knows_only_the_case_itself_breaks_every_invariance(invariance):
    trial = trial_of("weights-whole", Declaration())

    def cells(problem):
        marked = problem.X + 100 * problem.y[:, None]
        return marked if invariance.code == "order-dependent" else np.sort(marked, axis=None)

    def rote(request):
        outcome, problem, known = oracle(request), request.problem, trial.posed.given
        is_known = problem.n == known.n and np.allclose(cells(problem), cells(known))
        return (
            outcome
            if is_known
            else Outcome(ending="answered", answer=Answer(scores=2 * outcome.answer.scores))
        )

    assert breach(invariance, trial, Examiner(oracle, "standard")) is None
    assert invariance.when in breach(invariance, trial, Examiner(rote, "standard")).message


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


def test_a_plain_class_that_assumes_signs_for_labels_gets_one_note():
    class Textbook(algorithms.Estimator):
        def fit(self, X, y):
            return super().fit(X, np.where(y.astype(float) > 0, 1, -1))

    results = so.grade(Textbook, cases=["bounded-first"], isolate=False)
    assert results.passed
    for view in (str, render_markdown, render_results):
        assert view(results).count("It takes the labels to be") == 1


@pytest.mark.parametrize("slip", [lambda: no_such_name, lambda: [][0]])  # noqa: F821
def test_a_slip_is_no_refusal_of_other_labels(slip):
    class Careless(algorithms.Estimator, BaseEstimator):
        def fit(self, X, y):
            return slip() if 0 in {*y} else super().fit(X, y)

    (failure,) = so.grade(Careless, cases=["bounded-first"], isolate=False).failures
    assert "no answer when the labels are 0 and 1" in failure.message


def test_dense_code_refuses_sparse_rows_by_whatever_error_comes_first():
    def dense_only(X, y, C):
        return algorithms.linear(X.view(), y, C)[:2]

    question = question_for(find_case("bounded-first"), Declaration(), 0)
    assert LocalSession(dense_only).fit(replace(question.request, storage="csr")).ending == "raised"


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("generator", ["own", "shared", "global", "global, reseeded"])
def test_a_random_solver_is_not_called_stateful(generator, seed):
    shared = np.random.default_rng(seed)

    class Pegasos(algorithms.Estimator):
        def __init__(self, C=1.0):
            self.C = C
            self.random = {"own": np.random.default_rng(seed), "shared": shared}.get(generator, np.random)
            if generator.endswith("reseeded"):
                np.random.seed(seed)

        def solve(self, X, y):
            w, b = np.zeros(X.shape[1]), 0.0
            for t, i in enumerate(self.random.choice(len(y), 300), 1):
                pull = y[i] * (y[i] * (X[i] @ w + b) < 1)
                w, b = w + (len(y) * self.C * pull * X[i] - w) / t, b + pull / t**0.5
            return w, b

    session = LocalSession(Pegasos)
    question = question_for(find_case("bounded-first"), Declaration(), seed)
    examiner = Examiner(session.fit, "standard")
    trial = examiner.ask(question)
    assert run_twin(trial, REFIT.twin(trial), examiner).change > 0.02
    assert breach(REFIT, trial, examiner) is None


def test_a_solver_that_raises_at_random_breaks_no_invariance():
    trial, random = trial_of("weights-whole", Declaration()), np.random.default_rng(0)

    def flaky(request):
        return Outcome(ending="crashed") if random.random() < 0.5 else oracle(request)

    assert not any(breach(each, trial, Examiner(flaky, "standard")) for each in ON_THE_PROBLEM)


@pytest.mark.parametrize(("seconds", "is_blamed"), [(6, False), (0.1, True)])
def test_two_fits_that_pass_the_limit_together_are_no_sign_of_state(seconds, is_blamed):
    trial = trial_of("weights-whole", Declaration())
    trial = replace(trial, outcome=replace(trial.outcome, seconds=seconds))

    def fit(request):
        return Outcome(ending="timeout", seconds=10) if request.earlier else oracle(request)

    assert bool(breach(REFIT, trial, Examiner(fit, "standard"))) == is_blamed
