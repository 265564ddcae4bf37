"""LIBLINEAR's model files: a column of weights for each class, or one for the first of two."""

import warnings

import numpy as np

from svm_oracle.formats.models.header import AGAIN, ModelHeader
from svm_oracle.formats.models.saved import SavedFunction, SavedModel
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.precision import Precision
from svm_oracle.problem.tasks import C_SVC, EPSILON_SVR, ONE_CLASS

SOLVERS = {
    "L2R_L1LOSS_SVC_DUAL": (C_SVC, {"loss": "hinge"}),
    "L2R_L2LOSS_SVC_DUAL": (C_SVC, {"loss": "squared_hinge"}),
    "L2R_L2LOSS_SVC": (C_SVC, {"loss": "squared_hinge"}),
    "L1R_L2LOSS_SVC": (C_SVC, {"loss": "squared_hinge", "penalty": "l1"}),
    "MCSVM_CS": (C_SVC, {"loss": "hinge", "multiclass": "crammer-singer"}),
    "L2R_L1LOSS_SVR_DUAL": (EPSILON_SVR, {"loss": "hinge"}),
    "L2R_L2LOSS_SVR_DUAL": (EPSILON_SVR, {"loss": "squared_hinge"}),
    "L2R_L2LOSS_SVR": (EPSILON_SVR, {"loss": "squared_hinge"}),
    "ONECLASS_SVM": (ONE_CLASS, {"intercept": "free"}),
}
MAY_FREE_INTERCEPT = ("L2R_L2LOSS_SVC", "L1R_L2LOSS_SVC", "L2R_L2LOSS_SVR")  # by -R
REFUSALS = dict.fromkeys(["L2R_LR", "L2R_LR_DUAL", "L1R_LR"], "logistic regression, which is not an SVM")


def read_liblinear(lines: list[str]) -> SavedModel:
    header = ModelHeader(lines, "w")
    task, stated = header.choice("solver_type", SOLVERS, REFUSALS)
    labels = header.labels() if task.is_classification else ()
    sides = [(label,) for label in labels] if len(labels) > 2 or "multiclass" in stated else [labels]
    (features,), bias = header.counts("nr_feature"), header.number("bias")
    try:
        with warnings.catch_warnings(action="ignore"):  # that there are no rows
            weights = np.loadtxt(lines[header.length :], ndmin=2)
    except ValueError:
        weights = np.zeros(0)
    shape = features + (bias >= 0), len(sides)
    if weights.shape != shape or not np.isfinite(weights).all():
        raise InputError(f"below 'w' it must have {shape[0]:,} lines of {shape[1]:,} finite numbers. {AGAIN}")
    # `bias` is the value of a constant feature, whose weight is the last.
    intercept = {"intercept": "penalized", "intercept_scaling": bias} if bias > 0 else {"intercept": "none"}
    precision = Precision.of_printed(weights, 16)
    may_free_intercept = bias > 0 and header.word("solver_type") in MAY_FREE_INTERCEPT
    intercepts = bias * weights[-1] if bias > 0 else np.zeros(len(sides))
    intercepts -= 0 if task.has_y else header.number("rho")
    return SavedModel(
        kind=f"LIBLINEAR {header.word('solver_type')}",
        keywords={"task": task.name, **intercept, **stated},
        functions=tuple(
            SavedFunction(labels=side, w=column[:features], b=b)
            for side, column, b in zip(sides, weights.T, intercepts.tolist(), strict=True)
        ),
        labels=labels,
        weight_precision=precision,
        scalar_precision=precision,
        objectives=({}, {"intercept": "free"}) if may_free_intercept else ({},),
    )
