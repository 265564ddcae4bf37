"""`svm-oracle grade`."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from cyclopts import App

from svm_oracle.candidates.pool import Pool
from svm_oracle.candidates.python.candidate import informed
from svm_oracle.cli.exit_code import ExitCode
from svm_oracle.cli.options.configured import OWN_FILE, PROJECT_FILE, apply_config, no_config_words
from svm_oracle.cli.options.course import NO_COURSE, CourseOptions
from svm_oracle.cli.options.declared import AS_IT_DECLARES, DeclarationOptions
from svm_oracle.cli.options.problem import NO_OPTIONS, ProblemOptions
from svm_oracle.cli.options.program import NO_PROGRAM, ProgramOptions, files_of
from svm_oracle.cli.options.selection import THE_CORE_SUITE, SelectionOptions
from svm_oracle.cli.options.types import CandidateName, Flag, Integer, LevelOption, NoConfig, Settings
from svm_oracle.cli.options.views import NO_VIEWS, File, ViewOptions, write_views
from svm_oracle.cli.progress import progress_line
from svm_oracle.corpus.case import Case
from svm_oracle.formats.output import check_outputs, write_json
from svm_oracle.formats.spelling import option_for
from svm_oracle.grading.options import RunOptions
from svm_oracle.grading.replay import command
from svm_oracle.grading.settings import parsed
from svm_oracle.problem.errors import InputError

SECONDS_FOR_DATA = 300.0
EXIT_CODES = {"pass": ExitCode.PASSED, "undecided": ExitCode.UNDECIDED, "interrupted": ExitCode.INTERRUPTED}

app = App(name="grade", config=apply_config)


@app.default
def grade(
    candidate: CandidateName = None,
    *others: str,
    settings: Settings = (),
    level: LevelOption = RunOptions.level,
    json: File = None,
    time_limit: float | None = None,
    jobs: Integer = RunOptions.jobs,
    seed: Integer = RunOptions.seed,
    repeats: Integer = RunOptions.repeats,
    baseline: Path | None = None,
    update_baseline: Flag = False,
    no_baseline: Flag = False,
    no_config: NoConfig = False,
    program: ProgramOptions = NO_PROGRAM,
    selection: SelectionOptions = THE_CORE_SUITE,
    declaration: DeclarationOptions = AS_IT_DECLARES,
    options: ProblemOptions = NO_OPTIONS,
    views: ViewOptions = NO_VIEWS,
    course: CourseOptions = NO_COURSE,
) -> ExitCode:
    """Grade an implementation against proved solutions, or score a folder of them.

    Parameters
    ----------
    others
        More candidates. Each gets a row of scores.
    json
        Write the results; - is standard output.
    time_limit
        Seconds for each fit. Default: 10, or 300 with --data.
    jobs
        How many fits to run at once, or how many submissions.
    seed
        For the probes, and the candidate's global random generators.
    repeats
        Fit each case under this many seeds, and grade the worst: for stochastic solvers.
    baseline
        Fail only on a regression against this file.
    update_baseline
        Write this run to the baseline file.
    no_baseline
        Grade without the configured baseline.
    """
    declared = declaration.declared(options)
    if time_limit is None:
        time_limit = RunOptions.time_limit if selection.data is None else SECONDS_FOR_DATA
    run_options = RunOptions(
        level=level,
        seed=seed,
        time_limit=time_limit,
        jobs=jobs,
        repeats=repeats,
        declared=declared,
        settings=parsed(settings),
    )
    solver = informed(program.candidate(candidate), run_options.settings, declared)
    selection.require_coherent(options)
    if others or course != NO_COURSE or (candidate and os.path.isdir(candidate)):  # noqa: PTH112 (never raises)
        for_one = vars(views) | vars(program) | {"json": json, "update_baseline": update_baseline}
        for_one |= {"baseline": not no_baseline and baseline, "html": None}
        if stray := [name for name, value in for_one.items() if value]:
            raise InputError(
                f"{option_for(stray[0])} is for one candidate. Submissions have --csv and --html."
            )
        from svm_oracle.cli.course import grade_course

        with _ending_gently():
            return grade_course([solver.name, *others], run_options, selection, options, course, views.html)
    inputs = [selection.data, options.sample_weight, *files_of(solver), OWN_FILE, PROJECT_FILE]
    inputs += [file for folder in selection.cases for file in folder.glob("*.json")]
    is_piped = check_outputs([json, *views.paths, baseline if update_baseline else None], inputs=inputs)
    check_outputs([json, *views.paths], inputs=[baseline])
    unconfigured = no_config_words()

    def replay(case: Case) -> str:
        return command(solver, run_options, [*selection.words_for(case, options), *unconfigured])

    with _ending_gently(), closing(Pool(solver, time_limit, jobs)) as pool, progress_line("starting") as show:
        # Only now, while the worker imports the solver.
        from svm_oracle.api import run_suite
        from svm_oracle.grading.run import Interrupted
        from svm_oracle.grading.stored import to_document
        from svm_oracle.report.terminal.lines import print_lines
        from svm_oracle.report.terminal.results import results_lines
        from svm_oracle.report.wording.summary import outcome

        choose = selection.chooser(options, lambda: replace(pool.profile().declaration, **declared))
        try:
            results = run_suite(
                solver,
                pool,
                run_options,
                choose,
                suite=selection.name,
                replay=replay,
                baseline=None if no_baseline else baseline,
                update_baseline=update_baseline,
                progress=lambda what, done, total: show(f"{done}/{total} {what}"),
            )
        except Interrupted as interruption:
            results = interruption.results
    if selection.data is not None:
        print(f"Read {choose(results.declaration)[-1].catches}", file=sys.stderr if is_piped else sys.stdout)
    try:
        if json:
            write_json(json, to_document(results), indent=None)
        write_views([results], views)
    finally:  # a full disk must not cost the verdict too
        print_lines(results_lines(results), stderr=is_piped)
    return EXIT_CODES.get(outcome(results), ExitCode.FAILED)


@contextmanager
def _ending_gently() -> Iterator[None]:
    """CI cancels a job with SIGTERM, which should keep the results as Ctrl-C does."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
