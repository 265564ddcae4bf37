"""A proved solution as JSON. docs/solve.md gives the format."""

import math
from typing import Any

import numpy as np

from svm_oracle.engine.reference import Reference
from svm_oracle.problem.statement import model

FIELDS = (
    "objective",
    "w",
    "b",
    "b_interval",
    "margin",
    "margin_width",
    "rho",
    "epsilon",
    "alpha",
    "dual_coef",
    "slacks",
)
PIECEWISE_FIELDS = (
    "objective",
    "w",
    "b",
    "w_radius",
    "b_radius",
    "is_w_unique",
    "zeros",
    "alpha",
    "dual_coef",
)


def solution_document(ref: Reference) -> dict[str, Any]:
    is_solved = ref.status == "optimal"
    fields = PIECEWISE_FIELDS if ref.problem.variant else (*FIELDS, "point_status")
    classes = ref.problem.classes if ref.problem.is_classification else ()
    return {
        "format": "svm-oracle-solution",
        "version": 1,
        "status": ref.status,
        "proof": ref.proof,
        "problem": model(ref.problem, ref.ridge) | {"rows": ref.problem.n},
        "classes": [label if isinstance(label, int | float) else str(label) for label in classes],
        **{name: _strict(np.asarray(getattr(ref, name)).tolist()) if is_solved else None for name in fields},
        "claim": ref.claim(),
    }


def _strict(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_strict, value))
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value
