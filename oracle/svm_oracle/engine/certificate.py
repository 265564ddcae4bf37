"""A reference as a self-contained JSON proof. docs/certificates.md gives the format."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from flint import fmpz
from scipy import sparse

from svm_oracle.problem.arrays import Matrix
from svm_oracle.problem.problem import Problem

if TYPE_CHECKING:
    from svm_oracle.engine.reference import Reference

KERNEL_PARAMETERS = {"poly": ("gamma", "degree", "coef0"), "rbf": ("gamma",)}


def certificate(ref: "Reference") -> dict[str, Any]:
    """The document that `svm-oracle verify` checks. It holds the training data."""
    problem = ref.problem
    data = {
        "X": _rows(problem.X),
        "y": problem.signs.astype(int).tolist(),
        "weights": problem.weights.tolist(),
    }
    return {
        "format": "svm-oracle-certificate",
        "version": 1,
        "status": ref.status,
        "proof": ref.proof,
        "problem": model(problem, ref.ridge) | data,
        "claim": claim(ref),
    }


def model(problem: Problem, ridge: float) -> dict[str, Any]:
    """The problem without its data. A parameter that has no part in it is left out."""
    kernel = {name: getattr(problem, name) for name in KERNEL_PARAMETERS.get(problem.kernel, ())}
    if problem.kernel == "precomputed":
        kernel["ridge"] = float(ridge)
    return {
        "task": "c-svc",
        "C": "inf" if problem.is_hard_margin else problem.C,
        "loss": problem.loss,
        "intercept": problem.intercept,
        **({"intercept_scaling": problem.intercept_scaling} if problem.intercept == "penalized" else {}),
        "kernel": {"name": problem.kernel, **kernel},
        "features": problem.d,
    }


def claim(ref: "Reference") -> dict[str, Any]:
    """What was proved, in exact numbers."""
    if (exact := ref.exact) is not None:
        return {
            "objective": _text(exact.objective),
            "norm_squared": _text(exact.norm_squared),
            **({} if exact.w is None else {"w": _texts(exact.w)}),
            "b": _text(exact.b),
            "b_interval": _texts(exact.b_interval),
            "alpha": _texts(exact.alpha),
        }
    if (enclosure := ref.enclosure) is not None:
        return {
            "objective": _texts(enclosure.objective),
            "radius": _text(enclosure.radius),
            "b": _text(enclosure.b),
            "b_bounds": _texts(enclosure.b_bounds),
            "alpha": _texts(enclosure.alpha),
        }
    assert ref.overlap is not None
    return {"overlap": _texts(ref.overlap.get(row, Fraction(0)) for row in range(ref.problem.n))}


def _rows(X: Matrix) -> list[Any]:
    if not sparse.issparse(X):
        return list(X.tolist())
    columns, values = X.indices.tolist(), X.data.tolist()
    return [{"columns": columns[a:b], "values": values[a:b]} for a, b in pairwise(X.indptr.tolist())]


def _texts(numbers: Iterable[Fraction]) -> list[str]:
    return list(map(_text, numbers))


def _text(number: Fraction) -> str:
    # FLINT prints integers of any length, and quickly; str(int) stops at 4,300 digits.
    top, bottom = fmpz(number.numerator), fmpz(number.denominator)
    return str(top) if bottom == 1 else f"{top}/{bottom}"
