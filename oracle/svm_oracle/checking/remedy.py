"""What someone who only uses a solver can do about a failure, tried out where that is cheap."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from svm_oracle.candidates.effort import efforts_in, raised
from svm_oracle.candidates.scikit.members import Member
from svm_oracle.candidates.scikit.parameters import is_a
from svm_oracle.diagnosis.catalogue import FAULTS, NOT_CONVERGED
from svm_oracle.grading.results import Diagnosis, Verdict
from svm_oracle.problem.arrays import as_matrix, entries
from svm_oracle.problem.errors import Undecided
from svm_oracle.report.wording.text import number

# Work is counted in entries of X that a solver goes through, so that a busy machine gives the same advice.
SMALL_WORK = 2e7  # some hundredths of a second
MOST_WORK = 5e8  # about a second, in which a fit cannot be interrupted
MORE_ITERATIONS = 10
CLEAR_GAIN = 3
TIGHTER = 100  # as a factor on the effort: 1e-4 on a tolerance
OTHER_DATA = (
    "A refit with its own settings does far better. Was this model fitted to other rows, such as scaled "
    "ones, or were its parameters changed since?"
)


def by_refit(
    svm: Member, verdict: Verdict, judge: Callable[[Member], Verdict], diagnosed: Callable[[], Verdict]
) -> Verdict:
    """The verdict with its causes. Where more work mends a fit that can be repeated, that is the cause."""
    error = verdict.error or 0
    if error <= verdict.tolerance or not (settings := _more_work(svm)):
        return diagnosed()

    def judged(twin: Any) -> Verdict:
        return judge(Member(twin, svm.X, svm.y, svm.sample_weight, is_drawn=svm.is_drawn))

    def is_far_better(other: Verdict) -> bool:
        return other.error is not None and other.error < error / CLEAR_GAIN

    try:
        # A random solver gives another model, but one that is about as far off.
        if not svm.is_reproduced(error) and is_far_better(judged(svm.refitted())):
            return _with_note(diagnosed(), OTHER_DATA)
        better = judged(twin := svm.refitted(**settings))
    except (ArithmeticError, Undecided, ValueError):
        return diagnosed()
    if np.max(twin.n_iter_) < min(settings["max_iter"], _limit(svm.estimator)) and len(settings) > 1:
        del settings["max_iter"]  # it played no part
    named = ", ".join(f"{name}={value:.10g}" for name, value in settings.items())
    refit = f"Refitted with {named}, it has an error of {number(better.error, 2)}."
    if not (better.passed or is_far_better(better)):
        return _with_note(diagnosed(), refit)
    cause = Diagnosis(
        code=NOT_CONVERGED.code,
        message=f"It stops short of the optimum, and {'passes' if better else 'gets closer'} with more work.",
        evidence=(refit,),
        remedy=f"Fit the {type(twin).__name__} with {named}." if better else NOT_CONVERGED.users_remedy,
    )
    return replace(verdict, diagnoses=(cause,))


def _with_note(verdict: Verdict, note: str) -> Verdict:
    return replace(verdict, notes=(*verdict.notes, note))


def for_its_user(verdict: Verdict) -> Verdict:
    """Without the remedies that take a change to the solver's code."""
    diagnoses = (replace(each, remedy=FAULTS[each.code].users_remedy) for each in verdict.diagnoses)
    return replace(verdict, diagnoses=tuple(diagnoses))


def _more_work(svm: Member) -> dict[str, float]:
    """Empty unless the estimator counts its iterations, by which a refit can be kept short."""
    estimator, X = svm.estimator, as_matrix(svm.X, copy=False)
    if not all(hasattr(estimator, name) for name in ("get_params", "max_iter", "n_iter_")):
        return {}
    functions, iterations, size = np.size(estimator.n_iter_), int(np.max(estimator.n_iter_)), entries(X).size
    is_smo = is_a(estimator, "BaseLibSVM")  # whose step goes once through the rows, and caches the kernel
    each = X.shape[0] * functions if is_smo else size * len(np.atleast_2d(getattr(estimator, "coef_", 0)))
    affordable = (MOST_WORK - is_smo * size * min(iterations, X.shape[0]) / 10) / each
    allowed = min(max(MORE_ITERATIONS * (iterations + 1), SMALL_WORK / each), affordable)
    if allowed < 2 * iterations:
        return {}
    efforts = efforts_in(estimator.get_params(deep=False), is_regression=True)
    tolerances = raised((each for each in efforts if each.is_tolerance), TIGHTER)
    readable = {name: float(f"{value:.1g}") for name, value in tolerances.items()}
    return readable | {"max_iter": int(float(f"{allowed:.2g}"))}


def _limit(estimator: Any) -> float:
    return estimator.max_iter if estimator.max_iter and estimator.max_iter > 0 else np.inf
