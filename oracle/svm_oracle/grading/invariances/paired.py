"""Paired runs: one case and its twin, each graded against a proved optimum."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from svm_oracle.candidates.interface import Profile
from svm_oracle.corpus.admission import has_one_optimum
from svm_oracle.corpus.load import built_in_ids
from svm_oracle.engine.piecewise.reference import PiecewiseReference
from svm_oracle.grading.examiner import Examiner
from svm_oracle.grading.invariances.twins import INVARIANCES, REFIT, ROW_ORDER, Invariance, Twin, scrambled
from svm_oracle.grading.measure.error import label_error
from svm_oracle.grading.measure.expected import expected_at
from svm_oracle.grading.measure.probes import stacked
from svm_oracle.grading.posing import pose
from svm_oracle.grading.question import Question
from svm_oracle.grading.results import FAILURES, Diagnosis
from svm_oracle.grading.trial import Trial
from svm_oracle.problem.errors import InputError, Undecided

LEAST_CHANGE = 0.02  # two answers that pass at the standard level may differ by this much
ABOVE_NOISE = 5
CONTROLS = 8  # a solver that goes wrong at random gets through all with a chance of 4⁻⁸ at most
MUTATION = "Copy an array before you change it: the caller still needs it."


@dataclass(frozen=True, eq=False)
class Pair:
    first: Trial
    second: Trial
    sign: int = 1

    @property
    def change(self) -> float:
        """How far f moved, in the units of the error. Two optimal answers count as the same."""
        one, other = self.first, self.second
        if one.verdict.passed and other.outcome.answer is None and other.verdict.status in FAILURES:
            return math.inf
        if not (one.expected and one.error and other.error):
            return 0.0
        moved = abs(_label_error(other) - _label_error(one))
        if one.scores is None or other.scores is None:
            return moved
        gaps = np.abs(self.sign * other.scores[-len(one.scores) :] - one.scores)
        units = np.maximum(one.expected.units, np.abs(one.scores - one.expected.origin()))
        return max(moved, min(float((gaps / units).max()), max(one.error.value, other.error.value)))


def run_twin(trial: Trial, twin: Twin | None, examiner: Examiner) -> Pair | None:
    """None where there is no twin, or its optimum cannot be proved, or the machine is too busy."""
    if twin is None or trial.expected is None:
        return None
    question = Question(trial.posed, trial.expected, trial.request.seed)
    if twin.problem is not None:
        try:
            posed = pose(twin.problem, trial.posed.declaration)
            queries = stacked(posed.given.X, twin.move(trial.expected.queries))
            question = Question(posed, expected_at(posed, queries), question.seed)
        except (InputError, Undecided):
            return None
    # The queries are those of the first run, with any that it had for labels.
    second = examiner.ask(replace(question, is_for_labels=True, asking=twin.asking), trial.id)
    return None if second.outcome.ending == "starved" else Pair(trial, second, twin.sign)


def breach(invariance: Invariance, trial: Trial, examiner: Examiner) -> Diagnosis | None:
    pair = run_twin(trial, twin := invariance.twin(trial), examiner)
    if twin is None or pair is None or pair.second.verdict.status not in FAILURES:
        return None
    if (control := run_twin(trial, invariance.provided, examiner)) and not control.second.verdict.passed:
        return None
    outcome, verdict = pair.second.outcome, pair.second.verdict
    if outcome.answer is None:
        is_refusal = outcome.ending == "broken" or (invariance.may_refuse and outcome.ending == "raised")
        # A second run may well take a few times as long, as when it is two fits.
        is_only_slow = outcome.ending == "timeout" and outcome.seconds < ABOVE_NOISE * trial.outcome.seconds
        if is_refusal or invariance.for_scikit or is_only_slow or not trial.verdict.passed:
            return None
        earlier = pair.second.request.earlier  # it may be that fit which gave none
        if earlier and not examiner.fit(replace(trial.request, problem=earlier, queries=earlier.X)).answer:
            return None
        message, seen = f"It gives no answer when {invariance.when}.", outcome.message
    else:
        own = trial.error.value if trial.error and trial.verdict.passed else 0.0
        if pair.change <= max(LEAST_CHANGE, 2 * verdict.tolerance, ABOVE_NOISE * own):
            return None
        message = f"The answer changes when {invariance.when}, which leaves the optimum as it is."
        errors = f"the error of f was {trial.verdict.error:.3g}, and is {verdict.error:.3g}"
        seen = f"it moves by {pair.change:.3g}; {errors}."
    if _is_noise(invariance, pair, twin, examiner):
        return None
    evidence = f"On {trial.id}: {seen}", *(each.message for each in verdict.diagnoses[:1] if verdict.message)
    return Diagnosis(code=invariance.code, message=message, evidence=evidence, remedy=invariance.remedy)


def with_invariances(
    trials: Sequence[Trial],
    core: Collection[str],
    examiner: Examiner,
    of_pairs: Mapping[str, Examiner],
    profile: Profile,
) -> list[Trial]:
    """The same trials, failed where an invariance breaks. Graded alone, a case gets every one that it has.

    `of_pairs` has, by id, the examiner for each pair of classes of a multiclass problem.
    """
    by_id = {trial.id: trial for trial in trials}
    ordinary = sorted(filter(_is_ordinary, trials), key=lambda trial: _rank(trial, core))
    # A fault that fails ordinary cases would break the others too, and so be reported over and over.
    is_sound = all(trial.verdict.status not in FAILURES for trial in trials if trial.id in core)
    noted: set[str] = set()
    for invariance in INVARIANCES:
        is_due = profile.is_estimator or not invariance.for_estimators
        is_due &= profile.claims_scikit or not invariance.for_scikit
        if not is_due or invariance.note in noted or not (invariance.is_same_problem or is_sound):
            continue
        suited = [t for t in ordinary if (t.id in of_pairs if invariance.for_pairs else not t.subproblem)]
        for trial in _chosen(invariance, suited, core):
            if not (found := breach(invariance, trial, of_pairs.get(trial.id, examiner))):
                continue
            if invariance.note and not profile.claims_scikit:
                notes = (*by_id[trial.id].verdict.notes, invariance.note)
                by_id[trial.id] = by_id[trial.id].amended(notes=notes)
                noted.add(invariance.note)
            else:
                by_id[trial.id] = by_id[trial.id].failed_by(found)
                is_sound = is_sound and trial.id not in core
            break
    for trial in trials:
        if changed := " and ".join(trial.outcome.mutated):
            message, evidence = f"The fit changes the caller's {changed}.", (f"First on {trial.id}.",)
            found = Diagnosis(code="mutates-input", message=message, evidence=evidence, remedy=MUTATION)
            by_id[trial.id] = by_id[trial.id].failed_by(found)
    return list(by_id.values())


def _is_ordinary(trial: Trial) -> bool:
    """Small, and far from the scales at which rounding alone tells two runs apart."""
    problem = trial.posed.given
    if trial.expected is None or trial.error is None or trial.expected.is_flat or max(problem.X.shape) > 250:
        return False
    if isinstance(reference := trial.posed.reference, PiecewiseReference) and not has_one_optimum(reference):
        return False  # a twin may rightly end at another
    return bool(0.1 <= abs(problem.X).max() <= 30 and 1e-3 <= reference.alpha.max() <= 100)


def _rank(trial: Trial, core: Collection[str]) -> tuple[bool, ...]:
    """Best first: rows inside the margin and an intercept give every fault something to act on."""
    problem, reference = trial.posed.given, trial.posed.reference
    has_slack = bool(problem.variant) or np.count_nonzero(reference.slacks) > 2
    return (
        trial.id not in core,
        not 10 <= problem.n <= 60,
        problem.d < 2,
        not has_slack,
        np.abs(reference.b).max() < 0.3,
    )


def _chosen(invariance: Invariance, ordinary: list[Trial], core: Collection[str]) -> Iterator[Trial]:
    """A linear case that passed, one with a kernel, and one that failed."""
    kinds, built_in = set(), built_in_ids()
    for trial in ordinary:
        kind = trial.posed.given.kernel_type.has_w if trial.verdict.passed else None
        if invariance.is_stress:
            is_fair = trial.id in built_in and trial.id not in core and trial.verdict.passed
        else:
            is_fair = invariance.is_same_problem or (trial.id in core and trial.verdict.passed)
        is_wanted = trial.posed.given.task in invariance.tasks and kind not in kinds
        is_wanted &= not (invariance.for_two_classes and trial.posed.given.is_joint)
        if is_fair and is_wanted and invariance.twin(trial):
            kinds.add(kind)
            yield trial


def _is_noise(invariance: Invariance, pair: Pair, twin: Twin, examiner: Examiner) -> bool:
    """Under other seeds a real change recurs, and other last bits or another order of X do far less."""
    trial = pair.first
    rounds = 1 if pair.second.outcome.ending == "timeout" else CONTROLS  # each would take the time limit
    for run in range(1, rounds + 1):
        seed = trial.request.seed ^ run
        plain = Twin() if invariance.code == ROW_ORDER.code or trial.subproblem else scrambled(trial, seed)
        problem = plain.problem or trial.posed.given
        disturbed = replace(problem, X=problem.X * (1 + 2.0**-50 * run))
        plain = replace(plain, asking={"problem": disturbed, "seed": seed})
        if invariance is REFIT:  # state that outlives the instance must not pass for noise
            run_twin(trial, plain, examiner)
        control = run_twin(trial, plain, examiner)
        again = run_twin(trial, replace(twin, asking={**twin.asking, "seed": seed}), examiner)
        if not (control and again):
            return True
        if min(pair.change, again.change) <= max(LEAST_CHANGE, ABOVE_NOISE * control.change):
            return True
    return False


def _label_error(trial: Trial) -> float:
    labels = trial.outcome.answer.labels if trial.outcome.answer else None
    if labels is None or trial.expected is None or trial.posed.given.is_joint:
        return 0.0
    return label_error(trial.expected, labels).value
