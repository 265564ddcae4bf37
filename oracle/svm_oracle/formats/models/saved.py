"""What a model file states, whichever program wrote it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from svm_oracle.problem.arrays import Floats, Matrix

ALL_DIGITS = 17  # enough to give back every float64


@dataclass(frozen=True, kw_only=True, eq=False)
class Function:
    """One decision function: f(x) = w·x + b, or Σ coefficientsⱼ K(vectorsⱼ, x) + b."""

    labels: tuple[float, ...] = ()  # where f > 0, then where f < 0; one label stands against all the rest
    b: float | None
    w: Floats | None = None
    coefficients: Floats | None = None
    vectors: Matrix | None = None  # column j holds the values of index j


@dataclass(frozen=True, kw_only=True)
class Digits:
    """To how many significant digits each kind of number was printed."""

    weights: int = ALL_DIGITS  # w, or the coefficients
    vectors: int = ALL_DIGITS
    header: int = ALL_DIGITS  # b, gamma and coef0


@dataclass(frozen=True, kw_only=True, eq=False)
class SavedModel:
    kind: str  # such as "LIBSVM c_svc"
    keywords: Mapping[str, Any]  # those of Problem that the file states
    functions: tuple[Function, ...]  # several, for more than two classes
    labels: tuple[float, ...] = ()
    digits: Digits = Digits()
    may_free_intercept: bool = False  # LIBLINEAR's -R leaves no trace in the file


def digits_of(numbers: Any, least: int) -> int:
    """Printing drops trailing zeros, so only the longest number of a kind shows how many digits it got."""
    distinct = np.unique(numbers)
    sample = distinct[:: len(distinct) // 2000 + 1].tolist()
    return next(
        digits for digits in range(least, ALL_DIGITS + 1) if all(printed(x, digits) == x for x in sample)
    )


def printed(number: float, digits: int) -> float:
    return float(f"{number:.{digits}g}")


def relative_error(digits: int) -> float:
    return 0.0 if digits >= ALL_DIGITS else 5 * 10.0**-digits + 2.0**-52
