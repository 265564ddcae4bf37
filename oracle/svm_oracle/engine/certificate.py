"""A reference as a self-contained JSON proof. docs/certificates.md gives the format."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import pairwise
from operator import sub
from typing import Any

from flint import fmpz
from scipy import sparse

from svm_oracle.engine.reference import Reference
from svm_oracle.problem.arrays import Matrix
from svm_oracle.problem.problem import Problem

UNKNOWN = {"nu-svc": "rho", "nu-svr": "epsilon"}


def certificate(ref: Reference) -> dict[str, Any]:
    """The document that `svm-oracle verify` checks. It holds the training data."""
    return {
        "format": "svm-oracle-certificate",
        "version": 1,
        "status": ref.status,
        "proof": ref.proof,
        "problem": statement(ref.problem, ref.ridge),
        "claim": claim(ref),
    }


def statement(problem: Problem, ridge: float) -> dict[str, Any]:
    return model(problem, ridge) | {
        "X": _rows(problem.X),
        "y": problem.written_targets,
        "weights": problem.weights.tolist(),
    }


def model(problem: Problem, ridge: float) -> dict[str, Any]:
    """The problem without its data. A parameter that has no part in it is left out."""
    kernel = problem.kernel_parameters
    if not problem.kernel_type.has_features:
        kernel["ridge"] = float(ridge)
    return {
        "task": problem.task,
        **({"C": "inf"} if problem.is_hard_margin else problem.parameters),
        "loss": problem.loss,
        "intercept": problem.intercept,
        **({"intercept_scaling": problem.intercept_scaling} if problem.intercept == "penalized" else {}),
        "kernel": {"name": problem.kernel, **kernel},
        "features": problem.d,
    }


def claim(ref: Reference) -> dict[str, Any]:
    """What was proved, in exact numbers. For ν-SVC, nothing is divided by ρ."""
    if ref.overlap is not None:
        return {"overlap": _texts(ref.overlap.get(row, Fraction(0)) for row in range(ref.problem.n))}
    proved, stated = ref.proved, dict[str, Any]()
    if exact := ref.exact:
        stated |= {"objective": _text(exact.objective), "norm_squared": _text(exact.norm_squared)}
        if exact.w is not None:
            stated["w"] = _texts(each * exact.scale for each in exact.w)
    elif enclosure := ref.enclosure:
        stated |= {"objective": _texts(enclosure.objective), "radius": _text(enclosure.radius)}
    stated["b"] = _text(proved.raw_b)
    kind, intervals = "interval" if ref.exact else "bounds", list(map(_texts, proved.solution.intervals))
    if unknown := UNKNOWN.get(ref.problem.task):
        stated |= {unknown: _text(getattr(proved, unknown)), f"offset_{kind}": intervals}
    else:
        stated[f"b_{kind}"] = intervals[0]
    if proved.alpha_star is None:
        return stated | {"alpha": _texts(proved.alpha)}
    return stated | {"dual_coef": _texts(map(sub, proved.alpha, proved.alpha_star))}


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
