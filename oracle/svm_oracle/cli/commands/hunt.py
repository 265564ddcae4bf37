"""`svm-oracle hunt`."""

import os
import shlex
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from cyclopts import App

from svm_oracle.candidates.python.candidate import informed
from svm_oracle.cli.as_grade import configured_as_grade
from svm_oracle.cli.exit_code import ExitCode
from svm_oracle.cli.options.configured import no_config_words
from svm_oracle.cli.options.declared import AS_IT_DECLARES, DeclarationOptions
from svm_oracle.cli.options.problem import ProblemOptions
from svm_oracle.cli.options.program import NO_PROGRAM, ProgramOptions, files_of
from svm_oracle.cli.options.types import CandidateName, Integer, LevelOption, NoConfig, Settings
from svm_oracle.cli.options.views import File
from svm_oracle.cli.progress import progress_line
from svm_oracle.corpus.case import Ground
from svm_oracle.formats.output import check_outputs, write_json
from svm_oracle.grading.options import RunOptions
from svm_oracle.grading.replay import command
from svm_oracle.grading.settings import parsed
from svm_oracle.hunting import BUDGET
from svm_oracle.problem.tasks import Intercept, Loss, TaskName

app = App(name="hunt", config=configured_as_grade(but={"--suite", "--json"}))


@app.default
def hunt(
    candidate: CandidateName = None,
    *,
    suite: Ground = "core",
    settings: Settings = (),
    level: LevelOption = RunOptions.level,
    budget: float = BUDGET,
    seed: Integer = RunOptions.seed,
    save: Path = Path("hunted"),
    json: File = None,
    time_limit: float = RunOptions.time_limit,
    no_config: NoConfig = False,
    task: TaskName | None = None,
    loss: Loss | None = None,
    intercept: Intercept | None = None,
    intercept_scaling: float | None = None,
    program: ProgramOptions = NO_PROGRAM,
    declaration: DeclarationOptions = AS_IT_DECLARES,
) -> ExitCode:
    """Search for the smallest problem that an implementation gets wrong.

    Parameters
    ----------
    suite
        core keeps to well-scaled problems, and stress lifts that.
    budget
        Seconds to search and shrink.
    seed
        Another seed draws other problems.
    save
        The folder for the case that is found, and the script that replays it.
    json
        Write the outcome; - is standard output.
    time_limit
        Seconds for each fit.
    task
        The model that the candidate fits.
    loss
        The loss that the candidate minimizes.
    intercept
        How it treats b.
    intercept_scaling
        The B of a penalized intercept.
    """
    declared = declaration.declared(
        ProblemOptions(task=task, loss=loss, intercept=intercept, intercept_scaling=intercept_scaling)
    )
    run_options = RunOptions(
        level=level, seed=seed, time_limit=time_limit, declared=declared, settings=parsed(settings)
    )
    solver = informed(program.candidate(candidate), run_options.settings, declared)
    is_piped = check_outputs([json], inputs=files_of(solver))
    with (
        closing(solver.start(time_limit)) as session,
        progress_line("starting") as show,
        TemporaryDirectory() as scratch,
    ):
        # Only a courtesy: without it, Hypothesis leaves its caches in the user's folder.
        os.environ.setdefault("HYPOTHESIS_STORAGE_DIRECTORY", scratch)
        # Only now, while the worker imports the solver.
        from svm_oracle.hunting.search import run_hunt
        from svm_oracle.report.terminal.hunt import hunt_document, hunt_lines
        from svm_oracle.report.terminal.lines import print_lines
        from svm_oracle.report.wording.advice import Step

        outcome = run_hunt(solver, session, run_options, suite, budget, show)

    def grading(*words: str) -> str:
        return command(solver, run_options, [*words, *no_config_words()])

    files, steps = [], []
    try:
        if finding := outcome.finding:
            case_file, *scripts = files = finding.save(save)
            again = grading("--cases", str(save), "--case", finding.case.id)
            steps = [
                *(Step("Replay it with NumPy alone:", shlex.join(["python", s.as_posix()])) for s in scripts),
                Step(f"Grade it again from {case_file}:", again),
                Step("Look for the cause, over many cases:", grading("--suite", suite)),
            ]
    finally:  # a folder that cannot be written must not lose the finding
        print_lines(hunt_lines(outcome, steps), stderr=is_piped)
    if json:
        write_json(json, hunt_document(outcome, files))
    if not outcome.complete and not finding:
        return ExitCode.INTERRUPTED
    return ExitCode.PASSED if outcome.passed else ExitCode.FAILED
