"""What was proved, as a certificate states it. docs/certificates.md gives the format."""

from collections.abc import Iterable
from fractions import Fraction
from operator import sub
from typing import Any

from flint import fmpz

from svm_oracle.engine.exact import Enclosure, Exact, Proved


def claim_of_overlap(overlap: dict[int, Fraction], rows: int) -> dict[str, Any]:
    return {"overlap": _texts(overlap.get(row, Fraction(0)) for row in range(rows))}


def claim_of_optimum(proved: Proved) -> dict[str, Any]:
    stated, task = dict[str, Any](), proved.problem.task_type
    if isinstance(proved, Exact):
        stated |= {"objective": _text(proved.objective), "norm_squared": _text(proved.norm_squared)}
        if proved.w is not None:
            stated["w"] = _texts(each * proved.scale for each in proved.w)
    elif isinstance(proved, Enclosure):
        stated |= {"objective": _texts(proved.objective), "radius": _text(proved.radius)}
    stated["b"] = _text(proved.raw_b)
    kind = "interval" if isinstance(proved, Exact) else "bounds"
    intervals = list(map(_texts, proved.offset_bounds))
    if len(intervals) == 2:
        unknown = "rho" if task.divides_by_rho else "epsilon"
        stated |= {unknown: _text(getattr(proved, unknown)), f"offset_{kind}": intervals}
    else:
        stated[f"b_{kind}"] = intervals[0]
    if proved.alpha_star is None:
        return stated | {"alpha": _texts(proved.alpha)}
    return stated | {"dual_coef": _texts(map(sub, proved.alpha, proved.alpha_star))}


def _texts(numbers: Iterable[Fraction]) -> list[str]:
    return list(map(_text, numbers))


def _text(number: Fraction) -> str:
    # FLINT prints integers of any length, and quickly; str(int) stops at 4,300 digits.
    top, bottom = fmpz(number.numerator), fmpz(number.denominator)
    return str(top) if bottom == 1 else f"{top}/{bottom}"
