"""One answer that has α: they tell altered problems apart where f has too few numbers to."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from svm_oracle.diagnosis import wording
from svm_oracle.diagnosis.alteration import Explanation, Term, complexity
from svm_oracle.diagnosis.budget import Budget, Exhausted, is_large
from svm_oracle.diagnosis.objectives import SUM_THE_LOSS
from svm_oracle.diagnosis.observation import Match, Observation
from svm_oracle.diagnosis.scene import Finding, Scene, alpha_of, finding
from svm_oracle.diagnosis.search import ALTERATIONS, USUAL_NOISE
from svm_oracle.problem.arrays import LARGEST, Floats
from svm_oracle.problem.kkt import Multipliers
from svm_oracle.problem.problem import Problem

SOLVES = 200


def by_their_bound(scene: Scene) -> Iterator[Finding]:
    """Where solves are dear: α that meet the KKT conditions under their own largest show C without one."""
    if scene.examiner or scene.codes or len(scene.trials) != 1 or not scene.open:
        return
    (trial,) = scene.open
    problem, alpha = trial.posed.problem, alpha_of(trial)
    has_box = "C" in problem.parameters and (problem.loss, problem.intercept) == ("hinge", "free")
    is_coherent = all(each.code != "inconsistent-outputs" for each in trial.verdict.diagnoses)
    if alpha is None or trial.scores is None or trial.expected is None:
        return
    if not (has_box and is_coherent and is_large(problem)):
        return
    factor = (C := _bound(problem, alpha)) / problem.C
    if problem.is_hard_margin or not 1 / LARGEST < C < LARGEST or abs(factor - 1) < USUAL_NOISE:
        return
    own = Multipliers(replace(problem, C=C), alpha)
    residual = max(own.infeasibility(), own.complementarity(trial.scores[: problem.n]) / trial.expected.scale)
    if residual <= USUAL_NOISE / 3:
        scene.is_altered = True
        evidence = f"With that C, its α and f meet the KKT conditions to within {residual:.2g}."
        found = finding(
            "c-rescaled", f"Your solver is optimal for {factor:.3g}·C.", evidence, SUM_THE_LOSS, [trial]
        )
        yield replace(found, diagnosis=replace(found.diagnosis, constant=factor))


def by_multipliers(scene: Scene) -> Iterator[Finding]:
    if scene.examiner or scene.codes or len(scene.trials) != 1:
        return
    (trial,) = scene.trials
    seen, alpha = Observation.of(trial, Budget(SOLVES)), alpha_of(trial)
    if seen is None or alpha is None or seen.problem.task != "c-svc" or not alpha.max() > 0:
        return
    miss = _distance(alpha, trial.posed.reference.alpha)
    fitting: dict[Explanation, Match] = {}
    with suppress(Exhausted):
        for term in _terms(seen, alpha):
            match = seen.match((term,))
            is_same_f = match and match.sign > 0 and match.f_error <= min(USUAL_NOISE, _room(scene, seen))
            if match and is_same_f and _distance(alpha, match.optimum.alpha) < min(USUAL_NOISE, miss / 30):
                fitting[term,] = match
    simplest = [each for each in fitting if complexity(each) == min(map(complexity, fitting))]
    if len({term.code for (term,) in simplest}) == 1:
        scene.is_altered = True
        best = min(simplest, key=lambda each: fitting[each].f_error)
        (found,) = wording.findings(best, {seen: fitting[best]}, 1, can_declare=False)
        evidence = (*found.diagnosis.evidence, "Its α are those of the altered problem too.")
        yield replace(found, diagnosis=replace(found.diagnosis, evidence=evidence))


def _room(scene: Scene, seen: Observation) -> float:
    """Where only α is wrong, f need be no better than it is."""
    return seen.error / 10 if seen.trial in scene.open else scene.tolerance


def _terms(seen: Observation, alpha: Floats) -> Iterator[Term]:
    """The constants that α states outright come first: its bound, and B² = b / Σαy."""
    problem, answer = seen.problem, seen.trial.outcome.answer
    imbalance = float(alpha @ problem.signs)
    constants = {"c-rescaled": _bound(problem, alpha) / problem.C}
    if answer and answer.b and answer.b * imbalance > 0 and abs(imbalance) > 1e-6 * alpha.sum():
        constants["penalized-intercept"] = math.sqrt(answer.b / imbalance)
    usable = [each for each in ALTERATIONS if each.applies(problem) and not each.rescale]
    for each in usable:
        if each.is_common and each.code in constants:
            yield Term(each, each.forms[0], constants[each.code])
    yield from (Term(each) for each in usable if not each.forms)


def _bound(problem: Problem, alpha: Floats) -> float:
    """The least C under which they fit."""
    used = problem.weights > 0
    return float(np.max(np.abs(alpha[used]) / problem.weights[used]))


def _distance(alpha: Floats, other: Floats) -> float:
    return float(np.abs(alpha - other).max() / alpha.max())
