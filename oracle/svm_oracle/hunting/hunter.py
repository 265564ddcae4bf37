"""Putting one problem after another to a running candidate."""

import math
import time
from dataclasses import dataclass, field, replace

import numpy as np

from svm_oracle.candidates.interface import Session
from svm_oracle.corpus.admission import objection
from svm_oracle.corpus.case import Case, Ground
from svm_oracle.corpus.document import kind_tags, require_storable
from svm_oracle.corpus.strategies import MANY_ROWS
from svm_oracle.grading.examiner import Examiner
from svm_oracle.grading.options import RunOptions
from svm_oracle.grading.posing import content_hash
from svm_oracle.grading.question import question_for
from svm_oracle.grading.results import FAILURES, Status, Verdict
from svm_oracle.grading.settings import passing_on
from svm_oracle.grading.trial import Trial
from svm_oracle.hunting.shrink import shrink
from svm_oracle.problem.arrays import dense
from svm_oracle.problem.clock import Progress
from svm_oracle.problem.declaration import Declaration
from svm_oracle.problem.errors import InputError, Undecided
from svm_oracle.problem.problem import Problem

# Shrinking may lower an error to this many tolerances, and no further: a near miss would convince no one.
PLAINLY_WRONG = 10


class BudgetSpent(Exception):
    pass


@dataclass(frozen=True)
class Failure:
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
    statuses: dict[str, Status | None] = field(default_factory=dict)  # None: the problem was not asked
    solved: int = 0  # before the first failure
    slowest: float = 0.0  # of the fits that ended

    def __post_init__(self) -> None:
        self._examiner = Examiner(passing_on(self.options.settings, self.session.fit), self.options.level)

    def attempt(self, problem: Problem) -> Status | None:
        """Keeps the problem as `failure` if the candidate fails it as badly as the last."""
        if time.monotonic() > self.deadline:
            raise BudgetSpent
        case = self._case(problem)
        if case.id not in self.statuses:
            self.progress(
                f"shrinking from {self.failure.case.problem.n} rows"
                if self.failure
                else f"problem {len(self.statuses) + 1:,}"
            )
            trial = self._trial(case)
            self.statuses[case.id] = trial.verdict.status if trial else None
            self.solved += self.statuses[case.id] == "pass" and not self.failure
            if trial and _is_as_bad(trial.verdict, self.failure.trial.verdict if self.failure else None):
                self.failure = Failure(case, trial)
        return self.statuses[case.id]

    def finds(self, problem: Problem) -> bool:
        before = self.failure
        self.attempt(problem)
        return self.failure is not before

    def shrink(self) -> bool:
        """Whether it finished in time."""
        assert self.failure
        try:
            shrink(self.failure.case.problem, self.finds)
        except BudgetSpent:
            return False
        return True

    def _case(self, problem: Problem) -> Case:
        if not isinstance(problem, Problem):
            raise InputError(f"The strategy must draw a Problem, not a {type(problem).__name__}.")
        C = math.inf if self.declaration.needs_separable_data else problem.C
        rows = require_storable(problem).of_rows(np.arange(problem.n))
        problem = replace(rows, X=dense(rows.X), C=C)  # as a case file will hold it
        id, tags = f"hunt-{content_hash(problem)[:10]}", (*kind_tags(problem), "hunted")
        return Case(id, self.suite, tags, "A fault that the hunt found.", problem)

    def _trial(self, case: Case) -> Trial | None:
        try:
            question = question_for(case, self.declaration, self.options.seed)
        except (InputError, Undecided):
            return None
        if case.suite == "core" and not question.posed.must_refuse and objection(question.posed.reference):
            return None
        trial = self._examiner.ask(question, case.id)
        if trial.outcome.ending == "untried":  # it hangs or dies on everything, so no smaller problem helps
            raise BudgetSpent
        is_only_slow = trial.outcome.ending == "timeout" and case.problem.n >= MANY_ROWS
        if trial.outcome.ending == "starved" or is_only_slow:
            return None
        if trial.outcome.ending != "timeout":
            self.slowest = max(self.slowest, trial.outcome.seconds)
        return trial


def _is_as_bad(new: Verdict, old: Verdict | None) -> bool:
    if old is None or old.status == "timeout":  # any other failure is quicker to show
        return new.status in FAILURES
    if new.status != old.status:
        return False
    error = old.error or 0
    return error <= old.tolerance or (new.error or 0) >= min(error, PLAINLY_WRONG * old.tolerance)
