"""The problem that the solver really solves: its orientation, then its g, then its b."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import cycle

import numpy as np

from svm_oracle.diagnosis import catalogue, thresholds
from svm_oracle.diagnosis.alterations import wording
from svm_oracle.diagnosis.alterations.alteration import Explanation, Term
from svm_oracle.diagnosis.alterations.search import explain
from svm_oracle.diagnosis.budget import is_large
from svm_oracle.diagnosis.detectors.intercepts import wrong_intercept
from svm_oracle.diagnosis.facts import Cause, Facts, Residues, cause, named
from svm_oracle.diagnosis.observation import Matches, Observation
from svm_oracle.diagnosis.thresholds import is_explained
from svm_oracle.grading.posing import pose
from svm_oracle.grading.question import Question
from svm_oracle.grading.trial import Trial
from svm_oracle.problem.arrays import Indices
from svm_oracle.problem.clock import tick
from svm_oracle.problem.errors import InputError, Undecided
from svm_oracle.problem.kernels import LINEAR, KernelType
from svm_oracle.problem.problem import Problem
from svm_oracle.problem.work import Budget, Exhausted

CaseKind = tuple[KernelType, bool]  # and whether it has weights
SAMPLE_SIZES = (60, 150, 90, 200, 120, 75)  # unequal, so that C/n can be told from k·C


def altered_problem(facts: Facts) -> Iterator[Cause | Residues]:
    if not facts.open:
        return
    budget = facts.lone.budget if facts.lone else Budget(thresholds.SOLVES_TO_SEARCH)
    usable = [trial for trial in facts.trials if trial in facts.open or trial.verdict.passed]
    observations = [seen for trial in usable if (seen := facts.lone or Observation.of(trial, budget))]
    groups: dict[CaseKind, list[Observation]] = defaultdict(list)
    for seen in observations:
        if seen.trial in facts.well_scaled:
            groups[kind_of(seen.problem)].append(seen)

    explanations: dict[CaseKind, Explanation] = {}
    samples: dict[CaseKind, list[Observation]] = {}
    known: dict[Term, None] = {}
    is_searched = not facts.lone and not all(is_large(trial.posed.problem) for trial in facts.open)
    for kind in sorted(groups, key=_plainest_first):
        samples[kind] = list(_samples(facts, groups[kind], budget))
        group = samples[kind] or groups[kind]
        explanations[kind], ties, is_thorough = explain(
            group, list(known), facts.tolerance, is_lone=bool(facts.lone)
        )
        is_searched |= is_thorough and any(seen.trial in facts.open for seen in groups[kind])
        known |= dict.fromkeys(explanations[kind])
        if ties:
            yield wording.tie(ties, [seen.trial for seen in groups[kind] if seen.trial in facts.open])

    budget.left = thresholds.SOLVES_TO_CONFIRM
    observations.sort(key=lambda seen: (seen.trial not in facts.well_scaled, seen.problem.X.size))
    matches: Matches = {}
    for seen in observations:
        with suppress(Exhausted):
            if match := seen.match(explanations.get(kind_of(seen.problem), ())):
                matches[seen] = match
    yield from _causes(facts, matches, explanations, is_searched=is_searched)
    for kind, explanation in explanations.items():
        unmatched = [seen.trial for seen in groups[kind] if seen not in matches and seen.trial in facts.open]
        if explanation and unmatched and samples[kind]:
            yield from _by_samples(facts, explanation, samples[kind], unmatched)


def _samples(facts: Facts, group: list[Observation], budget: Budget) -> Iterator[Observation]:
    """Small stand-ins for large cases: the solver is asked again on some of their rows."""
    if facts.examiner is None or not all(is_large(seen.problem) for seen in group):
        return
    for size, trial in zip(SAMPLE_SIZES, cycle(seen.trial for seen in group if seen.trial in facts.open)):
        given, asking = trial.posed.given, {"storage": trial.request.storage}
        with suppress(InputError, Undecided):
            posed = pose(given.of_rows(_rows(given, size)), trial.posed.declaration)
            question = replace(Question.of(posed, trial.request.seed), asking=asking)
            if sample := Observation.of(facts.examiner.ask(question, trial.id), budget):
                yield sample
        tick()


def _rows(problem: Problem, size: int) -> Indices:
    """As many from each class, since one may be rare."""
    order = np.random.default_rng(size).permutation(problem.n)
    sides = [order[problem.directions[order] == side] for side in np.unique(problem.directions)]
    return np.sort(np.concatenate([rows[: size // len(sides)] for rows in sides]))


def _by_samples(
    facts: Facts, explanation: Explanation, samples: list[Observation], trials: list[Trial]
) -> Iterator[Cause]:
    """For cases that are too large to solve once more."""
    wrong, fitting = [seen for seen in samples if seen.error > facts.tolerance], {}
    for seen in wrong:
        with suppress(Exhausted):
            if (match := seen.match(explanation)) and _fits(facts, seen, match.g_error):
                fitting[seen] = match
    for found in wording.causes(explanation, fitting, len(wrong), can_declare=True) if fitting else ():
        evidence = (f"This was found on samples of the rows of {named(trials)}.", *found.diagnosis.evidence)
        yield replace(found.with_evidence(*evidence), cases=tuple(trials))


def kind_of(problem: Problem) -> CaseKind:
    return problem.kernel_type, problem.is_weighted


def _plainest_first(kind: CaseKind) -> tuple[bool, int, bool]:
    """What holds for plain cases is inherited by those with weights or a kernel."""
    kernel, has_weights = kind
    return not kernel.has_features, len(kernel.parameters), has_weights


def _causes(
    facts: Facts, matches: Matches, explanations: dict[CaseKind, Explanation], *, is_searched: bool
) -> Iterator[Cause | Residues]:
    wrong = {seen: match for seen, match in matches.items() if seen.trial in facts.open}
    flip = _flipped(facts, matches)
    oriented = {seen: match for seen, match in wrong.items() if flip or match.sign > 0}
    errors = {seen.trial: min(match.f_error, seen.error) for seen, match in oriented.items()}
    settled = [seen.trial for seen, match in oriented.items() if _fits(facts, seen, match.f_error)]
    with_right_g = {seen: match for seen, match in oriented.items() if _fits(facts, seen, match.g_error)}

    causes = [replace(flip, is_altered=True)] if flip else []
    for explanation in dict.fromkeys(explanations.values()):
        kinds = [kind for kind in explanations if explanations[kind] == explanation]
        own = {seen: match for seen, match in wrong.items() if kind_of(seen.problem) in kinds}
        if fitting := {seen: match for seen, match in own.items() if seen in with_right_g}:
            causes += wording.causes(explanation, fitting, len(own), can_declare=facts.examiner is not None)
    yield from (replace(each, closes=False) for each in causes)
    plain = explanations.get((LINEAR, False), ())
    yield from wrong_intercept(facts, oriented, plain, is_altered=bool(causes))
    yield Residues(errors, tuple(settled) if causes else (), is_searched)


def _fits(facts: Facts, seen: Observation, residue: float) -> bool:
    return residue <= facts.tolerance or is_explained(residue, seen.error)


def _flipped(facts: Facts, matches: Matches) -> Cause | None:
    telling = [seen for seen in matches if seen.varies and seen.trial in facts.well_scaled]
    wrong = [seen for seen in telling if seen.trial in facts.open]
    turned = [seen for seen in wrong if matches[seen].sign < 0]
    negative = {seen for seen in telling if seen.problem.directions[0] < 0}
    patterns = {
        "": {*telling},
        " where the first row's label is negative": negative,
        " where the first row's label is positive": {*telling} - negative,
    }
    most_strays = thresholds.STRAY_SHARE * len(telling)
    named_by = [words for words, cases in patterns.items() if len(cases ^ {*turned}) <= most_strays]
    exact = [seen for seen in turned if _fits(facts, seen, matches[seen].g_error)]
    is_exact = len(exact) >= max(thresholds.MAJORITY * len(turned), thresholds.SMALL_SHARE * len(wrong))
    if len(turned) == 1:  # a solver that stops early may point the wrong way once, by about the right length
        # With one number in g, b must be turned too.
        is_mirrored = turned[0].freedom > 1 or matches[turned[0]].f_error <= thresholds.USUAL_NOISE
        is_exact = is_exact and bool(named_by) and is_mirrored
    if not turned or not (is_exact or (named_by and len(turned) >= thresholds.MANY_CASES)):
        return None
    return cause(
        catalogue.FLIPPED,
        f"f has the wrong sign{named_by[0] if named_by else ' on some problems'}.",
        f"f falls where f* rises on {named(seen.trial for seen in turned)}.",
        (seen.trial for seen, match in matches.items() if match.sign < 0 and seen.trial in facts.open),
    )
