"""`svm-oracle grade` for a folder, or several candidates."""

import sys
from collections.abc import Sequence
from pathlib import Path

from svm_oracle.cli.exit_code import ExitCode
from svm_oracle.cli.options.configured import OWN_FILE, PROJECT_FILE, no_config_words
from svm_oracle.cli.options.course import CourseOptions
from svm_oracle.cli.options.problem import ProblemOptions
from svm_oracle.cli.options.selection import SelectionOptions
from svm_oracle.cli.progress import progress_line
from svm_oracle.course.coursework import Coursework, of_kinds, with_answers
from svm_oracle.course.submissions import submissions_of
from svm_oracle.formats.output import check_outputs
from svm_oracle.grading.options import RunOptions
from svm_oracle.grading.replay import command
from svm_oracle.grading_all import run_course, sources_of, write_gradebook
from svm_oracle.problem.declaration import Declaration
from svm_oracle.report.terminal.gradebook import gradebook_lines
from svm_oracle.report.terminal.lines import print_lines


def grade_course(
    names: Sequence[str],
    run_options: RunOptions,
    selection: SelectionOptions,
    options: ProblemOptions,
    course: CourseOptions,
    html: Path | None,
) -> ExitCode:
    outputs, ours = [course.csv, html], [OWN_FILE, PROJECT_FILE]
    is_folder = len(names) == 1 and Path(names[0]).is_dir()
    submissions = submissions_of(names[0] if is_folder else names, [*filter(None, outputs), *ours])
    inputs = [selection.data, options.sample_weight, *sources_of(submissions), *ours]
    is_piped = check_outputs(outputs, inputs=inputs)
    declaration, unconfigured = Declaration(**run_options.declared), no_config_words()
    cases = selection.chooser(options, lambda: declaration)(declaration)
    if course.require or not (selection.case or selection.data):
        cases = of_kinds(cases, course.require)
    coursework = Coursework(
        with_answers(cases, run_options),
        selection.name,
        run_options,
        lambda solver, its, case: command(solver, its, [*selection.words_for(case, options), *unconfigured]),
    )
    with progress_line("starting") as show:
        gradebook = run_course(
            submissions,
            coursework,
            course.scheduler,
            lambda what, done, total: show(f"{done}/{total} {what}"),
        )
    try:
        write_gradebook(gradebook, course.csv, html)
    finally:  # a full disk must not cost the scores too
        print_lines(gradebook_lines(gradebook), stderr=is_piped)
    if gradebook.ungraded:
        print(f"Interrupted: {gradebook.ungraded} more were not graded, and have no row.", file=sys.stderr)
        return ExitCode.INTERRUPTED
    return ExitCode.PASSED if gradebook.passed else ExitCode.FAILED
