"""LIBSVM through its own Python binding."""

from importlib.metadata import version
from typing import Any

import numpy as np

from svm_oracle.candidates.libraries import optional
from svm_oracle.candidates.programs.flags import libsvm_flags, number_flags, weight_flags
from svm_oracle.problem.arrays import Floats, Matrix, dense
from svm_oracle.problem.kernels import KERNELS, KernelName
from svm_oracle.problem.tasks import TASKS, TaskName

libsvm = optional("libsvm.svmutil", "libsvm-official", "libsvm")


def fit(
    X: Matrix,
    y: Floats | None,
    C: float = 1.0,
    *,
    sample_weight: Floats | None = None,
    kernel: KernelName = "linear",
    gamma: float = 1.0,
    degree: int = 3,
    coef0: float = 0.0,
    task: TaskName = "c-svc",
    nu: float = 0.5,
    epsilon: float = 0.1,
    options: str = "",
) -> dict[str, Any]:
    n, is_precomputed = X.shape[0], not KERNELS[kernel].has_features
    y = np.ones(n) if y is None else y
    flags = options.split() + libsvm_flags(task, kernel)
    flags += number_flags(C=C, nu=nu, epsilon=epsilon, gamma=gamma, degree=degree, coef0=coef0)
    flags += [] if sample_weight is None else weight_flags(task, y, sample_weight)

    def rows(X: Matrix) -> Matrix:
        """A precomputed row starts with its serial number."""
        return np.c_[1 : X.shape[0] + 1, dense(X)] if is_precomputed else X

    problem = libsvm.svm_problem(y, rows(X), isKernel=is_precomputed)
    model = libsvm.svm_train(problem, ["-q", *flags])

    def predicted(X: Matrix, part: int) -> Floats:
        return np.ravel(libsvm.svm_predict([], rows(X), model, "-q")[part])

    if TASKS[task].is_regression:
        return {"decision_function": lambda X: predicted(X, 0)}
    # With labels of ±1, LIBSVM always takes +1 for the positive class.
    outputs = {"decision_function": lambda X: predicted(X, 2), "predict": lambda X: predicted(X, 0)}
    if not TASKS[task].has_fixed_margin:
        return outputs
    signed = np.zeros(n)
    signed[np.array(model.get_sv_indices(), dtype=int) - 1] = np.ravel(model.get_sv_coef())
    return outputs | {"alpha": signed * y, "b": -model.rho[0]}


fit.versions = {"LIBSVM": version("libsvm-official")}  # type: ignore[attr-defined]
