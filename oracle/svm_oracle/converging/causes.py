"""Each case's trend in the light of the others, and the problem on which a solver levels off."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, takewhile

from svm_oracle.converging.series import Series
from svm_oracle.converging.trend import Trend, spread, trend_of
from svm_oracle.corpus.load import load_cases
from svm_oracle.diagnosis import catalogue, thresholds
from svm_oracle.diagnosis.diagnose import diagnose
from svm_oracle.grading.examiner import Examiner
from svm_oracle.grading.posing import NotPosed
from svm_oracle.grading.question import question_for
from svm_oracle.grading.results import Diagnosis
from svm_oracle.grading.trial import Trial

Trends = dict[Series, Trend]
Causes = dict[Diagnosis, set[str]]  # with the ids of the cases that each shows on

MORE_CASES = 4  # the swept ones are too few to tell one law for C from another
ROWS = range(10, 101)
OTHER_OBJECTIVES = {catalogue.C_RESCALED.code, catalogue.SQUARED_HINGE.code}
NO_CAUSE = {catalogue.NOT_CONVERGED.code, catalogue.STALLED.code, catalogue.UNKNOWN.code}


def trends_and_causes(every: Sequence[Series], examiner: Examiner) -> tuple[Trends, Causes]:
    trends = {series: trend_of(series.snapshots) for series in every}
    if any(spread(series.snapshots) for series in every):  # it heeds its settings, so elsewhere it is stuck
        unmoved = [series for series in every if trends[series] == "unmoved"]
        trends |= {series: "settled" if series.snapshots[-1].fails else "flat" for series in unmoved}
    causes = _causes(trends, examiner)
    for cause, ids in causes.items():  # a slow solver does not pass by the same other objective on each case
        if cause.code in OTHER_OBJECTIVES:
            trends |= {each: "settled" for each in every if each.id in ids and trends[each] == "settling"}
    return trends, causes


def _causes(trends: Trends, examiner: Examiner) -> Causes:
    """From the answers alone: at these budgets, experiments would take many times the time limit."""
    away = [series for series, trend in trends.items() if trend in ("settled", "settling")]
    if not away:
        return {}
    at_rest = [*away, *(series for series, trend in trends.items() if trend in ("arrived", "closing-in"))]
    more = _more_trials(away[0], {series.id for series in trends}, examiner)
    trials = [series.latest for series in at_rest if series.latest]
    trials, found = diagnose([*trials, *takewhile(lambda trial: trial.error, islice(more, MORE_CASES))])
    named = [cause for cause in found if cause.code not in NO_CAUSE and not cause.is_guess]
    codes = {trial.id: {each.code for each in trial.verdict.diagnoses} for trial in trials}
    shown = {cause: {id for id in codes if cause.code in codes[id]} for cause in named}
    return {cause: ids for cause, ids in shown.items() if len(ids) >= thresholds.FEW_CASES}


def _more_trials(series: Series, swept: set[str], examiner: Examiner) -> Iterator[Trial]:
    """On the cases that descent finds easiest, with the least work at which this one was at rest."""
    posed, settings = series.question.posed, series.measurements[-3].settings
    for case in sorted(load_cases("core", (), posed.declaration), key=lambda c: c.problem.n * c.problem.C):
        problem = case.problem
        is_plain = problem.kernel == posed.given.kernel and not (problem.is_weighted or case.subproblem)
        if is_plain and problem.n in ROWS and case.id not in swept:
            with suppress(NotPosed):
                if (question := question_for(case, posed.declaration, series.question.seed)).expected:
                    yield examiner.ask(replace(question, asking={"settings": settings}), case.id)
