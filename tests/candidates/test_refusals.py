"""What counts as declining a case, as refusing overlapping data, and as a crash."""

import json
import shlex
import subprocess
import sys

import numpy as np
import pytest
from hypothesis.strategies import just
from scipy import sparse
from sklearn import config_context
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import svm_oracle as so
from svm_oracle.candidates.programs.program import Program
from svm_oracle.corpus.load import find_case
from svm_oracle.report.junit import render_junit
from svm_oracle.report.rendering import COLORS, render_badge, render_markdown, render_results

CASES = ["five-point", "bounded-first", "five-point-rbf", "weights-whole"]


def statuses(objection, cases=CASES):
    def fit(X, y, C, sample_weight, kernel, gamma):
        objection(X, kernel, sample_weight)
        return SVC(C=C, kernel=kernel, gamma=gamma, tol=1e-7).fit(X, y, sample_weight)

    results = so.grade(fit, cases=cases, isolate=False)
    return [case.status for case in results.cases], results


def decline(condition):
    if condition:
        raise NotImplementedError("Not this one.")


@pytest.mark.parametrize(
    ("objection", "expected"),
    [
        (lambda X, kernel, weights: decline(kernel == "rbf"), "pass pass unsupported pass"),
        (lambda X, kernel, weights: decline(kernel == "linear"), "unsupported unsupported pass unsupported"),
        (lambda X, kernel, weights: decline(np.ptp(weights)), "pass pass pass unsupported"),
        (lambda X, kernel, weights: decline(len(X) > 5), "pass crash pass unsupported"),
        (lambda X, kernel, weights: kernel == "rbf" and sparse.csr_array(X) + 1, "pass pass crash pass"),
    ],
)
def test_only_a_kernel_or_weights_may_be_declined(objection, expected):
    found, results = statuses(objection)
    assert found == expected.split()
    assert results.passed == ("crash" not in expected)


def test_a_declined_case_has_the_same_status_alone():
    assert statuses(lambda X, *_: decline(len(X) > 5), ["bounded-first"])[0] == ["crash"]


def test_every_view_shows_an_unfair_decline_as_a_failure():
    _, results = statuses(lambda X, *_: decline(len(X) > 5))
    assert COLORS["fail"] in render_badge(results)
    assert 'errors="1"' in render_junit([results])
    for view in (str, render_markdown, render_results):
        assert "1 of 3 cases failed" in view(results)
        assert "It declines a plain case" in view(results)


PICKY = """
import json, sys
print(json.dumps({"protocol": 1, "name": "picky", "version": "1"}), flush=True)
for request in map(json.loads, sys.stdin):
    reply = {"unsupported": "Too many rows."} if len(request["y"]) > 5 else json.loads(sys.argv[1])
    print(json.dumps({"echo": request["echo"], **reply}), flush=True)
"""


def test_a_program_may_not_pick_its_cases_either():
    optimum = so.solve(find_case("five-point").problem)
    answer = json.dumps({"w": optimum.w.tolist(), "b": optimum.b})
    results = so.grade(Program(shlex.join([sys.executable, "-c", PICKY, answer])), cases=CASES[:2])
    assert results.cases[1].status == "crash"


@pytest.mark.parametrize(
    ("error", "status"),
    [
        ("Error: the classes overlap", "pass"),
        ("ReferenceError: alphas is not defined", "crash"),
        ("java.lang.ArrayIndexOutOfBoundsException: Index 0 out of bounds for length 0", "crash"),
        ("object 'alphas' not found", "crash"),
    ],
)
def test_the_slip_of_a_program_is_no_refusal(error, status):
    program = Program(shlex.join([sys.executable, "-c", PICKY, json.dumps({"error": error})]))
    assert so.grade(program, cases=["five-point"], form="hard-margin").counts == {status: 1}


def stated():
    raise ValueError("not separable")


def asserted():
    assert np.zeros(1).any(), "not separable"


REFUSALS = [stated, asserted]
SLIPS = [
    lambda: no_such_name,  # noqa: F821
    lambda: np.no_such_name,
    lambda: np.zeros(2)[5],
    lambda: np.zeros(2) @ np.zeros(3),
    lambda: np.min([]),
    lambda: float(None),
    lambda: {}["x"],
    lambda: 1 / 0,
    lambda: sparse.csr_array(np.eye(2)) + 1,
]


@pytest.mark.parametrize("ending", REFUSALS + SLIPS)
def test_a_slip_is_no_refusal_of_overlapping_data(ending):
    results = so.grade(lambda X, y: ending(), cases=["five-point"], form="hard-margin", isolate=False)
    (case,) = results.cases
    assert (case.graded_on, case.status) == ("refusal", "pass" if ending in REFUSALS else "crash")


def refuses_by_a_typo(X, y):
    model = SVC(kernel="linear", C=1e6, tol=1e-7, max_iter=200_000).fit(X, y)
    return model if (y * model.decision_function(X)).min() > 0.99 else no_such_name  # noqa: F821


def test_the_script_of_a_hunt_tells_a_slip_from_a_refusal_too(tmp_path):
    overlap = so.Problem([[0], [1], [2]], [1, -1, 1])
    finding = so.hunt(refuses_by_a_typo, form="hard-margin", problems=just(overlap), isolate=False).finding
    (script := tmp_path / "replay.py").write_text(finding.script, encoding="utf-8")
    command = [sys.executable, script, f"{__file__}:refuses_by_a_typo"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert "'no_such_name' is not defined" in done.stderr.splitlines()[-1]


def test_a_pipeline_takes_weights_under_metadata_routing():
    with config_context(enable_metadata_routing=True):
        assert so.grade(
            make_pipeline(StandardScaler(), SVC(tol=1e-5)), cases=CASES[-1:], isolate=False
        ).passed
