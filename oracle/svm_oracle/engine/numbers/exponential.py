"""exp(−x) with a proved error, since np.exp promises none: in bulk as floats, and to any precision."""

from fractions import Fraction
from functools import cache

import numpy as np
from flint import arb, ctx, fmpq

from svm_oracle.engine.numbers.bounds import ROUNDING
from svm_oracle.engine.numbers.rationals import Rationals
from svm_oracle.problem.arrays import Floats
from svm_oracle.problem.errors import Undecided

STEPS, REACH = 1024, 64
# Three roundings in the table, under two in the series with its tail, and one in their product.
RELATIVE_ERROR = 6 * ROUNDING
ABSOLUTE_ERROR = 2e-28  # above exp(−REACH)


def decay(steps: Floats, spare: Floats) -> Floats:
    """exp(−max(0, steps)/STEPS). It overwrites `steps`, and `spare`, which holds three more of that shape."""
    rest = np.clip(steps, 0, STEPS * REACH - 1, out=steps)
    integers, places = np.rint(rest, out=spare[0]), spare[1].view(np.int64)
    rest -= integers  # exact, and at most ½, so the series' tail is below 2⁻⁵⁵/120
    np.copyto(places, integers, casting="unsafe")
    result: Floats = _table().take(places, mode="clip", out=spare[2])
    series = np.multiply(rest, 1 / (24 * STEPS**4), out=integers)
    for coefficient in (-1 / (6 * STEPS**3), 1 / (2 * STEPS**2), -1 / STEPS):
        series += coefficient
        series *= rest
    series += 1
    result *= series
    return result


def precise_decay(arguments: Rationals, bits: int) -> Rationals:
    """exp(−arguments) in units of 2^−bits, each within one unit."""
    with ctx.workprec(bits + 80):
        rate, one, third = arb(fmpq(-1, arguments.bottom)), arb(2) ** bits, arb(1) / 3
        # Adding a third keeps a result away from the whole numbers, at which the floor of a ball is unsure.
        integers = [((rate * top).exp() * one + third).floor().unique_fmpz() for top in arguments.top.flat]
    if any(number is None for number in integers):
        raise Undecided("A kernel value could not be rounded with certainty. Change gamma in its last digit.")
    return Rationals(np.array(list(map(int, integers)), dtype=object).reshape(arguments.top.shape), 1 << bits)


@cache
def _table() -> Floats:
    def values(count: int, step: Fraction) -> Floats:
        return precise_decay(Rationals(np.arange(count).astype(object)) * step, 192).floats()

    coarse, fine = values(STEPS * REACH // 256, Fraction(256, STEPS)), values(256, Fraction(1, STEPS))
    return np.outer(coarse, fine).ravel()
