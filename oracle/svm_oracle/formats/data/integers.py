"""Whole numbers in text that float64 would round, and so might merge with their neighbours."""

import re
from decimal import Decimal

from svm_oracle.formats.source import quoted

EXACT_INTEGERS = 2**53  # float64 holds every one up to here
SMALLER_INTEGERS = "Subtract an offset, or write it with an exponent to have it rounded."

_LONG_INTEGER = re.compile(r"(?<![\d.])\d{16,}(?:\.0*)?(?![\d.eE])")


def rounded_integer(text: str) -> str | None:
    """The fault with the first such number in the text, if there is one."""
    rounded = (digits for digits in _LONG_INTEGER.findall(text) if Decimal(digits) != Decimal(float(digits)))
    return next((f"float64 cannot hold the integer {quoted(digits)}" for digits in rounded), None)
