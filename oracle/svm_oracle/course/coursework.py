"""What every submission is asked, and grading one of them on it."""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

from svm_oracle.candidates.interface import Candidate, Profile
from svm_oracle.candidates.pool import Pool
from svm_oracle.candidates.python.candidate import as_candidate, informed
from svm_oracle.corpus.case import Case
from svm_oracle.course.gradebook import GradebookRow
from svm_oracle.course.marks import Mark, mark
from svm_oracle.course.submissions import Submission, unpacked
from svm_oracle.diagnosis.diagnose import diagnose
from svm_oracle.grading.examiner import Examiner
from svm_oracle.grading.multiclass import require_scheme
from svm_oracle.grading.options import RunOptions, require_known
from svm_oracle.grading.posing import NotPosed
from svm_oracle.grading.question import question_for
from svm_oracle.grading.results import Results
from svm_oracle.grading.run import Run
from svm_oracle.grading.settings import settable
from svm_oracle.grading.trial import NO_INTERCEPT, Trial
from svm_oracle.problem.declaration import Declaration
from svm_oracle.problem.errors import InputError, Undecided
from svm_oracle.problem.kernels import KERNELS

WEIGHTS = "weights"
ITS_OWN = {"parameter", "parameter_factor"}  # they say how to hand it C, and leave the problem as it is

Replayer = Callable[[Candidate, RunOptions, Case], str]


def of_kinds(cases: Sequence[Case], require: Collection[str]) -> list[Case]:
    """The small ones with a required kernel, which is the linear one unless others are named."""
    require_known(dict.fromkeys(require), [*KERNELS, WEIGHTS], "kernel or feature to require called")
    kernels = KERNELS.keys() & require or {name for name, kernel in KERNELS.items() if kernel.has_w}
    return [
        case
        for case in cases
        if case.problem.kernel in kernels and (WEIGHTS in require or not case.problem.is_weighted)
        if not case.is_large
    ]


def with_answers(cases: Sequence[Case], options: RunOptions) -> list[Case]:
    """Those with a proved optimum. One that must be refused would be a point for refusing everything."""
    declaration, kept = Declaration(**options.declared), []
    for case in cases:
        with suppress(NotPosed, Undecided):
            require_scheme(case, declaration)
            if question_for(case, declaration, options.seed).expected is not None:
                kept.append(case)
    if not kept:
        raise InputError("No case is left to require. Choose cases of the declared task and kernels.")
    return kept


@dataclass(frozen=True)
class Coursework:
    cases: Sequence[Case]
    suite: str
    options: RunOptions
    replay: Replayer

    def grade(self, submission: Submission) -> GradebookRow:
        """Whatever becomes of it is a row."""
        objections, folder = [], ""
        try:
            with unpacked(submission) as folder:
                for source in submission.candidates:
                    try:
                        return _without(folder, self._row(submission, source))
                    except InputError as error:
                        objections.append(str(error))
        except Exception as error:  # the other submissions are still owed their rows
            objections.insert(0, f"Grading it stopped with {error!r}. Grade it alone to see why.")
        remarks = tuple(objections) or (submission.objection,)
        return _without(folder, GradebookRow(name=submission.name, required=len(self.cases), remarks=remarks))

    def _row(self, submission: Submission, source: Any) -> GradebookRow:
        """Raises InputError if it does not load."""
        stated = asdict(Declaration(**self.options.declared))
        fixed = {name: stated[name] for name in stated if name not in ITS_OWN} | dict(self.options.declared)
        candidate = informed(as_candidate(source), self.options.settings, self.options.declared)
        at_home = as_candidate(str(submission.home / source)) if submission.files else candidate
        cases, marks = {case.id: case for case in self.cases}, dict[str, Mark]()

        def marked(trials: Sequence[Trial], core: Collection[str], examiner: Examiner, efforts: Any) -> Any:
            for trial in trials:
                question = question_for(cases[trial.id], trial.posed.declaration, options.seed)
                marks[trial.id] = mark(trial, question, examiner)
            return diagnose(trials, core, examiner, efforts)

        with closing(Pool(candidate, self.options.time_limit)) as pool:
            profile = pool.profile()
            options = self._options_for(profile, fixed)
            run = Run(at_home, pool, options, marked, partial(self.replay, at_home, options))
            results = run.grade(lambda _: self.cases, self.suite)
        remarks = tuple(self._remarks(submission, profile, results))
        return GradebookRow(
            name=submission.name, required=len(cases), marks=marks, results=results, remarks=remarks
        )

    def _options_for(self, profile: Profile, fixed: dict[str, Any]) -> RunOptions:
        """Its own declaration is overruled, and it gets those of the settings that it takes."""
        own = asdict(profile.declaration)
        declared = {name: value for name, value in fixed.items() if own[name] != value}
        taken = settable(profile, replace(profile.declaration, **declared), self.options.settings)
        settings = {name: value for name, value in self.options.settings.items() if name in taken}
        return replace(
            self.options, jobs=1, declared=declared | dict(self.options.declared), settings=settings
        )

    def _remarks(self, submission: Submission, profile: Profile, results: Results) -> Iterator[str]:
        if len(submission.candidates) > 1:
            yield f"Of its files, {results.candidate} was graded."
        own = replace(profile.declaration, **self.options.declared)
        if own.objective() != results.objective:
            yield f"It was held to the required problem, though it declares {own.objective()}."
        if untaken := sorted(self.options.settings.keys() - results.settings.keys()):
            yield f"It takes no setting {', '.join(untaken)}, and was graded without."
        if any(case.graded_on == "labels" for case in results.cases):
            yield "It gives only labels, which cannot show that f is right."
        if any(case.message == NO_INTERCEPT for case in results.cases):
            yield "It gives no b, without which w and α state neither f nor a boundary."


def _without(folder: str, row: GradebookRow) -> GradebookRow:
    """Messages and tracebacks name files from the submission's own folder, not from its copy."""
    if not folder:
        return row

    def cleaned(text: str) -> str:
        return text.replace(folder + os.sep, "")

    results = row.results
    if results is not None:
        cases = (replace(c, message=cleaned(c.message), output=cleaned(c.output)) for c in results.cases)
        results = replace(results, cases=tuple(cases))
    return replace(row, results=results, remarks=tuple(map(cleaned, row.remarks)))
