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


def solution_document(ref: Reference) -> dict[str, Any]:
    is_solved = ref.status == "optimal"
    classes = ref.problem.classes if ref.problem.is_classification else ()
    return {
        "format": "svm-oracle-solution",
        "version": 1,
        "status": ref.status,
        "proof": ref.proof,
        "problem": model(ref.problem, ref.ridge) | {"rows": ref.problem.n},
        "classes": [label if isinstance(label, int | float) else str(label) for label in classes],
        **{name: _strict(np.asarray(getattr(ref, name)).tolist()) if is_solved else None for name in FIELDS},
        "point_status": list(map(str, ref.point_status)) if is_solved else None,
        "claim": ref.claim(),
    }


def _strict(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_strict, value))
    return value if value is None or math.isfinite(value) else str(value)
