"""LIBSVM's model files: f = Σ coefficient × K − rho, positive for the earlier of two labels."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, combinations, pairwise
from typing import Any

import numpy as np

from svm_oracle.formats.data.svmlight import read_rows
from svm_oracle.formats.models.header import AGAIN, ModelHeader
from svm_oracle.formats.models.saved import SIGMOID, SavedFunction, SavedModel, parameters_of
from svm_oracle.problem.arrays import Floats, Matrix
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.kernels import LINEAR, POLYNOMIAL, PRECOMPUTED, RBF
from svm_oracle.problem.precision import FLOAT64, Precision
from svm_oracle.problem.tasks import C_SVC, EPSILON_SVR, NU_SVC, NU_SVR, ONE_CLASS

SVM_TYPES = {task.name.replace("-", "_"): task for task in (C_SVC, NU_SVC, ONE_CLASS, EPSILON_SVR, NU_SVR)}
KERNEL_TYPES = {"polynomial": POLYNOMIAL.name} | {
    name: name for name in (LINEAR.name, RBF.name, SIGMOID, PRECOMPUTED.name)
}


def read_libsvm(lines: list[str]) -> SavedModel:
    header = ModelHeader(lines, "SV")
    task = header.choice("svm_type", SVM_TYPES, {})
    kernel = header.choice("kernel_type", KERNEL_TYPES, {})
    parameters = {name: header.number(name) for name in parameters_of(kernel)}
    labels = header.labels() if task.is_classification else ()
    columns = max(1, len(labels) - 1)
    rho = header.numbers("rho", columns * (columns + 1) // 2)
    coefficients, vectors = read_rows(lines[header.length :], leading=columns, first_line=header.length + 1)
    counts = header.counts("nr_sv", len(labels)) if labels else header.counts("total_sv")
    if not len(coefficients) == sum(counts) == header.number("total_sv"):
        raise InputError(
            f"it lists {len(coefficients):,} support vectors, which its header does not. {AGAIN}"
        )
    if labels:
        functions = tuple(pairs_of(labels, counts, coefficients, vectors, rho))
    else:
        functions = (SavedFunction(b=-rho[0], coefficients=coefficients[:, 0], vectors=vectors),)
    # Old versions print the header to 6 digits and coefficients to 16; new ones print both to 17.
    weights = Precision.of_printed(coefficients, 16)
    scalars = Precision.of_printed([*rho, *parameters.values()], 6)
    return SavedModel(
        kind=f"LIBSVM {header.word('svm_type')}",
        keywords={"task": task.name, "kernel": kernel, **parameters},
        functions=functions,
        labels=labels,
        weight_precision=weights,
        vector_precision=Precision.of_printed(vectors.data, 8),
        scalar_precision=FLOAT64 if weights == FLOAT64 else scalars,
    )


def pairs_of(
    labels: Sequence[Any], counts: list[int], coefficients: Floats, vectors: Matrix, rho: list[float]
) -> Iterator[SavedFunction]:
    """A support vector has one coefficient for each other class, in the order of the classes."""
    members = [np.arange(start, end) for start, end in pairwise(accumulate(counts, initial=0))]
    for (i, j), threshold in zip(combinations(range(len(labels)), 2), rho, strict=True):
        own = np.append(coefficients[members[i], j - 1], coefficients[members[j], i])
        rows = np.append(members[i], members[j])[own != 0]
        yield SavedFunction(
            labels=(labels[i], labels[j]), b=-threshold, coefficients=own[own != 0], vectors=vectors[rows]
        )
