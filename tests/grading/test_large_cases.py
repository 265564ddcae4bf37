"""Large cases catch what only size brings out, and blame no solver for being slow."""

from dataclasses import replace
from random import Random

import hypothesis
import numpy as np
import pytest
from sklearn.svm import SVC

import svm_oracle as so
from svm_oracle.candidates.interface import Outcome
from svm_oracle.candidates.python.local import LocalSession
from svm_oracle.corpus.strategies import hunting_problems
from svm_oracle.grading.large import OUT_OF_WORK, TOO_EARLY, TOO_SLOW
from svm_oracle.grading.options import RunOptions
from svm_oracle.hunting.hunter import Hunter

SMALL = ["two-points", "overlap-n64-c0.25", "overlap-n100-c0.05"]
LARGE = ["rows-301", "rows-1100", "rows-4201"]
LIMIT = 10.0


@pytest.fixture(autouse=True)
def _no_diagnosis(monkeypatch):
    """It would take most of the time, and changes no verdict."""
    monkeypatch.setattr("svm_oracle.api.diagnose", lambda trials, *_: (list(trials), ()))


def right(X, y, C):
    return SVC(kernel="linear", C=C, tol=1e-5).fit(X, y)


class Clocked:
    """A candidate whose fits are said to take `seconds(rows)`, so that no test depends on a clock."""

    name, arguments = "clocked", ()

    def __init__(self, solver, seconds=lambda n: 0.001):
        self._session, self._seconds, self.sizes = LocalSession(solver), seconds, set()
        self.profile, self.close = self._session.profile, self._session.close

    def start(self, time_limit):
        return self

    def fit(self, request):
        self.sizes.add(n := request.problem.n)
        if self._seconds(n) > LIMIT:
            return Outcome(ending="timeout", seconds=LIMIT)
        return replace(self._session.fit(request), seconds=self._seconds(n))


def large_cases(candidate, **options):
    results = so.grade(candidate, cases=[*LARGE, *SMALL], time_limit=LIMIT, **options)
    return results, [
        case.message if case.status == "unsupported" else case.status for case in results.cases[3:]
    ]


@pytest.mark.parametrize(("slots", "caught"), [(256, 3), (1024, 2), (4096, 1)])
def test_a_cache_that_serves_stale_rows_fails_every_case_that_overfills_it(slots, caught):
    def stale(X, y, C):
        return right(X[np.arange(len(y)) % slots], y, C)

    assert large_cases(Clocked(stale))[1] == ["pass"] * (3 - caught) + ["fail"] * caught


def test_a_slow_solver_is_asked_only_what_it_can_afford():
    results, statuses = large_cases(candidate := Clocked(right, lambda n: 5e-6 * n**2))
    assert statuses == ["pass", TOO_SLOW, TOO_SLOW]
    assert results.passed
    assert max(candidate.sizes) == 301


def test_the_time_that_a_program_takes_to_start_is_not_taken_to_grow():
    assert large_cases(Clocked(right, lambda n: 0.5 + 1e-9 * n**2))[1] == ["pass"] * 3


def test_a_timeout_that_growth_explains_is_no_failure_and_is_not_waited_for_twice():
    results, statuses = large_cases(candidate := Clocked(right, lambda n: 0.05 * (n / 100) ** 5))
    assert statuses == [TOO_SLOW] * 3
    assert results.passed
    assert max(candidate.sizes) == 301


def test_a_quick_solver_that_hangs_on_a_large_case_fails():
    results, statuses = large_cases(Clocked(right, lambda n: 0.001 if n < 256 else np.inf))
    assert statuses == ["timeout", TOO_SLOW, TOO_SLOW]
    assert not results.passed


def test_a_large_case_that_is_named_alone_is_always_asked():
    (case,) = so.grade(Clocked(right, lambda n: 5.0), cases=["rows-1100"]).cases
    assert case.passed


def test_a_solver_that_fails_the_small_cases_is_spared_the_large():
    assert large_cases(Clocked(lambda X, y, C: (np.ones(X.shape[1]), 0.0)))[1] == [TOO_EARLY] * 3


def test_a_budget_that_is_too_small_for_the_size_is_no_fault_but_a_stale_cache_beside_a_budget_is():
    def budgeted(X, y, C, max_iter=500):
        return right(X[:max_iter], y[:max_iter], C)

    def stale(X, y, C, max_iter=500):
        return right(X[:500], y[:500], C)

    assert large_cases(Clocked(budgeted))[1] == ["pass", OUT_OF_WORK, OUT_OF_WORK]
    assert large_cases(Clocked(stale))[1] == ["pass", "fail", "fail"]


def test_a_solver_may_decline_large_cases():
    def modest(X, y, C):
        if len(y) > 200:
            raise NotImplementedError("too many rows")
        return right(X, y, C)

    results, statuses = large_cases(Clocked(modest))
    assert statuses == ["too many rows"] * 3
    assert results.passed


def test_a_slower_machine_is_no_regression(tmp_path):
    file = tmp_path / "baseline.json"
    large_cases(Clocked(right), baseline=file, update_baseline=True)
    results, _ = large_cases(Clocked(right, lambda n: 5e-6 * n**2), baseline=file)
    assert {change.id: change.kind for change in results.baseline.changes} == dict.fromkeys(
        LARGE[1:], "borderline"
    )
    assert results.passed


def test_a_hunt_meets_a_stale_cache_and_takes_no_timeout_there_for_a_fault():
    def finds(candidate, problem):
        return Hunter(candidate, so.Declaration(), RunOptions(), "stress").finds(problem)

    only_draws = hypothesis.settings(phases=[hypothesis.Phase.generate], max_examples=2000, database=None)
    problem = hypothesis.find(hunting_problems(), lambda p: p.n > 300, settings=only_draws, random=Random(0))
    assert finds(Clocked(lambda X, y, C: right(X[np.arange(len(y)) % 256], y, C)), problem)
    assert not finds(Clocked(right, lambda n: np.inf), problem)
