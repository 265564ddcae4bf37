"""Regression, ν and one-class: primal against dual, and what ν means."""

from collections.abc import Iterator

import numpy as np

from svm_oracle.engine.reference import Reference
from svm_oracle.formulations.claims import claim, duality_claim, proved_claim
from svm_oracle.formulations.kkt import kkt_claims
from svm_oracle.formulations.optimum import Optimum, Solution
from svm_oracle.formulations.results import Claim
from svm_oracle.formulations.runs import Run
from svm_oracle.formulations.study import Study
from svm_oracle.problem.arrays import LARGEST, Mask

_MODELS = {"epsilon-svr": "ε-SVR", "nu-svr": "ν-SVR", "nu-svc": "ν-SVC", "one-class": "one-class"}


def study_family(study: Study, reference: Reference) -> None:
    best, task = study.optimum(reference), study.problem.task
    primal, dual = (study.run(f"{_MODELS[task]} {side}", best) for side in ("primal", "dual"))
    study.claims += [duality_claim(best, primal, dual), *kkt_claims(best, primal, dual)]
    if task != "epsilon-svr":
        study.claims += _brackets(study, best, reference.slacks[best.setting.rows] > 0)
    if task == "nu-svc":
        _as_c_svc(study, best, primal)
    if task == "nu-svr":
        _as_epsilon_svr(study, best, primal)


def _brackets(study: Study, best: Optimum, has_slack: Mask) -> Iterator[Claim]:
    """A row with slack has α at its bound, no row has more, and Σα is ν times the sum of the bounds."""
    p = best.setting
    errors, support = (
        p.s[rows].sum() / p.s.sum() for rows in (has_slack, np.atleast_2d(best.alpha).any(axis=0))
    )
    yield proved_claim(f"ν is at least the share of rows with slack, {errors:.4g}", max(0, errors / p.nu - 1))
    if p.is_regression and np.any(best.alpha.all(axis=0)):
        study.skip(
            "the tube has no width, so a row can hold both α and α*", "ν ≤ the share of support vectors"
        )
    else:
        yield proved_claim(
            f"ν is at most the share of support vectors, {support:.4g}", max(0, 1 - support / p.nu)
        )


def _as_c_svc(study: Study, best: Optimum, primal: Run) -> None:
    rho, budget = best.level, best.setting.budget
    if not best.has_rho:
        study.skip("ρ cannot be told from 0, so no C is implied", "ν-SVC = C-SVC")
        return
    if not (reference := study.prove_for("ν-SVC = C-SVC", task="c-svc", C=max(1 / rho, 1 / LARGEST))):
        return
    implied = study.optimum(reference)

    def apart(x: Solution, z: Solution) -> float:
        value = (x.value + budget * rho) / rho**2
        return max(implied.value_error(value, z.value), implied.w_error(x.w / rho, z.w))

    soft = study.run("soft margin", implied)
    study.claims.append(claim("ν-SVC, divided by ρ, = C-SVC at C = 1/ρ", [primal, soft], apart))


def _as_epsilon_svr(study: Study, best: Optimum, primal: Run) -> None:
    epsilon = -best.level if -best.level >= 1 / LARGEST else 0.0
    if not (reference := study.prove_for("ν-SVR = ε-SVR", task="epsilon-svr", epsilon=epsilon)):
        return

    def apart(x: Solution, z: Solution) -> float:
        value = z.value + best.setting.budget * epsilon
        return max(best.value_error(x.value, value), best.w_error(x.w, z.w))

    tube = study.run("ε-SVR primal", study.optimum(reference))
    study.claims.append(claim(f"ν-SVR = ε-SVR at the ε that it finds, {epsilon:.6g}", [primal, tube], apart))
