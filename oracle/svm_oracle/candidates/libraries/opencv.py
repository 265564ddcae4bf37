"""OpenCV's SVM, which takes and gives float32."""

from typing import Any

import numpy as np

from svm_oracle.candidates.interface import class_weights, require_unweighted
from svm_oracle.candidates.libraries import optional
from svm_oracle.problem.arrays import Floats, Matrix, dense
from svm_oracle.problem.kernels import KernelName
from svm_oracle.problem.tasks import TASKS, TaskName

PACKAGE = "opencv-contrib-python-headless"  # from OpenCV 5 on, only the contrib packages have cv2.ml
ml = optional("cv2.ml", PACKAGE, "opencv")
KERNELS = {"linear": ml.SVM_LINEAR, "poly": ml.SVM_POLY, "rbf": ml.SVM_RBF}
TYPES = {
    "c-svc": ml.SVM_C_SVC,
    "nu-svc": ml.SVM_NU_SVC,
    "one-class": ml.SVM_ONE_CLASS,
    "epsilon-svr": ml.SVM_EPS_SVR,
    "nu-svr": ml.SVM_NU_SVR,
}


def fit(
    X: Matrix,
    y: Floats | None,
    C: float = 1.0,
    *,
    sample_weight: Floats | None = None,
    kernel: KernelName = "linear",
    gamma: float = 1.0,
    degree: int = 3,
    coef0: float = 0.0,
    task: TaskName = "c-svc",
    nu: float = 0.5,
    epsilon: float = 0.1,
    iterations: int | None = None,
) -> dict[str, Any]:
    if kernel not in KERNELS:
        raise NotImplementedError(f"It does not offer the {kernel} kernel.")
    if "epsilon" in TASKS[task].parameters and epsilon == 0:
        raise NotImplementedError("It takes only a positive epsilon.")
    y = np.ones(X.shape[0]) if y is None else y
    svm = ml.SVM_create()
    settings = {"Type": TYPES[task], "Kernel": KERNELS[kernel], "C": C, "Nu": nu, "P": epsilon}
    for name, value in (settings | {"Gamma": gamma, "Degree": degree, "Coef0": coef0}).items():
        getattr(svm, f"set{name}")(value)
    if iterations is not None:
        criteria, _, tolerance = svm.getTermCriteria()
        svm.setTermCriteria((criteria, iterations, tolerance))
    if sample_weight is not None and TASKS[task].has_fixed_margin:
        svm.setClassWeights(np.array(class_weights(y, sample_weight)))
    elif sample_weight is not None:
        require_unweighted(sample_weight)
    has_classes = TASKS[task].is_classification
    is_trained = svm.train(_single(X), ml.ROW_SAMPLE, y.astype(np.int32 if has_classes else np.float32))
    if not is_trained:
        raise RuntimeError("train returned False.")

    def predicted(X: Matrix, flags: int = 0) -> Any:
        return svm.predict(_single(X), flags=flags)[1]

    if not has_classes:
        return {"decision_function": lambda X: predicted(X, ml.STAT_MODEL_RAW_OUTPUT)}
    # Its positive class is the smaller label.
    return {"decision_function": lambda X: -predicted(X, ml.STAT_MODEL_RAW_OUTPUT), "predict": predicted}


def _single(X: Matrix) -> Any:
    return np.ascontiguousarray(dense(X), dtype=np.float32)


fit.versions = {"OpenCV": optional("cv2", PACKAGE, "opencv").__version__}  # type: ignore[attr-defined]
