"""LIBSVM's model files: f = Σ coefficient × K − rho, positive for the earlier of two labels."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, combinations, pairwise
from typing import Any

import numpy as np

from svm_oracle.formats.data.svmlight import read_rows
from svm_oracle.formats.models.header import AGAIN, Header
from svm_oracle.formats.models.saved import ALL_DIGITS, Digits, Function, SavedModel, digits_of
from svm_oracle.problem.arrays import Floats, Matrix
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.gram import NOT_CONVEX

TASKS = {name: name.replace("_", "-") for name in ("c_svc", "nu_svc", "one_class", "epsilon_svr", "nu_svr")}
KERNELS = {
    "linear": ("linear", ()),
    "polynomial": ("poly", ("degree", "gamma", "coef0")),
    "rbf": ("rbf", ("gamma",)),
    "precomputed": ("precomputed", ()),
}


def read_libsvm(lines: Sequence[str]) -> SavedModel:
    header = Header.of(lines, "SV")
    task = header.choice("svm_type", TASKS, {})
    kernel, names = header.choice("kernel_type", KERNELS, {"sigmoid": f"not semidefinite, {NOT_CONVEX}"})
    parameters: dict[str, Any] = {name: header.number(name) for name in names}
    labels = header.labels() if task.endswith("svc") else ()
    columns = max(1, len(labels) - 1)
    rho = header.numbers("rho", columns * (columns + 1) // 2)
    coefficients, vectors = read_rows(lines[header.length :], leading=columns, first_line=header.length + 1)
    counts = header.counts("nr_sv", len(labels)) if labels else header.counts("total_sv")
    if not len(coefficients) == sum(counts) == header.number("total_sv"):
        raise InputError(
            f"it lists {len(coefficients):,} support vectors, which its header does not. {AGAIN}"
        )
    if labels:
        functions = tuple(_pairs(labels, counts, coefficients, vectors, rho))
    else:
        functions = (Function(b=-rho[0], coefficients=coefficients[:, 0], vectors=vectors),)
    # Old versions print the header to 6 digits and coefficients to 16; new ones print both to 17.
    weights, head = digits_of(coefficients, 16), digits_of([*rho, *parameters.values()], 6)
    return SavedModel(
        kind=f"LIBSVM {header.word('svm_type')}",
        keywords={"task": task, "kernel": kernel, **parameters},
        functions=functions,
        labels=labels,
        digits=Digits(
            weights=weights,
            vectors=digits_of(vectors.data, 8),
            header=ALL_DIGITS if ALL_DIGITS in (weights, head) else head,
        ),
    )


def _pairs(
    labels: Sequence[float], counts: list[int], coefficients: Floats, vectors: Matrix, rho: list[float]
) -> Iterator[Function]:
    """A support vector has one coefficient for each other class, in the order of the classes."""
    members = [np.arange(start, end) for start, end in pairwise(accumulate(counts, initial=0))]
    for (i, j), threshold in zip(combinations(range(len(labels)), 2), rho, strict=True):
        own = np.append(coefficients[members[i], j - 1], coefficients[members[j], i])
        rows = np.append(members[i], members[j])[own != 0]
        yield Function(
            labels=(labels[i], labels[j]), b=-threshold, coefficients=own[own != 0], vectors=vectors[rows]
        )
