"""Alterations of the kernel."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from svm_oracle.diagnosis.alteration import Alteration, Form, Rival
from svm_oracle.problem.arrays import Floats, dense
from svm_oracle.problem.gram import named_gamma
from svm_oracle.problem.problem import Problem

Change = Callable[[Rival, float], Rival]
DEFINITIONS = "The kernels are x·z, exp(−γ‖x − z‖²) and (γ x·z + coef0)^degree, with the parameters as given."

GAMMA = Alteration(
    "gamma-convention",
    "gamma",
    "uses {form}",
    DEFINITIONS,
    lambda rival, factor: rival.stating(gamma=rival.problem.gamma * factor),
    lambda problem: problem.kernel in {"rbf", "poly"},
    forms=(
        Form("{k}·γ in place of γ"),
        Form("{k}/γ² in place of γ: it takes gamma for a width σ", lambda p: p.problem.gamma**-3),
        Form("{k}/γ in place of γ: it takes gamma for a variance σ²", lambda p: p.problem.gamma**-2),
        Form("{times}γ² in place of γ", lambda p: p.problem.gamma),
        Form("{times}√γ in place of γ", lambda p: p.problem.gamma**-0.5),
        Form("{times}γ/d in place of γ, for d features", lambda p: 1 / p.problem.d),
        Form("{k}/d in place of γ, for d features", lambda p: 1 / (p.problem.d * p.problem.gamma)),
        Form(
            '{times}gamma="scale" in place of γ',
            lambda p: named_gamma("scale", p.problem.X) / p.problem.gamma,
        ),
        Form("γ = {k}, whatever gamma it is given", lambda p: 1 / p.problem.gamma),
    ),
    guesses=(0.02, 0.1, 0.4, 2, 8, 40, 300),
    is_common=True,
)


def _stating(**changes: Any) -> Change:
    return lambda rival, _: rival.stating(**changes)


def _with_kernel(kernel: Callable[[Problem, Floats, Floats], Floats]) -> Change:
    def change(rival: Rival, _: float) -> Rival:
        problem, X = rival.problem, dense(rival.problem.X)
        stated = rival.stating(X=kernel(problem, X, X), kernel="precomputed")
        return Rival(stated.problem, kernel(problem, dense(rival.points), X))

    return change


def _decay_with(metric: str) -> Change:
    def kernel(problem: Problem, A: Floats, B: Floats) -> Floats:
        from scipy.spatial.distance import cdist

        return np.asarray(np.exp(-problem.gamma * cdist(A, B, metric)))

    return _with_kernel(kernel)


def _wrong_kernels() -> Iterator[Alteration]:
    changes: list[tuple[str, str, Change]] = [
        ("rbf poly precomputed", "ignores the kernel, and fits a linear model", _stating(kernel="linear")),
        ("linear poly", 'uses an RBF kernel with gamma="scale"', _stating(kernel="rbf", gamma="scale")),
        ("poly", "uses an RBF kernel in place of the polynomial one", _stating(kernel="rbf")),
        ("rbf", "leaves the distance in the RBF kernel unsquared", _decay_with("euclidean")),
        ("rbf", "uses the L1 distance in the RBF kernel", _decay_with("cityblock")),
        ("rbf poly", "drops γ from the kernel", _stating(gamma=1.0)),
        ("poly", "drops coef0, or adds it outside the power", _stating(coef0=0.0)),
        ("poly", "uses coef0 = 1, whatever it is given", _stating(coef0=1.0)),
        ("poly", "drops γ and coef0 from the kernel", _stating(gamma=1.0, coef0=0.0)),
        ("poly", "uses (x·z + 1)^degree, whatever γ and coef0 are", _stating(gamma=1.0, coef0=1.0)),
        ("poly", "drops the degree from the kernel", _stating(degree=1)),
        ("poly", "uses degree 2, whatever it is given", _stating(degree=2)),
        ("poly", "uses degree 3, whatever it is given", _stating(degree=3)),
        (
            "poly",
            "uses γ(x·z + coef0)^degree",
            _with_kernel(lambda p, A, B: p.gamma * (A @ B.T + p.coef0) ** p.degree),
        ),
        (
            "poly",
            "uses (γ(x·z + coef0))^degree",
            lambda r, _: r.stating(coef0=r.problem.gamma * r.problem.coef0),
        ),
    ]
    for kernels, words, change in changes:
        yield Alteration("wrong-kernel", "kernel", words, DEFINITIONS, change, _among(kernels.split()))


def _among(kernels: list[str]) -> Callable[[Problem], bool]:
    return lambda problem: problem.kernel in kernels


ALTERATIONS = (*_wrong_kernels(), GAMMA)
