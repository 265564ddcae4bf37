from pathlib import Path

import pytest

import svm_oracle as so
from svm_oracle.pytest_plugin import case_tests

# `fit` gives the optimum of five-point, crashes on five-point-c10, and takes no kernel.
SUITE = """
import svm_oracle as so
from svm_oracle.pytest_plugin import case_tests

def fit(X, y, C):
    with open("fits", "a") as log:
        print(C, file=log)
    assert C == 1
    return [-0.5, 1], {b}

def half_C(X, y, C):
    optimum = so.solve(so.Problem(X, y, C / 2))
    return optimum.w, optimum.b

CASES = ["five-point", "five-point-c10", "five-point-rbf"]
test_fit = case_tests({arguments})
"""


@pytest.fixture
def outcome(pytester, monkeypatch):
    """In another process, since NumPy cannot be imported again after an inline run has unloaded it."""
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")

    def run(*options, arguments="fit, cases=CASES, isolate=False", b=-0.5):
        pytester.makepyfile(test_svm=SUITE.format(arguments=arguments, b=b))
        return pytester.runpytest_subprocess("-p", "svm-oracle", "--strict-markers", "-v", "-rx", *options)

    return run


def test_each_case_is_a_test_and_xdist_grades_once(outcome):
    result = outcome()
    result.assert_outcomes(passed=2, failed=1, skipped=1)
    result.stdout.fnmatch_lines(["*::test_fit[[]five-point] PASSED*", "*Replay it*"])
    alone = Path("fits").read_text()
    outcome("-p", "xdist", "-n", "2").assert_outcomes(passed=2, failed=1, skipped=1)
    assert Path("fits").read_text() == 2 * alone


def test_k_grades_only_what_it_selects_and_a_failure_can_be_expected(outcome):
    result = outcome("-k", "c10", arguments="fit, isolate=False, xfail={'*-c10': 'C is fixed'}")
    assert (result.ret, result.parseoutcomes()["xfailed"]) == (0, 1)
    result.stdout.fnmatch_lines(["XFAIL*five-point-c10*C is fixed"])
    assert Path("fits").read_text().split()[0] == "10.0"  # earlier cases of the suite have other values of C


def test_a_failure_shows_the_diagnosis_of_the_whole_run(outcome):
    result = outcome("-x", arguments="half_C, cases=['five-point', 'overlap-n12-c1'], isolate=False")
    result.stdout.fnmatch_lines(["*c-rescaled*0.5*", "*2 of 2*"])


def test_a_baseline_expects_known_failures_and_fails_on_lost_digits(outcome):
    def fit(X, y, C):
        assert C == 1
        return [-0.5, 1], -0.5

    cases = ["five-point", "five-point-c10", "five-point-rbf", "two-points"]
    so.grade(fit, cases=cases, baseline="b.json", update_baseline=True, isolate=False)
    result = outcome(arguments="fit, cases=CASES, baseline='b.json', isolate=False", b=-0.5001)
    result.assert_outcomes(failed=2, xfailed=1, skipped=1)
    result.stdout.fnmatch_lines(["*lost digits against b.json*", "*two-points*no longer graded*"])


def test_neither_skips_nor_expected_failures_hide_that_nothing_was_graded(outcome):
    others = "\ntest_absent = case_tests('absent.py:fit', cases=CASES[:1], xfail={'*': ''}, isolate=False"
    outcome(arguments=f"fit, cases=CASES[2:], isolate=False){others}").assert_outcomes(skipped=1, failed=3)


def test_an_expected_failure_must_name_a_case():
    with pytest.raises(so.InputError, match="matches none"):
        case_tests("sklearn-svc", cases=["five-point"], xfail={"five-pint": "a typo"})


def test_unrelated_tests_load_nothing_more(pytester, outcome):
    pytester.makepyfile(
        """
        import sys

        def test_modules():
            ours = {name for name in sys.modules if name.startswith(("svm_oracle", "numpy"))}
            assert ours == {"svm_oracle", "svm_oracle.display", "svm_oracle.pytest_plugin"}
        """
    )
    pytester.runpytest_subprocess("-p", "svm-oracle").assert_outcomes(passed=1)


def test_the_tests_may_stand_in_a_class(outcome):
    in_a_class = "fit, cases=CASES[:2], isolate=False"
    result = outcome(
        "-k", "TestSolver", arguments=f"fit)\nclass TestSolver:\n    test_it = case_tests({in_a_class}"
    )
    result.assert_outcomes(passed=2, failed=1)
