"""The textbook formulations side by side, each against the proved solution."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from svm_oracle.engine.piecewise.reference import PiecewiseReference
from svm_oracle.engine.reference import Reference
from svm_oracle.formulations import overlap, piecewise, theorems
from svm_oracle.formulations.kkt import kkt_claims
from svm_oracle.formulations.results import Crosscheck, TradeOff
from svm_oracle.formulations.setting import Setting, setting_of, used_columns
from svm_oracle.formulations.solutions import ProvedSolution, proved_solution
from svm_oracle.formulations.study import ProgramRun, Study
from svm_oracle.isolation import isolated
from svm_oracle.problem.arrays import LARGEST, Mask, entries
from svm_oracle.problem.clock import Progress, tick, watching
from svm_oracle.problem.errors import InputError, require_memory
from svm_oracle.problem.problem import Problem

MOST_ENTRIES = 10_000_000
LONGEST_SIDE = 4_000
# Up to this much memory, one run of Clarabel takes under a second, and less than starting a process.
_MOST_BYTES_IN_PROCESS = 5 * 10**7
_HARD = ("max-margin", "hard margin")
_SOFT = ("soft margin", "hinge loss")
# Rounding K moves a hard margin's f by about 1e-16/(r/reach)², which is 1e-6 at this ratio.
_THINNEST_KERNEL_MARGIN = 1e-5
# So many digits of the objective give half as many of ‖w‖.
_DIGITS_TO_ORDER = 8


def crosscheck(
    problem: Problem, *, time_limit: float | None = None, progress: Progress | None = None
) -> Crosscheck:
    """Solve each textbook formulation with Clarabel, and test every theorem that connects them.

    `progress` is called with a short text at each stage. Raises Undecided after `time_limit` seconds.
    """
    if not isinstance(problem, Problem):
        raise InputError(f"crosscheck takes a Problem, not {type(problem).__name__}. Pass Problem(X, y, C).")
    with watching(time_limit, progress):
        size = _affordable_bytes(problem)
        if size <= _MOST_BYTES_IN_PROCESS:
            return _crosscheck(problem)
        tick(f"starting, with about {size / 2**30:.2g} GiB of memory needed")
        return isolated(partial(_crosscheck, problem))


def _crosscheck(problem: Problem) -> Crosscheck:
    study = Study(problem)
    reference = study.prove()
    _compare(study, reference)
    return Crosscheck(
        problem=repr(problem),
        proof=reference.proof,
        separable=study.separable,
        programs=tuple(study.programs),
        claims=tuple(study.claims),
        trade_off=tuple(study.trade_off),
        not_applicable=study.not_applicable,
        reference=reference,
    )


def _affordable_bytes(problem: Problem) -> int:
    """The memory that it needs. Clarabel factors a matrix that fills in: n × n, or d × d if that is less."""
    remedy = "Cross-check a sample of the rows; solve has no such limit."
    has_w = problem.kernel_type.has_w
    if (side := min(problem.n, len(used_columns(problem.X))) if has_w else problem.n) > LONGEST_SIDE:
        raise InputError(
            f"Clarabel would factor a {side:,} × {side:,} matrix, and the limit is {LONGEST_SIDE:,}. {remedy}"
        )
    stored = entries(problem.X).size if has_w else problem.n**2
    if has_w and stored > MOST_ENTRIES:
        raise InputError(f"X holds {stored:,} numbers, and the limit is {MOST_ENTRIES:,}. {remedy}")
    # Fitted to measured peaks. A regression states each row twice, and a joint loss twice for each class.
    copies = 2 * len(problem.classes) if problem.is_joint else 1 + problem.is_regression
    size = (300 * stored + 4000 * problem.n) * copies + 30 * side**2
    require_memory(size, "The cross-check")
    return size


def _compare(study: Study, reference: Reference) -> None:
    """Which formulations apply to the problem, and which theorems connect them there."""
    if isinstance(reference, PiecewiseReference):
        piecewise.compare(study, reference)
    elif not study.problem.task_type.has_fixed_margin:
        _primal_and_dual(study, reference)
    elif study.problem.is_hard_margin:
        _hard_margin(study, reference)
    else:
        _soft_margin(study, reference)
        if hard := study.prove_for(*_HARD, C=math.inf):
            _hard_margin(study, hard)


def _soft_margin(study: Study, reference: Reference) -> None:
    best = proved_solution(reference)
    soft, hinge = (study.run(name, best) for name in _SOFT)
    study.claims += theorems.hinge_claims(best, soft, hinge)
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
    study.claims += theorems.trade_off_claims(study.trade_off)


def _hard_margin(study: Study, reference: Reference) -> None:
    study.separable = reference.status == "optimal"
    if not study.separable:
        _overlap(study, reference)
        return
    best, is_asked_for = proved_solution(reference), study.problem.is_hard_margin
    is_too_thin = best.setting.K is not None and best.r < _THINNEST_KERNEL_MARGIN * best.setting.reach
    if is_too_thin and not is_asked_for:
        study.skip(f"the margin, r = {best.r:.1e}, is too thin for a kernel matrix of floats to hold", *_HARD)
        return
    widest, hard = (study.run(name, best) for name in _HARD)
    study.claims += theorems.separable_claims(best, widest, hard)
    if is_asked_for:
        _duality(study, best, hard)
    elif study.problem.loss == "squared_hinge":
        study.skip("the squared hinge leaves some slack at every finite C", "soft margin = hard margin")
        return
    # The hard margin's multipliers fit in this box, so its proof serves for this C too.
    boxed = replace(best, setting=replace(best.setting, C=2 * float(np.max(best.alpha / best.setting.s))))
    soft = study.run("soft margin", boxed)
    study.claims.append(theorems.threshold_claim(boxed, hard, soft))
    if is_asked_for:
        study.claims += theorems.hinge_claims(boxed, soft, study.run("hinge loss", boxed))


def _duality(study: Study, best: ProvedSolution, primal: ProgramRun) -> None:
    dual = study.run("dual", best)
    study.claims += [theorems.duality_claim(best, primal, dual), theorems.placement_claim(best, primal)]
    study.claims += kkt_claims(best, primal, dual)


def _overlap(study: Study, reference: Reference) -> None:
    assert reference.overlap is not None
    p = setting_of(reference)
    weights = np.array([float(reference.overlap.get(row, 0)) for row in p.rows.tolist()])
    tick("solving max-margin and hard margin")
    study.programs.append(overlap.max_margin_is_zero(p))
    study.programs.append(overlap.hard_margin_is_infeasible(p))
    study.claims.append(overlap.overlap_claim(p, weights))
    study.skip("the classes overlap, so ‖w‖ ≤ 1 gives r = 0, and ‖w‖ = 1 has no r > 0", "max-margin")
    study.skip("the classes overlap, so no (w, b) meets every constraint", "hard margin")
    if study.problem.is_hard_margin:
        study.programs.append(overlap.dual_is_unbounded(p, weights))
        study.skip("the classes overlap, so it is unbounded", "dual")
        study.skip("no finite C stands for a hard margin that has no solution", *_SOFT)


def _primal_and_dual(study: Study, reference: Reference) -> None:
    best, task = proved_solution(reference), study.problem.task_type
    primal, dual = (study.run(f"{task.title} {side}", best) for side in ("primal", "dual"))
    study.claims += [theorems.duality_claim(best, primal, dual), *kkt_claims(best, primal, dual)]
    if task.has_nu:
        _meaning_of_nu(study, best, reference.slacks[best.setting.rows] > 0)
    if task.divides_by_rho:
        _as_c_svc(study, best, primal)
    if task.finds_epsilon:
        _as_epsilon_svr(study, best, primal)


def _meaning_of_nu(study: Study, best: ProvedSolution, has_slack: Mask) -> None:
    """A row with slack has α at its bound, no row has more, and Σα is ν times the sum of the bounds."""
    s, nu = best.setting.s, study.problem.nu
    errors, support = (s[rows].sum() / s.sum() for rows in (has_slack, np.atleast_2d(best.alpha).any(axis=0)))
    shares = {f"ν is at least the share of rows with slack, {errors:.4g}": errors / nu - 1}
    if study.problem.is_regression and np.any(best.alpha.all(axis=0)):
        reason = "the tube has no width, so a row can hold both α and α*"
        study.skip(reason, "ν ≤ the share of support vectors")
    else:
        shares[f"ν is at most the share of support vectors, {support:.4g}"] = 1 - support / nu
    study.claims += (theorems.proved_claim(statement, max(0, miss)) for statement, miss in shares.items())


def _as_c_svc(study: Study, best: ProvedSolution, primal: ProgramRun) -> None:
    if not best.has_rho:
        study.skip("ρ cannot be told from 0, so no C is implied", "ν-SVC = C-SVC")
    elif reference := study.prove_for("ν-SVC = C-SVC", task="c-svc", C=max(1 / best.level, 1 / LARGEST)):
        implied = proved_solution(reference)
        study.claims.append(theorems.as_c_svc_claim(best, implied, primal, study.run("soft margin", implied)))


def _as_epsilon_svr(study: Study, best: ProvedSolution, primal: ProgramRun) -> None:
    epsilon = -best.level if -best.level >= 1 / LARGEST else 0.0
    if reference := study.prove_for("ν-SVR = ε-SVR", task="epsilon-svr", epsilon=epsilon):
        tube = study.run("ε-SVR primal", proved_solution(reference))
        study.claims.append(theorems.as_epsilon_svr_claim(best, epsilon, primal, tube))
