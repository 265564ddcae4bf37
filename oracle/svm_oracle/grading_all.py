"""Grading many submissions at once, through joblib."""

import os
import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from joblib import Parallel, delayed, parallel_config

from svm_oracle.corpus.case import Case
from svm_oracle.corpus.load import as_folders, select_cases
from svm_oracle.course.coursework import Coursework, of_kinds, with_answers
from svm_oracle.course.gradebook import Gradebook, GradebookRow
from svm_oracle.course.submissions import Submission, submissions_of
from svm_oracle.formats.output import check_outputs, write_text
from svm_oracle.grading.levels import Level
from svm_oracle.grading.options import RunOptions
from svm_oracle.grading.replay import replay
from svm_oracle.grading.run import RunProgress
from svm_oracle.problem.declaration import Declaration
from svm_oracle.problem.errors import InputError
from svm_oracle.report.gradebook import render_csv, render_gradebook
from svm_oracle.report.wording import summary

SAFE_PATH = "PYTHONSAFEPATH"
WORKER_DIED = "The process that graded it died, as for want of memory. Grade it alone to see why."


def grade_all(
    submissions: Any,
    suite: str = "core",
    *,
    require: str | Collection[str] = (),
    level: Level = "standard",
    cases: Iterable[str | Case] | None = None,
    folders: Iterable[str | os.PathLike[str]] = (),
    declaration: Declaration | None = None,
    settings: Mapping[str, Any] | None = None,
    time_limit: float = RunOptions.time_limit,
    jobs: int = 1,
    scheduler: str | None = None,
    seed: int = 0,
    repeats: int = 1,
    csv: str | os.PathLike[str] | None = None,
    html: str | os.PathLike[str] | None = None,
    progress: RunProgress | None = None,
    **declared: Any,
) -> Gradebook:
    """Score each entry of a folder, each candidate of a list, or each value of a dict, on the same cases.

    Those are the suite's linear cases without weights, unless `require` names kernels or "weights", or
    `cases` are given. The declaration is the problem that all are held to. `jobs` submissions are graded at
    once, or as many as the Dask cluster at the address `scheduler` has workers.
    The other arguments are those of `grade`. Ctrl-C writes the files, with the rows so far.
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
    own, require = as_folders(folders), [require] if isinstance(require, str) else require
    chosen = select_cases(suite, cases, own, Declaration(**declared))
    coursework = Coursework(
        with_answers(of_kinds(chosen, require) if cases is None or require else chosen, options),
        suite if cases is None else "selected",
        options,
        lambda candidate, options, case: replay(candidate, options, case.id, own),
    )
    files = [None if path is None else Path(path) for path in (csv, html)]
    handed_in = submissions_of(submissions, list(filter(None, files)))
    check_outputs(files, inputs=sources_of(handed_in))
    gradebook = run_course(handed_in, coursework, scheduler, progress or (lambda *_: None))
    write_gradebook(gradebook, *files)
    if gradebook.ungraded:
        raise KeyboardInterrupt
    return gradebook


def sources_of(submissions: Sequence[Submission]) -> list[Path]:
    return [each.home / name for each in submissions for name in each.files]


def run_course(
    submissions: Sequence[Submission], coursework: Coursework, scheduler: str | None, progress: RunProgress
) -> Gradebook:
    """What `grade_all` and the command share."""
    started, rows = time.perf_counter(), dict[int, GradebookRow]()

    def grade(places: Iterable[int]) -> bool:
        """False if a worker died."""
        # One at a time, so that a slow submission holds up no other.
        parallel = Parallel(batch_size=1, max_nbytes=None, return_as="generator_unordered")
        try:
            for place, row in parallel(delayed(_graded)(coursework, at, submissions[at]) for at in places):
                rows[place] = row
                progress(row.name, len(rows), len(submissions))
        except deaths:
            return False
        return True

    progress("starting", 0, len(submissions))
    with suppress(KeyboardInterrupt), _workers(coursework.options.jobs, scheduler) as deaths:
        waiting = list(range(len(submissions)))
        while waiting and not grade(waiting):
            # Any of those under way may be the cause, so the earliest is graded alone.
            for first in [at for at in waiting if at not in rows][:1]:
                if not grade([first]):
                    name, required = submissions[first].name, len(coursework.cases)
                    rows[first] = GradebookRow(name=name, required=required, remarks=(WORKER_DIED,))
            waiting = [at for at in waiting if at not in rows]
    return Gradebook(
        objective=Declaration(**coursework.options.declared).objective(),
        level=coursework.options.level,
        required=tuple(case.id for case in coursework.cases),
        seconds=time.perf_counter() - started,
        rows=tuple(rows[place] for place in sorted(rows)),
        ungraded=len(submissions) - len(rows),
    )


def write_gradebook(gradebook: Gradebook, csv: Path | None, html: Path | None) -> None:
    if csv:
        write_text(csv, render_csv(gradebook))
    if html:
        write_text(html, render_gradebook(gradebook))


def _graded(coursework: Coursework, place: int, submission: Submission) -> tuple[int, GradebookRow]:
    """Only the failure that the page shows keeps its plot: all of them take megabytes a submission."""
    row = coursework.grade(submission)
    if (results := row.results) is None:
        return place, row
    shown = summary.failure_to_show(results)
    cases = tuple(case if case is shown else replace(case, plot=None) for case in results.cases)
    return place, replace(row, results=replace(results, cases=cases))


@contextmanager
def _safe_path() -> Iterator[None]:
    """A new worker would import from the current folder first, where a submission may be named numpy.py."""
    is_set = SAFE_PATH in os.environ
    os.environ.setdefault(SAFE_PATH, "1")
    try:
        yield
    finally:
        if not is_set:
            del os.environ[SAFE_PATH]


@contextmanager
def _workers(jobs: int, scheduler: str | None) -> Iterator[type[Exception]]:
    """Gives the error that tells of a dead worker."""
    if scheduler is None:
        with _safe_path(), parallel_config(n_jobs=jobs):
            yield BrokenExecutor
        return
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError(
            'A scheduler needs Dask. Install it with `pip install "dask[distributed]"`.'
        ) from None
    try:
        client = Client(scheduler)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {scheduler} ({error}). Give the address that it printed."
        ) from None
    with client, parallel_config(backend="dask", n_jobs=-1):
        yield KilledWorker
