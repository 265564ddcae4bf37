"""Alterations of the kernel."""

from collections.abc import Callable, Iterator

import numpy as np

from svm_oracle.diagnosis import catalogue
from svm_oracle.diagnosis.alterations.alteration import Alteration, Law, Rival, RivalChange, stating, times
from svm_oracle.problem.arrays import Floats, dense
from svm_oracle.problem.gram import named_gamma
from svm_oracle.problem.kernels import LINEAR, PRECOMPUTED, RBF, KernelType
from svm_oracle.problem.problem import Problem

GAMMA = Alteration(
    catalogue.GAMMA_CONVENTION,
    "gamma",
    "uses {law}",
    times("gamma"),
    lambda problem: "gamma" in problem.kernel_type.parameters,
    laws=(
        Law("{k}·γ in place of γ"),
        Law("{k}/γ² in place of γ: it takes gamma for a width σ", lambda p: p.problem.gamma**-3),
        Law("{k}/γ in place of γ: it takes gamma for a variance σ²", lambda p: p.problem.gamma**-2),
        Law("{times}γ² in place of γ", lambda p: p.problem.gamma),
        Law("{times}√γ in place of γ", lambda p: p.problem.gamma**-0.5),
        Law("{times}γ/d in place of γ, for d features", lambda p: 1 / p.problem.d),
        Law("{k}/d in place of γ, for d features", lambda p: 1 / (p.problem.d * p.problem.gamma)),
        Law(
            '{times}gamma="scale" in place of γ',
            lambda p: named_gamma("scale", p.problem.X) / p.problem.gamma,
        ),
        Law("γ = {k}, whatever gamma it is given", lambda p: 1 / p.problem.gamma),
    ),
    guesses=(0.02, 0.1, 0.4, 2, 8, 40, 300),
    is_common=True,
)


def _with_kernel(kernel: Callable[[Problem, Floats, Floats], Floats]) -> RivalChange:
    def change(rival: Rival, _: float) -> Rival:
        problem, X = rival.problem, dense(rival.problem.X)
        stated = rival.stating(X=kernel(problem, X, X), kernel=PRECOMPUTED.name)
        return Rival(stated.problem, kernel(problem, dense(rival.points), X))

    return change


def _decay_with(metric: str) -> RivalChange:
    def kernel(problem: Problem, A: Floats, B: Floats) -> Floats:
        from scipy.spatial.distance import cdist

        return np.asarray(np.exp(-problem.gamma * cdist(A, B, metric)))

    return _with_kernel(kernel)


def _where(trait: Callable[[KernelType], bool], changes: dict[str, RivalChange]) -> Iterator[Alteration]:
    for words, change in changes.items():
        yield Alteration(catalogue.WRONG_KERNEL, "kernel", words, change, lambda p: trait(p.kernel_type))


LINEAR_INSTEAD = {"ignores the kernel, and fits a linear model": stating(kernel=LINEAR.name)}
DEFAULT_INSTEAD = {'uses an RBF kernel with gamma="scale"': stating(kernel=RBF.name, gamma="scale")}
RADIAL_INSTEAD = {"uses an RBF kernel in place of the polynomial one": stating(kernel=RBF.name)}
DISTANCES = {
    "leaves the distance in the RBF kernel unsquared": _decay_with("euclidean"),
    "uses the L1 distance in the RBF kernel": _decay_with("cityblock"),
}
POLYNOMIALS: dict[str, RivalChange] = {
    "drops coef0, or adds it outside the power": stating(coef0=0.0),
    "uses coef0 = 1, whatever it is given": stating(coef0=1.0),
    "drops γ and coef0 from the kernel": stating(gamma=1.0, coef0=0.0),
    "uses (x·z + 1)^degree, whatever γ and coef0 are": stating(gamma=1.0, coef0=1.0),
    "drops the degree from the kernel": stating(degree=1),
    "uses degree 2, whatever it is given": stating(degree=2),
    "uses degree 3, whatever it is given": stating(degree=3),
    "uses γ(x·z + coef0)^degree": _with_kernel(lambda p, A, B: p.gamma * (A @ B.T + p.coef0) ** p.degree),
    "uses (γ(x·z + coef0))^degree": lambda r, _: r.stating(coef0=r.problem.gamma * r.problem.coef0),
}
ALTERATIONS = (
    *_where(lambda kernel: not kernel.has_w, LINEAR_INSTEAD),
    *_where(lambda kernel: kernel.has_features and not kernel.is_radial, DEFAULT_INSTEAD),
    *_where(lambda kernel: "degree" in kernel.parameters, RADIAL_INSTEAD),
    *_where(lambda kernel: kernel.is_radial, DISTANCES),
    *_where(lambda kernel: "gamma" in kernel.parameters, {"drops γ from the kernel": stating(gamma=1.0)}),
    *_where(lambda kernel: "degree" in kernel.parameters, POLYNOMIALS),
    GAMMA,
)
