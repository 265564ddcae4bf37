"""What a fit to more than two classes returned, as one answer, and as a model for each subproblem."""

import copy
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from svm_oracle.candidates.python.readout import outputs_of
from svm_oracle.candidates.scikit.parameters import final_step, is_a
from svm_oracle.problem.answer import (
    Malformed,
    Model,
    MulticlassAnswer,
    SupportVectors,
    as_array,
    require_finite,
)
from svm_oracle.problem.arrays import Floats, Indices, Matrix, keys_of, length
from svm_oracle.problem.multiclass import Column, MulticlassProblem, Subproblem, kernel_type_in


@dataclass(frozen=True, eq=False)
class MulticlassModel:
    """Raises Malformed."""

    problem: MulticlassProblem
    queries: Any  # the training rows come first, unless there are fewer queries than rows
    outputs: Model  # w, b and decision_function have an entry for each column, a pair positive for its first
    class_scores: Callable[[Matrix], Any] | None = None  # the pairs' scores, summed up for each class
    estimator: Any = None  # for its support vectors and probabilities

    @classmethod
    def of(cls, returned: Any, problem: MulticlassProblem, queries: Matrix) -> "MulticlassModel":
        outputs = outputs_of(returned, kernel_type_in(problem.keywords))
        shape = getattr(final_step(returned), "decision_function_shape", "ovo")
        if problem.scheme != "ovo" or shape == "ovo":
            return cls(problem, queries, outputs, estimator=returned)
        by_pairs = copy.deepcopy(returned) if is_a(returned, "Pipeline") else copy.copy(returned)
        final_step(by_pairs).decision_function_shape = "ovo"
        paired = replace(outputs, decision_function=getattr(by_pairs, "decision_function", None))
        return cls(problem, queries, paired, outputs.decision_function, returned)

    def answer(self, column_queries: Mapping[Column, Matrix]) -> MulticlassAnswer:
        subproblems = [Subproblem(self.problem, column) for column in column_queries]
        return MulticlassAnswer(
            columns=self._columns,
            scores=self._query_scores,
            predicted=self._predicted(),
            class_scores=self._for_each_class("The default result of decision_function", self.class_scores),
            probabilities=self._for_each_class(
                "The result of predict_proba", getattr(self.estimator, "predict_proba", None)
            ),
            support=self._support,
            converged=None if self.outputs.converged is None else bool(self.outputs.converged),
            functions={
                each.column: self.function(each).answer(each.problem(), column_queries[each.column])
                for each in subproblems
            },
        )

    def function(self, subproblem: Subproblem) -> Model:
        count, at = len(self._columns), self._columns.index(subproblem.column)

        def score(X: Matrix) -> Floats:
            if not kernel_type_in(self.problem.keywords).has_features:
                return self._scores(subproblem.widened(X))[:, at]
            has_rows = X.shape[0] >= len(subproblem.rows) and length(self.queries) >= len(self.problem.y)
            if not has_rows or (self.outputs.w is not None and self._support is None):  # or w makes it quick
                return self._scores(X)[:, at]
            # The training rows are scored already, and each call works out every column.
            rows = np.array([self._row_of.get(key, -1) for key in keys_of(X)])
            scores, new = self._query_scores[rows, at], np.flatnonzero(rows < 0)
            if len(new):
                scores[new] = self._scores(X[new])[:, at]
            return np.asarray(scores)

        w, b = (None, None) if self._is_two_class else (self.outputs.w, self.outputs.b)
        return Model(
            w=None if w is None else self._sign * _table("w", w, count, self.problem.X.shape[1])[at],
            b=None if b is None else self._sign * self._intercepts(count)[at],
            alpha=self._alpha(subproblem),
            decision_function=score,
            converged=self.outputs.converged,
        )

    @cached_property
    def _columns(self) -> list[Column]:
        shape = self._query_scores.shape
        for columns in (self.problem.columns(weightless=True), self.problem.columns()):
            if len(columns) == shape[1]:
                return columns
        each = "pair of classes" if self.problem.scheme == "ovo" else "class"
        raise Malformed(f"Its scores have the shape {shape}. Give a column for each {each}: {len(columns)}.")

    @property
    def _sign(self) -> int:
        return -1 if self.problem.scheme == "ovo" else 1

    def _alpha(self, subproblem: Subproblem) -> Floats | None:
        """dual_coef_ has a row for each other class. It holds yα, and y is +1 for the first of a pair."""
        problem, support = self.problem, self._support
        if support is None or not np.array_equal(problem.class_indices[support.rows], support.class_indices):
            return None  # the answer shows that fault
        first, second = subproblem.column
        signed = _table("dual_coef_", self.estimator.dual_coef_, len(problem.classes) - 1, len(support.rows))
        alpha = np.zeros(len(problem.y))
        for index, coefficients in ((first, signed[second - 1]), (second, -signed[first])):
            own = support.class_indices == index
            np.add.at(alpha, support.rows[own], coefficients[own])
        return alpha[subproblem.rows]

    @cached_property
    def _support(self) -> SupportVectors | None:
        """LIBSVM lists them class by class, and counts them."""
        problem, estimator = self.problem, self.estimator
        if problem.scheme != "ovo" or not self._has_every_class:
            return None
        if any(getattr(estimator, name, None) is None for name in ("dual_coef_", "support_", "n_support_")):
            return None
        try:
            indices = np.repeat(np.arange(len(problem.classes)), estimator.n_support_)
            return SupportVectors(
                np.arange(len(problem.y))[estimator.support_].reshape(len(indices)), indices
            )
        except (IndexError, TypeError, ValueError) as error:
            raise Malformed(f"support_ must name as many rows as n_support_ counts ({error}).") from None

    @cached_property
    def _row_of(self) -> dict[bytes, int]:
        return {key: row for row, key in enumerate(keys_of(self.problem.X))}

    @cached_property
    def _query_scores(self) -> Floats:
        return self._scores(self.queries)

    def _predicted(self) -> Indices | None:
        if self.outputs.predict is None:
            return None
        labels = np.ravel(self.outputs.predict(copy.deepcopy(self.queries))).tolist()
        if len(labels) != length(self.queries):
            raise Malformed(f"predict gives {len(labels)} labels for {length(self.queries)} rows.")
        indices = {label: index for index, label in enumerate(self.problem.classes)}
        return np.array([indices.get(label, -1) for label in labels])

    def _for_each_class(self, name: str, function: Callable[[Matrix], Any] | None) -> Floats | None:
        if function is None or not self._has_every_class:
            return None
        try:
            values = function(copy.deepcopy(self.queries))
        except (AttributeError, NotImplementedError):  # how a model says that it was fitted without them
            return None
        return _table(name, values, length(self.queries), len(self.problem.classes))

    @property
    def _has_every_class(self) -> bool:
        """No convention says how outputs for each class are laid out where one has weight 0."""
        return bool(self.problem.totals.all())

    @property
    def _is_two_class(self) -> bool:
        """Where only two classes have weight, one function may stand for both against the rest."""
        return self.problem.scheme == "ovr" and len(self.problem.columns()) == 2

    def _scores(self, X: Matrix) -> Floats:
        if (score := self.outputs.decision_function) is not None:
            scores = _table("The result of decision_function", score(copy.deepcopy(X)), length(X))
        elif self.outputs.w is not None:
            w = _table("w", self.outputs.w, -1, X.shape[1])
            scores = np.asarray(X @ w.T + self._intercepts(len(w)))
        else:
            raise Malformed("A multiclass model must give its scores: decision_function, or w and b.")
        if self._is_two_class and scores.shape[1] == 1:
            return np.hstack([-scores, scores])
        return self._sign * scores

    def _intercepts(self, count: int) -> Floats:
        """A model without them may hold a single 0."""
        return _table("b", self.outputs.b, count, 1)[:, 0] if np.any(self.outputs.b) else np.zeros(count)


def as_one_function(outputs: dict[str, Any], d: int) -> dict[str, Any]:
    """One versus the rest may give each of two classes a function, and f is then half their difference.

    Replay scripts hold a copy, so it needs NumPy only.
    """

    def joined(values: Any, *shape: int) -> Any:
        return np.diff(values)[..., 0] / 2 if np.shape(values) == (*shape, 2) else values

    changes = {"b": joined(outputs["b"])} if "b" in outputs else {}
    if np.shape(outputs.get("w", ())) == (2, d):
        changes["w"] = joined(np.transpose(outputs["w"]), d)
    if score := outputs.get("decision_function"):
        changes["decision_function"] = lambda X: joined(score(X), X.shape[0])
    return outputs | changes


def _table(name: str, values: Any, rows: int, columns: int = -1) -> Floats:
    try:
        given = as_array(values).astype(float)
        table = given.reshape(rows, columns)
        if given.ndim > 1 and columns != 1 and given.shape != table.shape:
            raise ValueError(f"its shape is {given.shape}")
    except (TypeError, ValueError) as error:
        raise Malformed(
            f"{name} must be a table with numbers for each class or binary problem ({error})."
        ) from None
    return require_finite(name, table)
