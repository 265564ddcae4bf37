import pytest

from report.samples import FAILING, PASSING, WRONG, X, Y, results_of
from svm_oracle import InputError, Problem
from svm_oracle.report.comparison import Finding, render_comparison


def test_each_run_has_its_counts_and_its_digits_by_kind(page):
    page.open(render_comparison([FAILING, PASSING]))
    # Digits: 7, 16, and none for the wrong answer and the crash.
    assert page.texts("#run-table tbody tr:first-child td") == [
        "fail",
        "2/4",
        "1",
        "3.5",
        "10.0 s",
        "c-rescaled",
    ]
    kinds = page.texts(".heat thead span")
    failing, passing = (
        dict(zip(kinds, page.texts(f".heat tr:nth-child({i}) td"), strict=True)) for i in (1, 2)
    )
    assert failing == {"linear": "3.5 1 fail", "rbf": "16.0", "small": "0.0 1 fail", "other": "0.0 1 fail"}
    assert passing == {"linear": "7.0", "rbf": "16.0", "small": "", "other": ""}


def test_a_finding_lists_its_input_in_full():
    finding = Finding("It averages the loss", WRONG, Problem([*X[:4], (10000.000001, 3)], Y))
    html = render_comparison([FAILING], findings={FAILING.candidate: [finding]})
    assert "It averages the loss" in html
    assert "10000.000001, 3.0" in html
    assert "Smallest failing case: five-point" in render_comparison([FAILING])


def test_runs_of_one_name_or_of_different_levels_are_told_apart():
    html = render_comparison([FAILING, results_of(WRONG, level="strict")])
    assert "mine.py:fit (run 2)" in html
    assert "differ in suite or level" in html


def test_findings_for_no_run_are_refused():
    with pytest.raises(InputError, match="'other'"):
        render_comparison([FAILING], findings={"other": []})
