"""`svm-oracle hunt`."""

import shlex
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from cyclopts import App, ArgumentCollection, Parameter

from svm_oracle.cli.commands import grade
from svm_oracle.cli.exit_code import ExitCode
from svm_oracle.cli.options.configured import apply_config
from svm_oracle.cli.options.declared import AS_IT_DECLARES, DeclarationOptions
from svm_oracle.cli.options.problem import ProblemOptions
from svm_oracle.cli.options.program import NO_PROGRAM, ProgramOptions, files_of
from svm_oracle.cli.options.views import File
from svm_oracle.cli.options.whole import Whole
from svm_oracle.cli.progress import progress_line
from svm_oracle.config import is_configured
from svm_oracle.corpus.case import Ground
from svm_oracle.formats.output import check_outputs, write_json
from svm_oracle.grading.levels import Level
from svm_oracle.grading.options import RunOptions
from svm_oracle.grading.replay import command
from svm_oracle.hunt import BUDGET
from svm_oracle.problem.tasks import Intercept, Loss, TaskName


def _configure(app: App, commands: tuple[str, ...], arguments: ArgumentCollection) -> None:
    """The configuration is grade's. What it says of cases and reports goes to a copy of grade's options."""
    shared = {argument.name: argument for argument in arguments if argument.name not in {"--suite", "--json"}}
    options = grade.app.assemble_argument_collection()
    options[:] = [shared.get(option.name, option) for option in options]
    apply_config(app, commands, options)


app = App(name="hunt", config=_configure)


@app.default
def hunt(
    candidate: str | None = None,
    *,
    suite: Ground = "core",
    level: Level = RunOptions.level,
    budget: float = BUDGET,
    seed: Whole = RunOptions.seed,
    save: Path = Path("hunted"),
    json: File = None,
    time_limit: float = RunOptions.time_limit,
    no_config: Annotated[bool, Parameter(negative=())] = False,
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
    candidate
        file.py:name, module:name, or a built-in name such as sklearn-svc.
    suite
        core keeps to well-scaled problems, and stress lifts that.
    level
        The largest error that passes: 0.1, 0.01, 1e-5 or 1e-10.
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
    no_config
        Read neither svm-oracle.toml nor pyproject.toml.
    task
        The model that the candidate fits.
    loss
        The loss that the candidate minimizes.
    intercept
        How it treats b.
    intercept_scaling
        The B of a penalized intercept.
    """
    solver = program.candidate(candidate)
    declared = declaration.declared(
        ProblemOptions(task=task, loss=loss, intercept=intercept, intercept_scaling=intercept_scaling)
    )
    settings = RunOptions(level=level, seed=seed, time_limit=time_limit, declared=declared)
    is_piped = check_outputs([json], inputs=files_of(solver))
    with closing(solver.start(time_limit)) as session, progress_line("starting") as show:
        # Only now, while the worker imports the solver.
        from hypothesis.configuration import set_hypothesis_home_dir
        from rich.console import Console

        from svm_oracle.hunt.search import run_hunt
        from svm_oracle.report.terminal.hunt import hunt_document, hunt_lines
        from svm_oracle.report.terminal.lines import print_lines

        with TemporaryDirectory() as scratch:
            set_hypothesis_home_dir(scratch)  # or it leaves .hypothesis in the user's folder
            try:
                outcome = run_hunt(solver, session, settings, suite, budget, show)
            finally:
                set_hypothesis_home_dir(None)

    files: list[Path] = []
    steps: list[tuple[str, str]] = []
    try:
        if finding := outcome.finding:
            files = finding.save(save)
            unconfigured = ["--no-config"] * is_configured()
            again = command(
                solver, settings, ["--cases", str(save), "--case", finding.case.id, *unconfigured]
            )
            steps = [
                *(
                    ("Replay it with NumPy alone:", shlex.join(["python", file.as_posix()]))
                    for file in files[1:]
                ),
                (f"Grade it again from {files[0]}:", again),
                (
                    "Look for the cause, over many cases:",
                    command(solver, settings, ["--suite", suite, *unconfigured]),
                ),
            ]
    finally:  # a folder that cannot be written must not lose the finding
        print_lines(hunt_lines(outcome, steps), Console(stderr=is_piped))
    if json:
        write_json(json, hunt_document(outcome, files))
    if not outcome.complete and not finding:
        return ExitCode.INTERRUPTED
    return ExitCode.PASSED if outcome.passed else ExitCode.FAILED
