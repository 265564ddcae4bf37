"""The catalogue is held to the docs and to grading, and the resolver to the catalogue."""

import ast
from dataclasses import fields
from pathlib import Path

import pytest

import svm_oracle as so
from svm_oracle.diagnosis import catalogue
from svm_oracle.diagnosis.alterations.search import ALTERATIONS
from svm_oracle.diagnosis.facts import Cause, Facts, cause
from svm_oracle.diagnosis.resolver import investigated
from svm_oracle.grading.invariances.twins import INVARIANCES
from svm_oracle.grading.measure.voting import CLASS_ORDER
from svm_oracle.problem.declaration import Declaration

SOURCE = Path(so.__file__).parent


def nodes(folder):
    return [
        node for path in (SOURCE / folder).rglob("*.py") for node in ast.walk(ast.parse(path.read_bytes()))
    ]


def test_the_docs_show_the_catalogue():
    page = (Path(__file__).parents[2] / "docs/diagnosis.md").read_text(encoding="utf-8")
    assert f"\n\n{catalogue.table()}\n\n" in page, "Paste in `python -m svm_oracle.diagnosis.catalogue`."


def test_every_code_that_grading_reports_is_listed():
    written = {
        node.value.value
        for node in nodes("grading")
        if isinstance(node, ast.keyword) and node.arg == "code" and isinstance(node.value, ast.Constant)
    }
    assert "infeasible-dual" in written
    assert {*written, CLASS_ORDER, *(each.code for each in INVARIANCES)} <= {*catalogue.FAULTS}


def test_each_code_is_spelled_once():
    spelled = [node.value for node in nodes("diagnosis") if isinstance(node, ast.Constant)]
    assert {code: spelled.count(code) for code in catalogue.FAULTS} == dict.fromkeys(catalogue.FAULTS, 1)


def test_a_fault_is_declared_by_fields_that_exist():
    named = {name for fault in catalogue.FAULTS.values() for name in fault.declared_by}
    assert named <= {field.name for field in fields(Declaration)}


def test_every_alteration_has_a_remedy():
    assert [each.words for each in ALTERATIONS if not (each.remedy or each.fault.remedy)] == []


def finds(fault, case):
    return lambda facts: [cause(fault, "", (), [case])] if case in facts.open else []


def facts_of(*causes):
    cases = ("first", "second")
    return Facts(cases, cases, cases, tolerance=0.01, examiner=None, causes=causes)


def test_a_detector_sees_only_the_cases_that_are_left():
    facts = investigated(facts_of(), [finds(catalogue.FLIPPED, "first"), finds(catalogue.UNKNOWN, "first")])
    assert (facts.faults, facts.open) == ({catalogue.FLIPPED}, ("second",))


@pytest.mark.parametrize("order", [1, -1])
def test_a_superseded_fault_is_dropped_whichever_is_found_first(order):
    detectors = [finds(catalogue.C_RESCALED, "first"), finds(catalogue.C_IGNORED, "second")]
    facts = investigated(facts_of(), detectors[::order])
    assert (facts.faults, facts.open) == ({catalogue.C_IGNORED}, ())


def test_what_grading_observed_is_never_superseded():
    observed = Cause(cause(catalogue.ORDER_DEPENDENT, "", (), []).diagnosis, (), is_observed=True)
    facts = investigated(facts_of(observed), [finds(catalogue.STATEFUL, "first")])
    assert facts.faults == {catalogue.ORDER_DEPENDENT, catalogue.STATEFUL}
