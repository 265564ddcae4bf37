"""The theorems that connect the formulations, each as an error that is 0 where it holds."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from svm_oracle.formulations.results import SOLUTION_DIGITS, Agreement, Claim, Topic, TradeOff, digits
from svm_oracle.formulations.solutions import ProgramSolution, ProvedSolution
from svm_oracle.formulations.study import ProgramRun

# Where rounding can change more of the proof than this, a miss on the rounded proof shows nothing.
_SHARP = 1e-4
_RANGE_OF_YF = {
    "outside": (1, math.inf),
    "on-margin": (1, 1),
    "inside": (0, 1),
    "on-boundary": (0, 0),
    "misclassified": (-math.inf, 0),
}


def claim(
    statement: str, runs: Sequence[ProgramRun], error: Callable[..., Any], topic: Topic = "equivalence"
) -> Claim:
    """Try a theorem on the proof and on Clarabel's answers. `error` takes a solution of each run."""
    answers = [run.found for run in runs]
    with np.errstate(all="ignore"):  # a degenerate answer gives NaN, which has no digits
        proved = digits(float(error(*(run.proved for run in runs))))
        found = digits(float(error(*answers))) if all(answers) else None
    outcome: Agreement = "agrees"
    if (found or 0) < SOLUTION_DIGITS:
        outcome = "disagrees" if any(run.solved.outcome == "disagrees" for run in runs) else "fell-short"
    if proved < SOLUTION_DIGITS and all(run.rounding_share < _SHARP for run in runs):
        outcome = "disagrees"
    return Claim(topic, statement, found, proved, outcome)


def proved_claim(statement: str, error: float) -> Claim:
    """A theorem about proved solutions alone. Clarabel takes no part, so a miss is never its fault."""
    proved = digits(error)
    return Claim(
        "equivalence", statement, None, proved, "agrees" if proved >= SOLUTION_DIGITS else "disagrees"
    )


def separable_claims(best: ProvedSolution, widest: ProgramRun, hard: ProgramRun) -> Iterator[Claim]:
    support = best.alpha > 1e-6 * best.alpha.max()
    yield claim("‖w‖ ≤ 1 is tight in max-margin", [widest], lambda x: abs(x.norm - 1))
    yield claim("r = 1/‖w‖ of the hard margin", [widest, hard], lambda x, z: abs(x.level * z.norm - 1))
    yield claim(
        "max-margin's (w, b) is r times the hard margin's",
        [widest, hard],
        lambda x, z: max(best.w_error(x.w / x.level, z.w), best.f_error(x.f / x.level - z.f)),
    )
    yield claim(
        "projecting a support vector on the boundary moves it by r",
        [widest],
        lambda x: np.abs(x.margins[support] / (x.norm * x.level) - 1).max(),
    )
    yield claim(
        "under a hard margin every support vector has yf = 1",
        [hard],
        lambda x: np.abs(x.margins[support] - 1).max(),
    )


def threshold_claim(best: ProvedSolution, hard: ProgramRun, soft: ProgramRun) -> Claim:
    return claim(
        "soft margin = hard margin once C ≥ max αᵢ/sᵢ",
        [hard, soft],
        lambda x, z: max(best.distance(x, z), np.abs(z.xi).max()),
    )


def hinge_claims(best: ProvedSolution, soft: ProgramRun, hinge: ProgramRun) -> Iterator[Claim]:
    yield claim("soft margin = hinge loss, in value and in w", [soft, hinge], best.distance)
    yield claim("ξᵢ is the hinge loss of point i", [soft], lambda x: best.f_error(x.xi - x.hinge))


def duality_claim(best: ProvedSolution, primal: ProgramRun, dual: ProgramRun) -> Claim:
    return claim(f"{primal.solved.name} = dual, in value and in w", [primal, dual], best.distance)


def as_c_svc_claim(
    best: ProvedSolution, implied: ProvedSolution, primal: ProgramRun, soft: ProgramRun
) -> Claim:
    def apart(x: ProgramSolution, z: ProgramSolution) -> float:
        value = (x.value + best.setting.budget * best.level) / best.level**2
        return implied.distance(replace(x / best.level, value=value), z)

    return claim("ν-SVC, divided by ρ, = C-SVC at C = 1/ρ", [primal, soft], apart)


def as_epsilon_svr_claim(best: ProvedSolution, epsilon: float, primal: ProgramRun, tube: ProgramRun) -> Claim:
    return claim(
        f"ν-SVR = ε-SVR at the ε that it finds, {epsilon:.6g}",
        [primal, tube],
        lambda x, z: best.distance(x, replace(z, value=z.value + best.setting.budget * epsilon)),
    )


def placement_claim(best: ProvedSolution, primal: ProgramRun) -> Claim:
    low, high = np.array([_RANGE_OF_YF[status] for status in best.point_status]).T

    def misplacement(x: ProgramSolution) -> float:
        margins = best.setting.margins(best.aligned_f(x))
        return best.f_error(margins - np.clip(margins, low, high))

    return claim("each point is on its proved side of the margin and the boundary", [primal], misplacement)


def trade_off_claims(path: Sequence[TradeOff]) -> Iterator[Claim]:
    """The path is in order of C. Each change counts by its share of the objective."""

    def share(change: float, at: TradeOff) -> float:
        return max(0.0, change) / (at.norm**2 / 2 + at.C * at.loss)

    steps = list(pairwise(path))
    yield proved_claim(
        "as C grows, ‖w‖ never falls", max(share((a.norm**2 - z.norm**2) / 2, a) for a, z in steps)
    )
    yield proved_claim(
        "as C grows, the total loss never rises", max(share(a.C * (z.loss - a.loss), a) for a, z in steps)
    )
