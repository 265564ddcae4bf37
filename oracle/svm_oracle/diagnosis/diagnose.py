"""The way in: from graded trials to their causes, each reported once."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np

from svm_oracle.diagnosis import remainder, symptoms
from svm_oracle.diagnosis.altered import altered_problem
from svm_oracle.diagnosis.multipliers import by_multipliers, by_their_bound
from svm_oracle.diagnosis.outputs import WITHIN_AN_ANSWER, is_right_somewhere, own_faults
from svm_oracle.diagnosis.precision import single_precision
from svm_oracle.diagnosis.scene import Finding, Scene, named
from svm_oracle.diagnosis.squashing import squashed_scores
from svm_oracle.grading.examiner import Examiner
from svm_oracle.grading.measure.voting import CLASS_ORDER
from svm_oracle.grading.results import FAILURES, Diagnosis
from svm_oracle.grading.trial import Trial

# Each step sees the cases that those before it left open.
STEPS = (
    single_precision,
    by_their_bound,
    by_multipliers,
    altered_problem,
    symptoms.zero_weight,
    symptoms.absolute_threshold,
    squashed_scores,
    symptoms.other_weights,
    symptoms.other_kernel,
    symptoms.stateful,
    remainder.infeasible_dual,
    symptoms.c_ignored,
    remainder.not_converged,
    symptoms.order_dependent,
    remainder.off_the_span,
    remainder.unknown,
)
SPOILS_EVERY_ANSWER = {"batch-dependent", "stateful"}
VAGUE = {
    "wrong-intercept",
    "not-converged",
    "order-dependent",
    "unknown",
}  # any spoiled answer looks like one
MOST_EVIDENCE = 5


def diagnose(
    trials: Sequence[Trial], core: Collection[str] = (), examiner: Examiner | None = None
) -> tuple[list[Trial], tuple[Diagnosis, ...]]:
    """The trials, each with its own causes, and the causes of the whole run. `core` holds ids."""
    failed = [trial for trial in trials if trial.verdict.status in FAILURES]
    if not failed:
        return list(trials), ()
    # Experiments are on two classes, and a misplaced function needs no other cause.
    alone = [
        t for t in trials if not t.posed.contest and all(d.code != CLASS_ORDER for d in t.verdict.diagnoses)
    ]
    with np.errstate(all="ignore"):  # a wild answer may overflow, and then simply fits nothing
        scene = Scene(
            trials=alone,
            well_scaled=[trial for trial in alone if trial.id in core] or alone,
            open=[trial for trial in failed if trial in alone and _shows_a_wrong_f(trial)],
            tolerance=failed[0].verdict.tolerance,
            examiner=examiner,
        )
        findings = _investigate(scene, failed)
    causes = _merged(findings)
    if causes and (unexplained := [trial for trial in scene.open if trial.error]):
        first = next(iter(causes.values()))
        note = f"No cause that was found accounts for all of the error on {named(unexplained)}."
        causes[first.code] = replace(first, evidence=(*first.evidence, note))

    def explained(trial: Trial) -> Trial:
        own = _merged(each for each in findings if trial in each.cases)
        return replace(trial, verdict=replace(trial.verdict, diagnoses=tuple(own.values())))

    return [explained(trial) if trial in failed else trial for trial in trials], tuple(causes.values())


def _shows_a_wrong_f(trial: Trial) -> bool:
    answer = trial.outcome.answer
    is_unreadable = answer and answer.has_only_labels and answer.misnames_a_class
    return not (is_unreadable or is_right_somewhere(trial))


def _investigate(scene: Scene, failed: list[Trial]) -> list[Finding]:
    findings = [
        Finding(each, (trial,))
        for trial in failed
        for each in trial.verdict.diagnoses
        if each.code not in WITHIN_AN_ANSWER
    ]
    scene.codes |= {each.diagnosis.code for each in findings}
    is_spoiled = bool(scene.codes & SPOILS_EVERY_ANSWER)
    for step in STEPS:
        for found in step(scene):
            if not (is_spoiled and found.diagnosis.code in VAGUE):
                findings.append(found)
                scene.codes.add(found.diagnosis.code)
            scene.open = [trial for trial in scene.open if not (found.closes and trial in found.cases)]

    if "c-ignored" in scene.codes:  # a C so large that no bound is active fits any large factor
        findings = [each for each in findings if each.diagnosis.code != "c-rescaled"]

    # A cause that shows on ordinary cases acts on every case, even where f happens to come out right.
    general = {each.diagnosis.code for each in findings if {*each.cases} & {*scene.well_scaled}}
    for trial in failed:
        local = {each.diagnosis.code for each in findings if trial in each.cases}
        findings += own_faults(trial, general | local, is_altered=scene.is_altered)
    return findings


def _merged(findings: Iterable[Finding]) -> dict[str, Diagnosis]:
    """One for each code. What others of that code add becomes evidence."""
    causes: dict[str, Diagnosis] = {}
    for found in (each.diagnosis for each in findings):
        first = causes.setdefault(found.code, found)
        if found.message != first.message and found.message not in first.evidence:
            causes[found.code] = replace(first, evidence=(*first.evidence, found.message)[:MOST_EVIDENCE])
    return causes
