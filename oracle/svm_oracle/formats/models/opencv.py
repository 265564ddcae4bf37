"""OpenCV's model files, as OpenCV reads and runs them. f is positive for the smaller of two labels."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any

import cv2
import numpy as np
from cv2 import ml

from svm_oracle.formats.models.header import AGAIN, MOST_CLASSES
from svm_oracle.formats.models.outputs import Outputs
from svm_oracle.formats.models.plain import values_of
from svm_oracle.formats.models.saved import COMPARE, SavedFunction, SavedModel, indexed, parameters_of
from svm_oracle.problem.arrays import Floats, as_matrix, dense, with_columns
from svm_oracle.problem.clock import tick
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.kernels import LINEAR, POLYNOMIAL, RBF
from svm_oracle.problem.precision import FLOAT32
from svm_oracle.problem.tasks import C_SVC, EPSILON_SVR, NU_SVC, NU_SVR, ONE_CLASS, TaskType

SVM_TYPES = {
    ml.SVM_C_SVC: C_SVC,
    ml.SVM_NU_SVC: NU_SVC,
    ml.SVM_ONE_CLASS: ONE_CLASS,
    ml.SVM_EPS_SVR: EPSILON_SVR,
    ml.SVM_NU_SVR: NU_SVR,
}
KERNEL_TYPES = {ml.SVM_LINEAR: LINEAR.name, ml.SVM_POLY: POLYNOMIAL.name, ml.SVM_RBF: RBF.name}
BATCH = 2048  # rows at a time


@dataclass(frozen=True, eq=False)
class Loaded:
    svm: Any
    task: TaskType
    labels: tuple[int, ...]
    class_weights: dict[int, float]
    transforms = False

    def features(self, X: Any) -> Any:
        return X

    def values(self, features: Any) -> Floats:
        if len(self.labels) > 2:  # it returns only the winner of the vote
            return values_of(self.saved, features)
        return self._predicted(features, ml.STAT_MODEL_RAW_OUTPUT)

    def outputs(self, X: Any) -> Outputs:
        if len(self.labels) > 2:
            return Outputs(labels=self._predicted(X, 0)[:, 0].astype(int), classes=self.labels)
        return Outputs.implied(self.values(X), [self.labels if self.task.has_y else (1, -1)])

    @cached_property
    def saved(self) -> SavedModel:
        svm, task = self.svm, self.task
        if (kernel := KERNEL_TYPES.get(svm.getKernelType())) is None:
            raise InputError(f"its kernel is not linear, polynomial or RBF, so it is not graded. {COMPARE}")
        stated = {"C": svm.getC(), "nu": svm.getNu(), "epsilon": svm.getP()}
        stated |= {"gamma": svm.getGamma(), "coef0": svm.getCoef0(), "degree": svm.getDegree()}
        keywords = {name: stated[name] for name in (*task.parameters, *parameters_of(kernel))}
        keywords |= {"class_weight": self.class_weights} if task is C_SVC else {}
        vectors, functions = svm.getSupportVectors().astype(float), []
        table = indexed(vectors)
        for number, labels in enumerate([*combinations(self.labels, 2)] or [()]):
            rho, (alpha,), (rows,) = svm.getDecisionFunction(number)
            function = SavedFunction(labels=labels, b=-rho)
            if kernel == LINEAR.name:  # training leaves one vector, their sum
                functions.append(replace(function, w=alpha @ vectors[rows]))
            else:
                functions.append(replace(function, coefficients=alpha, vectors=table[rows]))
        return SavedModel(
            kind=f"OpenCV {task.name}",
            keywords={"task": task.name, "kernel": kernel, **keywords},
            functions=tuple(functions),
            labels=self.labels,
            vector_precision=FLOAT32,
            runtime=self,
        )

    def _predicted(self, X: Any, flags: int) -> Floats:
        X, width, batches = as_matrix(X, copy=False), self.svm.getVarCount(), []
        if X.shape[1] > width or (X.shape[1] < width and isinstance(X, np.ndarray)):
            raise InputError(f"The model has {width:,} features, and the data has {X.shape[1]:,}.")
        for start in range(0, X.shape[0], BATCH):
            tick()
            rows = dense(with_columns(X[start : start + BATCH], width))
            batches.append(self.svm.predict(np.ascontiguousarray(rows, np.float32), flags=flags)[1])
        return np.concatenate(batches).astype(float).reshape(-1, 1)


def loaded(text: str) -> Loaded:
    svm = ml.SVM.create()
    try:
        storage = cv2.FileStorage(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
        node = storage.getFirstTopLevelNode()
        labels = _labels_of_whole(node)
        svm.read(node)
        weights = np.ravel(node.getNode("class_weights").mat() if "class_weights" in node.keys() else [])  # noqa: SIM118
    except (cv2.error, SystemError) as error:  # a constructor's error comes wrapped
        reason = " ".join(str(error.__cause__ or error).rpartition("error:")[2].split())
        raise InputError(f"OpenCV cannot read it ({reason[:200]!r}). {AGAIN}") from None
    task = SVM_TYPES[svm.getType()]
    if bool(labels) != task.is_classification or len(weights) not in (0, len(labels) or len(weights)):
        raise InputError(f"its classes do not fit its type or its class_weights. {AGAIN}")
    if task is C_SVC and not node.getNode("svm_type").empty():  # OpenCV 2 saved the weights times C
        weights = weights / svm.getC()
    return Loaded(svm, task, labels, dict(zip(labels, weights.tolist(), strict=False)))


def _labels_of_whole(node: Any) -> tuple[int, ...]:
    """OpenCV trusts the counts and indices of a file, and would read memory that is not the model's."""

    def count(name: str, parent: Any = node) -> float:
        return float(parent.getNode(name).real())

    def entries(parent: Any) -> list[Any]:
        return [parent.at(each) for each in range(parent.size())] if parent.isSeq() else [parent]

    classes = node.getNode("class_labels").mat() if count("class_count") > 1 else np.zeros(0, np.int32)
    labels, total = tuple(np.ravel(classes).tolist()), count("sv_total")
    is_whole = np.asarray(classes).dtype == np.int32 and len(set(labels)) == len(labels) <= MOST_CLASSES
    is_whole &= all(each.size() == count("var_count") for each in entries(node.getNode("support_vectors")))
    is_whole &= not count("uncompressed_sv_total") or (
        node.getNode("uncompressed_support_vectors").size() == count("uncompressed_sv_total")
    )
    for function in entries(node.getNode("decision_functions")):
        rows = [each.real() for each in entries(function.getNode("index"))] if labels else range(int(total))
        is_whole &= 0 < count("sv_count", function) == function.getNode("alpha").size() == len(rows)
        is_whole &= 0 <= min(rows, default=0) <= max(rows, default=0) < total
        is_whole &= math.isfinite(count("rho", function))
    if not is_whole:
        raise InputError(f"its counts, labels or indices do not fit its support vectors. {AGAIN}")
    return labels
