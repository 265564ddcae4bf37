"""What is still wrong when every cause has been tried: too few iterations, or something unknown."""

import math
from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean, median

import numpy as np

from svm_oracle.diagnosis.budget import Budget, is_large
from svm_oracle.diagnosis.observation import AT_BOUND, Observation
from svm_oracle.diagnosis.scene import Finding, Scene, alpha_of, finding, named, typical
from svm_oracle.diagnosis.search import USUAL_NOISE
from svm_oracle.grading.measure.probes import ON_SEGMENTS
from svm_oracle.grading.trial import Trial

NEAR = 0.15
SMALL_SHARE = 0.25


def infeasible_dual(scene: Scene) -> Iterator[Finding]:
    """Multipliers that left their constraints are reason enough for a wrong f."""
    wrong = [trial for trial in scene.open if trial.error]
    found = {trial: d for trial in wrong for d in trial.verdict.diagnoses if d.code == "infeasible-dual"}
    if len(found) > len(wrong) / 2 and not scene.is_altered:
        evidence = f"It does so on {named(found)}, where f is wrong too."
        yield Finding(replace(next(iter(found.values())), evidence=(evidence,)), tuple(found))


def not_converged(scene: Scene) -> Iterator[Finding]:
    wrong = _worth_a_word(scene)
    if not any(trial in scene.well_scaled for trial in wrong):  # badly scaled cases fail each in its own way
        wrong = [trial for trial in wrong if trial.verdict.converged is False or scene.error(trial) <= NEAR]
    if wrong and not _may_be_altered(scene, wrong) and (reason := _sign_of_stopping_early(scene, wrong)):
        yield stopping_short(scene, wrong, reason)


def stopping_short(scene: Scene, wrong: list[Trial], reason: str) -> Finding:
    searched = ", and no altered problem fits better" * _is_searched(scene, wrong)
    return finding(
        "not-converged",
        f"Your solver stops short of the optimum{searched}.",
        (_errors_in_words(scene, wrong), reason),
        "Stop on the KKT conditions or the duality gap, with a tighter tolerance and more iterations.",
        wrong,
    )


def unknown(scene: Scene) -> Iterator[Finding]:
    if wrong := _worth_a_word(scene):
        why = (
            "no known fault fits"
            if _is_searched(scene, wrong)
            else "the problem is too large to try every fault"
        )
        yield finding(
            "unknown",
            f"{'Some answers are still' if scene.codes else 'f is'} wrong, and {why}.",
            _errors_in_words(scene, wrong),
            " ".join(_leads(scene, wrong)),
            wrong,
        )


def off_the_span(scene: Scene) -> Iterator[Finding]:
    """This says where the error is. An early stop and scaled features can both put it there."""
    wrong = _worth_a_word(scene)
    is_confined = all(_error_among_the_rows(t) <= min(scene.tolerance, scene.error(t) / 3) for t in wrong)
    if scene.codes or not wrong or not is_confined:
        return
    near = f"It is {typical(map(_error_among_the_rows, wrong))} at the training rows and between them."
    yield finding(
        "unknown",
        "f is right on the data, but w is wrong in a direction in which no two rows differ.",
        (_errors_in_words(scene, wrong), near),
        "Only ½‖w‖² acts on that part of w, so it barely shows in the objective and may converge last. "
        "Try a tighter tolerance. If it stays, look for a random start, or for scaling of the features.",
        wrong,
    )


def _error_among_the_rows(trial: Trial) -> float:
    """Infinite unless the worst query is off the span. Those come last."""
    expected, error = trial.expected, trial.error
    if trial.scores is None or expected is None or error is None or error.worst < expected.rows + ON_SEGMENTS:
        return math.inf
    errors = np.abs(trial.scores - expected.values - error.shift) / expected.units
    return float(errors[: expected.rows + ON_SEGMENTS].max())


def _is_searched(scene: Scene, wrong: list[Trial]) -> bool:
    return scene.is_sampled or not all(is_large(trial.posed.problem) for trial in wrong)


def _errors_in_words(scene: Scene, wrong: list[Trial]) -> str:
    error = "typical error" if len(wrong) > 1 else "error"
    return f"The {error} is {typical(map(scene.error, wrong))} on {named(wrong)}."


def _leads(scene: Scene, wrong: list[Trial]) -> Iterator[str]:
    if not _is_searched(scene, wrong):
        yield "Try a tighter tolerance, or fit a sample of a few hundred rows and grade that."
    has_labels = wrong[0].posed.given.is_classification
    if has_labels and len(wrong) > 1 and not any(trial.verdict.passed for trial in scene.trials):
        yield "Check that it expects the labels −1 and +1, and not 0 and 1."
    if all(alpha_of(trial) is None for trial in wrong):
        yield "If it takes gradient steps, see whether far more of them, of shrinking size, lower the error."
        yield "If it has multipliers, give them as `alpha`: their constraints are then checked too."
    yield "Compare the answer with the optimum on a small case: `svm-oracle hunt` finds the smallest."


def _worth_a_word(scene: Scene) -> list[Trial]:
    """Beside a known cause, badly scaled cases and a few ordinary ones are no sign of another fault."""
    wrong = [trial for trial in scene.open if trial.error]
    if not scene.codes:
        return wrong
    ordinary = [trial for trial in wrong if trial in scene.well_scaled]
    failed = sum(not trial.verdict.passed and trial.error is not None for trial in scene.well_scaled)
    return ordinary if len(ordinary) > SMALL_SHARE * failed else []


def _may_be_altered(scene: Scene, wrong: list[Trial]) -> bool:
    """Whether a lone answer fits several altered problems, or is too small or too large to rule them out."""
    seen = Observation.of(wrong[0], Budget(0)) if len(scene.trials) == 1 else None
    if seen is None or seen.trial.verdict.converged is False or seen.error <= USUAL_NOISE:
        return False
    is_thin = seen.is_labels or seen.freedom < 2 or not _is_searched(scene, wrong)
    return "unknown" in scene.codes or (is_thin and not _is_unfinished(seen.trial))


def _sign_of_stopping_early(scene: Scene, wrong: list[Trial]) -> str:
    if (admitted := sum(trial.verdict.converged is False for trial in wrong)) > len(wrong) / 2:
        share = f", on {admitted} of {len(wrong)}" if len(wrong) > 1 else ""
        return f"It says itself that it did not converge{share}."
    if median(map(scene.error, wrong)) <= NEAR:
        return "That is near the optimum, but outside the level."
    if _near_misses_on_easy_cases(scene) >= (0.25 if median(map(scene.error, wrong)) <= 4 * NEAR else 0.5):
        return "It comes near the optimum but misses it, even where the loss is 0 and cannot be at fault."
    if (unfinished := sum(map(_is_unfinished, wrong))) > len(wrong) / 2:
        return f"On {unfinished} of {len(wrong)} its α are feasible, but its own f shows that some must move."
    return ""


def _near_misses_on_easy_cases(scene: Scene) -> float:
    """Their share. A solver that converges on other rows or prices is either exact there, or far off."""
    scored = [trial for trial in scene.well_scaled if trial.scores is not None]  # labels understate an error
    easy = [trial for trial in scored if trial.posed.reference.slacks.max() < 1e-9]
    errors = [scene.error(trial) for trial in easy]
    return fmean(1e-3 < error <= 2 * NEAR for error in errors) if len(errors) >= 8 else 0.0


def _is_unfinished(trial: Trial) -> bool:
    """At the optimum of any box or kernel, rows with α = 0 are outside the margin, and the others are not."""
    problem, alpha = trial.posed.problem, alpha_of(trial)
    if alpha is None or trial.scores is None or trial.verdict.diagnoses or not problem.is_classification:
        return False
    wishes = (problem.signs - trial.scores[: problem.n])[problem.weights > 0]
    is_floor = ((alpha > AT_BOUND * alpha.max()) == (problem.signs < 0))[problem.weights > 0]
    lowest, highest = np.max(wishes[is_floor], initial=-np.inf), np.min(wishes[~is_floor], initial=np.inf)
    return bool(lowest > highest + trial.verdict.tolerance)
