"""Hypothesis proposes problems, the engine proves their answers, and the first failure is shrunk."""

import math
import sys
import time
from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import asdict, replace
from numbers import Real
from random import Random
from typing import Any, get_args

import hypothesis
import numpy as np
from hypothesis.strategies import SearchStrategy

from svm_oracle.candidates.interface import Candidate, Profile, Session
from svm_oracle.candidates.pool import LOST, Pool
from svm_oracle.candidates.python.candidate import as_candidate, informed
from svm_oracle.candidates.python.loading import BUILT_IN
from svm_oracle.corpus.admission import has_one_optimum
from svm_oracle.corpus.case import Ground
from svm_oracle.corpus.strategies import hunting_problems
from svm_oracle.engine.piecewise.reference import PiecewiseReference
from svm_oracle.grading.levels import Level
from svm_oracle.grading.options import RunOptions
from svm_oracle.grading.results import CaseResult
from svm_oracle.hunting import BUDGET
from svm_oracle.hunting.hunter import BudgetSpent, Hunter
from svm_oracle.hunting.results import Counterexample, Hunt
from svm_oracle.hunting.script import replay_script
from svm_oracle.problem.clock import Progress
from svm_oracle.problem.declaration import Declaration
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.kernels import KERNELS, LINEAR, KernelName
from svm_oracle.problem.problem import Problem
from svm_oracle.problem.tasks import DEFAULT_TASK, TASKS

SEARCH_SHARE = 0.75  # of the budget; the rest is kept for shrinking
SHORTEST_WAIT = 0.5  # seconds before a fit is taken to hang, while a hang is being shrunk


def hunt(
    candidate: Any,
    suite: Ground = "core",
    *,
    level: Level = "standard",
    budget: float = BUDGET,
    seed: int = 0,
    problems: SearchStrategy[Problem] | None = None,
    declaration: Declaration | None = None,
    settings: Mapping[str, Any] | None = None,
    time_limit: float = RunOptions.time_limit,
    isolate: bool = True,
    progress: Progress | None = None,
    **declared: Any,
) -> Hunt:
    """Search for `budget` seconds for a problem that the candidate gets wrong, and shrink it.

    suite="core" keeps to well-scaled problems, and "stress" lifts that. `problems` is a strategy to draw
    from in place of the built-in ones. The other arguments are those of `grade`.
    """
    declared = (asdict(declaration) if declaration else {}) | declared
    options = RunOptions(
        level=level, seed=seed, time_limit=time_limit, declared=declared, settings=settings or {}
    )
    if problems is not None and not isinstance(problems, SearchStrategy):
        raise InputError(f"problems must be a Hypothesis strategy, not a {type(problems).__name__}.")
    solver = informed(as_candidate(candidate, isolate=isolate), options.settings, declared)
    with closing(solver.start(time_limit)) as session:
        return run_hunt(solver, session, options, suite, budget, progress or (lambda _: None), problems)


def run_hunt(
    candidate: Candidate,
    session: Session,
    options: RunOptions,
    suite: Ground,
    budget: float,
    progress: Progress,
    problems: SearchStrategy[Problem] | None = None,
) -> Hunt:
    """Ctrl-C ends it early, with the best that it has."""
    if suite not in get_args(Ground):
        raise InputError(f"A hunt's suite must be core or stress, not {suite!r}.")
    if not isinstance(budget, Real) or not 0 < budget < math.inf:
        raise InputError(f"The budget must be a positive number of seconds, not {budget!r}.")
    profile = session.profile()
    declaration = options.declaration_for(candidate.name, profile)
    started = time.monotonic()
    hunter = Hunter(session, declaration, options, suite, started + SEARCH_SHARE * budget, progress)
    is_shrunk, is_repeatable, complete = False, True, False
    with suppress(KeyboardInterrupt):
        with suppress(BudgetSpent):
            _search(hunter, problems)
        if hunter.failure:
            hunter.deadline = started + budget
            is_shrunk, is_repeatable = _refine(candidate, hunter)
        complete = True
    return Hunt(
        candidate=candidate.name,
        settings=dict(options.settings),
        worked_out=profile.worked_out,
        suite=suite,
        level=options.level,
        seed=int(options.seed),
        seconds=time.monotonic() - started,
        solved=hunter.solved,
        complete=complete,
        finding=_finding(hunter, candidate, profile, is_shrunk, is_repeatable),
    )


def _search(hunter: Hunter, problems: SearchStrategy[Problem] | None) -> None:
    def is_over(problem: Problem) -> bool:
        try:
            return hunter.failure is not None or hunter.finds(problem)
        except BudgetSpent:
            return True

    if problems is None:
        kernels, weighted = _scope(hunter)
        if not kernels:
            return
        task, declared = hunter.declaration.task, hunter.declaration.multiclass
        multiclass = declared if declared != "none" and task == DEFAULT_TASK else None
        problems = hunting_problems(
            hunter.suite, kernels=kernels, weighted=weighted, task=task, multiclass=multiclass
        )
    search = hypothesis.settings(
        max_examples=sys.maxsize,
        phases=[hypothesis.Phase.generate],
        database=None,
        deadline=None,
        derandomize=False,
        verbosity=hypothesis.Verbosity.quiet,
    )
    with suppress(hypothesis.errors.NoSuchExample):  # a finite strategy has run out
        hypothesis.find(problems, is_over, settings=search, random=Random(int(hunter.options.seed)))


def _scope(hunter: Hunter) -> tuple[list[KernelName], bool]:
    """The kernels that the candidate takes, and whether it takes weights."""

    def takes(problem: Problem) -> bool:
        if hunter.failure:
            return False
        # Where the pair is not well scaled, it is still asked, but a wrong answer is no finding.
        lenient = Hunter(hunter.session, hunter.declaration, hunter.options, "stress", hunter.deadline)
        return (hunter.attempt(problem) or lenient.attempt(problem)) not in {None, "unsupported"}

    pair = Problem(np.eye(2), [-1, 1], C=0.25, gamma=2, degree=2, coef0=1)  # also a Gram matrix
    if not TASKS[task := hunter.declaration.task].has_fixed_margin:  # then a symmetric pair shows too little
        pair = replace(pair, X=np.diag([1.0, 3.0]), task=task, gamma=0.5, nu=0.75)
    weights = [2, 3]
    if hunter.declaration.is_joint:
        pair, weights = Problem(np.eye(3), [0, 1, 2], C=0.25, multiclass="weston-watkins"), [2, 3, 1]
    offered = [LINEAR.name] if hunter.declaration.variant else list(KERNELS)
    kernels = [kernel for kernel in offered if takes(replace(pair, kernel=kernel))]
    return kernels, bool(kernels) and takes(replace(pair, kernel=kernels[0], sample_weight=weights))


def _refine(candidate: Candidate, hunter: Hunter) -> tuple[bool, bool]:
    """Shrink the failure. Returns whether that was finished, and whether a fresh process fails too."""
    assert hunter.failure
    first, limit = hunter.failure, hunter.options.time_limit
    if first.trial.outcome.ending not in LOST:
        return hunter.shrink(), _repeats(candidate, hunter)
    hangs = first.trial.verdict.status == "timeout"
    wait = min(limit, max(SHORTEST_WAIT, 20 * hunter.slowest)) if hangs else limit
    # Each lost fit costs a process. A pool gives up on a solver that loses them all, as it does in `grade`.
    with closing(candidate.start(wait) if hunter.solved else Pool(candidate, wait)) as session:
        hurried = replace(hunter, session=session)
        is_shrunk = hurried.shrink()
    if not hangs:
        hunter.failure = hurried.failure
        return is_shrunk, _repeats(candidate, hunter)
    if hurried.failure is first:
        return is_shrunk, True
    if not _repeats(candidate, hurried):  # the smaller problem was only slow
        return False, True
    hunter.failure = hurried.failure
    return is_shrunk, True


def _repeats(candidate: Candidate, hunter: Hunter) -> bool:
    """Put the failure to a fresh process, under the full time limit. If it fails, keep that verdict."""
    assert hunter.failure
    with closing(candidate.start(hunter.options.time_limit)) as session:
        fresh = Hunter(session, hunter.declaration, hunter.options, hunter.suite)
        fresh.attempt(hunter.failure.problem)
    hunter.failure = fresh.failure or hunter.failure
    return fresh.failure is not None


def _finding(
    hunter: Hunter, candidate: Candidate, profile: Profile, is_shrunk: bool, is_repeatable: bool
) -> Counterexample | None:
    if not (failure := hunter.failure):
        return None
    case, trial, outcome = failure.case, failure.trial, failure.trial.outcome
    name = BUILT_IN.get(candidate.name, candidate.name) if candidate.arguments else None
    reference = trial.posed.reference
    # A script holds one optimum, and a mended solver might end at another.
    has_script = not isinstance(reference, PiecewiseReference) or has_one_optimum(reference)
    return Counterexample(
        problem=failure.problem,
        case=replace(case, catches=f"The hunt found that {candidate.name} gets it wrong."),
        verdict=CaseResult(
            **vars(trial.verdict), id=case.id, warnings=outcome.warnings, output=outcome.output
        ),
        reference=reference,
        script=replay_script(trial, case.subproblem, profile, name, hunter.options)
        if profile.calling and has_script
        else None,
        is_shrunk=is_shrunk,
        is_repeatable=is_repeatable,
    )
