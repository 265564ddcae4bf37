import io
from dataclasses import replace

import pytest
from rich.console import Console

from report.samples import CONTROLS, CRASH, EXACT, FAILING, MARKUP, RIGHT, SKIPPED, WRONG, results_of, saying
from svm_oracle.grading.results import AnswerSummary, WorstPoint
from svm_oracle.report.terminal.lines import print_lines
from svm_oracle.report.terminal.results import results_lines, results_text, verdict_text


def test_a_failure_gives_the_value_found_the_value_required_and_the_replay():
    text = verdict_text(WRONG)
    assert text.startswith("FAILED five-point: error 1.7, where level standard allows 0.01")
    assert "X[3] = (3, 1), f = 0.68 but the optimum has f = -1." in text
    assert "(0.67, 0.67)  (-0.5, 1)" in text
    assert text.endswith(WRONG.replay)


def test_close_numbers_get_the_digits_that_tell_them_apart():
    worst = WorstPoint(row=None, x=(), found=1.0000002, required=1.0)
    text = verdict_text(replace(WRONG, error=0.010004, worst=worst))
    assert "error 0.010004," in text
    assert "f = 1.0000002 but" in text


def test_an_interval_of_optimal_intercepts_is_shown():
    assert "any in [-1, 1]" in verdict_text(
        replace(WRONG, reference=AnswerSummary(b=0.0, b_interval=(-1.0, 1.0)))
    )
    enclosed = AnswerSummary(b=0.0, b_interval=(-5e-324, 5e-324))
    assert "any in" not in verdict_text(replace(WRONG, reference=enclosed))


def test_a_run_gives_the_outcome_the_cause_and_the_remedy():
    text = results_text(FAILING)
    assert text.startswith("FAILED mine.py:fit: 2 of 4 cases failed at level standard")
    for part in (
        "c-rescaled: It is optimal for C/n.",
        "Pass C·n.",
        WRONG.replay,
        "1 wrong answer came with no",
    ):
        assert part in text


def test_many_failures_stay_one_screen_and_begin_with_the_worst():
    wrong = [replace(WRONG, id=f"wrong-{i}", error=float(i)) for i in range(1, 100)]
    text = results_text(results_of(*wrong, *[CRASH] * 50))
    assert len(text.splitlines()) <= 24
    assert "\nCases\n  wrong-99 " in text
    assert "two-points and 49 more (crash): ZeroDivisionError" in text


@pytest.mark.parametrize(
    ("cases", "start"),
    [
        ((RIGHT, SKIPPED), "PASSED mine.py:fit: 1 of 1 case passed"),
        ((SKIPPED,), "FAILED mine.py:fit: No answer was graded"),
        ((), "FAILED mine.py:fit: No answer was graded"),
        (
            (RIGHT, replace(CRASH, status="undecided")),
            "UNDECIDED mine.py:fit: The oracle could not decide 1 of 2",
        ),
    ],
)
def test_the_first_line_is_the_outcome(cases, start):
    assert results_text(results_of(*cases)).startswith(start)


@pytest.mark.parametrize(
    ("case", "silent"),
    [
        (WRONG, True),
        (replace(WRONG, warnings=("slow",)), False),
        (replace(WRONG, converged=False), False),
        (CRASH, False),
    ],
)
def test_only_a_wrong_answer_without_a_warning_is_silent(case, silent):
    assert ("with no warning" in results_text(results_of(case))) == silent


def test_a_stricter_level_is_offered_only_where_every_error_is_within_it():
    assert "--level precise" in results_text(results_of(EXACT))
    assert "--level strict" in results_text(results_of(EXACT, RIGHT))
    assert "--level" not in results_text(results_of(EXACT, replace(RIGHT, error=1e-3)))


def test_names_stay_text_and_commands_stay_whole():
    screen = io.StringIO()
    print_lines(
        results_lines(saying(MARKUP + CONTROLS)), Console(file=screen, width=30, force_terminal=False)
    )
    assert f"\n    {MARKUP}\\x1b[2J" in screen.getvalue()
    assert screen.getvalue().replace("\n", "").isprintable()


def test_an_interrupted_run_claims_no_pass():
    assert results_text(results_of(RIGHT, complete=False)).startswith(
        "INTERRUPTED mine.py:fit: Interrupted after"
    )


def test_a_failure_with_the_right_f_does_not_blame_f():
    text = verdict_text(replace(WRONG, error=1e-9, message="α is negative."))
    assert "is within level standard, but another check failed\n  α is negative." in text
    assert "but the optimum has" not in text
