"""An ONNX graph, as ONNX Runtime runs it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import helper

from svm_oracle.formats.models.outputs import Outputs
from svm_oracle.problem.arrays import Floats, length, taken
from svm_oracle.problem.clock import tick
from svm_oracle.problem.errors import InputError

BATCH = 2048  # rows at a time. An SVM's node keeps the kernel values of them all


@dataclass(frozen=True, eq=False)
class Graph:
    model: onnx.ModelProto

    @cached_property
    def inputs(self) -> list[onnx.ValueInfoProto]:
        stored = {each.name for each in self.model.graph.initializer}
        return [each for each in self.model.graph.input if each.name not in stored]

    def up_to(self, end: str, start: onnx.ValueInfoProto | None = None) -> "Graph":
        """The nodes that lead to one tensor, from the inputs or from another tensor."""
        graph, needed, nodes, waiting = self.model.graph, set(), [], [end]
        sources = {name: node for node in graph.node for name in node.output}
        while waiting:  # a converter may have left the nodes in any order
            needed.add(name := waiting.pop())
            if name != (start and start.name) and name in sources and sources[name] not in nodes:
                nodes.append(sources[name])
                waiting += sources[name].input
        constants = [each for each in graph.initializer if each.name in needed]
        inputs, output = [start] if start else self.inputs, helper.make_empty_tensor_value_info(end)
        part = helper.make_graph(nodes, graph.name, inputs, [output], constants)
        return Graph(
            helper.make_model(part, ir_version=self.model.ir_version, opset_imports=self.model.opset_import)
        )

    @property
    def element_type(self) -> int:
        """Of its one output."""
        name = self._session.get_outputs()[0].type.removeprefix("tensor(").removesuffix(")")
        return int(getattr(onnx.TensorProto, name.upper(), onnx.TensorProto.FLOAT))

    def table(self, X: Any) -> Floats:
        """Its one output."""
        return np.asarray(self._run(X)[0], dtype=float).reshape(length(X), -1)

    def outputs(self, X: Any) -> Outputs:
        returned = self._run(X)
        labels = next((each for each in returned if each.dtype.kind != "f"), None)
        table = next((each for each in returned if each.dtype.kind == "f"), None)
        return Outputs.returned(table, labels, self._classes)

    @cached_property
    def _classes(self) -> tuple[Any, ...]:
        return next(filter(None, (labels_in(attributes_of(node)) for node in self.model.graph.node)), ())

    @cached_property
    def _session(self) -> onnxruntime.InferenceSession:
        options = onnxruntime.SessionOptions()
        options.log_severity_level, options.intra_op_num_threads = 4, 1
        try:
            content = self.model.SerializeToString()
            return onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
        except Exception as error:
            raise InputError(f"ONNX Runtime cannot load the model: {error}") from None

    def _run(self, X: Any) -> list[Any]:
        batches, n = [], length(X)
        try:
            is_one_by_one = self._session.get_inputs()[0].shape[:1] == [1]
            for rows in np.split(np.arange(n), np.arange(n)[:: 1 if is_one_by_one else BATCH][1:]):
                tick()
                batches.append(list(map(_as_array, self._session.run(None, self._feed(taken(X, rows))))))
        except InputError:
            raise
        except Exception as error:
            tick()  # which raises again if it was the time that ran out
            raise InputError(f"ONNX Runtime cannot run the model on these rows: {error}") from None
        return [np.concatenate(each) for each in zip(*batches, strict=True)]

    def _feed(self, X: Any) -> dict[str, Any]:
        """Several inputs take the columns of a data frame by name, and any others in order."""
        is_named = {each.name for each in self.inputs} <= set(getattr(X, "columns", ()))
        table = np.asarray(X[[each.name for each in self.inputs]] if is_named else _filled(X)).reshape(
            length(X), -1
        )
        types = [each.type.tensor_type for each in self.inputs]
        widths = [each.shape.dim[-1].dim_value if len(each.shape.dim) > 1 else 1 for each in types]
        if all(widths) and sum(widths) != table.shape[1]:
            raise InputError(f"The model has {sum(widths):,} features, and the data has {table.shape[1]:,}.")
        parts = np.split(table, np.cumsum(widths)[:-1], axis=1)
        return {
            each.name: (part if len(kind.shape.dim) != 1 else part[:, 0]).astype(
                helper.tensor_dtype_to_np_dtype(kind.elem_type)
            )
            for each, kind, part in zip(self.inputs, types, parts, strict=True)
        }


def attributes_of(node: onnx.NodeProto) -> dict[str, Any]:
    return {each.name: helper.get_attribute_value(each) for each in node.attribute}


def labels_in(stated: dict[str, Any]) -> tuple[Any, ...]:
    labels = next((labels for name, labels in stated.items() if name.startswith("classlabels")), ())
    return tuple(label.decode() if isinstance(label, bytes) else label for label in labels)


def _filled(X: Any) -> Any:
    return X.toarray() if hasattr(X, "toarray") else X


def _as_array(output: Any) -> Any:
    """ZipMap gives a dict for each row, by class."""
    if isinstance(output, list):
        return np.array([[row[label] for label in sorted(row)] for row in output])
    return output.astype(str) if output.dtype == object else output
