"""LIBSVM's and LIBLINEAR's command lines: the real programs, and imitations that go wrong."""

import json
import shlex
import shutil
import sys
from contextlib import closing

import numpy as np
import pytest

import svm_oracle as so
from processes import has_ended
from svm_oracle.candidates.interface import Request
from svm_oracle.candidates.programs.flags import liblinear_problem
from svm_oracle.cli import run
from svm_oracle.corpus.case import Case

needs_libsvm = pytest.mark.skipif(not shutil.which("svm-train"), reason="needs libsvm-tools")
needs_liblinear = pytest.mark.skipif(not shutil.which("liblinear-train"), reason="needs liblinear-tools")

RANDOM = np.random.default_rng(1)
X = RANDOM.standard_normal((20, 3)) + 1
TARGETS = X @ [1, -2, 0.5] + RANDOM.standard_normal(20)
MODEL = "solver_type L2R_L2LOSS_SVC\nnr_class 2\nlabel {}\nnr_feature 1\nbias -1\nw\n{}\n"

RBF_MODEL = (
    "svm_type c_svc\nkernel_type rbf\ngamma 1\nnr_class 2\ntotal_sv 2\nrho 0\nlabel 1 -1\nnr_sv 1 1\n"
    "SV\n1 1:1\n-1 1:-1\n"
)


def fit(program, problem, time_limit=10):
    with closing(program.start(time_limit)) as session:
        return session.fit(Request(problem=problem, declaration=so.Declaration(), queries=problem.X))


def imitation(code):
    return so.LiblinearProgram(shlex.join([sys.executable, "-S", "-c", f"import os, sys, time\n{code}"]))


def saving(text):
    return f"open(sys.argv[-1], 'w').write({text!r})"


@needs_libsvm
def test_libsvm_passes_the_core_suite(capsys):
    assert run(["grade", "--libsvm-cli", "svm-train", "--json", "-"]) == 0
    passed = [case for case in json.loads(capsys.readouterr().out)["cases"] if case["status"] == "pass"]
    for kind in ("linear kernel", "rbf kernel", "poly kernel", "precomputed kernel", "weighted"):
        assert any(kind in case["problem"] for case in passed)


@needs_libsvm
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("task", ["nu-svc", "one-class", "epsilon-svr", "nu-svr"])
def test_libsvm_is_given_every_task(task, kernel):
    y = TARGETS if task.endswith("svr") else TARGETS > 0
    problem = so.Problem(X, y, C=2, task=task, nu=0.4, epsilon=0.3, kernel=kernel, gamma=0.6)
    answer = fit(so.LibsvmProgram("svm-train -e 1e-7"), problem).answer
    scores = X @ answer.w + answer.b if answer.scores is None else answer.scores
    assert scores == pytest.approx(so.solve(problem).decision_function(X), abs=1e-4)


@needs_libsvm
def test_printed_digits_are_not_held_against_the_solver():
    """Exact in float32, so LIBSVM finds the optimum; but a support vector needs 11 digits, and gets 8."""
    problem = so.Problem([[1025 / 1024], [-1025 / 1024]], [1, -1], C=10)
    cases = [Case("long-digits", "core", (), "", problem)]
    assert so.grade(so.LibsvmProgram("svm-train"), cases=cases, level="precise").passed


@needs_libsvm
def test_a_real_fault_and_a_bad_option_are_reported():
    assert so.grade(so.LibsvmProgram("svm-train"), cases=["two-points-at-1e4"]).cases[0].status == "fail"
    (case,) = so.grade(so.LibsvmProgram("svm-train -z 1"), cases=["five-point"]).cases
    assert (case.status, case.message) == ("crash", "Its process exited with code 1. Unknown option: -z")


@needs_liblinear
@pytest.mark.parametrize("options", ["", "-s 2 -B 1", "-s 3", "-s 3 -B 0.5"])
def test_liblinear_is_graded_on_what_its_options_choose(options):
    program = so.LiblinearProgram(f"liblinear-train {options} -e 1e-7")
    y = TARGETS > 0
    problems = [so.Problem(X, y, 0.1), so.Problem(X, ~y, 0.1, class_weight={False: 0.5, True: 2})]
    cases = [Case(f"case-{k}", "core", (), "", problem) for k, problem in enumerate(problems)]
    assert so.grade(program, cases=cases).counts == {"pass": 2}
    assert not so.grade(program, cases=cases, intercept="free").passed


@needs_liblinear
def test_liblinears_warning_is_kept():
    outcome = fit(so.LiblinearProgram("liblinear-train -s 3"), so.Problem(X + 100, TARGETS > 0, C=100))
    assert outcome.answer.converged is False
    assert "max number of iterations" in outcome.warnings[0]


def test_liblinears_options_are_read_as_it_reads_them():
    free = so.Declaration(loss="squared_hinge")
    assert liblinear_problem(["-s", "3", "-s", "2", "-B", "1", "-R"]) == free
    assert liblinear_problem(["-s", "13", "-B", "0"]) == so.Declaration(task="epsilon-svr", intercept="none")
    assert liblinear_problem(["-s", "21"]) == so.Declaration(task="one-class")
    for options in (["-s", "0"], ["-B", "1", "-s", "21"], ["-B", "yes"]):
        with pytest.raises(so.InputError, match=options[0]):
            liblinear_problem(options)


@pytest.mark.parametrize(
    ("code", "ending", "words"),
    [
        ("pass", "broken", "saved no model"),
        (saving("nonsense"), "malformed", "no model that is read"),
        (saving(MODEL.format("1 -1", "nan")), "malformed", "finite numbers"),
        (saving(RBF_MODEL), "malformed", "its kernel is rbf"),
        (saving(MODEL.format("1 2", "1")), "malformed", "labels are not the data's"),
        (saving(MODEL.format("1 -1", "1")) + "; sys.exit('ERROR: late')", "raised", "code 1. ERROR: late"),
        ("while True: print('.' * 999)", "timeout", "no answer in 1 s"),
        ("os.close(1); time.sleep(60)", "timeout", "no answer in 1 s"),
    ],
)
def test_a_program_that_goes_wrong_gets_a_clear_status(code, ending, words):
    outcome = fit(
        imitation(code), so.Problem([[1], [-1]], [1, -1]), time_limit=1 if ending == "timeout" else 10
    )
    assert (outcome.ending, words in outcome.message) == (ending, True), outcome.message
    assert len(outcome.output) <= 4000


def test_the_first_label_is_the_positive_one_and_children_are_ended():
    child = (
        "from subprocess import *; print(Popen([sys.executable, '-c', 'import time; time.sleep(99)']).pid)"
    )
    outcome = fit(
        imitation(f"{child}; {saving(MODEL.format('-1 1', '-3'))}"), so.Problem([[1], [-1]], [1, -1])
    )
    assert outcome.answer.w == [3]
    assert has_ended(outcome.output)
