"""The SVM in an ONNX graph, by the operators of ai.onnx.ml."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from svm_oracle.formats.models.libsvm import pairs_of
from svm_oracle.formats.models.outputs import Outputs
from svm_oracle.formats.models.runtime import Graph, attributes_of, labels_in
from svm_oracle.formats.models.saved import (
    COMPARE,
    SIGMOID,
    SavedFunction,
    SavedModel,
    indexed,
    parameters_of,
)
from svm_oracle.problem.arrays import Floats
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.kernels import LINEAR, POLYNOMIAL, RBF
from svm_oracle.problem.precision import FLOAT32
from svm_oracle.problem.tasks import C_SVC, EPSILON_SVR, ONE_CLASS

OPERATORS = ("SVMClassifier", "SVMRegressor", "LinearClassifier", "LinearRegressor")
KERNEL_TYPES = {b"LINEAR": LINEAR.name, b"POLY": POLYNOMIAL.name, b"RBF": RBF.name, b"SIGMOID": SIGMOID}
# A linear graph does not say how it was trained. LinearSVC's default comes first.
OBJECTIVES = tuple(
    {"loss": loss, "intercept": intercept}
    for intercept in ("penalized", "free")
    for loss in ("squared_hinge", "hinge")
)


@dataclass(frozen=True, eq=False)
class GraphRuntime:
    whole: Graph
    node: onnx.NodeProto  # the SVM's, or the sum that ends it
    start: str  # the tensor of its features
    functions: int

    @property
    def transforms(self) -> bool:
        return self.start not in {each.name for each in self.whole.inputs}

    def features(self, X: Any) -> Floats:
        return self._before.table(X)

    def values(self, features: Any) -> Floats:
        """Of two columns for one function, the last is that of the stored numbers."""
        return self._own.table(features)[:, -self.functions :]

    def outputs(self, X: Any) -> Outputs:
        return self.whole.outputs(X)

    @cached_property
    def _before(self) -> Graph:
        return self.whole.up_to(self.start)

    @cached_property
    def _own(self) -> Graph:
        """Without the calibration that would turn its scores into probabilities."""
        start = helper.make_tensor_value_info(self.start, self._before.element_type, [None, None])
        own = self.whole.up_to(self.node.output[-1], start)
        attributes = own.model.graph.node[0].attribute
        for each in [each for each in attributes if each.name in ("prob_a", "prob_b")]:
            attributes.remove(each)
        return own


def graph_in(content: bytes) -> Graph:
    try:
        model = onnx.load_model_from_string(content)
        # A name that is not UTF-8 comes as bytes, and fails here.
        model.graph.name.join(name for node in model.graph.node for name in (*node.input, *node.output))
    except Exception as error:  # protobuf's own
        raise InputError(f"it cannot be read as ONNX ({error}). Export it again.") from None
    if any(map(onnx.external_data_helper.uses_external_data, model.graph.initializer)):
        raise InputError("its numbers are in other files. Save it as one file.")
    return Graph(model)


def read_graph(graph: Graph) -> SavedModel:
    nodes = [node for node in graph.model.graph.node if node.op_type in OPERATORS]
    if len(nodes) > 1:
        raise InputError(f"it holds {len(nodes)} models, whose rows it does not record. {COMPARE}")
    try:
        node, start, saved = (
            (nodes[0], nodes[0].input[0], _of_node(graph, nodes[0])) if nodes else _affine(graph)
        )
    except InputError:
        raise
    except (AttributeError, LookupError, TypeError, ValueError, StopIteration) as error:
        raise InputError(f"its SVM is incomplete or malformed ({error!r}). Export it again.") from None
    return replace(
        saved,
        weight_precision=FLOAT32,
        vector_precision=FLOAT32,
        scalar_precision=FLOAT32,
        runtime=GraphRuntime(graph, node, start, len(saved.functions)),
    )


def _of_node(graph: Graph, node: onnx.NodeProto) -> SavedModel:
    stated, kind = attributes_of(node), f"ONNX {node.op_type}"
    labels, coefficients = labels_in(stated), np.array(stated["coefficients"])
    if stated.get("post_transform", b"NONE") != b"NONE":
        raise InputError(
            f"its scores go through {stated['post_transform'].decode()}, so it is no SVM. {COMPARE}"
        )
    counts = stated.get("vectors_per_class", [stated.get("n_supports", 0)])
    if not sum(counts):
        offsets = stated.get("intercepts") or stated.get("rho") or [0.0] * max(1, len(labels))
        return _linear(kind, coefficients.reshape(len(offsets), -1), np.array(offsets), labels)
    kernel = KERNEL_TYPES[stated.get("kernel_type", b"LINEAR")]
    numbers = dict(zip(("gamma", "coef0", "degree"), stated.get("kernel_params", ()), strict=False))
    vectors = indexed(np.reshape(stated["support_vectors"], (sum(counts), -1)))
    if labels:
        table, offsets = coefficients.reshape(len(labels) - 1, -1).T, [-each for each in stated["rho"]]
        task, functions = C_SVC, tuple(pairs_of(labels, counts, table, vectors, offsets))
    else:
        has_sign = stated.get("one_class") or any(each.op_type == "Sign" for each in graph.model.graph.node)
        task = ONE_CLASS if has_sign else EPSILON_SVR
        functions = (SavedFunction(b=stated["rho"][0], coefficients=coefficients, vectors=vectors),)
    keywords = {"task": task.name, "kernel": kernel} | {name: numbers[name] for name in parameters_of(kernel)}
    return SavedModel(kind=kind, keywords=keywords, functions=functions, labels=labels)


def _affine(graph: Graph) -> tuple[onnx.NodeProto, str, SavedModel]:
    """The last product with a stored matrix to which a stored vector is added, as SGD models are exported."""
    nodes = graph.model.graph.node
    stored = {each.name: numpy_helper.to_array(each) for each in graph.model.graph.initializer}
    products = {
        node.output[0]: node for node in nodes if node.op_type == "MatMul" and node.input[1] in stored
    }
    sums = [
        node
        for node in nodes
        if node.op_type == "Add" and node.input[0] in products and node.input[1] in stored
    ]
    if not sums or any(node.op_type in ("Sigmoid", "Softmax", "Exp", "Relu") for node in nodes):
        raise InputError(f"it holds no {', '.join(OPERATORS)} or plain linear model. {COMPARE}")
    (start, weights), offsets = products[sums[-1].input[0]].input, np.ravel(stored[sums[-1].input[1]])
    chosen = (stored.get(node.input[0]) for node in nodes if node.op_type == "ArrayFeatureExtractor")
    classes: list[Any] = next((each.tolist() for each in chosen if each is not None), [])
    w = stored[weights].astype(float).reshape(-1, len(offsets)).T
    return sums[-1], start, _linear("ONNX MatMul", w, offsets, labels_in({"classlabels": classes}))


def _linear(kind: str, w: Floats, b: Floats, labels: tuple[Any, ...]) -> SavedModel:
    """A row of w for each class. With two, the last row stands for both."""
    if not labels and len(w) > 1:
        raise InputError(f"it predicts {len(w)} targets. {COMPARE}")
    sides = [(label,) for label in labels] if len(labels) > 2 else [labels[::-1]]
    rows = zip(sides, w[-len(sides) :], b[-len(sides) :], strict=True)
    objectives = OBJECTIVES if b.any() else tuple(each | {"intercept": "none"} for each in OBJECTIVES[:2])
    return SavedModel(
        kind=kind,
        keywords={"task": (C_SVC if labels else EPSILON_SVR).name},
        functions=tuple(SavedFunction(labels=side, w=row, b=float(offset)) for side, row, offset in rows),
        labels=labels,
        objectives=objectives,
    )
