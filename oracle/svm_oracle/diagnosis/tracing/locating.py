"""The way in: has the candidate's process study a failure, and adds what it finds to the diagnoses."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from svm_oracle.diagnosis import catalogue
from svm_oracle.diagnosis.tracing.drawing import samples_for
from svm_oracle.diagnosis.tracing.study import Lead, study
from svm_oracle.grading.examiner import Examiner
from svm_oracle.grading.results import FAILURES, Diagnosis
from svm_oracle.grading.trial import Trial

TRACEABLE = {"answered", "malformed", "raised", "crashed", "timeout"}
OF_B = {catalogue.WRONG_INTERCEPT.code, catalogue.INTERCEPT_SIGN.code}


def located(
    trials: Sequence[Trial], diagnoses: tuple[Diagnosis, ...], examiner: Examiner
) -> tuple[list[Trial], tuple[Diagnosis, ...]]:
    """The same, with lines in the diagnosis that they bear on. No status changes."""
    lead = _lead([trial for trial in trials if not (trial.subproblem or trial.posed.given.variant)], examiner)
    if lead is None:
        return list(trials), diagnoses
    own = _own_diagnosis(lead)
    if not diagnoses:  # it only crashes or hangs
        return list(trials), (own,) * lead.is_shown
    chosen = min(diagnoses, key=lambda each: (each.code in OF_B) != lead.is_in_b)
    is_vague = chosen.is_guess or chosen.code == catalogue.UNKNOWN.code
    if not (is_vague or lead.is_mended or _agrees(lead, chosen)):
        return list(trials), diagnoses

    def amended(found: Sequence[Diagnosis]) -> tuple[Diagnosis, ...]:
        def with_lines(each: Diagnosis) -> Diagnosis:
            evidence = (*lead.evidence, *each.evidence)
            return own if is_vague and lead.is_mended else replace(each, evidence=evidence, lines=lead.lines)

        return tuple(with_lines(each) if each.code == chosen.code else each for each in found)

    return [trial.amended(diagnoses=amended(trial.verdict.diagnoses)) for trial in trials], amended(diagnoses)


def _lead(trials: Sequence[Trial], examiner: Examiner) -> Lead | None:
    failed = [t for t in trials if t.verdict.status in FAILURES and t.outcome.ending in TRACEABLE]
    failed = [t for t in failed if t.verdict.status == "fail"] or failed  # which the diagnoses are about
    if not (failed and (samples := samples_for(failed, trials))):
        return None
    task = partial(study, samples, {trial.outcome.ending for trial in failed})
    found = examiner.begin_fit(replace(samples[0].request, study=task))().studied
    return found if isinstance(found, Lead) else None


def _agrees(lead: Lead, shown: Diagnosis) -> bool:
    """No line is to blame in a solver that is only slow, and a guess adds nothing to another model."""
    if shown.code == catalogue.NOT_CONVERGED.code:
        return lead.is_in_b or (lead.is_shown and not lead.is_cut)
    return lead.is_shown or not catalogue.FAULTS[shown.code].declared_by


def _own_diagnosis(lead: Lead) -> Diagnosis:
    message, *evidence = lead.evidence
    fault = catalogue.WRONG_LINE
    return Diagnosis(
        code=fault.code,
        message=message,
        evidence=tuple(evidence),
        remedy=fault.remedy,
        lines=lead.lines,
    )
