import io
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from rich.console import Console

from report.samples import CONTROLS, CRASH, DIAGNOSIS, MARKUP, RIGHT, WRONG, results_of
from svm_oracle.grading.baseline.changes import Change, Comparison
from svm_oracle.report.comparison import render_comparison
from svm_oracle.report.junit import render_junit
from svm_oracle.report.rendering import COLORS, render_badge, render_markdown, render_results
from svm_oracle.report.terminal.lines import print_lines
from svm_oracle.report.terminal.results import comparison_lines, results_text, verdict_text

BROKEN = Change(id=CRASH.id, kind="new failure", before="pass, 5.0 digits", after="crash")
COARSER = Change(id=RIGHT.id, kind="lost digits", before="pass, 12.0 digits", after="pass, 7.0 digits")
GONE = Change(id="mine", kind="no longer graded", before="pass, 5.0 digits", after="")
FIXED = Change(id=RIGHT.id, kind="fixed", before="crash", after="pass, 7.0 digits")


def gated(*changes, updated=False, file="base.json"):
    """Two of its three cases fail."""
    comparison = Comparison(file=file, compared=3, changes=changes, updated=updated)
    return results_of(RIGHT, WRONG, CRASH, baseline=comparison)


@pytest.mark.parametrize("view", [results_text, render_markdown, render_results])
@pytest.mark.parametrize(
    ("results", "parts"),
    [
        (gated(), ["No regression against base.json. 2 of 3 cases failed"]),
        (gated(FIXED), ["fixed", "--update-baseline locks in"]),
        (gated(BROKEN), ["1 regression against", "pass, 5.0 digits", "Start with the case two-points"]),
        (gated(COARSER, GONE), ["2 regressions", "no longer graded", "Start with the case right"]),
        (gated(BROKEN, updated=True), ["Wrote base.json.", "Commit base.json."]),
    ],
)
def test_every_view_says_what_changed_and_what_to_do(view, results, parts):
    text = view(results)
    assert [part for part in parts if part not in text] == []


@pytest.mark.parametrize(
    ("results", "red", "known"),
    [
        (gated(), [], 2),
        (gated(BROKEN, updated=True), [], 2),
        (gated(BROKEN), [CRASH.id], 1),
        (gated(COARSER, GONE), [RIGHT.id, GONE.id], 2),
    ],
)
def test_junit_is_red_for_regressions_alone(results, red, known):
    root = ElementTree.fromstring(render_junit([results]).encode())
    assert [test.get("name") for test in root.iterfind(".//testcase[failure]")] == red
    assert (root.get("errors"), root[0].get("skipped")) == ("0", str(known))


def test_the_cause_of_a_known_failure_is_not_given_for_a_regression():
    def text(*changes):
        cases = (replace(WRONG, diagnoses=(DIAGNOSIS,)), CRASH)
        return results_text(replace(gated(*changes), cases=cases, diagnoses=(DIAGNOSIS,)))

    assert DIAGNOSIS.message not in text(BROKEN)
    assert DIAGNOSIS.message in text(replace(BROKEN, id=WRONG.id))
    assert "Known causes" in text()


def test_a_baseline_makes_neither_the_badge_nor_a_comparison_green():
    assert COLORS["undecided"] in render_badge(gated())
    assert "regressed" in render_badge(gated(COARSER))
    assert "0 of 1 run passed" in render_comparison([gated()])


def test_a_comparison_prints_every_change():
    screen = io.StringIO()
    many = [replace(COARSER, id=f"case-{i}") for i in range(40)]
    print_lines(comparison_lines(gated(*many).baseline), Console(file=screen, force_terminal=False))
    assert screen.getvalue().startswith("FAILED 40 regressions against base.json.")
    assert screen.getvalue().count("pass, 12.0 digits → pass, 7.0 digits") == 40


def test_the_page_links_a_change_to_its_evidence_and_keeps_names_as_text(page):
    results = gated(BROKEN, replace(GONE, id=MARKUP), file=MARKUP + CONTROLS)
    page.open(render_results(results), width=360)
    assert page.texts("#change-table tbody th") == [CRASH.id, MARKUP]
    assert page.one("#change-table a").get_attribute("hash") == "#" + page.one("details[open]").get_attribute(
        "id"
    )
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.complaints() == []
    assert results_text(results).replace("\n", "").isprintable()


def test_repeats_are_shown():
    assert "2 passed, and the best had 3.5 digits" in verdict_text(
        replace(WRONG, passed_repeats=2, best_digits=3.5)
    )
    assert "5; each case shows its worst" in render_results(results_of(WRONG, repeats=5))
