"""Grading a whole implementation from Python."""

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from dataclasses import asdict
from functools import partial
from typing import Any

from svm_oracle.candidates.interface import Candidate
from svm_oracle.candidates.pool import Pool
from svm_oracle.candidates.python.candidate import as_candidate, informed
from svm_oracle.corpus.case import Case
from svm_oracle.corpus.load import as_folders, select_cases
from svm_oracle.diagnosis.diagnose import diagnose
from svm_oracle.grading.baseline.gate import Gate
from svm_oracle.grading.levels import Level
from svm_oracle.grading.options import RunOptions
from svm_oracle.grading.replay import replay
from svm_oracle.grading.results import Results
from svm_oracle.grading.run import Chooser, Run, RunProgress
from svm_oracle.problem.declaration import Declaration
from svm_oracle.problem.errors import InputError


def grade(
    candidate: Any,
    suite: str = "core",
    *,
    level: Level = "standard",
    cases: Iterable[str | Case] | None = None,
    folders: Iterable[str | os.PathLike[str]] = (),
    declaration: Declaration | None = None,
    settings: Mapping[str, Any] | None = None,
    time_limit: float = RunOptions.time_limit,
    jobs: int = 1,
    seed: int = 0,
    repeats: int = 1,
    baseline: str | os.PathLike[str] | None = None,
    update_baseline: bool = False,
    isolate: bool = True,
    progress: RunProgress | None = None,
    **declared: Any,
) -> Results:
    """Grade a function, an estimator class or instance, or the name of one, on a suite of cases.

    `cases` are ids or Case objects to grade in place of a suite, and `folders` hold cases of your own.
    `declaration` replaces the candidate's own, and keywords of Declaration change single fields of it.
    `settings` are keywords of the solver's own, such as {"tol": 1e-6}.
    `repeats` fits each case under that many seeds, and grades the worst. With a `baseline` file the run
    fails only on a regression against it; update_baseline=True writes the file.
    isolate=False runs it in this process, for a debugger: there is then no time limit.
    Ctrl-C raises a KeyboardInterrupt whose `results` are those so far.
    """
    declared = (asdict(declaration) if declaration else {}) | declared
    options = RunOptions(
        level=level,
        seed=seed,
        time_limit=time_limit,
        jobs=jobs,
        repeats=repeats,
        declared=declared,
        settings=settings or {},
    )
    if jobs > 1 and not isolate:
        raise InputError("Several jobs need worker processes. Leave out jobs, or isolate=False.")
    solver = informed(as_candidate(candidate, isolate=isolate), options.settings, declared)
    cases = cases if cases is None or isinstance(cases, str | Case) else list(cases)  # it is read twice
    own, name = as_folders(folders), suite if cases is None else "selected"
    with closing(Pool(solver, time_limit, jobs)) as pool:
        return run_suite(
            solver,
            pool,
            options,
            partial(select_cases, suite, cases, own),
            suite=name,
            replay=lambda case: replay(solver, options, case.id, own),
            baseline=baseline,
            update_baseline=update_baseline,
            progress=progress,
        )


def run_suite(
    candidate: Candidate,
    pool: Pool,
    options: RunOptions,
    choose: Chooser,
    *,
    suite: str,
    replay: Callable[[Case], str],
    baseline: str | os.PathLike[str] | None,
    update_baseline: bool,
    progress: RunProgress | None,
) -> Results:
    """What `grade` and the command share. The caller starts the pool, and closes it. Raises Interrupted."""
    gate = Gate(baseline, candidate.name, suite, options, update=update_baseline)
    run = Run(candidate, pool, options, diagnose, replay, progress or (lambda *_: None))
    return gate.apply(run.grade(choose, suite))
