"""Which of the five formulations apply to a two-class problem, and which theorems connect them there."""

import math
from dataclasses import replace

import numpy as np

from svm_oracle.engine.reference import Reference
from svm_oracle.formulations import claims, overlap
from svm_oracle.formulations.kkt import kkt_claims
from svm_oracle.formulations.optimum import Optimum
from svm_oracle.formulations.results import TradeOff
from svm_oracle.formulations.runs import Run
from svm_oracle.formulations.setting import Setting
from svm_oracle.formulations.study import Study
from svm_oracle.problem.arrays import LARGEST

_HARD = ("max-margin", "hard margin")
_SOFT = ("soft margin", "hinge loss")
# Rounding K moves a hard margin's f by about 1e-16/(r/reach)², which is 1e-6 at this ratio.
_THINNEST_KERNEL_MARGIN = 1e-5
# So many digits of the objective give half as many of ‖w‖.
_DIGITS_TO_ORDER = 8


def study_five(study: Study, reference: Reference) -> None:
    if study.problem.is_hard_margin:
        _hard_margin(study, reference)
        return
    _soft_margin(study, reference)
    if hard := study.prove_for(*_HARD, C=math.inf):
        _hard_margin(study, hard)


def _soft_margin(study: Study, reference: Reference) -> None:
    best = study.optimum(reference)
    soft, hinge = (study.run(name, best) for name in _SOFT)
    study.claims += claims.hinge_claims(best, soft, hinge)
    _duality(study, best, soft)
    _trade_off(study, reference, best.setting)


def _trade_off(study: Study, reference: Reference, p: Setting) -> None:
    name = "the trade-off as C grows"
    smaller, larger = (study.prove_for(name, C=C) for C in (max(p.C / 4, 1 / LARGEST), min(4 * p.C, LARGEST)))
    if not (smaller and larger):
        return
    path = (smaller, reference, larger)
    if any(each.enclosure and each.enclosure.objective_digits < _DIGITS_TO_ORDER for each in path):
        study.skip("the enclosures are too wide to put in order", name)
        return
    for each in path:
        norm = p.norm(np.array(1 / each.margin), each.b)
        study.trade_off.append(TradeOff(each.problem.C, norm, p.total_loss(each.slacks[p.rows])))
    study.claims += claims.trade_off_claims(study.trade_off)


def _hard_margin(study: Study, reference: Reference) -> None:
    study.separable = reference.status == "optimal"
    if not study.separable:
        _overlap(study, reference)
        return
    best, is_asked_for = study.optimum(reference), study.problem.is_hard_margin
    if (
        not is_asked_for
        and best.setting.K is not None
        and best.r < _THINNEST_KERNEL_MARGIN * best.setting.reach
    ):
        study.skip(f"the margin, r = {best.r:.1e}, is too thin for a kernel matrix of floats to hold", *_HARD)
        return
    widest, hard = (study.run(name, best) for name in _HARD)
    study.claims += claims.separable_claims(best, widest, hard)
    if is_asked_for:
        _duality(study, best, hard)
    elif study.problem.loss == "squared_hinge":
        study.skip("the squared hinge leaves some slack at every finite C", "soft margin = hard margin")
        return
    # The hard margin's multipliers fit in this box, so its proof serves for this C too.
    boxed = replace(best, setting=replace(best.setting, C=2 * float(np.max(best.alpha / best.setting.s))))
    soft = study.run("soft margin", boxed)
    study.claims.append(claims.threshold_claim(boxed, hard, soft))
    if is_asked_for:
        study.claims += claims.hinge_claims(boxed, soft, study.run("hinge loss", boxed))


def _duality(study: Study, best: Optimum, primal: Run) -> None:
    dual = study.run("dual", best)
    study.claims += [claims.duality_claim(best, primal, dual), claims.placement_claim(best, primal)]
    study.claims += kkt_claims(best, primal, dual)


def _overlap(study: Study, reference: Reference) -> None:
    assert reference.overlap is not None
    p = study.setting(reference)
    weights = np.array([float(reference.overlap.get(row, 0)) for row in p.rows.tolist()])
    study.progress("solving max-margin and hard margin")
    study.programs.append(overlap.max_margin_is_zero(p, study.deadline))
    study.programs.append(overlap.hard_margin_is_infeasible(p, study.deadline))
    study.claims.append(overlap.overlap_claim(p, weights))
    study.skip("the classes overlap, so ‖w‖ ≤ 1 gives r = 0, and ‖w‖ = 1 has no r > 0", "max-margin")
    study.skip("the classes overlap, so no (w, b) meets every constraint", "hard margin")
    if study.problem.is_hard_margin:
        study.programs.append(overlap.dual_is_unbounded(p, weights, study.deadline))
        study.skip("the classes overlap, so it is unbounded", "dual")
        study.skip("no finite C stands for a hard margin that has no solution", *_SOFT)
