"""Grading a fitted estimator: every function of every SVM inside it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from svm_oracle.candidates.scikit.fitted import Fitted, read_fitted
from svm_oracle.candidates.scikit.members import Member
from svm_oracle.candidates.scikit.parameters import as_fitted, is_scikits_own
from svm_oracle.checking.answer import (
    consequence_at,
    explained,
    optimum_of,
    tried,
    with_test_rows,
    without_feature_names,
)
from svm_oracle.checking.remedy import by_refit, for_its_user
from svm_oracle.grading.examiner import Examiner
from svm_oracle.grading.levels import TOLERANCES, Level
from svm_oracle.grading.measure.consequence import Coefficients, of_vote
from svm_oracle.grading.measure.refutation import Refuted
from svm_oracle.grading.multiclass import as_subproblem
from svm_oracle.grading.options import RunOptions
from svm_oracle.grading.results import Consequence, RowsKind, Verdict, severity
from svm_oracle.grading.trial import Trial
from svm_oracle.problem.answer import Malformed
from svm_oracle.problem.arrays import Floats, as_matrix
from svm_oracle.problem.clock import watching
from svm_oracle.problem.errors import Undecided
from svm_oracle.problem.multiclass import Column


def assert_optimal(
    estimator: Any,
    X: Any,
    y: Any = None,
    sample_weight: Any = None,
    *,
    X_test: Any = None,
    level: Level = "standard",
    seed: int = 0,
    diagnose: bool = True,
    time_limit: float | None = None,
    **declared: Any,
) -> Verdict:
    """Raise AssertionError unless the estimator, fitted to this data, solves the problem that it states.

    It may be a Pipeline or another wrapper. Every function of every SVM inside is graded, and the verdict is
    the worst. Keywords of Declaration override what its parameters say. A failure counts the predictions that
    it changes, on `X_test` too. diagnose=False does not look for its cause. Raises Undecided where the oracle
    cannot tell, or has no verdict within `time_limit` seconds.
    """
    __tracebackhide__ = True
    RunOptions(level=level, seed=seed, declared=declared)
    with without_feature_names(), watching(time_limit, None):
        try:
            inspection = _Inspection(Member(estimator, X, y, sample_weight), declared, level, seed)
            verdict = inspection.verdict(X_test, diagnose)
        except Malformed as error:
            verdict = Verdict(status="fail", level=level, message=str(error))
    if verdict.passed:
        return verdict
    from svm_oracle.report.terminal.results import verdict_text

    raise (Undecided if verdict.status == "undecided" else AssertionError)(verdict_text(verdict))


@dataclass(frozen=True, eq=False)
class _Inspection:
    outermost: Member
    declared: Mapping[str, Any]
    level: Level
    seed: int
    optima: dict[tuple[tuple[str, ...], Column], Coefficients] = field(default_factory=dict)  # for a vote

    def verdict(self, X_test: Any, diagnose: bool) -> Verdict:
        try:
            fitted, trial, examiner = max(self._trials(diagnose), key=lambda each: severity(each[1].verdict))
        except Refuted as refuted:
            return refuted.verdict
        verdict = trial.verdict
        if verdict.status != "fail":
            return verdict

        def consequence(rows: Any, on: RowsKind) -> Consequence | None:
            if fitted.voter is None:
                return consequence_at(trial, examiner, fitted.svm.seen(rows), on)
            return self._of_vote(fitted, fitted.voter, rows, on)

        def diagnosed() -> Verdict:
            causes = explained(trial, fitted.svm.estimator)
            return for_its_user(causes) if is_scikits_own(fitted.svm.estimator) else causes

        if diagnose:
            verdict = by_refit(fitted.svm, verdict, self._of_twin, diagnosed)
        if fitted.voter is not None:  # what counts is the class that it predicts, and not one function's sign
            voted = consequence(self.outermost.X, "training") if diagnose else None
            verdict = replace(verdict, consequences=(voted,) if voted else ())
        return with_test_rows(verdict, X_test, consequence)

    def _functions(self, member: Member) -> Iterator[Fitted]:
        return read_fitted(member, self.declared, TOLERANCES[self.level])

    def _trials(self, diagnose: bool) -> Iterator[tuple[Fitted, Trial, Examiner]]:
        for fitted in self._functions(self.outermost):
            stated, place = fitted.declaration, fitted.svm.place
            form = stated.form if stated.needs_separable_data else None
            arguments = fitted.svm.estimator, form, stated.feature_scaling, self.level, self.seed
            trial, examiner = tried(fitted.problem, fitted.model, *arguments, diagnose)
            if fitted.subproblem:
                trial = as_subproblem(trial, fitted.subproblem, fitted.answer)
                if optimum := optimum_of(trial):
                    self.optima[place, fitted.subproblem.column] = optimum
            if place:
                note = f"This is about the SVM in {', '.join(place)}, and its own predictions."
                trial = trial.amended(notes=(note, *trial.verdict.notes))
            yield fitted, trial, examiner

    def _of_twin(self, twin: Member) -> Verdict:
        return _Inspection(twin, self.declared, self.level, self.seed).verdict(None, diagnose=False)

    def _of_vote(self, worst: Fitted, voter: Member, rows: Any, on: RowsKind) -> Consequence | None:
        assert worst.subproblem is not None
        optimal: dict[Column, Floats] = {}
        for fitted in self._functions(replace(voter, doubts=())):
            subproblem = fitted.subproblem
            if subproblem is None or (voter.place, subproblem.column) not in self.optima:
                return None
            points = as_matrix(fitted.svm.seen(rows), copy=False)
            if points.shape[1] > fitted.problem.d:  # kernel values with the rows of every class
                points = points[:, subproblem.rows]
            optimum = self.optima[voter.place, subproblem.column]
            optimal[subproblem.column] = optimum.scores(fitted.problem, points)
        classes = worst.subproblem.multiclass.classes
        predicted = voter.estimator.predict(as_fitted(voter.estimator, voter.seen(rows)))
        return of_vote(optimal, np.ravel(predicted)[:, None] == np.array(classes), on)
