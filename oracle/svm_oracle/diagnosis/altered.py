"""The problem that the solver really solves: its orientation, then its g, then its b."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from svm_oracle.diagnosis import wording
from svm_oracle.diagnosis.alteration import Explanation, Term, is_weighted
from svm_oracle.diagnosis.budget import Budget, Exhausted, is_large
from svm_oracle.diagnosis.intercepts import wrong_intercept
from svm_oracle.diagnosis.observation import Match, Observation, is_explained
from svm_oracle.diagnosis.samples import samples_of
from svm_oracle.diagnosis.scene import Finding, Scene, finding, named
from svm_oracle.diagnosis.search import MAJORITY, USUAL_NOISE, explain
from svm_oracle.grading.trial import Trial
from svm_oracle.problem.problem import Problem

SOLVES_TO_SEARCH = 1000
SOLVES_TO_CONFIRM = 400
Kind = tuple[int, bool]


def altered_problem(scene: Scene) -> Iterator[Finding]:
    if not scene.open:
        return
    budget = Budget(SOLVES_TO_SEARCH)
    usable = [trial for trial in scene.trials if trial in scene.open or trial.verdict.passed]
    observations = [seen for trial in usable if (seen := Observation.of(trial, budget))]
    groups: dict[Kind, list[Observation]] = defaultdict(list)
    for seen in observations:
        if seen.trial in scene.well_scaled:
            groups[_kind(seen.problem)].append(seen)

    explanations: dict[Kind, Explanation] = {}
    samples: dict[Kind, list[Observation]] = {}
    known: dict[Term, None] = {}
    for kind in sorted(groups):
        samples[kind] = _samples(scene, groups[kind], budget)
        conclusion = explain(samples[kind] or groups[kind], list(known), scene.tolerance)
        explanations[kind] = conclusion.explanation
        known |= dict.fromkeys(conclusion.explanation)
        if conclusion.ties:
            yield wording.tie(
                conclusion.ties, [seen.trial for seen in groups[kind] if seen.trial in scene.open]
            )

    budget.left, budget.seconds = SOLVES_TO_CONFIRM, Budget.seconds
    matches: dict[Observation, Match] = {}
    for seen in sorted(
        observations, key=lambda seen: (seen.trial not in scene.well_scaled, seen.problem.X.size)
    ):
        with suppress(Exhausted):
            if match := seen.match(explanations.get(_kind(seen.problem), ())):
                matches[seen] = match
    scene.is_sampled = any(samples.values())
    yield from _findings(scene, matches, explanations)
    for kind, explanation in explanations.items():
        unmatched = [seen.trial for seen in groups[kind] if seen not in matches and seen.trial in scene.open]
        if explanation and unmatched and samples[kind]:
            yield from _by_samples(scene, explanation, samples[kind], unmatched)


def _samples(scene: Scene, group: list[Observation], budget: Budget) -> list[Observation]:
    wrong = [seen.trial for seen in group if seen.trial in scene.open]
    if scene.examiner is None or not all(is_large(seen.problem) for seen in group):
        return []
    return [seen for trial in samples_of(wrong, scene.examiner) if (seen := Observation.of(trial, budget))]


def _by_samples(
    scene: Scene, explanation: Explanation, samples: list[Observation], trials: list[Trial]
) -> Iterator[Finding]:
    """For cases that are too large to solve once more."""
    wrong, fitting = [seen for seen in samples if seen.error > scene.tolerance], {}
    for seen in wrong:
        with suppress(Exhausted):
            if (match := seen.match(explanation)) and _fits(scene, seen, match.g_error):
                fitting[seen] = match
    scene.is_altered |= bool(fitting)
    for found in wording.findings(explanation, fitting, len(wrong), can_declare=True) if fitting else ():
        evidence = (f"This was found on samples of the rows of {named(trials)}.", *found.diagnosis.evidence)
        yield Finding(replace(found.diagnosis, evidence=evidence), tuple(trials))


def _kind(problem: Problem) -> Kind:
    """Plain cases sort first: what holds for them is inherited by those with weights or a kernel."""
    return ("linear", "rbf", "poly", "precomputed").index(problem.kernel), is_weighted(problem)


def _findings(
    scene: Scene, matches: dict[Observation, Match], explanations: dict[Kind, Explanation]
) -> Iterator[Finding]:
    wrong = {seen: match for seen, match in matches.items() if seen.trial in scene.open}
    flip = _flipped(scene, matches)
    oriented = {seen: match for seen, match in wrong.items() if flip or match.sign > 0}
    scene.residues |= {seen.trial: min(match.f_error, seen.error) for seen, match in oriented.items()}
    settled = [seen.trial for seen, match in oriented.items() if _fits(scene, seen, match.f_error)]
    with_right_g = {seen: match for seen, match in oriented.items() if _fits(scene, seen, match.g_error)}

    findings = [flip] if flip else []
    for explanation in dict.fromkeys(explanations.values()):
        kinds = [kind for kind in explanations if explanations[kind] == explanation]
        own = {seen: match for seen, match in wrong.items() if _kind(seen.problem) in kinds}
        if fitting := {seen: match for seen, match in own.items() if seen in with_right_g}:
            findings += wording.findings(
                explanation, fitting, len(own), can_declare=scene.examiner is not None
            )
    scene.is_altered = bool(findings)
    yield from (replace(each, closes=False) for each in findings)
    yield from wrong_intercept(scene, oriented, explanations.get((0, False), ()))
    scene.open = [trial for trial in scene.open if not (findings and trial in settled)]


def _fits(scene: Scene, seen: Observation, residue: float) -> bool:
    return residue <= scene.tolerance or is_explained(residue, seen.error)


def _flipped(scene: Scene, matches: dict[Observation, Match]) -> Finding | None:
    telling = {
        seen: match for seen, match in matches.items() if seen.varies and seen.trial in scene.well_scaled
    }
    wrong = [seen for seen in telling if seen.trial in scene.open]
    turned = [seen for seen in wrong if telling[seen].sign < 0]
    patterns = {
        "": list(telling),
        " where the first row's label is negative": [
            seen for seen in telling if seen.problem.directions[0] < 0
        ],
        " where the first row's label is positive": [
            seen for seen in telling if seen.problem.directions[0] > 0
        ],
    }
    named_by = [words for words, cases in patterns.items() if len({*cases} ^ {*turned}) <= len(telling) / 10]
    exact = [seen for seen in turned if _fits(scene, seen, telling[seen].g_error)]
    is_exact = len(exact) >= max(MAJORITY * len(turned), len(wrong) / 4)
    if len(turned) == 1:  # a solver that stops early may point the wrong way once, by about the right length
        is_exact = is_exact and bool(named_by) and _is_mirrored(turned[0], telling[turned[0]])
    if not turned or not (is_exact or (named_by and len(turned) >= 8)):
        return None
    return finding(
        "flipped",
        f"f has the wrong sign{named_by[0] if named_by else ' on some problems'}.",
        f"f falls where f* rises on {named(seen.trial for seen in turned)}.",
        "Make f positive for the larger label, whichever comes first in y.",
        (seen.trial for seen, match in matches.items() if match.sign < 0 and seen.trial in scene.open),
    )


def _is_mirrored(seen: Observation, match: Match) -> bool:
    """With one number in g, b must be turned too."""
    return seen.freedom > 1 or match.f_error <= USUAL_NOISE
