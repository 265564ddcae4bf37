"""Alterations of the objective, and of the scale of f."""

from collections.abc import Iterator
from typing import Any, get_args

import numpy as np

from svm_oracle.diagnosis.alteration import Alteration, Form, Rival, is_weighted
from svm_oracle.problem.declaration import Declaration, Parameter
from svm_oracle.problem.problem import Problem

SUM_THE_LOSS = "Minimize ½‖w‖² + C Σ loss, with the ½ and a sum over the rows."


def _power_law(words: str, of_C: int, of_n: int) -> Form:
    """The solver uses k · C^of_C · n^of_n in place of C."""

    def declares(declared: Declaration, k: float) -> dict[str, Any]:
        C_power, n_power = _powers(declared.parameter)
        C_power *= of_C
        names = [name for name in get_args(Parameter) if _powers(name) == (C_power, n_power - of_n * C_power)]
        factor = declared.parameter_factor / k**C_power
        return {"parameter": names[0], "parameter_factor": factor} if names else {}

    return Form(words, lambda posed: posed.problem.C ** (of_C - 1) * posed.problem.n**of_n, declares)


def _powers(parameter: Parameter) -> tuple[int, int]:
    """Of C and of n in what a candidate so declared is handed."""
    handed = Declaration(parameter=parameter).parameter_for
    return round(np.log2(handed(2, 1))), round(np.log2(handed(1, 2)))


def _times_C(rival: Rival, factor: float) -> Rival:
    return rival.stating(C=rival.problem.C * factor)


def _has_C(problem: Problem) -> bool:
    return "C" in problem.parameters and not problem.is_hard_margin


def _prices() -> Iterator[Alteration]:
    guesses = (0.004, 0.04, 0.3, 3, 20)
    forms = (
        _power_law("{k}·C", 1, 0),
        _power_law("{times}C/n: it averages the loss", 1, -1),
        _power_law("{times}n·C", 1, 1),
        _power_law("{k}/C: it takes C for λ", -1, 0),
        _power_law("{k}/(n·C): it takes C for the λ of a mean loss", -1, -1),
        _power_law("{times}n/C", -1, 1),
        Form("{times}C²", lambda posed: posed.problem.C),
        Form("{times}√C", lambda posed: posed.problem.C**-0.5),
        Form("{times}C/d, for d features", lambda posed: 1 / posed.problem.d),
        Form("{times}C/√n", lambda posed: posed.problem.n**-0.5),
        Form(
            "C = {k}, whatever C it is given",
            lambda posed: 1 / posed.problem.C,
            code="c-ignored",
            remedy="Pass C on to the bound on α, or to the loss.",
        ),
    )
    words = "is optimal for {form}"
    yield Alteration(
        "c-rescaled", "C", words, SUM_THE_LOSS, _times_C, _has_C, forms=forms, guesses=guesses, is_common=True
    )
    yield Alteration(
        "c-rescaled",
        "C",
        words,
        SUM_THE_LOSS,
        _times_C,
        lambda problem: _has_C(problem) and is_weighted(problem),
        forms=(
            Form(
                "{times}C/Σs: it takes the weighted mean of the loss", lambda p: 1 / p.problem.weights.sum()
            ),
        ),
        guesses=guesses,
    )


def _losses() -> Iterator[Alteration]:
    yield Alteration(
        "squared-hinge",
        "loss",
        "squares the hinge loss",
        "Penalize the slack itself: in the dual, bound α by C and add nothing to the diagonal.",
        lambda rival, _: rival.stating(loss="squared_hinge"),
        lambda problem: problem.loss == "hinge" and _has_C(problem),
        lambda *_: {"loss": "squared_hinge"},
        is_common=True,
    )
    yield Alteration(
        "unknown",
        "loss",
        "uses the plain hinge loss, though it declares the squared one",
        "Square the slacks.",
        lambda rival, _: rival.stating(loss="hinge"),
        lambda problem: problem.loss != "hinge" and _has_C(problem),
        lambda *_: {"loss": "hinge"},
    )


def _intercepts() -> Iterator[Alteration]:
    yield Alteration(
        "no-intercept",
        "intercept",
        "fits w as if b were 0",
        "Fit b together with w: in the dual, keep Σαᵢyᵢ = 0.",
        lambda rival, _: rival.stating(intercept="none"),
        lambda problem: problem.intercept != "none",
        lambda *_: {"intercept": "none"},
        is_common=True,
    )
    yield Alteration(
        "penalized-intercept",
        "intercept",
        "penalizes the intercept by ½(b/B)², with {form}",
        "Leave b out of the regularizer: a constant feature puts it in.",
        lambda rival, B: rival.stating(intercept="penalized", intercept_scaling=B),
        declares=lambda _, B: {"intercept": "penalized", "intercept_scaling": B},
        forms=(Form("B = {k}"),),
        guesses=(0.4, 1, 4),
        is_common=True,
    )
    yield Alteration(
        "unknown",
        "intercept",
        "leaves b free, though it declares otherwise",
        "Treat b as declared.",
        lambda rival, _: rival.stating(intercept="free"),
        lambda problem: problem.intercept != "free",
        lambda *_: {"intercept": "free"},
    )


def _scales() -> Iterator[Alteration]:
    remedy = "Return f in margin units, where the margin is at f = ±1."
    yield Alteration(
        "score-scale",
        "scale",
        "returns f/‖w‖, the distance to the boundary",
        remedy,
        declares=lambda declared, _: {"form": "max-r"} if declared.form == "hard-margin" else {},
        rescale=lambda _, norm: 1 / norm,
    )
    yield Alteration(
        "score-scale",
        "scale",
        "returns {form}",
        remedy,
        forms=(
            Form("{k}·f"),
            Form("{times}f/C", lambda posed: 1 / posed.problem.C),
            Form("{times}C·f", lambda posed: posed.problem.C),
            Form("{times}f/n", lambda posed: 1 / posed.problem.n),
            Form("{times}n·f", lambda posed: posed.problem.n),
            Form("{times}f/‖w‖", lambda posed: posed.reference.margin),
            Form("{times}f/‖w‖²", lambda posed: posed.reference.margin**2),
            Form("{times}‖w‖·f", lambda posed: 1 / posed.reference.margin),
        ),
        guesses=(0.03, 0.4, 3),
        rescale=lambda factor, _: factor,
    )


ALTERATIONS = (*_losses(), *_prices(), *_intercepts(), *_scales())
