"""Giving a solver more and more work on a few cases, within a time limit."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from svm_oracle.candidates.effort import effort_named
from svm_oracle.candidates.interface import Candidate, Profile
from svm_oracle.candidates.programs.placeholders import ProgramWithSettings
from svm_oracle.candidates.python.candidate import PythonCandidate, as_candidate, informed
from svm_oracle.converging import TIME_LIMIT
from svm_oracle.converging.causes import trends_and_causes
from svm_oracle.converging.costs import costs_of, rate_of, worst_of
from svm_oracle.converging.results import Convergence, Curve, Randomness, overall
from svm_oracle.converging.schedule import Schedule, Varied, Vary, spelled
from svm_oracle.converging.series import Series
from svm_oracle.converging.trend import ARRIVED, Trend
from svm_oracle.corpus.case import Case
from svm_oracle.corpus.load import find_case, select_cases
from svm_oracle.grading.examiner import Examiner
from svm_oracle.grading.levels import Level
from svm_oracle.grading.multiclass import examiner_for, require_scheme
from svm_oracle.grading.options import RunOptions
from svm_oracle.grading.posing import NotPosed, in_words
from svm_oracle.grading.question import question_for
from svm_oracle.grading.run import Chooser
from svm_oracle.grading.settings import passing_on
from svm_oracle.problem.declaration import Declaration
from svm_oracle.problem.errors import InputError, Undecided
from svm_oracle.problem.tasks import DEFAULT_TASK

# Small, so that there is time for many steps. Their optima move with C, and they differ in n and in C, so
# that k·C shows and can be told from C/n.
SOFT_CASES = ("overlap-n8-c0.3", "positives-first", "overlap-n25-c0.1", "rbf-disc")
HARD_CASES = ("four-point-hard", "hard-wide-margin", "hard-unbalanced", "rbf-hard")
JOINT_CASES = ("joint-three-classes", "joint-crowded", "joint-five-classes")
CASES_OF_A_TASK = ("plane", "off-center", "five-features", "rbf")
SHARE_FOR_ONE_FIT = 0.5  # of the time limit: the last step takes as long as all before it
SHARE_FOR_A_REPEAT = 0.01
STOPPED: set[Trend] = {"flat", "settled", "settling", "unmoved", "wandering"}  # no rate holds


def converge(
    candidate: Any,
    vary: Vary = None,
    *,
    level: Level = "standard",
    cases: Iterable[str | Case] | None = None,
    declaration: Declaration | None = None,
    settings: Mapping[str, Any] | None = None,
    time_limit: float = TIME_LIMIT,
    seed: int = 0,
    isolate: bool = True,
    **declared: Any,
) -> Convergence:
    """Give a solver more and more work, and say whether it converges to the declared optimum.

    `vary` is the name of a budget or a tolerance, or {name: values}. By default, all that are found by name.
    `time_limit` is in seconds for the whole sweep. The other keywords are those of `grade`.
    """
    declared = (asdict(declaration) if declaration else {}) | declared
    options = RunOptions(
        level=level, seed=seed, time_limit=time_limit, declared=declared, settings=settings or {}
    )
    choose = usual_cases if cases is None else partial(select_cases, "core", cases, ())
    solver = as_candidate(candidate, isolate=isolate)
    return run_convergence(solver, options, Varied.of(vary), choose)


def usual_cases(declaration: Declaration) -> list[Case]:
    if declaration.task != DEFAULT_TASK:
        return [find_case(f"{declaration.task}-{name}") for name in CASES_OF_A_TASK]
    if declaration.is_joint:  # on two classes, the joint losses are all the same
        return list(map(find_case, JOINT_CASES))
    return [find_case(id) for id in (HARD_CASES if declaration.needs_separable_data else SOFT_CASES)]


def run_convergence(
    candidate: Candidate,
    options: RunOptions,
    varied: Varied | None,
    choose: Chooser,
    show: Callable[[str], None] = lambda _: None,
) -> Convergence:
    """What `converge` and the command share."""
    solver, asked = _with_settings(candidate, options, varied)
    with closing(solver.start(SHARE_FOR_ONE_FIT * options.time_limit)) as session:
        profile = session.profile()
        declaration = asked.declaration_for(solver.name, profile)
        schedule = _schedule(solver, profile, varied)
        examiner = Examiner(passing_on(asked.settings, session.fit), options.level)
        every, unproved = _posed(choose(declaration), declaration, options.seed, examiner, schedule)
        started = time.perf_counter()
        _sweep(every, schedule, started + options.time_limit, lambda text: show(f"{solver.name}: {text}"))
        supported = [series for series in every if series.is_supported]
        trends, causes = trends_and_causes(supported or every, examiner)
        curves = [series.curve(trend) for series, trend in trends.items()]
        randomness = _randomness(supported, SHARE_FOR_A_REPEAT * options.time_limit)
    settled = {curve.id for curve in curves if curve.conclusion == "levels-off"}
    has_stopped = any(series.failure or trend in STOPPED for series, trend in trends.items())
    all_curves = (*curves, *unproved)
    worst = worst_of(all_curves)
    rate = None if has_stopped else rate_of(worst)
    return Convergence(
        candidate=solver.name,
        conclusion=overall([curve.conclusion for curve in all_curves]),
        level=options.level,
        objective=declaration.objective(),
        varied=schedule.lead.name,
        is_tolerance=schedule.lead.is_tolerance,
        rate=rate,
        costs=tuple(costs_of(worst, schedule, rate)),
        diagnoses=tuple(cause for cause, ids in causes.items() if ids & settled),
        randomness=randomness,
        worst=worst,
        curves=all_curves,
        others=tuple(each.name for each in schedule.efforts if each.name not in schedule.steps[0]),
        settings=dict(options.settings),
        worked_out=profile.worked_out,
        seed=int(options.seed),
        seconds=time.perf_counter() - started,
    )


def _with_settings(
    candidate: Candidate, options: RunOptions, varied: Varied | None
) -> tuple[Candidate, RunOptions]:
    """The candidate, and the options with the settings that it must take as keywords."""
    settings = ({varied.name: varied.effort.value} if varied else {}) | dict(options.settings)
    if not isinstance(candidate, PythonCandidate):
        return ProgramWithSettings.of(candidate, settings), replace(options, settings={})
    # An adapter takes the efforts that it knows by name, at their own values. Any other has to be given.
    given = options.settings if varied and effort_named(varied.name) else settings
    return informed(candidate, given, options.declared), replace(options, settings=settings)


def _schedule(solver: Candidate, profile: Profile, varied: Varied | None) -> Schedule:
    if not (varied or profile.efforts):
        raise InputError(
            f"{solver.name} has no setting that is named like a budget or a tolerance. Name one with --vary "
            "NAME=V1,V2,...; in a program's command, write {NAME} where it goes. If it has none, use `grade`."
        )
    return Schedule.of(profile.efforts, varied)


def _posed(
    cases: Sequence[Case], declaration: Declaration, seed: int, examiner: Examiner, schedule: Schedule
) -> tuple[list[Series], list[Curve]]:
    """A series for each case that has an optimum, and a curve for each whose optimum could not be proved."""
    every, unproved, refusal = [], [], "Its data is not separable."
    for case in cases:
        try:
            require_scheme(case, declaration)
            if (question := question_for(case, declaration, seed)).expected:
                every.append(Series(case.id, question, examiner_for(case, examiner), schedule))
        except NotPosed as error:
            refusal = str(error)
        except Undecided as error:
            unproved.append(Curve(case.id, in_words(case.problem), "cannot-tell", str(error)))
    if not (every or unproved):
        raise InputError(f"No case has an optimum to converge to. {refusal if cases else 'Name one.'}")
    return every, unproved


def _sweep(every: Sequence[Series], schedule: Schedule, deadline: float, show: Callable[[str], None]) -> None:
    """All cases take a step, or none does, so that none uses up the time of the others."""
    for settings in schedule.steps:
        remaining = [series for series in every if series.is_open]
        seconds = sum(series.seconds_for(settings) for series in remaining)
        if time.perf_counter() + seconds > deadline:
            return
        for series in remaining:
            if time.perf_counter() < deadline:
                show(f"{spelled(settings)} on {series.id}")
                series.advance(settings)


def _randomness(every: Sequence[Series], seconds: float) -> Randomness:
    """By repeating the most work that is quick and falls short, since at the optimum all runs agree."""
    steps = [
        (series, *step)
        for series in every
        for step in zip(series.measurements, series.snapshots, strict=True)
    ]
    if not steps:
        return "unknown"
    series, step, first = max(
        steps, key=lambda each: (-max(seconds, each[1].seconds), each[1].error > ARRIVED, each[1].work)
    )
    sources: tuple[Randomness, ...] = ("own", "global")
    for seed_shift, source in enumerate(sources):
        if not (again := series.snapshot_of(series.ask(step.settings, seed_shift), step.work)):
            return "unknown"
        if again.distance(first):
            return source
    return "none"
