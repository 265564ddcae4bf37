"""Results as JUnit XML, one test a case. The file holds a failure or an error unless the run passed."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from svm_oracle.grading.baseline.changes import Change
from svm_oracle.grading.results import CaseResult, Results, Status
from svm_oracle.report.terminal.results import results_text, verdict_text
from svm_oracle.report.wording import changes, evidence, summary
from svm_oracle.report.wording.text import one_line, visible

TAGS: dict[Status, str] = {
    "fail": "failure",
    "crash": "error",
    "timeout": "error",
    "undecided": "error",
    "unsupported": "skipped",
}
COUNTED = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def render_junit(runs: Sequence[Results]) -> str:
    root = Element("testsuites", name="svm-oracle")
    root.extend([_suite(results) for results in runs])
    for element in (root, *root):
        element.attrib.update({name: str(len(element.findall(f".//{tag}"))) for name, tag in COUNTED.items()})
    del root.attrib["skipped"]  # the schema of Jenkins' xUnit plugin allows it on a suite only
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'


def _suite(results: Results) -> Element:
    name = one_line(summary.label(results))
    suite = Element(
        "testsuite", name=name, time=f"{results.seconds:.3f}", timestamp=one_line(results.started)
    )
    properties = SubElement(suite, "properties")
    settings = {"suite": results.suite, "level": results.level, "seed": str(results.seed)}
    for key, value in {**results.versions, **settings}.items():
        SubElement(properties, "property", name=one_line(key), value=one_line(value))
    suite.extend([_test(case, name, results) for case in results.cases])
    present = {case.id for case in results.cases}
    for change in changes.blamed(results).values():
        if change.id not in present:
            test = SubElement(suite, "testcase", classname=name, name=one_line(change.id), time="0")
            SubElement(test, "failure", message=_described(change))
    is_red = bool(suite.findall("*/failure") + suite.findall("*/error"))
    if not (results.passed or (is_red and results.complete)):
        test = SubElement(suite, "testcase", classname=name, name="the whole run", time="0")
        SubElement(test, "error", message=one_line(summary.headline(results))).text = results_text(results)
    SubElement(suite, "system-out").text = results_text(results)
    return suite


def _test(case: CaseResult, candidate: str, results: Results) -> Element:
    test = Element("testcase", classname=candidate, name=one_line(case.id), time=f"{case.seconds:.3f}")
    message = one_line(case.message or evidence.error_against_level(case) or case.status)
    tag = TAGS.get(case.status)
    if change := changes.blamed(results).get(case.id):
        tag, message = "failure", _described(change)
    elif results.baseline and tag in {"failure", "error"}:
        tag, message = "skipped", f"known failure: {message}"
    if tag:
        SubElement(test, tag, message=message, type=case.status).text = verdict_text(case)
    if case.output:
        SubElement(test, "system-out").text = visible(case.output)
    return test


def _described(change: Change) -> str:
    return one_line(f"{change.kind}: {changes.transition(change)}")
