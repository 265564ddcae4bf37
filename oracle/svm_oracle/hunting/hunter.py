"""Putting one problem after another to a running candidate."""

import math
import time
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from svm_oracle.candidates.interface import Session
from svm_oracle.corpus.admission import objection
from svm_oracle.corpus.case import Case, Ground
from svm_oracle.corpus.document import kind_tags, require_storable
from svm_oracle.corpus.strategies import MANY_ROWS
from svm_oracle.grading.examiner import Examiner
from svm_oracle.grading.multiclass import begin_together, require_scheme
from svm_oracle.grading.options import RunOptions
from svm_oracle.grading.posing import content_hash
from svm_oracle.grading.question import Question, question_for
from svm_oracle.grading.results import FAILURES, Status, Verdict
from svm_oracle.grading.run import badness
from svm_oracle.grading.settings import passing_on
from svm_oracle.grading.trial import Trial
from svm_oracle.hunting.shrink import shrink
from svm_oracle.problem.arrays import dense
from svm_oracle.problem.clock import Progress
from svm_oracle.problem.declaration import Declaration
from svm_oracle.problem.errors import InputError, Undecided
from svm_oracle.problem.multiclass import multiclass_of
from svm_oracle.problem.problem import Problem
from svm_oracle.problem.tasks import DEFAULT_TASK

# Shrinking may lower an error to this many tolerances, and no further: a near miss would convince no one.
PLAINLY_WRONG = 10


class BudgetSpent(Exception):
    pass


@dataclass(frozen=True)
class Failure:
    problem: Problem  # as the candidate got it: the case may be only one of its subproblems
    case: Case
    trial: Trial


@dataclass
class Hunter:
    """It asks each problem once, and starts nothing after the deadline."""

    session: Session
    declaration: Declaration
    options: RunOptions
    suite: Ground
    deadline: float = math.inf
    progress: Progress = lambda _: None
    failure: Failure | None = None  # the latest that was kept
    statuses: dict[Hashable, Status | None] = field(default_factory=dict)  # None: the problem was not asked
    solved: int = 0  # before the first failure
    slowest: float = 0.0  # of the fits that ended

    def __post_init__(self) -> None:
        self._examiner = Examiner(passing_on(self.options.settings, self.session.fit), self.options.level)

    def attempt(self, problem: Problem) -> Status | None:
        """Keeps the problem as `failure` if the candidate fails it as badly as the last."""
        if time.monotonic() > self.deadline:
            raise BudgetSpent
        problem = self._as_stored(problem)
        key = content_hash(problem), problem.multiclass and problem.classes
        if key not in self.statuses:
            self.progress(
                f"shrinking from {self.failure.problem.n} rows"
                if self.failure
                else f"problem {len(self.statuses) + 1:,}"
            )
            trials = self._trials(problem)
            self.statuses[key] = None
            if trials:
                case = max(trials, key=lambda case: badness(trials[case]))
                verdict = trials[case].verdict
                self.statuses[key] = verdict.status
                self.solved += verdict.passed and not self.failure
                if _is_as_bad(verdict, self.failure.trial.verdict if self.failure else None):
                    self.failure = Failure(problem, case, trials[case])
        return self.statuses[key]

    def finds(self, problem: Problem) -> bool:
        before = self.failure
        self.attempt(problem)
        return self.failure is not before

    def shrink(self) -> bool:
        """Whether it finished in time."""
        assert self.failure
        try:
            shrink(self.failure.problem, self.finds)
        except BudgetSpent:
            return False
        return True

    def _as_stored(self, problem: Problem) -> Problem:
        """As a case file will hold it."""
        if not isinstance(problem, Problem):
            raise InputError(f"The strategy must draw a Problem, not a {type(problem).__name__}.")
        C = math.inf if self.declaration.needs_separable_data else problem.C
        rows = require_storable(problem).of_rows(np.arange(problem.n))
        y = rows.class_indices if rows.is_joint or (rows.multiclass and rows.y.dtype.kind != "i") else rows.y
        return replace(rows, X=dense(rows.X), y=y, C=C)

    def _cases(self, problem: Problem) -> list[Case]:
        """Subproblems share an id, and so a seed: the one that is saved is then fitted as it was here."""
        id, catches = f"hunt-{content_hash(problem)[:10]}", "A fault that the hunt found."
        case = partial(Case, id, self.suite, (*kind_tags(problem), "hunted"), catches)
        if problem.multiclass and not self._is_fair_multiclass(problem):
            return []
        if not problem.multiclass or problem.is_joint:
            return [case(problem)]
        return [case(each.problem(), subproblem=each) for each in multiclass_of(problem).subproblems()]

    def _is_fair_multiclass(self, problem: Problem) -> bool:
        """No convention lays out the outputs where a class has no weight."""
        weights = (
            problem.weights if self.suite == "core" else np.bincount(problem.class_indices, problem.weights)
        )
        return len(problem.classes) > 2 and problem.task == DEFAULT_TASK and bool(weights.all())

    def _question(self, case: Case) -> Question | None:
        try:
            require_scheme(case, self.declaration)
            question = question_for(case, self.declaration, self.options.seed)
        except (InputError, Undecided):
            return None
        if case.suite == "core" and not question.posed.must_refuse and objection(question.posed.reference):
            return None
        return question

    def _trials(self, problem: Problem) -> dict[Case, Trial]:
        """Of those of its cases that belong in the suite."""
        questions = {case: each for case in self._cases(problem) if (each := self._question(case))}
        trials = {case: wait() for case, wait in begin_together(self._examiner, questions).items()}
        for outcome in (trial.outcome for trial in trials.values()):
            if outcome.ending == "untried":  # it hangs or dies on everything, so no smaller problem helps
                raise BudgetSpent
            if outcome.ending == "starved" or (outcome.ending == "timeout" and problem.n >= MANY_ROWS):
                return {}
            if outcome.ending != "timeout":
                self.slowest = max(self.slowest, outcome.seconds)
        return trials


def _is_as_bad(new: Verdict, old: Verdict | None) -> bool:
    if old is None or old.status == "timeout":  # any other failure is quicker to show
        return new.status in FAILURES
    if new.status != old.status:
        return False
    error = old.error or 0
    return error <= old.tolerance or (new.error or 0) >= min(error, PLAINLY_WRONG * old.tolerance)
