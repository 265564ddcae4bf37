"""How keywords and digits are written for people. Importable without NumPy."""

import math


def option_for(keyword: str) -> str:
    return "-C" if keyword == "C" else f"--{keyword.replace('_', '-')}"


def in_tenths(digits: float) -> float:
    """Rounded down, so that 1.97 digits do not read as the 2.0 that were required."""
    return math.floor(10 * digits + 1e-9) / 10
