"""Faults that no altered problem describes, each shown by an experiment on the cases that are left."""

from collections.abc import Iterator
from dataclasses import replace
from statistics import median

import numpy as np

from svm_oracle.diagnosis.alteration import is_weighted
from svm_oracle.diagnosis.remainder import stopping_short
from svm_oracle.diagnosis.scene import Finding, Scene, finding, named, typical
from svm_oracle.diagnosis.search import MAJORITY
from svm_oracle.grading.examiner import Examiner
from svm_oracle.grading.invariances.paired import Pair, breach, run_twin
from svm_oracle.grading.invariances.twins import (
    REFIT,
    ROW_ORDER,
    ZERO_WEIGHT,
    Twin,
    of_rows,
    other_data,
    rescaled,
)
from svm_oracle.grading.measure.expected import midrange
from svm_oracle.grading.trial import Trial

TRIES = 3
TINY_ALPHA = 1e-3
FAR = 0.1
ON_MARGIN = 0.002
WILD = 1e6  # an answer that diverged shows nothing more


def zero_weight(scene: Scene) -> Iterator[Finding]:
    def without_them(trial: Trial) -> Twin:
        return of_rows(trial.posed.given, np.flatnonzero(trial.posed.given.weights))

    weightless = [trial for trial in scene.open if not trial.posed.given.weights.all()]
    if cured := [trial for trial in weightless[: 2 * TRIES] if _is_cured(scene, trial, without_them(trial))]:
        evidence = f"On {named(cured)} it fails, and passes once the rows of weight 0 are deleted."
        message = "A row of weight 0 does not act as a deleted row."
        yield finding(ZERO_WEIGHT.code, message, evidence, ZERO_WEIGHT.remedy, cured)


def absolute_threshold(scene: Scene) -> Iterator[Finding]:
    """f(sX, C/s²) = f(X, C), and its multipliers are α/s²."""
    smallest = {
        trial: _multipliers(trial)[0]
        for trial in scene.open
        if trial.expected and trial.posed.reference.alpha.any()
    }
    cut = [trial for trial in smallest if _is_cut_off(trial)]
    small = sorted((t for t in smallest if smallest[t] < TINY_ALPHA or t in cut), key=smallest.__getitem__)
    if scene.examiner is None:
        shown = [trial for trial in cut if smallest[trial] < TINY_ALPHA]
        evidence = "f is the optimum with its smallest multipliers set to 0."
    else:
        factors = {trial: 2.0 ** round(np.log2(_multipliers(trial)[-1]) / 2) for trial in small}
        factors |= {
            trial: 2.0 ** round(np.log2(smallest[trial]) / 2) for trial in cut if factors[trial] > 0.1
        }
        tried = [trial for trial in small if trial in cut or _may_have_lost_alpha(scene, trial)][: 2 * TRIES]
        shown = [trial for trial in tried if _is_cured(scene, trial, rescaled(trial, factors[trial]))]
        evidence = "It passes the same problem in units that make α about 1: X times s, and C over s²."
    if shown:
        yield finding(
            "absolute-threshold",
            "Your solver loses multipliers that are small in absolute terms.",
            (
                f"On {named(shown)} the smallest optimal α is {typical(map(smallest.__getitem__, shown))}.",
                evidence,
            ),
            "Compare α with a share of the largest α, or with 0 exactly, never with a constant such as 1e-5.",
            small,
        )


def stateful(scene: Scene) -> Iterator[Finding]:
    """State that outlives the instance: the same fit gives one answer after A, and another after B."""
    for trial in _far_off(scene)[:1]:
        assert scene.examiner is not None
        runs = [_after(trial, scene.examiner, is_other=is_other) for is_other in (True, False, True, False)]
        change, *repeats = (Pair(runs[i], runs[j]).change for i, j in ((0, 1), (0, 2), (1, 3)))
        if change > FAR and max(repeats) < 1e-9:
            message = "The answer depends on which problem the process solved before."
            evidence = f"On {trial.id} it moves by {change:.3g}, the same in two attempts."
            yield finding(REFIT.code, message, evidence, REFIT.remedy, scene.open)


def c_ignored(scene: Scene) -> Iterator[Finding]:
    shown = []
    rescaled_cases = [
        t for t in scene.well_scaled if t.error and t.error.value > FAR and "c-rescaled" in scene.codes
    ]
    for trial in (rescaled_cases or _far_off(scene))[:TRIES]:
        if scene.examiner is None or not trial.posed.declaration.needs_C:
            return
        problem = trial.posed.given
        # A mild change comes first, since an extreme C can take a solver long.
        asked = (replace(problem, C=problem.C * k) for k in (0.25, 1e-3, 30))
        pairs = (run_twin(trial, Twin(asking={"problem": each}), scene.examiner) for each in asked)
        if not all(pair and pair.second.error and pair.change < 1e-6 for pair in pairs):
            return
        shown.append(trial)
    if shown:
        evidence = f"On {named(shown)} it is the same at C/1000, C and 30·C."
        remedy = "Pass C on to the loss. If the solver has no C, declare it: --form hard-margin"
        yield finding(
            "c-ignored", "The answer does not depend on C.", evidence, remedy, [*rescaled_cases, *scene.open]
        )


def other_weights(scene: Scene) -> Iterator[Finding]:
    if failed := _only_where(scene, [t for t in scene.well_scaled if is_weighted(t.posed.given)]):
        yield finding(
            "weights-misapplied",
            "The weights change the answer, but not as they should.",
            f"What is left wrong is in weighted cases only: {named(failed)}.",
            "Multiply the loss of row i by its weight, and keep the weights with their rows.",
            (trial for trial in scene.open if is_weighted(trial.posed.given)),
        )


def other_kernel(scene: Scene) -> Iterator[Finding]:
    for kernel in ("rbf", "poly"):
        failed = _only_where(scene, [t for t in scene.well_scaled if t.posed.given.kernel == kernel])
        if len(outside := [trial for trial in failed if _distance_from_span(trial) > 1e-3]) > len(failed) / 3:
            yield finding(
                "wrong-kernel",
                f"Your solver's {kernel} kernel is another function than the stated one.",
                f"On {named(outside)} no multipliers and no b give its f with the stated kernel.",
                "Compare its kernel matrix with sklearn.metrics.pairwise_kernels on a few rows.",
                (trial for trial in scene.open if trial.posed.given.kernel == kernel),
            )


def order_dependent(scene: Scene) -> Iterator[Finding]:
    def is_much_of_the_error(trial: Trial, examiner: Examiner) -> bool:
        pair = run_twin(trial, ROW_ORDER.twin(trial), examiner)
        return pair is not None and pair.change > scene.error(trial) / 3

    examiner, tried = scene.examiner, _far_off(scene)[:TRIES]
    found = (
        breach(ROW_ORDER, trial, examiner)
        for trial in tried
        if examiner and is_much_of_the_error(trial, examiner)
    )
    if len(breaches := list(filter(None, found))) < 2:
        return
    far = [trial for trial in _far_off(scene) if _must_touch_the_margin(trial)]
    if len(adrift := [trial for trial in far if not _touches_the_margin(trial)]) > MAJORITY * len(far):
        yield stopping_short(
            scene,
            [trial for trial in scene.open if trial.error],
            f"Where it stops depends on the order of the rows, and on {named(adrift)} it leaves no two rows "
            "on the margin, as an optimum would.",
        )
    else:
        yield Finding(breaches[0], tuple(scene.open))


def _must_touch_the_margin(trial: Trial) -> bool:
    problem = trial.posed.problem
    return problem.is_classification and problem.loss == "hinge" and trial.scores is not None


def _touches_the_margin(trial: Trial) -> bool:
    """Under any weights, the hinge's optimum seldom has fewer than two rows there."""
    problem = trial.posed.problem
    assert trial.scores is not None
    return bool(np.count_nonzero(np.abs(trial.scores[: problem.n] - problem.signs) < ON_MARGIN) >= 2)


def _is_cured(scene: Scene, trial: Trial, twin: Twin | None) -> bool:
    pair = run_twin(trial, twin, scene.examiner) if scene.examiner else None
    return bool(pair and pair.second.verdict.passed)


def _may_have_lost_alpha(scene: Scene, trial: Trial) -> bool:
    """A step size that suits ordinary units also fails here, but by diverging, and it has no α."""
    outcome, expected = trial.outcome, trial.expected
    if outcome.answer is None or expected is None:
        return outcome.ending != "timeout" and not any("overflow" in text for text in outcome.warnings)
    is_g_right = (
        trial.scores is not None and np.ptp(trial.scores - expected.values) < scene.error(trial) / 100
    )
    is_clear = scene.error(trial) > 3 * scene.tolerance and trial.verdict.converged is not False
    return bool(is_clear and (is_g_right or outcome.answer.alpha is not None))


def _far_off(scene: Scene) -> list[Trial]:
    """Ordinary cases that are clearly wrong, if the solver can be asked again and no cause is known."""
    far = [t for t in scene.open if t in scene.well_scaled and t.error and FAR < scene.error(t) < WILD]
    small = [trial for trial in far if 8 <= trial.posed.given.n <= 100]
    return small if scene.examiner and not scene.codes - {"flipped"} else []


def _only_where(scene: Scene, kind: list[Trial]) -> list[Trial]:
    """Those of a kind that are far off, if half of them are and the plain linear cases are not."""
    failed = [trial for trial in kind if trial in scene.open and trial.error]
    plain = [
        t for t in scene.well_scaled if t.posed.given.kernel_type.has_w and not is_weighted(t.posed.given)
    ]
    is_apart = len(plain) >= 5 and sum(trial in scene.open for trial in plain) <= len(plain) / 10
    is_most = len(failed) >= max(3, sum(trial.error is not None for trial in kind) / 2)
    return failed if is_apart and is_most and median(map(scene.error, failed)) > FAR else []


def _multipliers(trial: Trial) -> list[float]:
    alpha = trial.posed.reference.alpha
    return sorted(set(alpha[alpha > 1e-14 * alpha.max()].tolist()))


def _is_cut_off(trial: Trial) -> bool:
    posed, expected = trial.posed, trial.expected
    if trial.scores is None or expected is None or trial.error is None or posed.problem.n > 200:
        return False
    before = trial.scores - expected.values
    for limit in [each for each in _multipliers(trial) if each < 0.1][:6]:
        lost = posed.reference.dual_coef * (posed.reference.alpha <= limit)
        after = before + posed.expansion(lost, expected.points)
        if np.ptp(after) < np.ptp(before) / 30 and (limit < TINY_ALPHA or np.ptp(trial.scores)):
            return bool(np.abs(before - midrange(before)).max() > trial.error.value / 100)
    return False


def _distance_from_span(trial: Trial) -> float:
    posed, expected = trial.posed, trial.expected
    if trial.scores is None or expected is None or posed.problem.n > 60:
        return 0.0
    columns = [posed.expansion(row, expected.points) for row in np.eye(posed.problem.n)]
    basis = np.column_stack([*columns, np.ones(len(trial.scores))])
    nearest = basis @ np.linalg.lstsq(basis, trial.scores, rcond=1e-10)[0]
    return float(np.abs(trial.scores - nearest).max() / max(1, np.abs(trial.scores).max()))


def _after(trial: Trial, examiner: Examiner, *, is_other: bool) -> Trial:
    problem = trial.posed.given
    examiner.fit(replace(trial.request, problem=other_data(problem) if is_other else problem))
    pair = run_twin(trial, Twin(), examiner)
    return pair.second if pair else trial
