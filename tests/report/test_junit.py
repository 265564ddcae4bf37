from dataclasses import replace
from xml.etree import ElementTree

import pytest

from report.samples import CONTROLS, CRASH, FAILING, MARKUP, PASSING, SKIPPED, WRONG, results_of, saying
from svm_oracle.report.junit import render_junit


def parsed(*runs):
    return ElementTree.fromstring(render_junit(runs).encode())


def counts(element):
    return [int(element.get(name)) for name in ("tests", "failures", "errors", "skipped")]


def test_each_case_is_a_test():
    root = parsed(FAILING, PASSING)
    assert [counts(each) for each in root] == [[5, 1, 1, 1], [3, 0, 0, 1]]
    assert WRONG.replay in root.find(".//testcase[@name='five-point']/failure").text


def test_the_root_has_only_the_attributes_that_jenkins_xunit_allows():
    """Its junit-10.xsd lists name, time, tests, failures and errors."""
    assert parsed(FAILING, PASSING).attrib == {
        "name": "svm-oracle",
        "tests": "8",
        "failures": "1",
        "errors": "1",
    }


@pytest.mark.parametrize("cases", [(), (SKIPPED,), (replace(CRASH, status="undecided"),)])
def test_a_run_that_did_not_pass_is_never_green(cases):
    assert parsed(results_of(*cases)).get("errors") == "1"


def test_names_stay_text():
    test = parsed(saying(MARKUP + CONTROLS)).find(".//testcase")
    assert test.get("name") == test.find("system-out").text == MARKUP + r"\x1b[2J\x00\u202e\ud800"


def test_an_interrupted_run_says_so_even_beside_failures():
    assert "Interrupted" in parsed(results_of(WRONG, complete=False)).find(".//error").get("message")
