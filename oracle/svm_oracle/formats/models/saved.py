"""What a model file states, whichever program wrote it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from scipy import sparse

from svm_oracle.formats.models.outputs import Outputs
from svm_oracle.problem.arrays import Floats, Matrix, keys_of
from svm_oracle.problem.kernels import KERNELS
from svm_oracle.problem.precision import FLOAT64, Precision

COMPARE = "Compare it with its source, by assert_same, and check the source with assert_optimal."
SIGMOID = "sigmoid"  # a kernel that has no optimum to be graded against, but can be compared


def parameters_of(kernel: Any) -> tuple[str, ...]:
    return KERNELS[kernel].parameters if kernel in KERNELS else ("gamma", "coef0")


def indexed(vectors: Matrix) -> Matrix:
    """As a SavedFunction holds them, with indices from 1."""
    return sparse.hstack([np.zeros((vectors.shape[0], 1)), sparse.csr_array(vectors)], "csr")


class Runtime(Protocol):
    """The program that a model is shipped with. What it returns is what counts, its rounding included."""

    @property
    def transforms(self) -> bool:
        """Whether it changes the rows before the SVM gets them."""

    def features(self, X: Any) -> Floats:
        """What the SVM then gets."""

    def values(self, features: Any) -> Floats:
        """A column for each function."""

    def outputs(self, X: Any) -> Outputs: ...


@dataclass(frozen=True, kw_only=True, eq=False)
class SavedFunction:
    """One decision function: f(x) = w·x + b, or Σ coefficientsⱼ K(vectorsⱼ, x) + b."""

    labels: tuple[Any, ...] = ()  # where f > 0, then where f < 0; one label stands against all the rest
    b: float | None
    w: Floats | None = None
    coefficients: Floats | None = None
    vectors: Matrix | None = None  # column j holds the values of index j

    @property
    def sign(self) -> int:
        """What makes f positive for the larger of two labels."""
        return -1 if len(self.labels) == 2 and self.labels[0] < self.labels[1] else 1


@dataclass(frozen=True, kw_only=True, eq=False)
class SavedModel:
    kind: str  # such as "LIBSVM c_svc"
    keywords: Mapping[str, Any]  # those of Problem that the file states
    functions: tuple[SavedFunction, ...]  # several, for more than two classes
    labels: tuple[Any, ...] = ()
    weight_precision: Precision = FLOAT64  # of w, or the coefficients
    row_precision: Precision = FLOAT64  # in which its trainer held the rows
    vector_precision: Precision = FLOAT64
    scalar_precision: Precision = FLOAT64  # of b, gamma and coef0
    has_known_trainer: bool = True  # without one, the options' defaults state its loss, intercept and weights
    # Keywords for each way of training that leaves no trace in the file.
    objectives: tuple[Mapping[str, Any], ...] = ({},)
    runtime: Runtime | None = None
    trained_on: Callable[[int], "SavedModel"] | None = None  # where only the number of rows shows its task

    @cached_property
    def terms(self) -> tuple[Matrix | None, Floats]:
        """The vectors, each once since functions share them, and a column of w or coefficients for each."""
        if self.functions[0].vectors is None:
            return None, np.column_stack([np.asarray(each.w) for each in self.functions])
        vectors = sparse.vstack([each.vectors for each in self.functions], "csr")
        _, firsts, places = np.unique(np.array(keys_of(vectors), object), True, True)
        columns = sparse.block_diag(
            [np.asarray(each.coefficients)[:, None] for each in self.functions], "coo"
        )
        weights = np.zeros((len(firsts), len(self.functions)))
        np.add.at(weights, (places[columns.row], columns.col), columns.data)
        return vectors[firsts], weights
