import json
from dataclasses import replace

import pytest

from svm_oracle.grading.results import AnswerSummary, CaseResult, Diagnosis, Plot, Results, Verdict
from svm_oracle.grading.stored import from_json, to_document
from svm_oracle.problem.declaration import Declaration
from svm_oracle.problem.errors import InputError

PASS = CaseResult(id="a", status="pass", error=1e-7, level="standard")
FAIL = CaseResult(
    id="b",
    status="fail",
    error=0.1 + 0.2,
    level="standard",
    diagnoses=(Diagnosis(code="infeasible-dual", message="α < 0", evidence=("α₀ = −1",)),),
    reference=AnswerSummary(w=(1.0, 2.0), b=0.0, b_interval=(-1.0, 1.0)),
    plot=Plot(labels=(1, -1), support=(True, False), candidate=(1.0, 2.0), reference=(1.0, -2.0)),
)


def results_of(*cases):
    return Results(
        candidate="mine",
        declaration=Declaration(loss="squared_hinge"),
        objective="",
        level="standard",
        suite="core",
        seed=0,
        time_limit=1.0,
        versions={"python": "3"},
        started="2027-01-01T00:00:00+00:00",
        seconds=1.0,
        cases=cases,
    )


def test_results_survive_the_round_trip():
    results = results_of(PASS, FAIL)
    document = to_document(results)
    assert from_json(json.dumps(document, allow_nan=False), Results) == results
    assert document["passed"] is False
    assert [(case["id"], case["status"]) for case in document["cases"]] == [("a", "pass"), ("b", "fail")]


def test_a_verdict_survives_the_round_trip():
    verdict = Verdict(status="pass", error=0.0, level="strict")
    assert from_json(json.dumps(to_document(verdict)), Verdict) == verdict
    assert verdict.digits == 16


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"version": 1', '"version": 2'),
        ("svm-oracle-results", "svm-oracle-verdict"),
        ('"status": "pass"', '"status": "fine"'),
        ("1e-07", "NaN"),
        ('"squared_hinge"', '"log"'),
        ('"intercept_scaling": 1.0', '"intercept_scaling": -1.0'),
        ("]}", ""),
    ],
)
def test_a_damaged_file_is_refused(old, new):
    text = json.dumps(to_document(results_of(PASS)))
    with pytest.raises(InputError, match="--json"):
        from_json(text.replace(old, new), Results)


@pytest.mark.parametrize("status", ["fail", "crash", "timeout", "undecided"])
def test_one_case_is_enough_not_to_pass(status):
    assert not results_of(PASS, replace(PASS, status=status))


def test_a_run_that_graded_nothing_has_not_passed():
    unsupported = replace(PASS, status="unsupported", error=None)
    assert results_of(PASS, unsupported).passed
    assert not results_of().passed
    assert not results_of(unsupported).passed
    assert not results_of(replace(PASS, error=None, graded_on="refusal")).passed


def test_the_document_marks_silent_failures():
    warned, admitted = replace(FAIL, warnings=("slow",)), replace(FAIL, converged=False)
    document = to_document(results_of(PASS, FAIL, warned, admitted))
    assert [case["silent"] for case in document["cases"]] == [False, True, False, False]
    assert document["silent"] == 1
    assert to_document(Verdict(status="fail", level="strict"))["silent"] is True
