"""Making sure that an SVM was fitted to the rows that it will be graded on."""

from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np

from svm_oracle.candidates.scikit.members import Member
from svm_oracle.candidates.scikit.parameters import PASS_ITS_DATA, is_scikits_own
from svm_oracle.candidates.scikit.pipelines import is_same
from svm_oracle.problem.arrays import Indices, Matrix, dense, length
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.multiclass import kernel_type_in

PROBED_ROWS = 20


def confirmed(member: Member, X: Matrix, *, tolerance: float, is_weighted: bool) -> Any:
    """The SVM to grade. X is the member's as a matrix. Raises InputError."""
    svm = member.estimator
    try:
        support = _support(svm, X, member.sample_weight)
    except InputError:
        if not member.doubts:
            raise
        raise _unrecovered(member) from None
    # Support vectors vouch for the rows, but not for what a wrapper did with the caller's weights.
    is_vouched_for = support is not None and not is_weighted
    if member.doubts and not is_vouched_for and not member.is_reproduced(tolerance):
        raise _unrecovered(member)
    if member.is_drawn and support is not None:  # nobody who uses the wrapper sees how they are numbered
        svm = copy(svm)
        svm.support_ = support.astype(svm.support_.dtype)
    return svm


def _support(svm: Any, X: Matrix, sample_weight: Any) -> Indices | None:
    """scikit-learn's kernel SVMs keep the number of their rows, and copies of some: these."""
    if not (is_scikits_own(svm) and hasattr(svm, "support_vectors_")):
        return None
    if svm.shape_fit_[0] != X.shape[0]:
        raise InputError(
            f"The model was fitted to {svm.shape_fit_[0]} rows, not {X.shape[0]}. {PASS_ITS_DATA}"
        )
    if not kernel_type_in(vars(svm)).has_features or not len(svm.support_):
        return None
    everyone = np.arange(X.shape[0])
    # support_ may count only the rows that have weight.
    for rows in (everyone, everyone if sample_weight is None else np.flatnonzero(sample_weight)):
        named = rows[svm.support_] if len(rows) > svm.support_.max() else rows[:0]
        if is_same(X[named], svm.support_vectors_, np.float32):  # X may have been saved in single precision
            return np.asarray(named)
    raise InputError(
        "The model's support vectors are not the rows of X that support_ names. "
        "Pass the X, y and sample_weight of its fit, in the same order."
    )


def _unrecovered(member: Member) -> InputError:
    return InputError(
        f"The rows that {' and '.join(member.doubts)} passed on cannot be recovered: those that follow from "
        "this X and y lead to another model. Pass the X and y of the fit in their order, and give every "
        "step, splitter and SVM a whole number as random_state. Or pass the SVM alone, with its own rows."
    )


def with_kernel_values(member: Member) -> Member:
    """A kernel that is a function stands for its values, as it does inside scikit-learn."""
    svm, kernel, rows = member.estimator, getattr(member.estimator, "kernel", None), member.X
    if not callable(kernel):
        return member
    twin = copy(svm)
    twin.kernel = "precomputed"
    method = "decision_function" if hasattr(svm, "decision_function") else "predict"
    try:
        valued = member.through(lambda X: dense(kernel(X, rows)))
        some = np.arange(min(length(rows), PROBED_ROWS))
        own = getattr(svm, method)(member.of_rows(some).X)
        if is_same(own, getattr(twin, method)(valued.X[some]), np.float32):
            return replace(valued, estimator=twin)
        reason = "its scores do not follow from those values"
    except Exception as error:
        reason = f"{type(error).__name__}: {error}"
    raise InputError(
        f"The kernel of this {type(svm).__name__} cannot be evaluated as kernel(X, X) ({reason}). "
        f"{PASS_ITS_DATA} If they are, state the problem with kernel='precomputed', and call check."
    )
