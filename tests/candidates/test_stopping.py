"""A run stops early on a solver that only hangs or dies, and on no other."""

import sys
import time
from contextlib import closing
from types import SimpleNamespace

import pytest

import svm_oracle as so
from svm_oracle.candidates.interface import Outcome, Request
from svm_oracle.candidates.pool import MOST_LOST_FITS, Pool
from svm_oracle.candidates.process import supervised
from svm_oracle.candidates.python.candidate import as_candidate


def losing(is_lost, ending="timeout"):
    """A right solver, but for the requests that it loses."""
    right = as_candidate("sklearn-svc", isolate=False).start(1)
    session = SimpleNamespace(
        profile=right.profile,
        fit=lambda request: Outcome(ending=ending) if is_lost(request) else right.fit(request),
        close=right.close,
    )
    return SimpleNamespace(name="losing", arguments=(), start=lambda *_: session)


@pytest.mark.parametrize(("ending", "status"), [("timeout", "timeout"), ("died", "crash")])
def test_the_cases_that_were_not_tried_are_undecided(ending, status):
    results = so.grade(losing(lambda _: True, ending))
    untried = [case for case in results.cases if case.message.startswith("Not tried")]
    assert results.counts[status] == len(results.failures) == MOST_LOST_FITS
    assert len(untried) == results.counts["undecided"] > 20
    assert not results.counts["pass"]


def test_a_run_that_stopped_is_no_baseline_and_passes_no_gate(tmp_path):
    file, hangs = tmp_path / "baseline.json", losing(lambda _: True)
    assert not so.grade(hangs, baseline=file, update_baseline=True, jobs=2).passed
    assert not file.exists()
    assert so.grade(losing(lambda _: False), baseline=file, update_baseline=True).passed
    assert not so.grade(hangs, baseline=file).passed


@pytest.mark.parametrize(
    "model",
    [{}, {"kernel": "precomputed"}, {"kernel": "poly"}, {"task": "nu-svr"}, {"task": "one-class", "y": None}],
)
def test_hard_first_cases_do_not_stop_it(model):
    problem = so.Problem(**{"X": [[2, 1], [1, 2]], "y": [1, -1]} | model)
    request = Request(problem=problem, declaration=so.Declaration(), queries=problem.X)
    session = SimpleNamespace(
        profile=lambda: None,
        fit=lambda asked: Outcome(ending="timeout" if asked is request else "answered"),
        close=lambda: None,
    )
    with closing(Pool(SimpleNamespace(start=lambda *_: session), 1)) as pool:
        assert {pool.fit(request).ending for _ in range(10)} == {"timeout"}


def compile_it():
    time.sleep(1.5)


def wait_for_nothing():
    time.sleep(1.5)


@pytest.mark.skipif(sys.platform == "win32", reason="It needs signals.")
@pytest.mark.parametrize(("start", "ending"), [(compile_it, "answered"), (wait_for_nothing, "timeout")])
def test_a_long_first_fit_needs_a_sign_of_compiling(monkeypatch, start, ending):
    monkeypatch.setattr(supervised, "UNEXPLAINED_WARM_UP_SECONDS", 0)
    steps = [start]

    def fit(X, y, C):
        print("starting")
        while steps:
            steps.pop()()
        return [1], 0

    problem = so.Problem([[1], [-1]], [1, -1])
    with closing(as_candidate(fit).start(0.5)) as session:
        outcome = session.fit(Request(problem=problem, declaration=so.Declaration(), queries=problem.X))
    assert outcome.ending == ending
    assert set(outcome.output.split()) == {"starting"}
