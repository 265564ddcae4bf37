"""Exact numbers as text such as "23/8", however many digits they have."""

from decimal import Decimal
from fractions import Fraction

from svm_oracle.proof.checker import fraction as from_text

__all__ = ["from_text", "to_text"]


def to_text(number: Fraction) -> str:
    # Decimal is not held to the interpreter's limit on the digits of str(int).
    top, bottom = Decimal(number.numerator), Decimal(number.denominator)
    return str(top) if bottom == 1 else f"{top}/{bottom}"
