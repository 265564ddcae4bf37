"""One answer that has α: they tell altered problems apart where f has too few numbers to."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from svm_oracle.diagnosis import catalogue, thresholds
from svm_oracle.diagnosis.alterations import wording
from svm_oracle.diagnosis.alterations.alteration import Explanation, Term, complexity
from svm_oracle.diagnosis.alterations.search import ALTERATIONS
from svm_oracle.diagnosis.budget import Budget, Exhausted, is_large
from svm_oracle.diagnosis.facts import Cause, Facts, alpha_of, cause, reported
from svm_oracle.diagnosis.observation import Match, Observation
from svm_oracle.problem.arrays import LARGEST, Floats
from svm_oracle.problem.kkt import Multipliers
from svm_oracle.problem.problem import Problem


def by_their_bound(facts: Facts) -> Iterator[Cause]:
    """Where solves are dear: α that meet the KKT conditions under their own largest show C without one."""
    if facts.examiner or facts.faults or len(facts.trials) != 1 or not facts.open:
        return
    (trial,) = facts.open
    problem, alpha = trial.posed.problem, alpha_of(trial)
    has_box = problem.task_type.has_C and (problem.loss, problem.intercept) == ("hinge", "free")
    is_coherent = not reported(trial, catalogue.INCONSISTENT_OUTPUTS)
    if alpha is None or trial.scores is None or trial.expected is None:
        return
    if not (has_box and is_coherent and is_large(problem)):
        return
    factor = (C := _bound(problem, alpha)) / problem.C
    if problem.is_hard_margin or not 1 / LARGEST < C < LARGEST or abs(factor - 1) < thresholds.USUAL_NOISE:
        return
    own = Multipliers(replace(problem, C=C), alpha)
    residual = max(own.infeasibility(), own.complementarity(trial.scores[: problem.n]) / trial.expected.scale)
    if residual <= thresholds.CLOSE_FIT:
        evidence = f"With that C, its α and f meet the KKT conditions to within {residual:.2g}."
        found = cause(catalogue.C_RESCALED, f"Your solver is optimal for {factor:.3g}·C.", evidence, [trial])
        yield replace(found, diagnosis=replace(found.diagnosis, constant=factor), is_altered=True)


def by_multipliers(facts: Facts) -> Iterator[Cause]:
    if facts.examiner or facts.faults or len(facts.trials) != 1:
        return
    (trial,) = facts.trials
    seen, alpha = Observation.of(trial, Budget(thresholds.SOLVES_WITH_ALPHA)), alpha_of(trial)
    if seen is None or alpha is None or not seen.problem.task_type.has_fixed_margin or not alpha.max() > 0:
        return
    # Where only α is wrong, f need be no better than it is.
    room = seen.error / thresholds.FAR_BETTER if trial in facts.open else facts.tolerance
    miss = _distance(alpha, trial.posed.reference.alpha)
    most_in_f = min(thresholds.USUAL_NOISE, room)
    most_in_alpha = min(thresholds.USUAL_NOISE, miss / thresholds.SHARP_DROP)
    fitting: dict[Explanation, Match] = {}
    with suppress(Exhausted):
        for term in _terms(seen, alpha):
            if not (match := seen.match((term,))) or match.sign < 0:
                continue
            if match.f_error <= most_in_f and _distance(alpha, match.optimum.alpha) < most_in_alpha:
                fitting[term,] = match
    simplest = [each for each in fitting if complexity(each) == min(map(complexity, fitting))]
    if len({term.fault for (term,) in simplest}) == 1:
        best = min(simplest, key=lambda each: fitting[each].f_error)
        (found,) = wording.causes(best, {seen: fitting[best]}, 1, can_declare=False)
        yield found.with_evidence(*found.diagnosis.evidence, "Its α are those of the altered problem too.")


def _terms(seen: Observation, alpha: Floats) -> Iterator[Term]:
    """The constants that α states outright come first: its bound, and B² = b / Σαy."""
    problem, answer = seen.problem, seen.trial.outcome.answer
    imbalance = float(alpha @ problem.signs)
    constants = {catalogue.C_RESCALED: _bound(problem, alpha) / problem.C}
    if answer and answer.b and answer.b * imbalance > 0 and abs(imbalance) > 1e-6 * alpha.sum():
        constants[catalogue.PENALIZED_INTERCEPT] = math.sqrt(answer.b / imbalance)
    usable = [each for each in ALTERATIONS if each.applies(problem) and not each.rescale]
    for each in usable:
        if each.is_common and each.fault in constants:
            yield Term(each, each.laws[0], constants[each.fault])
    yield from (Term(each) for each in usable if not each.laws)


def _bound(problem: Problem, alpha: Floats) -> float:
    """The least C under which they fit."""
    used = problem.weights > 0
    return float(np.max(np.abs(alpha[used]) / problem.weights[used]))


def _distance(alpha: Floats, other: Floats) -> float:
    return float(np.abs(alpha - other).max() / alpha.max())
