from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svm_oracle.problem.arrays import Floats, Matrix


@dataclass(frozen=True, eq=False)
class Dataset:
    """The rows of a file, and how it was read. `y` holds whole numbers, floats or text."""

    X: Matrix
    y: NDArray[Any]
    how: str
    first_index: int = 1  # what LIBSVM calls the first column of X

    @property
    def description(self) -> str:
        return f"{self.X.shape[0]:,} rows, {self.X.shape[1]:,} features ({self.how})"


def plain_labels(y: Floats) -> NDArray[Any]:
    """Whole labels as integers, so that they are shown as the file writes them."""
    return y.astype(np.int64) if np.all((np.abs(y) < 2**53) & (y == np.round(y))) else y
