"""LIBLINEAR through its own Python binding."""

import warnings
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import numpy as np

from svm_oracle.candidates.libraries import optional
from svm_oracle.candidates.process.supervised import warnings_in
from svm_oracle.candidates.programs.flags import (
    hit_the_limit,
    liblinear_problem,
    number_flags,
    weight_flags,
)
from svm_oracle.problem.arrays import Floats, Matrix, with_columns
from svm_oracle.problem.tasks import TaskName

liblinear = optional("liblinear.liblinearutil", "liblinear-official", "liblinear")


def with_options(options: str) -> Callable[..., dict[str, Any]]:
    """A candidate that declares the problem which the options choose."""
    declaration = liblinear_problem(options.split())

    def fit(
        X: Matrix,
        y: Floats,
        C: float,
        *,
        sample_weight: Floats | None = None,
        task: TaskName = "c-svc",
        epsilon: float = 0.1,
        nu: float = 0.5,
    ) -> dict[str, Any]:
        if task != declaration.task:
            raise NotImplementedError(f"With these options it solves {declaration.task} only.")
        flags = options.split() + number_flags(C=C, epsilon=epsilon, nu=nu)
        flags += [] if sample_weight is None else weight_flags(task, y, sample_weight)
        printed: list[bytes] = []
        parameter = liblinear.parameter(flags)
        parameter.print_func = type(parameter.print_func)(printed.append)
        if srand := getattr(liblinear.liblinear, "srand", None):  # so that a case alone gives the same answer
            srand(1)
        model = liblinear.train(liblinear.problem(y, X), parameter)
        for text in (warned := warnings_in(b"".join(printed).decode())):
            warnings.warn(text, stacklevel=1)
        w, b = model.get_decfun()  # of +1, which it puts first; w ends with the last feature that is used
        if declaration.is_joint:
            w, b = zip(*map(model.get_decfun, np.argsort(model.get_labels()).tolist()), strict=True)
        return {
            "w": with_columns(np.atleast_2d(w), X.shape[1]),
            "b": b,
            "predict": lambda X: liblinear.predict([], X, model, "-q")[0],
            "converged": False if hit_the_limit(warned) else None,
        }

    vars(fit).update(declaration=declaration, versions={"LIBLINEAR": version("liblinear-official")})
    return fit


fit = with_options("")
