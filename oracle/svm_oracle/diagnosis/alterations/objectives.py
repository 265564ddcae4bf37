"""Alterations of the objective, and of the scale of f."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, get_args

import numpy as np

from svm_oracle.diagnosis import catalogue
from svm_oracle.diagnosis.alterations.alteration import Alteration, Law, stating, times
from svm_oracle.diagnosis.catalogue import Fault
from svm_oracle.problem.declaration import Declaration, Parameter
from svm_oracle.problem.problem import Problem

GUESSES = (0.004, 0.04, 0.3, 3, 20)  # of a factor on C


def _power_law(words: str, of_C: int, of_n: int) -> Law:
    """The solver uses k · C^of_C · n^of_n in place of C."""

    def declares(declared: Declaration, k: float) -> dict[str, Any]:
        C_power, n_power = _powers(declared.parameter)
        C_power *= of_C
        names = [name for name in get_args(Parameter) if _powers(name) == (C_power, n_power - of_n * C_power)]
        factor = declared.parameter_factor / k**C_power
        return {"parameter": names[0], "parameter_factor": factor} if names else {}

    return Law(words, lambda posed: posed.problem.C ** (of_C - 1) * posed.problem.n**of_n, declares)


def _powers(parameter: Parameter) -> tuple[int, int]:
    """Of C and of n in what a candidate so declared is handed."""
    handed = Declaration(parameter=parameter).parameter_for
    return round(np.log2(handed(2, 1))), round(np.log2(handed(1, 2)))


def _has_C(problem: Problem) -> bool:
    return problem.task_type.has_C and not problem.is_hard_margin


def _prices() -> Iterator[Alteration]:
    laws = (
        _power_law("{k}·C", 1, 0),
        _power_law("{times}C/n: it averages the loss", 1, -1),
        _power_law("{times}n·C", 1, 1),
        _power_law("{k}/C: it takes C for λ", -1, 0),
        _power_law("{k}/(n·C): it takes C for the λ of a mean loss", -1, -1),
        _power_law("{times}n/C", -1, 1),
        Law("{times}C²", lambda posed: posed.problem.C),
        Law("{times}√C", lambda posed: posed.problem.C**-0.5),
        Law("{times}C/d, for d features", lambda posed: 1 / posed.problem.d),
        Law("{times}C/√n", lambda posed: posed.problem.n**-0.5),
        Law("C = {k}, whatever C it is given", lambda posed: 1 / posed.problem.C, fault=catalogue.C_IGNORED),
    )
    price = Alteration(catalogue.C_RESCALED, "C", "is optimal for {law}", times("C"), _has_C, guesses=GUESSES)
    yield replace(price, laws=laws, is_common=True)
    mean = Law("{times}C/Σs: it takes the weighted mean of the loss", lambda p: 1 / p.problem.weights.sum())
    yield replace(price, applies=lambda problem: _has_C(problem) and problem.is_weighted, laws=(mean,))


def _restated(fault: Fault, slot: str, value: str, words: str, **more: Any) -> Alteration:
    """Another loss or intercept than the stated one, which could have been declared."""

    def applies(problem: Problem) -> bool:
        return getattr(problem, slot) != value and (slot != "loss" or _has_C(problem))

    return Alteration(fault, slot, words, stating(**{slot: value}), applies, lambda *_: {slot: value}, **more)


def _losses() -> Iterator[Alteration]:
    words = "squares the hinge loss"
    yield _restated(catalogue.SQUARED_HINGE, "loss", "squared_hinge", words, is_common=True)
    words = "uses the plain hinge loss, though it declares the squared one"
    yield _restated(catalogue.UNKNOWN, "loss", "hinge", words, remedy="Square the slacks.")


def _intercepts() -> Iterator[Alteration]:
    yield _restated(catalogue.NO_INTERCEPT, "intercept", "none", "fits w as if b were 0", is_common=True)
    yield Alteration(
        catalogue.PENALIZED_INTERCEPT,
        "intercept",
        "penalizes the intercept by ½(b/B)², with {law}",
        lambda rival, B: rival.stating(intercept="penalized", intercept_scaling=B),
        declares=lambda _, B: {"intercept": "penalized", "intercept_scaling": B},
        laws=(Law("B = {k}"),),
        guesses=(0.4, 1, 4),
        is_common=True,
    )
    words = "leaves b free, though it declares otherwise"
    yield _restated(catalogue.UNKNOWN, "intercept", "free", words, remedy="Treat b as declared.")


def _scales() -> Iterator[Alteration]:
    yield Alteration(
        catalogue.SCORE_SCALE,
        "scale",
        "returns f/‖w‖, the distance to the boundary",
        declares=lambda declared, _: {"form": "max-r"} if declared.form == "hard-margin" else {},
        rescale=lambda _, norm: 1 / norm,
    )
    yield Alteration(
        catalogue.SCORE_SCALE,
        "scale",
        "returns {law}",
        laws=(
            Law("{k}·f"),
            Law("{times}f/C", lambda posed: 1 / posed.problem.C),
            Law("{times}C·f", lambda posed: posed.problem.C),
            Law("{times}f/n", lambda posed: 1 / posed.problem.n),
            Law("{times}n·f", lambda posed: posed.problem.n),
            Law("{times}f/(n·C)", lambda posed: 1 / (posed.problem.n * posed.problem.C)),
            Law("{times}f/‖w‖", lambda posed: posed.reference.margin),
            Law("{times}f/‖w‖²", lambda posed: posed.reference.margin**2),
            Law("{times}‖w‖·f", lambda posed: 1 / posed.reference.margin),
        ),
        guesses=(0.03, 0.4, 3),
        hints=lambda _, scores: [size] if (size := float(np.median(np.abs(scores)))) else [],
        rescale=lambda factor, _: factor,
    )


ALTERATIONS = (*_losses(), *_prices(), *_intercepts(), *_scales())
