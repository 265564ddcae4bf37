"""A diagnosis of a large problem solves little, and claims no more than it tried."""

from dataclasses import replace
from itertools import count

import numpy as np
import pytest
from sklearn.svm import SVC, SVR, NuSVC

import svm_oracle as so
from diagnosis.test_diagnosis import clouds, codes
from svm_oracle.corpus.case import Case
from svm_oracle.diagnosis import observation, thresholds
from svm_oracle.diagnosis.budget import USUAL_STAGES, cost_of, for_one_answer, spending
from svm_oracle.engine.solve import approximate
from svm_oracle.grading.saved import inference
from svm_oracle.problem import clock
from svm_oracle.problem.answer import Model
from svm_oracle.problem.work import Budget, Exhausted

CURVED = replace(clouds(0, n=1500), kernel="rbf", gamma=0.2)


@pytest.fixture
def rivals(monkeypatch):
    solved = []
    monkeypatch.setattr(
        observation, "approximate", lambda p, *start: solved.append(p) or approximate(p, *start)
    )
    return solved


def test_a_linear_problem_gets_no_rival_with_a_far_dearer_kernel(rivals):
    assert codes(so.check(clouds(0, n=6000), w=[1, -2, 3, 0], b=1)) == ["unknown"]
    assert {each.kernel for each in rivals} == {"linear"}


@pytest.mark.parametrize("factor", [0.2, 4])
def test_alpha_shows_another_C_with_no_solve(rivals, factor):
    model = SVC(C=factor * CURVED.C, gamma=CURVED.gamma).fit(CURVED.X, CURVED.y)
    (found,) = so.check(CURVED, model).diagnoses
    assert (found.code, found.constant, rivals) == ("c-rescaled", pytest.approx(factor), [])


def test_the_bound_of_an_alpha_that_is_not_optimal_shows_nothing():
    model = SVC(C=0.2 * CURVED.C, gamma=CURVED.gamma, tol=1.5).fit(CURVED.X, CURVED.y)
    assert "c-rescaled" not in codes(so.check(CURVED, model))


def test_a_search_that_was_cut_short_says_so():
    (found,) = so.check(CURVED, decision_function=lambda X: np.sin(X[:, 0])).diagnoses
    assert "too large to try every fault" in found.message


def test_a_search_solves_no_more_than_its_budget_covers(rivals):
    so.check(CURVED, decision_function=lambda X: np.sin(X[:, 0]))
    assert 0 < sum(map(cost_of, rivals)) <= for_one_answer(CURVED).left


def test_a_solve_that_drags_on_is_stopped():
    with spending(Budget(2.01 * cost_of(CURVED)), CURVED):
        for _ in range(2 * USUAL_STAGES):
            clock.tick("a stage")
        with pytest.raises(Exhausted):
            clock.tick("a stage")


def test_another_gamma_is_named_however_slow_the_machine(monkeypatch):
    model = SVC(C=CURVED.C, gamma=3 * CURVED.gamma).fit(CURVED.X, CURVED.y)
    monkeypatch.setattr(clock, "monotonic", count(step=3600).__next__)
    (found,) = so.check(CURVED, model).diagnoses
    assert (found.code, found.constant) == ("gamma-convention", pytest.approx(3))


def test_a_time_limit_ends_the_search_and_leaves_the_verdict(monkeypatch):
    solved = []
    monkeypatch.setattr(clock, "monotonic", lambda: 100 * len(solved))
    monkeypatch.setattr(
        observation, "approximate", lambda p, *start: solved.append(p) or approximate(p, *start)
    )
    verdict = so.check(clouds(0), w=[1, -2, 3, 0], b=1, time_limit=1)
    assert (verdict.status, codes(verdict), len(solved)) == ("fail", [], 1)


@pytest.mark.parametrize("model", [SVC(C=0.3, tol=0.3), NuSVC(nu=0.5, tol=3), SVR(C=0.3, tol=0.3)], ids=str)
def test_alpha_shows_an_early_stop_with_no_other_price_or_kernel_tried(rivals, model):
    model.set_params(gamma=CURVED.gamma).fit(CURVED.X, CURVED.y)
    with pytest.raises(AssertionError, match="not-converged"):
        so.assert_optimal(model, CURVED.X, CURVED.y)
    assert not [each for each in rivals if not each.is_regression]  # whose targets may have been rescaled


@pytest.mark.parametrize("rows", [slice(1, None), slice(-1)])
def test_a_dropped_row_is_not_taken_for_an_early_stop(rows):
    problem = clouds(0)
    problem = replace(problem, y=problem.y * np.r_[-1, np.ones(problem.n - 2), -1])  # so that both matter
    weights = np.zeros(problem.n)
    weights[rows] = 1
    other = so.solve(replace(problem, sample_weight=weights))
    assert codes(so.check(problem, w=other.w, b=other.b, alpha=other.alpha)) == ["dropped-rows"]


@pytest.mark.parametrize(("solves", "is_confirmed"), [(400, True), (0, False)])
def test_a_solver_is_diagnosed_on_samples(rivals, monkeypatch, solves, is_confirmed):
    def fit(X, y, C, kernel, gamma):
        return {"decision_function": SVC(C=C, gamma=3 * gamma).fit(X, y).decision_function}

    monkeypatch.setattr(thresholds, "SOLVES_TO_CONFIRM", solves)
    (found,) = so.grade(fit, cases=[Case("large", "real", (), "", CURVED)], isolate=False).diagnoses
    assert (found.code, found.constant) == ("gamma-convention", pytest.approx(3, rel=0.02))
    assert sum(each.n == CURVED.n for each in rivals) == is_confirmed
    assert any("samples" in line for line in found.evidence) != is_confirmed


def test_the_C_of_a_squared_hinge_is_inferred_in_one_solve(monkeypatch):
    problem, solved = replace(clouds(0, n=20_000, d=100), loss="squared_hinge", intercept="penalized"), []
    ref = so.solve(problem)
    monkeypatch.setattr(inference, "approximate", lambda p: solved.append(p.C) or approximate(p))
    C = inference.fitted_C(replace(problem, C=1), Model(w=ref.w, b=ref.b), ref.scores().value, 0.01)
    assert [C] == solved == [problem.C]


def test_a_search_for_C_that_runs_out_of_work_asks_for_it(monkeypatch):
    monkeypatch.setattr(inference, "MOST_WORK", 1000)
    with pytest.raises(so.Undecided, match="Pass it with -C"):
        inference.fitted_C(clouds(0), Model(w=np.ones(4), b=0), clouds(0).X.sum(axis=1), 0.01)


def test_an_error_that_no_row_can_see_is_placed():
    problem = clouds(0)
    ref = so.solve(replace(problem, X=problem.X[:, [0, 1, 2, 2]]))
    unseen = np.array([0, 0, 1, -1])
    (found,) = so.check(ref, w=ref.w + unseen, b=ref.b).diagnoses
    assert "right on the data" in found.message
    (found,) = so.check(ref, w=ref.w + unseen + [0.7, -0.4, 0, 0], b=ref.b).diagnoses
    assert "right on the data" not in found.message
