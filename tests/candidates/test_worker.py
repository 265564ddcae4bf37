"""Whatever a candidate does in its worker, it gets a clear status and the run goes on."""

import ctypes
import os
import random
import subprocess
import sys
import time
from contextlib import closing

import numpy as np
import pytest

import svm_oracle as so
from processes import has_ended
from svm_oracle.candidates.interface import Request
from svm_oracle.candidates.python.candidate import as_candidate

PRINTS, ABORTS, EXITS, HANGS, RAISES, READS, DRAWS, NAN, FINE = range(1, 10)


def moody(X, y, C):
    if C == PRINTS:
        print("x" * 200_000, "from Python")
        os.write(1, b"\xff from a descriptor")
        if sys.platform != "win32":
            ctypes.CDLL(None).printf(b" from C")
    if C in {ABORTS, HANGS}:
        print(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"]).pid)
        os._exit(7) if C == ABORTS else time.sleep(600)
    if C == EXITS:
        sys.exit("giving up")
    if C == RAISES:
        raise ValueError("bad step")
    if C == READS:
        input()
    w = {DRAWS: random.random() + np.random.rand(), NAN: np.nan}.get(C, 1.0)
    return [w], os.getpid()


def request(C, seed=0):
    problem = so.Problem([[1], [-1]], [1, -1], C)
    return Request(problem=problem, declaration=so.Declaration(), queries=problem.X, seed=seed)


@pytest.fixture(scope="module")
def session():
    with closing(as_candidate(moody).start(time_limit=3)) as started:
        yield started


def test_one_worker_serves_many_fits(session):
    first, second = (session.fit(request(FINE)).answer.b for _ in range(2))
    assert first == second != os.getpid()


def test_the_end_of_what_it_prints_is_kept_with_that_fit(session):
    outcome = session.fit(request(PRINTS))
    assert outcome.ending == "answered"
    assert "from Python" in outcome.output
    assert outcome.output.endswith("from a descriptor" if sys.platform == "win32" else "from C")
    assert len(outcome.output) <= 4000
    assert session.fit(request(FINE)).output == ""


@pytest.mark.parametrize(
    ("C", "ending", "words"),
    [
        (RAISES, "raised", "ValueError: bad step"),
        (EXITS, "raised", "giving up"),
        (READS, "raised", "EOFError"),
        (NAN, "malformed", "w holds NaN"),
    ],
)
def test_an_error_leaves_the_worker_alive(session, C, ending, words):
    before = session.fit(request(FINE)).answer.b
    outcome = session.fit(request(C))
    assert outcome.ending == ending
    assert words in outcome.message
    assert "local.py" not in outcome.output
    assert session.fit(request(FINE)).answer.b == before


@pytest.mark.parametrize(("C", "ending", "words"), [(ABORTS, "died", "code 7"), (HANGS, "timeout", "3 s")])
def test_a_lost_worker_is_replaced_and_its_children_ended(session, C, ending, words):
    worker = session.fit(request(FINE)).answer.b
    outcome = session.fit(request(C))
    assert outcome.ending == ending
    assert words in outcome.message
    assert has_ended(worker)
    assert has_ended(outcome.output)
    assert session.fit(request(FINE)).ending == "answered"


def test_the_global_generators_are_seeded_for_each_fit(session):
    draws = [session.fit(request(DRAWS, seed)).answer.w[0] for seed in (1, 2, 1)]
    assert draws[0] == draws[2] != draws[1]


def test_a_lambda_takes_its_closure_along_and_closing_ends_it():
    w = np.array([3.0])
    with closing(as_candidate(lambda X, y, C: (w * C, os.getpid())).start(time_limit=30)) as session:
        answer = session.fit(request(2)).answer
    assert answer.w == [6]
    assert has_ended(answer.b)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("import no_such_package", "no_such_package"),
        ("import os; os._exit(3)", "code 3"),
        ("fitt = 1", "mean fitt"),
        ("import svm_oracle; svm_oracle.grade(__file__ + ':fit')", "grades itself"),
    ],
)
def test_a_candidate_that_cannot_load_is_bad_input(tmp_path, text, words):
    (tmp_path / "broken.py").write_text(text)
    with pytest.raises(so.InputError, match=words):
        so.grade(f"{tmp_path / 'broken.py'}:fit", cases=["five-point"])


def test_a_file_in_a_package_can_import_its_neighbours(tmp_path):
    (package := tmp_path / "my package" / "mine").mkdir(parents=True)
    (package / "__init__.py").write_text("")
    (package / "answer.py").write_text("W = [0.25]")
    (package / "svm.py").write_text("from .answer import W\nfit = lambda X, y, C: (W, -0.5)")
    with closing(as_candidate(f"{package / 'svm.py'}:fit").start(time_limit=30)) as session:
        assert session.fit(request(1)).answer.w == [0.25]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("sklearn-svm", "sklearn-svc"),
        ("sklearn", "mean sklearn-svc"),
        ("mine.py", "no file mine.py"),
        ("mine.py::train", "mean mine.py:train"),
        ("train:mine.py", "mean mine.py:train"),
        ("absent.py:fit", "no file"),
        ("absent.svm:fit", "no module absent.svm.*name.$"),
    ],
)
def test_a_wrong_name_gets_a_hint(name, words):
    with pytest.raises(so.InputError, match=words):
        so.grade(name)


def test_it_may_print_any_character_under_any_encoding(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    with closing(as_candidate(lambda X, y, C: print("α") or ([1], 0)).start(time_limit=30)) as session:
        outcome = session.fit(request(1))
    assert (outcome.ending, outcome.output.strip()) == ("answered", "α")
