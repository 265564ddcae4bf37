"""How finely a model's numbers were stored: in printed digits, as float32, or in steps of one size."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from svm_oracle.problem.arrays import Floats

ALL_DIGITS = 17  # enough to give back every float64
SAMPLE = 2000  # numbers that show how many digits were printed


@dataclass(frozen=True)
class Precision:
    """A stored x is within `relative` × |x| + `absolute` of the float64 that it stands for."""

    kind: Literal["digits", "float32", "step"]
    size: float = 0  # the number of significant digits, or the step

    @staticmethod
    def of_printed(numbers: Any, least_digits: int) -> "Precision":
        """Printing drops trailing zeros, so only the longest number shows how many digits they all got."""
        distinct = np.unique(numbers)
        sample = distinct[:: len(distinct) // SAMPLE + 1]
        choices = (Precision("digits", digits) for digits in range(least_digits, ALL_DIGITS + 1))
        return next(each for each in choices if np.array_equal(each.rounded(sample), sample))

    @property
    def relative(self) -> float:
        if self == FLOAT64:
            return 0.0
        # The 2⁻⁵² is for reading the stored number back as a float64.
        return 2.0**-52 + (5 * 10.0**-self.size if self.kind == "digits" else 2.0**-24 * (self == FLOAT32))

    @property
    def absolute(self) -> float:
        return {"digits": 0.0, "float32": 2.0**-150, "step": self.size / 2}[self.kind]

    def error(self, stored: Any) -> Any:
        return self.relative * np.abs(stored) + self.absolute

    def rounded(self, numbers: Floats) -> Floats:
        """As they would be stored."""
        if self == FLOAT64:
            return numbers
        if self == FLOAT32:
            return numbers.astype(np.float32).astype(np.float64)
        if self.kind == "step":
            return np.round(numbers / self.size) * self.size
        distinct, places = np.unique(numbers, return_inverse=True)
        return np.array([printed(number, int(self.size)) for number in distinct.tolist()])[places]


FLOAT64 = Precision("digits", ALL_DIGITS)
FLOAT32 = Precision("float32")


def printed(number: float, digits: int) -> float:
    return float(f"{number:.{digits}g}")
