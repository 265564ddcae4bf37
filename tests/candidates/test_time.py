"""The time limit is for the solver's own work."""

import ctypes
import os
import signal
import subprocess
import sys
import time
from contextlib import closing
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest

import svm_oracle as so
from processes import has_ended
from svm_oracle.candidates.interface import Outcome, Profile, Request
from svm_oracle.candidates.process import timer
from svm_oracle.candidates.process.supervised import out_of_time
from svm_oracle.candidates.python.candidate import as_candidate


def ticks_until_the_end(monkeypatch, share, *, is_ready):
    """Under a limit of four steps, for a family that gets this share of one processor."""
    clock, used = count(0, timer.STEP_SECONDS), count(0, share * timer.STEP_SECONDS)
    monkeypatch.setattr(timer, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    monkeypatch.setattr(timer, "_activity", lambda _: (next(used), is_ready))
    running = timer.Timer(0, 4 * timer.STEP_SECONDS)
    for ticks in range(100):
        try:
            running.tick()
        except TimeoutError as error:
            return ticks, out_of_time(error, 1).ending
    return None


@pytest.mark.parametrize(
    ("share", "is_ready", "expected"),
    [
        (1, True, (4, "timeout")),
        (8, True, (4, "timeout")),  # threads
        (1 / 4, True, (16, "timeout")),  # other load
        (0, False, (4, "timeout")),  # asleep
        (1 / 16, True, (39, "starved")),
        (0, True, (39, "starved")),
    ],
)
def test_waiting_for_the_processor_is_not_counted(monkeypatch, share, is_ready, expected):
    assert ticks_until_the_end(monkeypatch, share, is_ready=is_ready) == expected


def test_a_starved_fit_is_undecided_and_no_finding():
    session = SimpleNamespace(profile=Profile, fit=lambda _: Outcome(ending="starved"), close=lambda: None)
    starved = SimpleNamespace(name="starved", arguments=(), start=lambda _: session)
    assert so.grade(starved, cases=["five-point"]).counts == {"undecided": 1}
    assert so.hunt(starved).finding is None


QUICK, SLEEPS, SPINS, CHILD_SPINS = range(1, 5)


def slow_to_start(X, y, C):
    if not os.environ.get("HAS_STARTED"):
        os.environ["HAS_STARTED"] = "yes"
        time.sleep(1.2)
    if C == SLEEPS:
        time.sleep(600)
    if C == CHILD_SPINS:
        subprocess.run([sys.executable, "-c", "while True: pass"], check=False)
    while C == SPINS:
        pass
    return [1], 0


def test_a_slow_start_is_allowed_in_each_new_process_and_a_hang_is_not():
    def ending(C):
        problem = so.Problem([[1], [-1]], [1, -1], C)
        return session.fit(Request(problem=problem, declaration=so.Declaration(), queries=problem.X)).ending

    with closing(as_candidate(slow_to_start).start(time_limit=0.5)) as session:
        endings = [ending(C) for C in (QUICK, SLEEPS, QUICK, SPINS, QUICK, CHILD_SPINS)]
    assert endings == ["answered", "timeout"] * 3


def holds_the_gil(X, y, C):
    Path(os.environ["PID_FILE"]).write_text(f"{os.getpid()}\n")
    ctypes.PyDLL(None).sleep(600)


@pytest.mark.skipif(sys.platform == "win32", reason="It needs signals.")
@pytest.mark.parametrize("name", ["SIGHUP", "SIGKILL"])
def test_a_worker_that_is_stuck_in_c_ends_with_the_grader(tmp_path, name):
    os.mkfifo(pipe := tmp_path / "pid")
    code = f"import svm_oracle; svm_oracle.grade({__file__ + ':holds_the_gil'!r}, cases=['five-point'])"
    environment = os.environ | {"PID_FILE": str(pipe), "PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen([sys.executable, "-c", code], env=environment) as grader:
        worker = pipe.read_text()
        grader.send_signal(getattr(signal, name))
    assert has_ended(worker)
