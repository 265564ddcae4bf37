"""SVMlight's model files: f = Σ coefficient × K − threshold. They do not say what was learned."""

from dataclasses import replace
from functools import partial

import numpy as np

from svm_oracle.formats.data.svmlight import read_rows
from svm_oracle.formats.models.header import AGAIN, ModelHeader
from svm_oracle.formats.models.saved import SIGMOID, SavedFunction, SavedModel, parameters_of
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.kernels import LINEAR, POLYNOMIAL, RBF
from svm_oracle.problem.precision import FLOAT32, Precision
from svm_oracle.problem.tasks import C_SVC, EPSILON_SVR

# A line for each, in this order. The comments after them mean nothing to SVMlight.
HEADER = ("version", "kernel type", "-d", "-g", "-s", "-r", "-u", "features", "documents", "vectors", "b")
KERNEL_TYPES = {"0": LINEAR.name, "1": POLYNOMIAL.name, "2": RBF.name, "3": SIGMOID}
PRINTED = Precision("digits", 8)


def read_svmlight(lines: list[str]) -> SavedModel:
    filled = [number for number, line in enumerate(lines, 1) if line.strip()][: len(HEADER)]
    header = ModelHeader.by_position(HEADER, [lines[number - 1].partition("#")[0] for number in filled])
    kernel = header.choice("kernel type", KERNEL_TYPES, {"4": "a kernel that was compiled into SVMlight"})
    options = {"gamma": "-g" if kernel == RBF.name else "-s", "coef0": "-r", "degree": "-d"}
    parameters = {name: header.number(options[name]) for name in parameters_of(kernel)}
    threshold, (documents,) = header.number("b"), header.counts("documents")
    coefficients, vectors = read_rows(lines[filled[-1] :], first_line=filled[-1] + 1)
    if len(coefficients) + 1 != header.number("vectors"):
        raise InputError(
            f"it lists {len(coefficients):,} support vectors, which its header does not. {AGAIN}"
        )
    saved = SavedModel(
        kind="SVMlight",
        keywords={"kernel": kernel, **parameters, **({} if threshold else {"intercept": "none"})},  # -b 0
        functions=(SavedFunction(b=-threshold, coefficients=coefficients[:, 0], vectors=vectors),),
        row_precision=FLOAT32,
        vector_precision=PRINTED,
        scalar_precision=PRINTED,
    )
    return replace(saved, trained_on=partial(_trained_on, saved, documents))


def _trained_on(saved: SavedModel, documents: int, rows: int) -> SavedModel:
    """Regression counts each row twice, once for each side of the tube."""
    (function,) = saved.functions
    if documents == rows:
        task, function = C_SVC, replace(function, labels=(1, -1))
    elif documents == 2 * rows:
        task = EPSILON_SVR
        _require_one_cost(function)
    else:
        raise InputError(
            f"The model counts {documents:,} training rows (twice each, in regression), and the data has "
            f"{rows:,}. Name the data that it was trained on."
        )
    keywords = {**saved.keywords, "task": task.name}
    return replace(
        saved, kind=f"SVMlight {task.name}", keywords=keywords, functions=(function,), labels=function.labels
    )


def _require_one_cost(function: SavedFunction) -> None:
    assert function.coefficients is not None
    low, high = sorted((side * function.coefficients).max(initial=0) for side in (1, -1))
    if 0 < low < high * (1 - 1e-6) and np.isclose(abs(function.coefficients), low, 1e-12, 0).sum() > 1:
        raise InputError(
            f"The model's coefficients stop at {low:.6g} on one side of the tube and pass it on the other, "
            "as with -j. Regression with two costs is not supported."
        )
