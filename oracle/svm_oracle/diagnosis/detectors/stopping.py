"""Why a solver that no other fault explains ends where it does, as far as that was shown."""

from collections.abc import Iterator
from statistics import median

import numpy as np

from svm_oracle.diagnosis import catalogue, thresholds
from svm_oracle.diagnosis.facts import Cause, Facts, alpha_of, cause, guess, is_most, named, typical
from svm_oracle.diagnosis.ruling_out import kkt_violation, ruled_out
from svm_oracle.grading.trial import Trial

ADMITTED = "Your solver stops short of the optimum, and says itself that it did not converge."
FIND_OUT = (
    "Take a budget or a tolerance as a keyword, such as max_iter or tol: `grade` then raises it, and tells "
    "a lack of work from a fault in the steps or in the test that stops them."
)


def at_its_start(facts: Facts) -> Iterator[Cause]:
    """Early, since an f that never moves depends on no parameter, and fits any problem with a tiny C."""
    telling = [t for t in facts.ordinary if t.scores is not None and t.expected and not t.expected.is_flat]
    still = [trial for trial in telling if trial.scores is not None and not np.ptp(trial.scores)]
    has_moved = any(alpha is not None and alpha.any() for alpha in map(alpha_of, still))
    if len(still) >= max(thresholds.FEW_CASES, thresholds.LARGE_MAJORITY * len(telling)) and not has_moved:
        message = "Your solver returns a constant f, as at a start from 0."
        remedy = "Check that its first step is taken and kept, and that the model is made from the result."
        evidence = (f"It does so on {named(still)}.", *_in_vain(facts))
        yield cause(catalogue.STALLED, message, evidence, facts.measured, remedy)


def stalled(facts: Facts) -> Iterator[Cause]:
    """More work was tried, and did not help. Scores alone could as well be read out wrongly."""
    wrong, retries = facts.remaining, facts.retries
    pairs = [pair for pair in retries.pairs if pair.first in wrong] if retries else []
    states = (pair.first.outcome.answer for pair in pairs)
    if not is_most(bool(each and (each.w is not None or each.alpha is not None)) for each in states):
        return
    if is_most(pair.change < facts.error(pair.first) / 5 for pair in pairs):
        message, remedy = "Your solver stalls at a point that is not optimal: more work changes nothing.", ""
    elif is_most(
        facts.error(pair.second) > thresholds.STALLED * (pair.first.verdict.error or 0) for pair in pairs
    ):
        message = "Your solver does not settle: more work changes its answer, but brings it no nearer."
        remedy = "Check each update against the objective, and let any step size shrink as it goes."
    else:
        return
    yield cause(catalogue.STALLED, message, (*_in_vain(facts), *_unmet_kkt(wrong)), wrong, remedy)


def by_its_own_word(facts: Facts) -> Iterator[Cause]:
    """One answer that is known to be unfinished is not worth a search, in which it could fit by chance."""
    seen = facts.lone
    if not seen or facts.faults or not (wrong := facts.measured) or not (match := seen.match(())):
        return
    if match.sign < 0 or match.g_error < seen.error / 3:  # another fault is the larger one
        return
    evidence = (facts.errors_in_words(wrong), *_unmet_kkt(wrong))
    if _admits(seen.trial):
        yield cause(catalogue.NOT_CONVERGED, ADMITTED, evidence, wrong)
    elif tolerance := _allowing(facts, seen.trial):
        message = f"Your solver stops short of the optimum, as {tolerance} allows it to."
        yield cause(catalogue.NOT_CONVERGED, message, evidence, wrong, "Fit it with a tighter tolerance.")


def not_converged(facts: Facts) -> Iterator[Cause]:
    """Where more work could not be tried, only the solver's own word makes it a fact."""
    tried = {pair.first for pair in facts.retries.pairs} if facts.retries else set()
    wrong = facts.remaining
    if not any(trial in facts.well_scaled for trial in wrong):  # badly scaled cases fail each in its own way
        wrong = [t for t in wrong if _admits(t) or facts.error(t) <= thresholds.NEAR]
    if not wrong or tried & {*wrong}:
        return
    evidence = (facts.errors_in_words(wrong), *_unmet_kkt(wrong))
    if is_most(map(_admits, wrong)):
        yield cause(catalogue.NOT_CONVERGED, ADMITTED, evidence, wrong)
    elif catalogue.UNKNOWN not in facts.faults and (message := _suspicion(facts, wrong)):
        has_no_setting = facts.examiner is not None and not facts.efforts
        yield guess(catalogue.NOT_CONVERGED, message, evidence, wrong, FIND_OUT * has_no_setting)


def _admits(trial: Trial) -> bool:
    return trial.verdict.converged is False


def _allowing(facts: Facts, trial: Trial) -> str:
    """The solver's own tolerance, if its α miss the KKT conditions by about that much."""
    violation = kkt_violation(trial) or 0
    limits = (each for each in facts.efforts if each.is_tolerance)
    return next((f"{e.name}={e.value:g}" for e in limits if e.value / 100 < violation < 2 * e.value), "")


def is_near_its_start(trial: Trial) -> bool:
    if trial.scores is None or trial.expected is None:
        return False
    return bool(np.ptp(trial.scores) < thresholds.SMALL_SHARE * np.ptp(trial.expected.values))


def _suspicion(facts: Facts, wrong: list[Trial]) -> str:
    if is_most(kkt_violation(trial) is not None and "C" in ruled_out(trial) for trial in wrong):
        return "Your solver stops while its α can still improve. Perhaps it only needs more iterations."
    if (seen := facts.lone) and (seen.is_labels or seen.freedom < 2) and seen.error > thresholds.USUAL_NOISE:
        return ""  # with so few numbers, any fault looks the same
    if not facts.lone and is_most(map(is_near_its_start, wrong)):
        return "Perhaps your solver has barely left its start: f is far too small."
    # The optimum of another problem may be as near, but has more rows on its margin than SMO's last pair.
    is_near = median(map(facts.error, wrong)) <= thresholds.NEAR * (1 if facts.lone else 2)
    has_a_limit = bool(facts.efforts) and all(alpha_of(trial) is None for trial in wrong)
    if (is_near or has_a_limit) and not is_most(rows_on_the_margin(trial) > 2 for trial in wrong):
        return "Perhaps your solver stops short of the optimum: no altered problem was found to fit."
    return ""


def rows_on_the_margin(trial: Trial) -> int:
    """Less those in an equally wide band beside it: of many rows, some are that near by chance."""
    problem = trial.posed.problem
    if trial.scores is None:
        return 0
    wanted = problem.y if problem.is_regression else problem.directions * problem.is_classification
    distances = np.abs(trial.scores[: problem.n] - wanted) - problem.parameters.get("epsilon", 0.0)
    bands = np.abs(distances) // thresholds.ON_MARGIN
    return int(np.sum(bands == 0) - np.sum(bands == 1))


def _in_vain(facts: Facts) -> list[str]:
    return [facts.retries.outcome_in_words()] if facts.retries else []


def _unmet_kkt(wrong: list[Trial]) -> list[str]:
    unmet = {t: found for t in wrong if (found := kkt_violation(t) or 0) > thresholds.UNCHANGED}
    if not is_most(trial in unmet for trial in wrong):
        return []
    how = f"its α are feasible and give its f, but miss the KKT conditions by {typical(unmet.values())}"
    return [f"On {named(unmet)} {how}."]
