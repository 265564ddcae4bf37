"""The KKT conditions. Each takes w, b and ξ from the primal program x, and α from the dual program z."""

import math
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np

from svm_oracle.formulations.results import Claim
from svm_oracle.formulations.solutions import ProgramSolution, ProvedSolution
from svm_oracle.formulations.study import ProgramRun
from svm_oracle.formulations.theorems import claim
from svm_oracle.problem.arrays import Floats

Conditions: TypeAlias = Iterator[tuple[str, Callable[[ProgramSolution, ProgramSolution], Any]]]

# A row's coefficient in f, by what y holds.
_COEFFICIENTS = {"classes": "αᵢyᵢ", "reals": "(αᵢ − αᵢ*)", "nothing": "αᵢ"}


def kkt_claims(best: ProvedSolution, primal: ProgramRun, dual: ProgramRun) -> Iterator[Claim]:
    for conditions in (_stationarity, _feasibility_and_complementarity):
        for statement, error in conditions(best):
            yield claim(statement, [primal, dual], error, topic="kkt")


def _stationarity(best: ProvedSolution) -> Conditions:
    p, coef = best.setting, _COEFFICIENTS[best.setting.task.y_holds]
    yield f"stationarity: w = Σ{coef}xᵢ", lambda x, z: best.w_error(x.w, z.w)
    if p.problem.intercept == "free" and p.task.has_y:
        yield f"stationarity: Σ{coef} = 0", lambda _, z: abs(p.dual_coef(z.alpha).sum()) / best.mass
    if p.B:
        yield f"stationarity: b = B²Σ{coef}", lambda x, z: abs(x.b - z.b) / (p.B**2 * best.mass)
    if p.task.has_nu:
        total = "Σ(αᵢ + αᵢ*) = CνΣsᵢ" if p.task.is_regression else "Σαᵢ = νΣsᵢ"
        yield f"stationarity: {total}", lambda _, z: abs(z.alpha.sum() - p.budget) / best.mass
    if p.loss == "squared_hinge":
        yield "stationarity: αᵢ = 2Csᵢξᵢ", lambda x, z: _total(z.alpha - 2 * p.C * p.s * x.xi) / best.mass


def _feasibility_and_complementarity(best: ProvedSolution) -> Conditions:
    p, constraint = best.setting, _constraint(best)
    has_box = math.isfinite(p.C) and p.loss == "hinge"
    top, box = "Csᵢ" if p.task.has_C else "sᵢ", p.C * p.s if has_box else math.inf
    yield f"primal feasibility: {constraint} ≥ 0", lambda x, _: best.f_error(np.minimum(0, _surplus(x)))
    if math.isfinite(p.C):
        yield "primal feasibility: ξᵢ ≥ 0", lambda x, _: best.f_error(np.minimum(0, x.xi))
    allowed = f"0 ≤ αᵢ ≤ {top}" if has_box else "0 ≤ αᵢ"
    yield f"dual feasibility: {allowed}", lambda _, z: _total(z.alpha - np.clip(z.alpha, 0, box)) / best.mass
    yield f"complementarity: αᵢ({constraint}) = 0", lambda x, z: _total(z.alpha * _surplus(x)) / best.size
    if has_box:
        yield f"complementarity: ({top} − αᵢ)ξᵢ = 0", lambda x, z: _total((box - z.alpha) * x.xi) / best.size


def _constraint(best: ProvedSolution) -> str:
    """What a row's constraint holds at 0 or above."""
    task, slack = best.setting.task, " + ξᵢ" if math.isfinite(best.setting.C) else ""
    if task.is_classification:
        return f"yᵢf(xᵢ) − {'ρ' if task.divides_by_rho else 1}{slack}"
    return f"ε ± (f(xᵢ) − yᵢ){slack}" if task.is_regression else f"f(xᵢ){slack}"


def _surplus(x: ProgramSolution) -> Floats:
    return x.margins - x.level + x.xi


def _total(terms: Floats) -> float:
    return float(np.abs(terms).sum())
