"""Answers that are optimal for another penalty, or for another way to treat many classes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from statistics import median

import numpy as np

from svm_oracle.diagnosis import catalogue, thresholds
from svm_oracle.diagnosis.budget import cost_of
from svm_oracle.diagnosis.catalogue import Fault
from svm_oracle.diagnosis.detectors.stopping import ADMITTED
from svm_oracle.diagnosis.facts import Cause, Facts, cause, guess, named, typical
from svm_oracle.engine.solve import prove_digits
from svm_oracle.grading.measure.error import score_error
from svm_oracle.grading.trial import Trial
from svm_oracle.problem.arrays import dense
from svm_oracle.problem.clock import tick
from svm_oracle.problem.errors import Undecided
from svm_oracle.problem.multiclass import subproblems
from svm_oracle.problem.problem import Problem
from svm_oracle.problem.tasks import JointLoss, Penalty

DIGITS = 4
SHRUNK = 1e-3  # a row so much shorter stays inside its margin


@dataclass(frozen=True)
class OtherModel:
    fault: Fault
    words: str  # follows "optimal for"
    problems: Callable[[Problem], list[Problem]]  # their functions stand side by side. Empty for no rival
    remedy: str = ""


def _with_penalty(penalty: Penalty) -> Callable[[Problem], list[Problem]]:
    def problems(problem: Problem) -> list[Problem]:
        is_rival = not problem.is_joint and problem.penalty != penalty
        return [replace(problem, penalty=penalty, l1_ratio=None)] if is_rival else []

    return problems


def _other_joint_loss(stated: JointLoss, other: JointLoss) -> Callable[[Problem], list[Problem]]:
    def problems(problem: Problem) -> list[Problem]:
        is_rival = (problem.multiclass, problem.loss) == (stated, "hinge")
        return [replace(problem, multiclass=other)] if is_rival else []

    return problems


def _against_the_rest(problem: Problem) -> list[Problem]:
    return list(subproblems(replace(problem, multiclass="ovr")).values()) if problem.is_joint else []


def _true_class_counted(problem: Problem) -> list[Problem]:
    """Its term is constant, but a gradient that counts it once descends −f_y too.

    Up to a function that all classes share, that is the sum of (fₖ − f_y)/K. A very short copy of the row has
    those terms, since none of its hinges reaches its kink.
    """
    if (problem.multiclass, problem.loss, problem.intercept) != ("weston-watkins", "hinge", "none"):
        return []
    X, weights = dense(problem.X), problem.weights
    doubled = np.append(weights, weights / (SHRUNK * len(problem.classes)))
    X, y = np.vstack([X, SHRUNK * X]), np.tile(problem.y, 2)
    return [replace(problem, X=X, y=y, sample_weight=doubled, class_weight=None)]


OTHER_MODELS = (
    OtherModel(catalogue.WRONG_PENALTY, "the penalty ‖w‖₁", _with_penalty("l1")),
    OtherModel(catalogue.WRONG_PENALTY, "the penalty ½‖w‖²", _with_penalty("l2")),
    OtherModel(
        catalogue.WRONG_JOINT_LOSS,
        "Crammer-Singer's loss, which counts only the worst other class",
        _other_joint_loss("weston-watkins", "crammer-singer"),
        "Add up the hinges of all the other classes.",
    ),
    OtherModel(
        catalogue.WRONG_JOINT_LOSS,
        "Weston-Watkins' loss, which adds up all the other classes",
        _other_joint_loss("crammer-singer", "weston-watkins"),
        "Take only the largest hinge of each row.",
    ),
    OtherModel(catalogue.WRONG_JOINT_LOSS, "each class against the rest", _against_the_rest),
    OtherModel(
        catalogue.WRONG_JOINT_LOSS,
        "a gradient that counts the true class among those inside the margin",
        _true_class_counted,
        "Set the true class's term to 0 before you count the others.",
    ),
)


def other_penalty(facts: Facts) -> Iterator[Cause]:
    """Where ½‖w‖² is stated, so many faults are tried that a guess is worth nothing."""
    if not facts.faults:
        yield from (each for each in other_model(facts) if not each.diagnosis.is_guess)


def admitted(facts: Facts) -> Iterator[Cause]:
    if wrong := [trial for trial in facts.remaining if trial.verdict.converged is False]:
        yield cause(catalogue.NOT_CONVERGED, ADMITTED, facts.errors_in_words(wrong), wrong)


def other_model(facts: Facts) -> Iterator[Cause]:
    """The best one, if it explains most of the cases that have the most weights to match."""
    panel = sorted(filter(_can_try, facts.ordinary), key=_freedom)[-thresholds.PANEL :]
    fits = []
    for model in OTHER_MODELS:
        residues = {trial: residue for trial in panel if (residue := _residue(model, trial)) is not None}
        own = {t: each for t, each in residues.items() if thresholds.is_explained(each, t.verdict.error or 0)}
        if own and len(own) >= thresholds.MAJORITY * len(residues):
            fits.append((median(own.values()), model, own))
    if not fits:
        return
    residue, model, own = min(fits, key=lambda each: each[0])
    is_exact = residue <= thresholds.CLOSE_FIT and max(map(_freedom, own)) >= thresholds.ENOUGH_FREEDOM
    is_shown = is_exact or len(own) >= thresholds.FEW_CASES
    errors = typical(trial.verdict.error or 0 for trial in own)
    evidence = (
        f"On {named(own)} the error is {errors} against the stated problem, and {residue:.2g} against that."
    )
    message = f"Your solver is {'' if is_shown else 'perhaps '}optimal for {model.words}."
    yield (cause if is_shown else guess)(
        model.fault, message, evidence, facts.measured if is_shown else own, model.remedy
    )


def _can_try(trial: Trial) -> bool:
    problem = trial.posed.problem
    is_soft = problem.kernel_type.has_w and not (problem.is_hard_margin or problem.task_type.has_nu)
    return trial.scores is not None and is_soft and cost_of(problem) * len(problem.pairs) <= thresholds.LARGE


def _freedom(trial: Trial) -> int:
    problem = trial.posed.problem
    return min(problem.n, problem.d + 1) * max(1, len(problem.pairs) - 1)


def _residue(model: OtherModel, trial: Trial) -> float | None:
    """The error against that model's optimum. A constant f shows nothing, since many faults give one."""
    problem, expected = trial.posed.problem, trial.expected
    assert expected is not None
    assert trial.scores is not None
    try:
        columns = [
            prove_digits(each, DIGITS).decision_function(expected.points) for each in model.problems(problem)
        ]
    except Undecided:
        tick()  # a time limit that has passed ends the diagnosis
        return None
    if not columns:
        return None
    values = np.column_stack(columns) @ problem.pairs
    rival = replace(
        expected, values=values.ravel(), reported=None, shifts=(0.0, 0.0), is_flat=False, flat_unit=0.0
    )
    varies = np.ptp(values[: problem.n], axis=0).max() > thresholds.UNCHANGED * expected.unit
    return score_error(rival, trial.scores).value if varies else None
