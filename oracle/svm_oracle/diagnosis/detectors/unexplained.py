"""What is still wrong when every cause has been tried: what is known to be right, and one next step."""

from collections.abc import Iterator

import numpy as np

from svm_oracle.diagnosis import catalogue, thresholds
from svm_oracle.diagnosis.facts import Cause, Facts, alpha_of, cause, is_most
from svm_oracle.diagnosis.ruling_out import kkt_violation
from svm_oracle.grading.measure.probes import ON_SEGMENTS
from svm_oracle.grading.trial import Trial


def unknown(facts: Facts) -> Iterator[Cause]:
    if not (wrong := facts.remaining):
        return
    why = (
        "no known fault fits" if facts.residues.is_searched else "the problem is too large to try every fault"
    )
    message = f"{'Some answers are still' if facts.faults else 'f is'} wrong, and {why}."
    if not facts.faults and all(_is_right_on_the_data(facts, trial) for trial in wrong):
        message = "f is right on the data, but w is wrong in a direction in which no two rows differ."
    clues = list(_clues(facts, wrong))
    evidence = (facts.errors_in_words(wrong), *(known for known, _ in clues if known))
    step = next((step for _, step in clues if step), _usual_step(facts, wrong))
    yield cause(catalogue.UNKNOWN, message, evidence, wrong, step)


def _clues(facts: Facts, wrong: list[Trial]) -> Iterator[tuple[str, str]]:
    """What is right, each with the step that it suggests, the most telling first."""
    if all(_is_right_on_the_data(facts, trial) for trial in wrong):
        yield "", "Look for a random start: only ½‖w‖² wears it off in that direction, and slowly."
    passed = [trial for trial in facts.well_scaled if trial.verdict.passed and trial.expected]
    for axis, name in enumerate(("rows", "features")):
        most = max((trial.posed.given.X.shape[axis] for trial in passed), default=0)
        if len(passed) >= thresholds.MANY_CASES and all(t.posed.given.X.shape[axis] > most for t in wrong):
            yield f"It is right on up to {most} {name}.", "Look at caches, blocks and the types of indices."
    if passed and not any(map(_has_loss, passed)) and all(map(_has_loss, wrong)):
        yield "It is right where no row has a loss.", "Check each use of C: the upper bound, or the loss."
    if is_most(kkt_violation(trial) is not None for trial in wrong):
        yield "Its α are feasible, and give its f.", "Check the update of α, and the test that stops it."
    if is_most(trial.verdict.measures.changed_predictions == 0 for trial in wrong):
        step = "Check that it aims at y·f ≥ 1, and takes its errors from f, not from the sign of f."
        yield "It labels the training rows as the optimum does.", step * (not passed and len(wrong) > 1)
    if passed:
        yield f"It passes {len(passed)} of the ordinary cases, such as {passed[-1].id}.", ""
    if facts.retries:
        yield facts.retries.outcome_in_words(), ""


def _usual_step(facts: Facts, wrong: list[Trial]) -> str:
    if not facts.residues.is_searched:
        return "Fit a sample of a few hundred rows, and grade that."
    if facts.examiner:
        return "Step through it on the smallest case that fails: `svm-oracle hunt` finds one."
    if alpha_of(wrong[0]) is None:
        return "Give the multipliers as `alpha`, or the solver itself to `grade`: both show far more."
    return "Give the solver itself to `grade`, which can try it on other problems."


def _has_loss(trial: Trial) -> bool:
    return bool(trial.posed.reference.slacks.max() > 1e-9)


def _is_right_on_the_data(facts: Facts, trial: Trial) -> bool:
    """At the rows and between them. The queries off their span come last."""
    expected, error = trial.expected, trial.error
    if trial.scores is None or expected is None or error is None or error.worst < expected.rows + ON_SEGMENTS:
        return False
    errors = np.abs(trial.scores - expected.values - error.shift) / expected.units
    return bool(errors[: expected.rows + ON_SEGMENTS].max() <= min(facts.tolerance, error.value / 3))
