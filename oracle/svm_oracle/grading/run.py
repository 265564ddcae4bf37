"""Grading a candidate on many cases."""

import platform
import time
from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from datetime import UTC, datetime
from functools import partial
from importlib.metadata import version
from itertools import groupby
from typing import Any

from svm_oracle.candidates.effort import Effort
from svm_oracle.candidates.interface import Candidate, Outcome
from svm_oracle.candidates.pool import Pool
from svm_oracle.corpus.case import Case
from svm_oracle.corpus.load import built_in_ids, select_cases
from svm_oracle.grading.declines import without_unfair_declines
from svm_oracle.grading.examiner import Examiner
from svm_oracle.grading.invariances.paired import with_invariances
from svm_oracle.grading.large import Experience
from svm_oracle.grading.multiclass import begin_together, examiner_for, require_scheme, source_of
from svm_oracle.grading.options import RunOptions
from svm_oracle.grading.plot import illustrated
from svm_oracle.grading.posing import NotPosed, content_hash, in_words
from svm_oracle.grading.question import Question, question_for
from svm_oracle.grading.results import CaseResult, Diagnosis, Results, Status, Verdict
from svm_oracle.grading.settings import passing_on
from svm_oracle.grading.trial import Trial
from svm_oracle.problem.declaration import Declaration
from svm_oracle.problem.errors import InputError, Undecided

RunProgress = Callable[[str, int, int], None]  # what is going on, cases done, cases in all
Diagnoser = Callable[
    [Sequence[Trial], Collection[str], Examiner, tuple[Effort, ...]],
    tuple[list[Trial], tuple[Diagnosis, ...]],
]
Pending = Callable[[], Trial | Verdict]  # waits for a case; a bare verdict is on one that was not posed
Chooser = Callable[[Declaration], Sequence[Case]]  # the cases for a candidate that declares this

BEST_FIRST: tuple[Status, ...] = ("pass", "unsupported", "undecided", "fail", "timeout", "crash")
STRIDE = 0x9E3779B9  # odd, so that no two repeats share a seed


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with the results so far."""

    def __init__(self, results: Results) -> None:
        super().__init__()
        self.results = results


@dataclass
class Run:
    """The candidate is already starting in the pool, which the caller closes."""

    candidate: Candidate
    pool: Pool
    options: RunOptions
    diagnose: Diagnoser
    replay: Callable[[Case], str]
    progress: RunProgress = lambda *_: None

    def __post_init__(self) -> None:
        fit = passing_on(self.options.settings, self.pool.fit)
        self._examiner = Examiner(fit, self.options.level, in_parallel=self.pool.jobs > 1)
        self._built_in = built_in_ids()
        self._spreads: dict[str, tuple[int, float | None]] = {}  # repeats passed, and the best digits

    def grade(self, choose: Chooser, suite: str) -> Results:
        """Raises Interrupted on Ctrl-C."""
        started, clock = datetime.now(UTC), time.perf_counter()
        declaration, cases = self._prepare(choose)
        graded: list[tuple[Case, Trial | Verdict]] = []

        def results(diagnoses: tuple[Diagnosis, ...] = ()) -> Results:
            return Results(
                candidate=self.candidate.name,
                settings=dict(self.options.settings),
                worked_out=self.pool.profile().worked_out,
                declaration=declaration,
                objective=declaration.objective(),
                level=self.options.level,
                suite=suite,
                seed=int(self.options.seed),
                repeats=int(self.options.repeats),
                time_limit=float(self.options.time_limit),
                versions=self.pool.profile().versions | _own_versions(),
                started=started.isoformat(timespec="seconds"),
                seconds=time.perf_counter() - clock,
                diagnoses=diagnoses,
                cases=tuple(self._result(case, each) for case, each in graded),
            )

        try:
            for case, finish in self._ahead([case for case in cases if not case.is_large], declaration):
                self.progress(case.id, len(graded), len(cases))
                graded.append((case, finish()))
            for case in sorted((case for case in cases if case.is_large), key=lambda case: case.problem.n):
                self.progress(case.id, len(graded), len(cases))
                earlier = [each for _, each in graded if isinstance(each, Trial)]
                graded.append((case, self._if_affordable(case, declaration, earlier)))
            self.progress("diagnosing", len(cases), len(cases))
            trials = [each for _, each in graded if isinstance(each, Trial)]
            core = {case.id for case in cases if case.suite == "core"}
            pairs = (case for case in cases if case.family == "ovo")
            of_pairs = {case.id: examiner_for(case, self._examiner) for case in pairs}
            trials = with_invariances(trials, core, self._examiner, of_pairs, self.pool.profile())
            trials, diagnoses = self.diagnose(trials, core, self._examiner, self.pool.profile().efforts)
            others = partial(self._left_out, core, declaration)
            required = core - {case.id for case in cases if case.is_large}
            in_order = iter(without_unfair_declines(trials, required, others))
            graded[:] = [(case, next(in_order) if isinstance(each, Trial) else each) for case, each in graded]
            return results(diagnoses)
        except KeyboardInterrupt:
            raise Interrupted(replace(results(), complete=False)) from None

    def _prepare(self, choose: Chooser) -> tuple[Declaration, Sequence[Case]]:
        cases = choose(likely := Declaration(**self.options.declared))
        self.progress(f"loading {self.candidate.name}", 0, len(cases))
        for case in cases:  # importing a solver takes about as long as solving every small case
            with suppress(Undecided, InputError):
                if self.pool.is_loading and case.problem.X.size <= 2000:
                    question_for(case, likely, self.options.seed)
        declaration = self.options.declaration_for(self.candidate.name, self.pool.profile())
        return declaration, cases if declaration == likely else choose(declaration)

    def _ahead(self, cases: Sequence[Case], declaration: Declaration) -> Iterator[tuple[Case, Pending]]:
        """Each case in order, with enough later ones under way to keep every job busy."""
        under_way: deque[dict[Case, Pending]] = deque()
        for _, together in groupby(cases, key=source_of):
            under_way.append(self._begin(list(together), declaration))
            if len(under_way) > 8 * (self.pool.jobs - 1):
                yield from under_way.popleft().items()
        for begun in under_way:
            yield from begun.items()

    def _begin(self, cases: Sequence[Case], declaration: Declaration) -> dict[Case, Pending]:
        """The cases are of one source."""
        questions, ungraded = {}, {}
        for case in cases:
            try:
                require_scheme(case, declaration)
                questions[case] = question_for(case, declaration, self.options.seed)
            except (NotPosed, Undecided) as error:
                status: Status = "undecided" if isinstance(error, Undecided) else "unsupported"
                ungraded[case] = self._ungraded(case, status, str(error))
        repeats = [
            begin_together(self._examiner, {case: reseeded(each, repeat) for case, each in questions.items()})
            for repeat in range(self.options.repeats)
        ]

        def finish(case: Case) -> Trial | Verdict:
            if case in ungraded:
                return ungraded[case]
            trials = [waits[case]() for waits in repeats]
            if len(trials) > 1:
                passed = sum(each.verdict.passed for each in trials)
                digits = [each.verdict.digits for each in trials if each.verdict.digits is not None]
                self._spreads[case.id] = passed, max(digits, default=None)
            return illustrated(max(trials, key=badness), examiner_for(case, self._examiner))

        return {case: partial(finish, case) for case in cases}

    def _if_affordable(self, case: Case, declaration: Declaration, earlier: list[Trial]) -> Trial | Verdict:
        experience = Experience.before(case.problem, earlier)
        if experience and (reason := experience.reason_not_to_ask(self.options.time_limit)):
            return self._ungraded(case, "unsupported", reason)
        trial = self._begin([case], declaration)[case]()
        if not (experience and isinstance(trial, Trial)):
            return trial

        def ask(settings: dict[str, Any]) -> Trial:
            question = Question(
                trial.posed, trial.expected, trial.request.seed, asking={"settings": settings}
            )
            return self._examiner.ask(question)

        if reason := experience.excuse(trial, self.pool.profile().efforts, ask):
            return replace(
                trial, verdict=self._ungraded(case, "unsupported", reason), scores=None, error=None
            )
        return trial

    def _ungraded(self, case: Case, status: Status, reason: str) -> Verdict:
        return Verdict(
            status=status, level=self.options.level, message=reason, problem=in_words(case.problem)
        )

    def _left_out(self, graded: set[str], declaration: Declaration, kernel: str) -> Iterator[Trial]:
        for case in select_cases("core", None, (), declaration):
            is_wanted = case.id not in graded and case.problem.kernel == kernel and not case.is_large
            if is_wanted and isinstance(trial := self._begin([case], declaration)[case](), Trial):
                yield trial

    def _result(self, case: Case, graded: Trial | Verdict) -> CaseResult:
        verdict = graded.verdict if isinstance(graded, Trial) else graded
        outcome = graded.outcome if isinstance(graded, Trial) else Outcome(ending="unsupported")
        passed_repeats, best_digits = self._spreads.get(case.id, (None, None))
        return CaseResult(
            **{field.name: getattr(verdict, field.name) for field in fields(Verdict)},
            id=case.id,
            suite=case.suite,
            tags=case.tags,
            catches=case.catches,
            content_hash=content_hash(case.problem),
            fingerprint=graded.fingerprint if isinstance(graded, Trial) else (),
            own=case.id not in self._built_in,
            passed_repeats=passed_repeats,
            best_digits=best_digits,
            seconds=outcome.seconds,
            warnings=outcome.warnings,
            output=outcome.output,
            replay=self.replay(case),
        )


def reseeded(question: Question, repeat: int) -> Question:
    """The probes stay the same: only the candidate's seed varies."""
    return replace(question, seed=(question.seed + repeat * STRIDE) % 2**32)


def badness(trial: Trial) -> tuple[int, float]:
    return BEST_FIRST.index(trial.verdict.status), trial.verdict.error or 0


def _own_versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in ("svm-oracle", "numpy")}
