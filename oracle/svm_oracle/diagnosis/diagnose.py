"""The way in: from graded trials to their causes, each reported once."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from svm_oracle.candidates.effort import Effort
from svm_oracle.diagnosis import catalogue
from svm_oracle.diagnosis.budget import for_one_answer
from svm_oracle.diagnosis.detectors import (
    altered,
    coefficients,
    intercepts,
    models,
    optimality,
    outputs,
    patterns,
    stopping,
    unexplained,
)
from svm_oracle.diagnosis.experiments import more_work, paired, precision
from svm_oracle.diagnosis.facts import Facts, named, reported
from svm_oracle.diagnosis.observation import Observation
from svm_oracle.diagnosis.resolver import investigated, merged
from svm_oracle.diagnosis.tracing.locating import located
from svm_oracle.grading.examiner import Examiner
from svm_oracle.grading.results import FAILURES, Diagnosis
from svm_oracle.grading.trial import Trial

# The surest and most particular come first.
DETECTORS = (
    precision.single_precision,
    paired.batch_dependent,
    more_work.more_work,
    stopping.at_its_start,
    optimality.by_slope,
    optimality.by_optimality,
    stopping.by_its_own_word,
    coefficients.by_coefficients,
    altered.altered_problem,
    precision.cancellation,
    paired.zero_weight,
    paired.absolute_threshold,
    patterns.hard_margin,
    patterns.squashed_scores,
    coefficients.kernel_of_prediction,
    patterns.other_weights,
    patterns.other_kernel,
    paired.stateful,
    outputs.infeasible_dual,
    paired.c_ignored,
    models.other_penalty,
    stopping.stalled,
    stopping.not_converged,
    paired.order_dependent,
    unexplained.unknown,
    intercepts.own_formula,
)
# The others take ½‖w‖² and one function for granted.
FOR_VARIANTS = (more_work.more_work, models.other_model, models.admitted)


def diagnose(
    trials: Sequence[Trial],
    core: Collection[str] = (),
    examiner: Examiner | None = None,
    efforts: tuple[Effort, ...] = (),
) -> tuple[list[Trial], tuple[Diagnosis, ...]]:
    """The trials, each with its own causes, and the causes of the whole run. `core` holds ids."""
    failed = [trial for trial in trials if trial.verdict.status in FAILURES]
    if not failed:
        return list(trials), ()
    # Experiments are on two classes, and a misplaced function needs no other cause.
    binary = tuple(t for t in trials if not t.subproblem and not reported(t, catalogue.CLASS_ORDER))
    is_variant = any(trial.posed.problem.variant for trial in trials)
    is_lone = examiner is None and len(binary) == 1 and not is_variant
    with np.errstate(all="ignore"):  # a wild answer may overflow, and then simply fits nothing
        facts = Facts(
            trials=binary,
            well_scaled=tuple(trial for trial in binary if trial.id in core) or binary,
            wrong=tuple(trial for trial in failed if trial in binary and outputs.shows_a_wrong_f(trial)),
            tolerance=failed[0].verdict.tolerance,
            examiner=examiner,
            efforts=efforts,
            causes=tuple(each for trial in failed for each in outputs.observed(trial)),
            lone=Observation.of(binary[0], for_one_answer(binary[0].posed.problem)) if is_lone else None,
        )
        facts = investigated(facts, FOR_VARIANTS if is_variant else DETECTORS)
        causes = [*facts.causes, *(each for trial in failed for each in outputs.own_faults(facts, trial))]
    diagnoses = merged(causes)
    if diagnoses and facts.measured:
        first, *others = diagnoses
        note = f"No cause that was found accounts for all of the error on {named(facts.measured)}."
        diagnoses = (replace(first, evidence=(*first.evidence, note)), *others)

    def explained(trial: Trial) -> Trial:
        own = merged(each for each in causes if trial in each.cases)
        return replace(trial, verdict=replace(trial.verdict, diagnoses=own))

    trials = [explained(trial) if trial in failed else trial for trial in trials]
    return located(trials, diagnoses, examiner) if examiner else (trials, diagnoses)
