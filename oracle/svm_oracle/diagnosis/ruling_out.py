"""What an answer's own α and f rule out, with no solve."""

import math

import numpy as np

from svm_oracle.diagnosis import thresholds
from svm_oracle.grading.trial import Trial
from svm_oracle.problem.arrays import Floats, Indices
from svm_oracle.problem.kkt import Multipliers

KERNEL_SLOTS = frozenset({"features", "gamma", "kernel"})
CONSTRAINT_SLOTS = frozenset({"weights", "rows", "loss", "intercept", "epsilon", "nu", "C"})
SAMPLE = 64


def ruled_out(trial: Trial) -> frozenset[str]:
    """The slots in which no alteration can explain this answer.

    If its α give its f under the stated kernel, that is the kernel it uses. The other slots change only the
    KKT conditions. They explain nothing if it meets the stated ones, or misses all others about as far.
    """
    problem, answer, expected = trial.posed.problem, trial.outcome.answer, trial.expected
    if answer is None or answer.alpha is None or trial.scores is None or expected is None or not trial.error:
        return frozenset()
    own, scores, at = Multipliers(problem, answer.alpha), trial.scores[: problem.n], sample_of(trial.scores)
    g = trial.posed.expansion(answer.alpha * problem.directions, expected.points[at])
    gives_f = np.ptp(trial.scores[at] - g) <= trial.error.value * expected.scale / thresholds.SHARP_DROP
    is_feasible = problem.intercept == "free" and own.infeasibility() <= thresholds.UNCHANGED
    residual = own.complementarity(scores)
    is_met = residual <= thresholds.CLOSE_FIT * expected.scale
    cannot_be_met = gives_f and residual <= thresholds.UNAVOIDABLE * disorder(own, scores)
    slots = KERNEL_SLOTS if gives_f else frozenset()
    if gives_f and is_feasible and not own.has_room.all():  # some stop at the stated bound
        total = float(sum(map(abs, own.dual.totals)))  # in ν-SVR a smaller ν is feasible too
        slots |= {"C", "loss", "intercept", *["nu"] * math.isclose(own.variables.sum(), total, rel_tol=1e-6)}
    return slots | CONSTRAINT_SLOTS if is_feasible and (is_met or cannot_be_met) else slots


def kkt_violation(trial: Trial) -> float | None:
    """By its own α and f. None unless those are feasible and agree."""
    answer = trial.outcome.answer
    if answer is None or answer.alpha is None or trial.scores is None or trial.verdict.diagnoses:
        return None
    return violation(Multipliers(trial.posed.problem, answer.alpha), trial.scores[: trial.posed.problem.n])


def violation(own: Multipliers, scores: Floats) -> float:
    """The largest by a pair of rows, which is what SMO stops on, or by one row where α has no equality."""
    intervals = own.offset_intervals(own.rho * scores)
    return max(0.0, *(low - high for low, high in intervals)) if intervals else own.complementarity(scores)


def sample_of(scores: Floats) -> Indices:
    """Training rows and probes alike."""
    return np.unique(np.linspace(0, len(scores) - 1, SAMPLE, dtype=np.intp))


def disorder(own: Multipliers, scores: Floats) -> float:
    """How far a support vector lies beyond a row of the same side that has α = 0.

    At the optimum of any box, loss, ε, ν or kernel none does, unless that row was left out.
    """
    problem, dual = own.problem, own.dual
    _, firsts = np.unique(scores + 1j * problem.targets, return_index=True)
    is_kept = np.isin(dual.rows, firsts) & (dual.rows % max(1, problem.n - 1) > 0) & (dual.weights >= 1)
    beyond, is_used = dual.signs * (scores[dual.rows] - dual.targets), own.is_used
    return max(
        float(
            beyond[side & is_used].max(initial=-np.inf)
            - beyond[side & ~is_used & is_kept].min(initial=np.inf)
        )
        for side in (dual.signs > 0, dual.signs < 0)
    )
