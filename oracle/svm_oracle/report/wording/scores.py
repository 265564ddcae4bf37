"""What every view says about a gradebook."""

from statistics import median

from svm_oracle.course.gradebook import POINTS_FOR_BOUNDARIES, POINTS_FOR_F, Gradebook, GradebookRow
from svm_oracle.diagnosis.catalogue import UNKNOWN
from svm_oracle.grading.levels import TOLERANCES
from svm_oracle.report.wording import summary
from svm_oracle.report.wording.evidence import STATUS_WORDS, ShownStatus
from svm_oracle.report.wording.groups import by_message
from svm_oracle.report.wording.text import counted, number, one_line

RULE = (
    f"{POINTS_FOR_BOUNDARIES} points are shared among the required cases, for the right boundary on each. "
    f"{POINTS_FOR_F} more are for the right decision function f on all of them. "
    "Each output is judged alone, and the best counts. A case with no answer earns nothing."
)


def headline(gradebook: Gradebook) -> str:
    passed, cases = (
        sum(row.passed for row in gradebook.rows),
        counted(len(gradebook.required), "required case"),
    )
    level = f"at level {gradebook.level} (error at most {number(TOLERANCES[gradebook.level])})"
    return f"{passed:,} of {counted(len(gradebook.rows), 'submission')} passed the {cases} {level}."


def points(score: float) -> str:
    return f"{score:.1f}"


def median_score(gradebook: Gradebook) -> float:
    return median(row.score for row in gradebook.rows)


def outcome(row: GradebookRow) -> ShownStatus:
    if row.results is None:
        return "unsupported"
    status = summary.outcome(row.results)
    if status == "pass" and not row.passed:  # it declined cases, or kept f to itself
        return "undecided" if row.right_boundaries == row.required else "fail"
    return status


def result(row: GradebookRow) -> str:
    if row.results is None:
        return "not loaded"
    return "labels only" if outcome(row) == "undecided" and row.results.passed else STATUS_WORDS[outcome(row)]


def codes(row: GradebookRow) -> list[str]:
    """Of the causes that were found."""
    diagnoses = () if row.results is None else row.results.diagnoses
    return list(dict.fromkeys(each.code for each in diagnoses if each.code != UNKNOWN.code))


def every_result(gradebook: Gradebook) -> list[str]:
    return sorted(set(map(result, gradebook.rows)))


def every_code(gradebook: Gradebook) -> list[str]:
    return sorted({code for row in gradebook.rows for code in codes(row)})


def remarks(row: GradebookRow) -> list[str]:
    doubt = f"{counted(row.undecided, 'case')} could not be decided, so the score may be too low."
    return [doubt] * bool(row.undecided) + list(row.remarks)


def detail(row: GradebookRow) -> str:
    """The causes of wrong answers, the commonest reason for giving none, and the remarks."""
    if row.results is None:
        return one_line(row.remarks[0])
    causes = [each.message for each in row.results.diagnoses]
    unanswered = by_message(case for case in row.results.cases if case.error is None and not case.passed)
    reasons = [
        f"On {counted(len(group.cases), 'case')}: {group.name.rstrip('.')}." for group in unanswered[:1]
    ]
    return one_line(" ".join([*causes, *reasons, *remarks(row)]), 1000)
