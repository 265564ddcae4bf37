"""What is still wrong when every cause has been tried: too few iterations, or something unknown."""

import math
from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean, median

import numpy as np

from svm_oracle.diagnosis import catalogue, thresholds
from svm_oracle.diagnosis.facts import Cause, Facts, alpha_of, cause, named, reported, typical
from svm_oracle.diagnosis.observation import Observation
from svm_oracle.grading.measure.probes import ON_SEGMENTS
from svm_oracle.grading.trial import Trial
from svm_oracle.problem.kkt import Multipliers
from svm_oracle.problem.work import Budget


def infeasible_dual(facts: Facts) -> Iterator[Cause]:
    """Multipliers that left their constraints are reason enough for a wrong f."""
    wrong = facts.measured
    found = {trial: d for trial in wrong for d in reported(trial, catalogue.INFEASIBLE_DUAL)}
    if len(found) > len(wrong) / 2 and not facts.is_altered:
        evidence = f"It does so on {named(found)}, where f is wrong too."
        yield Cause(replace(next(iter(found.values())), evidence=(evidence,)), tuple(found))


def not_converged(facts: Facts) -> Iterator[Cause]:
    wrong = _worth_a_word(facts)
    if not any(trial in facts.well_scaled for trial in wrong):  # badly scaled cases fail each in its own way
        wrong = [t for t in wrong if t.verdict.converged is False or facts.error(t) <= thresholds.NEAR]
    if wrong and not _may_be_altered(facts, wrong) and (reason := _sign_of_stopping_early(facts, wrong)):
        yield stopping_short(facts, wrong, reason)


def stopping_short(facts: Facts, wrong: list[Trial], reason: str) -> Cause:
    searched = ", and no altered problem fits better" * facts.residues.is_searched
    message = f"Your solver stops short of the optimum{searched}."
    return cause(catalogue.NOT_CONVERGED, message, (_errors_in_words(facts, wrong), reason), wrong)


def unknown(facts: Facts) -> Iterator[Cause]:
    if wrong := _worth_a_word(facts):
        is_searched, remedy = facts.residues.is_searched, " ".join(_leads(facts, wrong))
        why = "no known fault fits" if is_searched else "the problem is too large to try every fault"
        message = f"{'Some answers are still' if facts.faults else 'f is'} wrong, and {why}."
        yield cause(catalogue.UNKNOWN, message, _errors_in_words(facts, wrong), wrong, remedy)


def off_the_span(facts: Facts) -> Iterator[Cause]:
    """This says where the error is. An early stop and scaled features can both put it there."""
    wrong = _worth_a_word(facts)
    is_confined = all(_error_among_the_rows(t) <= min(facts.tolerance, facts.error(t) / 3) for t in wrong)
    if facts.faults or not wrong or not is_confined:
        return
    near = f"It is {typical(map(_error_among_the_rows, wrong))} at the training rows and between them."
    yield cause(
        catalogue.UNKNOWN,
        "f is right on the data, but w is wrong in a direction in which no two rows differ.",
        (_errors_in_words(facts, wrong), near),
        wrong,
        "Only ½‖w‖² acts on that part of w, so it barely shows in the objective and may converge last. "
        "Try a tighter tolerance. If it stays, look for a random start, or for scaling of the features.",
    )


def _error_among_the_rows(trial: Trial) -> float:
    """Infinite unless the worst query is off the span. Those come last."""
    expected, error = trial.expected, trial.error
    if trial.scores is None or expected is None or error is None or error.worst < expected.rows + ON_SEGMENTS:
        return math.inf
    errors = np.abs(trial.scores - expected.values - error.shift) / expected.units
    return float(errors[: expected.rows + ON_SEGMENTS].max())


def _errors_in_words(facts: Facts, wrong: list[Trial]) -> str:
    error = "typical error" if len(wrong) > 1 else "error"
    return f"The {error} is {typical(map(facts.error, wrong))} on {named(wrong)}."


def _leads(facts: Facts, wrong: list[Trial]) -> Iterator[str]:
    if not facts.residues.is_searched:
        yield "Try a tighter tolerance, or fit a sample of a few hundred rows and grade that."
    has_labels = wrong[0].posed.given.is_classification
    if has_labels and len(wrong) > 1 and not any(trial.verdict.passed for trial in facts.trials):
        yield "Check that it expects the labels −1 and +1, and not 0 and 1."
    if all(alpha_of(trial) is None for trial in wrong):
        yield "If it takes gradient steps, see whether far more of them, of shrinking size, lower the error."
        yield "If it has multipliers, give them as `alpha`: their constraints are then checked too."
    yield "Compare the answer with the optimum on a small case: `svm-oracle hunt` finds the smallest."


def _worth_a_word(facts: Facts) -> list[Trial]:
    """Beside a known cause, badly scaled cases and a few ordinary ones are no sign of another fault."""
    if not facts.faults:
        return facts.measured
    failed = sum(not trial.verdict.passed and trial.error is not None for trial in facts.well_scaled)
    return facts.ordinary if len(facts.ordinary) > thresholds.SMALL_SHARE * failed else []


def _may_be_altered(facts: Facts, wrong: list[Trial]) -> bool:
    """Whether a lone answer fits several altered problems, or is too small or too large to rule them out."""
    seen = Observation.of(wrong[0], Budget(0)) if len(facts.trials) == 1 else None
    if seen is None or seen.trial.verdict.converged is False or seen.error <= thresholds.USUAL_NOISE:
        return False
    is_thin = seen.is_labels or seen.freedom < 2 or not facts.residues.is_searched
    return catalogue.UNKNOWN in facts.faults or (is_thin and not _is_unfinished(seen.trial))


def _sign_of_stopping_early(facts: Facts, wrong: list[Trial]) -> str:
    if (admitted := sum(trial.verdict.converged is False for trial in wrong)) > len(wrong) / 2:
        share = f", on {admitted} of {len(wrong)}" if len(wrong) > 1 else ""
        return f"It says itself that it did not converge{share}."
    if (error := median(map(facts.error, wrong))) <= thresholds.NEAR:
        return "That is near the optimum, but outside the level."
    enough = thresholds.NEAR_MISSES * (2 if error > 4 * thresholds.NEAR else 1)
    if _near_misses_on_easy_cases(facts) >= enough:
        return "It comes near the optimum but misses it, even where the loss is 0 and cannot be at fault."
    if (unfinished := sum(map(_is_unfinished, wrong))) > len(wrong) / 2:
        return f"On {unfinished} of {len(wrong)} its α are feasible, but its own f shows that some must move."
    return ""


def _near_misses_on_easy_cases(facts: Facts) -> float:
    """Their share. A solver that converges on other rows or prices is either exact there, or far off."""
    scored = [trial for trial in facts.well_scaled if trial.scores is not None]  # labels understate an error
    easy = [trial for trial in scored if trial.posed.reference.slacks.max() < 1e-9]
    is_near_miss = [thresholds.STRICT < facts.error(trial) <= 2 * thresholds.NEAR for trial in easy]
    return fmean(is_near_miss) if len(easy) >= thresholds.MANY_CASES else 0.0


def _is_unfinished(trial: Trial) -> bool:
    """At the optimum of any box or kernel, rows with α = 0 are outside the margin, and the others are not."""
    problem, alpha = trial.posed.problem, alpha_of(trial)
    if alpha is None or trial.scores is None or trial.verdict.diagnoses or not problem.is_classification:
        return False
    own = Multipliers(problem, alpha)
    margin_bs = (problem.signs - trial.scores[: problem.n])[own.dual.rows]  # each puts its row on the margin
    is_floor = own.is_used == (own.dual.signs < 0)
    lowest, highest = margin_bs[is_floor].max(initial=-np.inf), margin_bs[~is_floor].min(initial=np.inf)
    return bool(lowest > highest + trial.verdict.tolerance)
