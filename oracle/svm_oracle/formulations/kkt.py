"""The KKT conditions. Each takes w, b and ξ from the primal program x, and α from the dual program z."""

import math
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np

from svm_oracle.formulations.claims import claim
from svm_oracle.formulations.optimum import Optimum, Solution
from svm_oracle.formulations.results import Claim
from svm_oracle.formulations.runs import Run
from svm_oracle.problem.arrays import Floats

Conditions: TypeAlias = Iterator[tuple[str, Callable[[Solution, Solution], Any]]]

# A row's coefficient in f, and what its constraint holds at −ξᵢ or above.
_SYMBOLS = {
    "c-svc": ("αᵢyᵢ", "yᵢf(xᵢ) − 1"),
    "nu-svc": ("αᵢyᵢ", "yᵢf(xᵢ) − ρ"),
    "epsilon-svr": ("(αᵢ − αᵢ*)", "ε ± (f(xᵢ) − yᵢ)"),
    "nu-svr": ("(αᵢ − αᵢ*)", "ε ± (f(xᵢ) − yᵢ)"),
    "one-class": ("αᵢ", "f(xᵢ)"),
}
_BUDGETS = {"nu-svc": "Σαᵢ = νΣsᵢ", "nu-svr": "Σ(αᵢ + αᵢ*) = CνΣsᵢ", "one-class": "Σαᵢ = νΣsᵢ"}


def kkt_claims(best: Optimum, primal: Run, dual: Run) -> Iterator[Claim]:
    for conditions in (_stationarity, _feasibility, _complementarity):
        for statement, error in conditions(best):
            yield claim(statement, [primal, dual], error, topic="kkt")


def _stationarity(best: Optimum) -> Conditions:
    p, (coef, _) = best.setting, _SYMBOLS[best.setting.task]
    yield f"stationarity: w = Σ{coef}xᵢ", lambda x, z: best.w_error(x.w, z.w)
    if p.intercept == "free" and p.task != "one-class":
        yield f"stationarity: Σ{coef} = 0", lambda _, z: abs(p.dual_coef(z.alpha).sum()) / best.mass
    if p.intercept == "penalized":
        yield f"stationarity: b = B²Σ{coef}", lambda x, z: abs(x.b - z.b) / (p.B**2 * best.mass)
    if p.task in _BUDGETS:
        yield f"stationarity: {_BUDGETS[p.task]}", lambda _, z: abs(z.alpha.sum() - p.budget) / best.mass
    if p.loss == "squared_hinge":
        yield "stationarity: αᵢ = 2Csᵢξᵢ", lambda x, z: _total(z.alpha - 2 * p.C * p.s * x.xi) / best.mass


def _feasibility(best: Optimum) -> Conditions:
    yield (
        f"primal feasibility: {_constraint(best)} ≥ 0",
        lambda x, _: best.f_error(np.minimum(0, _surplus(x))),
    )
    if math.isfinite(best.setting.C):
        yield "primal feasibility: ξᵢ ≥ 0", lambda x, _: best.f_error(np.minimum(0, x.xi))
    name, box = _box(best)
    yield (
        f"dual feasibility: 0 ≤ αᵢ{name and f' ≤ {name}'}",
        lambda _, z: _total(z.alpha - np.clip(z.alpha, 0, box)) / best.mass,
    )


def _complementarity(best: Optimum) -> Conditions:
    yield (
        f"complementarity: αᵢ({_constraint(best)}) = 0",
        lambda x, z: _total(z.alpha * _surplus(x)) / best.size,
    )
    name, box = _box(best)
    if name:
        yield f"complementarity: ({name} − αᵢ)ξᵢ = 0", lambda x, z: _total((box - z.alpha) * x.xi) / best.size


def _constraint(best: Optimum) -> str:
    return _SYMBOLS[best.setting.task][1] + (" + ξᵢ" if math.isfinite(best.setting.C) else "")


def _surplus(x: Solution) -> Floats:
    return x.margins - x.level + x.xi


def _box(best: Optimum) -> tuple[str, Floats | float]:
    """The upper bound on α, in symbols and in numbers."""
    p = best.setting
    if math.isinf(p.C) or p.loss == "squared_hinge":
        return "", math.inf
    return "Csᵢ" if p.has_C else "sᵢ", p.C * p.s


def _total(terms: Floats) -> float:
    return float(np.abs(terms).sum())
