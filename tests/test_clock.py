import subprocess
import sys
import threading

import pytest

from svm_oracle.problem import clock
from svm_oracle.problem.clock import OutOfTime, tick, watching, worker_threads


@pytest.fixture
def now(monkeypatch):
    time = [0.0]
    monkeypatch.setattr(clock, "monotonic", lambda: time[0])
    return time


@pytest.mark.parametrize(("outer", "inner"), [(2, 9), (9, 2), (2, None), (None, 2)])
def test_the_earlier_deadline_counts(now, outer, inner):
    with watching(outer, None), watching(inner, None):
        now[0] = 1
        tick()
        now[0] = 3
        with pytest.raises(OutOfTime, match="within 2 s"):
            tick()
    tick()


def test_an_inner_limit_ends_with_its_block(now):
    with watching(9, None):
        with watching(2, None):
            now[0] = 3
        tick()


def test_every_listener_hears_a_stage_once():
    outer, inner = [], []
    with watching(None, outer.append):
        with watching(None, None), watching(None, inner.append), watching(None, outer.append):
            tick("inside")
        tick("outside")
    assert (outer, inner) == (["inside", "outside"], ["inside"])


def test_workers_share_the_clock(now):
    stages = []
    with watching(2, stages.append), worker_threads(2) as pool:
        list(pool.map(tick, "ab"))
        now[0] = 3
        with pytest.raises(OutOfTime, match="within 2 s"):
            pool.submit(tick).result()
    assert sorted(stages) == ["a", "b"]


def test_workers_stop_when_their_block_ends_and_the_caller_goes_on():
    started = threading.Event()

    def endless():
        with watching(60, None):
            started.set()
            while True:
                tick()

    with worker_threads(1) as pool:
        work = pool.submit(endless)
        started.wait()
    assert "within 60 s" not in str(work.exception())
    tick()


def test_the_clock_loads_no_numerical_library():
    code = "import sys, svm_oracle.problem.clock; sys.exit(bool({'numpy', 'scipy'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
