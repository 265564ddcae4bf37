import os
import time
from functools import partial
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

import svm_oracle as so
from svm_oracle.isolation import isolated
from svm_oracle.problem.clock import tick, watching


def children():
    return set(psutil.Process().children())


def test_a_crosscheck_finds_the_same_in_its_own_process(monkeypatch):
    problem, here, there = so.Problem([[0], [1], [3], [2]], [0, 1, 0, 1], kernel="rbf"), [], []
    expected = so.crosscheck(problem, progress=here.append)
    monkeypatch.setattr("svm_oracle.formulations.crosscheck._MOST_BYTES_IN_PROCESS", 0)
    found = so.crosscheck(problem, progress=there.append)
    assert found.to_json() == expected.to_json()
    assert so.verify(found.reference).status == "optimal"
    assert "of memory" in there[0]
    assert there[1:] == here


def test_a_time_limit_ends_work_that_never_looks_at_the_clock():
    before = children()
    with pytest.raises(so.Undecided, match=r"within 0\.3 s"), watching(0.3, None):
        isolated(partial(time.sleep, 600))
    assert children() <= before


def test_an_interrupt_leaves_no_process():
    def interrupt(_):
        raise KeyboardInterrupt

    before = children()
    with pytest.raises(KeyboardInterrupt), watching(None, interrupt):
        isolated(partial(tick, "started"))
    assert children() <= before


def test_errors_come_back_and_a_death_is_undecided():
    with pytest.raises(ValueError, match="invalid literal"):
        isolated(partial(int, "x"))
    with pytest.raises(so.Undecided, match="code 9"):
        isolated(partial(os._exit, 9))


def test_what_cannot_fit_in_memory_is_refused_before_any_work(monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=2**29))
    problem, stages = so.Problem(np.arange(2000)[:, None], np.arange(2000) % 2, kernel="rbf"), []
    with pytest.raises(so.InputError, match=r"GiB of memory, and 0\.5 GiB is available"):
        so.crosscheck(problem, progress=stages.append)
    assert not stages
