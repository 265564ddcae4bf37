"""One answer that has α: they tell altered problems apart where f has too few numbers to."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from svm_oracle.diagnosis import catalogue, thresholds
from svm_oracle.diagnosis.alterations import wording
from svm_oracle.diagnosis.alterations.alteration import Explanation, Term, complexity
from svm_oracle.diagnosis.alterations.kernels import GAMMA
from svm_oracle.diagnosis.alterations.least_squares import on_a_line
from svm_oracle.diagnosis.alterations.search import ALTERATIONS
from svm_oracle.diagnosis.budget import is_dear, is_large
from svm_oracle.diagnosis.facts import Cause, Facts, alpha_of, cause, reported
from svm_oracle.diagnosis.observation import Match, Observation
from svm_oracle.diagnosis.ruling_out import CONSTRAINT_SLOTS, sample_of
from svm_oracle.grading.measure.error import finite
from svm_oracle.problem.arrays import LARGEST, Floats
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.kkt import Multipliers
from svm_oracle.problem.problem import Problem
from svm_oracle.problem.work import Exhausted


def by_their_bound(facts: Facts) -> Iterator[Cause]:
    """Where solves are dear: α that meet the KKT conditions under their own largest show C without one."""
    if not facts.lone or facts.faults or not facts.open:
        return
    (trial,) = facts.open
    problem, alpha = trial.posed.problem, alpha_of(trial)
    has_box = problem.task_type.has_C and (problem.loss, problem.intercept) == ("hinge", "free")
    is_coherent = not reported(trial, catalogue.INCONSISTENT_OUTPUTS)
    if alpha is None or trial.scores is None or trial.expected is None:
        return
    # Misused weights can pass for another C, and only a search tells them apart.
    if not (has_box and is_coherent and (is_large if problem.is_weighted else is_dear)(problem)):
        return
    factor = (C := _bound(problem, alpha)) / problem.C
    if problem.is_hard_margin or not 1 / LARGEST < C < LARGEST or abs(factor - 1) < thresholds.USUAL_NOISE:
        return
    own = Multipliers(replace(problem, C=C), alpha)
    residual = max(own.infeasibility(), own.complementarity(trial.scores[: problem.n]) / trial.expected.scale)
    if residual <= thresholds.CLOSE_FIT:
        evidence = f"With that C, its α and f meet the KKT conditions to within {residual:.2g}."
        found = cause(catalogue.C_RESCALED, f"Your solver is optimal for {factor:.3g}·C.", evidence, [trial])
        yield _rescaled(found, factor)


def by_their_gamma(facts: Facts) -> Iterator[Cause]:
    """Where solves are dear: α that are optimal for their f show the γ under which they give it."""
    seen = facts.lone
    if (
        not seen
        or facts.faults
        or not facts.open
        or not (GAMMA.applies(seen.problem) and is_dear(seen.problem))
    ):
        return
    if seen.ruled_out != CONSTRAINT_SLOTS or (alpha := alpha_of(seen.trial)) is None:
        return
    problem, at, support = seen.problem, sample_of(seen.found), np.flatnonzero(alpha)
    points, coefficients = seen.expected.points[at], (alpha * problem.directions)[support]

    def residuals(logs: Floats) -> Floats:
        rival = replace(problem, gamma=problem.gamma * math.exp(logs[0]))
        differences = finite(seen.found[at] - rival.kernel_values(points, support) @ coefficients)
        return np.asarray((differences - differences.mean()) / seen.expected.scale)

    with suppress(InputError):  # a γ out of range
        logs = on_a_line(residuals, np.log(GAMMA.guesses), steps=20, enough=thresholds.REPEATED)
        factor, residual = math.exp(logs[0]), float(np.ptp(residuals(logs)))
        if residual <= thresholds.EXACT_FIT and abs(factor - 1) >= thresholds.USUAL_NOISE:
            evidence = f"Its α meet the KKT conditions, and with that γ give its f to within {residual:.2g}."
            yield _rescaled(
                cause(GAMMA.fault, f"Your solver uses {factor:.3g}·γ in place of γ.", evidence, [seen.trial]),
                factor,
            )


def _rescaled(found: Cause, factor: float) -> Cause:
    return replace(found, diagnosis=replace(found.diagnosis, constant=factor), is_altered=True)


def by_multipliers(facts: Facts) -> Iterator[Cause]:
    if not facts.lone or facts.faults:
        return
    seen, trial = facts.lone, facts.lone.trial
    alpha, kept_for_the_search = alpha_of(trial), seen.budget.left / 2
    if alpha is None or not seen.problem.task_type.has_fixed_margin or not alpha.max() > 0:
        return
    # Where only α is wrong, f need be no better than it is.
    room = seen.error / thresholds.FAR_BETTER if trial in facts.open else facts.tolerance
    miss = _distance(alpha, trial.posed.reference.alpha)
    most_in_f = min(thresholds.USUAL_NOISE, room)
    most_in_alpha = min(thresholds.USUAL_NOISE, miss / thresholds.SHARP_DROP)
    fitting: dict[Explanation, Match] = {}
    with suppress(Exhausted):
        for term in _terms(seen, alpha):
            if seen.budget.left < kept_for_the_search:
                break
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
    """The constants that α shows come first: its bound, and B² = b / Σαy."""
    problem, answer = seen.problem, seen.trial.outcome.answer
    imbalance = float(alpha @ problem.signs)
    constants = {catalogue.C_RESCALED: _bound(problem, alpha) / problem.C}
    if answer and answer.b and answer.b * imbalance > 0 and abs(imbalance) > 1e-6 * alpha.sum():
        constants[catalogue.PENALIZED_INTERCEPT] = math.sqrt(answer.b / imbalance)
    usable = [each for each in ALTERATIONS if each.applies(problem) and not each.rescale]
    usable = [each for each in usable if each.slot not in seen.ruled_out]
    for each in usable:
        if each.is_common and each.fault in constants:
            yield Term(each, each.laws[0], constants[each.fault])
    yield from (Term(each) for each in sorted(usable, key=lambda each: not each.is_common) if not each.laws)


def _bound(problem: Problem, alpha: Floats) -> float:
    """The least C under which they fit."""
    used = problem.weights > 0
    return float(np.max(np.abs(alpha[used]) / problem.weights[used]))


def _distance(alpha: Floats, other: Floats) -> float:
    return float(np.abs(alpha - other).max() / alpha.max())
