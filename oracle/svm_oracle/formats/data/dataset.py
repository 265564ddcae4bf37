"""What every reader of data returns, and the care that they share over whole numbers."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svm_oracle.formats.source import quoted
from svm_oracle.problem.arrays import Matrix
from svm_oracle.problem.errors import InputError

EXACT_INTEGERS = 2**53  # float64 holds every one up to here

_LONG_INTEGER = re.compile(r"(?<![\d.])\d{16,}(?:\.0*)?(?![\d.eE])")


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


def is_text(column: NDArray[Any]) -> bool:
    return column.dtype.kind == "U"


def plain_labels(y: NDArray[Any]) -> NDArray[Any]:
    """Whole labels as integers, so that they are shown as the file writes them."""
    if y.dtype.kind != "f":
        return y
    y = y.astype(np.float64)
    return y.astype(np.int64) if np.all((np.abs(y) < EXACT_INTEGERS) & (y == np.round(y))) else y


def refuse_rounding(text: str, place: str) -> None:
    """An integer that float64 would round might merge with its neighbour."""
    for digits in _LONG_INTEGER.findall(text):
        if Decimal(digits) != Decimal(float(digits)):
            raise InputError(
                f"{place}: float64 cannot hold the integer {quoted(digits)}. "
                "Subtract an offset, or write it with an exponent to have it rounded."
            )
