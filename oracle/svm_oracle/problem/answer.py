"""What a solver hands back: a model that can be asked, and its answer at given points."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svm_oracle.problem.arrays import LARGEST, Floats, Indices, Matrix
from svm_oracle.problem.errors import InputError
from svm_oracle.problem.multiclass import Column, Subproblem
from svm_oracle.problem.problem import Problem


class Malformed(InputError):
    """The outputs are no answer at all: NaN, the wrong shape, or nothing that defines f."""

    def __init__(self, message: str, nan_in: str = "") -> None:
        super().__init__(message)
        self.nan_in = nan_in  # the name of the output that holds NaN


@dataclass(frozen=True, kw_only=True, eq=False)
class Answer:
    """Finite numbers of the right shapes, as `checked_answer` builds them. None is an output not given.

    Under a joint loss, w, b and a query's scores have an entry for each class, and labels are class indices.
    """

    w: Floats | None = None
    b: Any = None  # a float, unless the loss is joint
    alpha: Floats | None = None  # one for each row, with f = Σ αᵢyᵢK(xᵢ, ·) + b, and no yᵢ without classes
    scores: Floats | None = None  # f at each query
    labels: Floats | None = None  # −1 or +1 at each query, and 0 for anything that is not a class
    probabilities: Floats | None = None  # of the positive class, at each query
    converged: bool | None = None
    claims_scikit: bool = False  # and so is held to scikit-learn's conventions
    rounding: Floats | None = None  # how far printing the model can have moved f at each query

    @property
    def has_only_labels(self) -> bool:
        return self.labels is not None and self.w is None and self.alpha is None and self.scores is None

    @property
    def misnames_a_class(self) -> bool:
        """As when predict answers 0 and 1: something that is no class, and at most one class."""
        return self.labels is not None and not self.labels.all() and bool(np.ptp(self.labels) < 2)

    @property
    def is_empty(self) -> bool:
        """Only a solver that says that it did not converge may leave f unstated."""
        return all(each is None for each in (self.w, self.alpha, self.scores, self.labels))


@dataclass(frozen=True, eq=False)
class SupportVectors:
    """Those of a model of pairs, and the class under which it files each."""

    rows: Indices
    class_indices: Indices


@dataclass(frozen=True, kw_only=True, eq=False)
class MulticlassAnswer(Answer):
    """`scores` is a matrix with these `columns`, and `probabilities` one with a column for each class."""

    columns: list[Column]
    functions: Mapping[Column, Answer]  # each at the queries of its own column
    predicted: Indices | None = None  # the index of a class at each query, and −1 for anything else
    class_scores: Floats | None = None  # what a model of pairs shows for each class
    support: SupportVectors | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Model:
    """A fitted model as its maker gave it, unchecked. Each function takes a matrix, one row a point."""

    w: Any = None
    b: Any = None
    alpha: Any = None
    decision_function: Callable[[Matrix], Any] | None = None
    predict: Callable[[Matrix], Any] | None = None
    probability: Callable[[Matrix], Any] | None = None  # of the positive class
    converged: bool | None = None
    claims_scikit: bool = False
    rounding: Callable[[Matrix], Any] | None = None
    likely_alpha: Floats | None = None  # not its own claim, but a start for the solve

    def widened(self, subproblem: Subproblem) -> "Model":
        """For queries of a precomputed kernel that hold values with the subproblem's own rows only."""

        def widened(function: Callable[[Matrix], Any] | None) -> Any:
            return function and (lambda X: function(subproblem.widened(X)))

        return replace(
            self, decision_function=widened(self.decision_function), rounding=widened(self.rounding)
        )

    def as_start(self, problem: Problem) -> Floats | None:
        """Its alpha, for a solve to start from, unless that is wild. Raises Malformed."""
        if problem.variant:
            return None
        alpha = (
            self.likely_alpha
            if self.alpha is None
            else _numbers("alpha", self.alpha, problem.n, "training row")
        )
        return alpha if alpha is not None and np.abs(alpha).max() <= LARGEST else None

    def answer(self, problem: Problem, queries: Matrix, classes: tuple[Any, ...] | None = None) -> Answer:
        """`classes` are the labels in order, as `predict` names them. By default they are the targets."""

        def ask(function: Callable[[Matrix], Any] | None) -> Any:
            return None if function is None else function(queries.copy())

        predicted = ask(self.predict)
        if predicted is not None and problem.is_joint:
            predicted = _indices(predicted, classes or tuple(range(len(problem.classes))))
        elif predicted is not None and not problem.is_regression:
            predicted = _signs(predicted, classes if classes and problem.is_classification else (-1, 1))
        answer = checked_answer(
            problem,
            queries.shape[0],
            w=self.w,
            b=self.b,
            alpha=self.alpha,
            scores=ask(self.decision_function),
            labels=predicted,
            probabilities=ask(self.probability),
            converged=self.converged,
            rounding=ask(self.rounding),
        )
        return replace(answer, claims_scikit=self.claims_scikit)


def checked_answer(problem: Problem, queries: int, *, converged: Any = None, **outputs: Any) -> Answer:
    """The answer with these fields, for so many queries. Raises Malformed."""
    converged = None if converged is None else bool(converged)
    try:
        given = (_checked_jointly if problem.is_joint else _checked)(problem, queries, outputs)
        return Answer(**given, converged=converged)
    except Malformed:
        if converged is False and problem.is_hard_margin:  # the right reply to data that is not separable
            return Answer(converged=False)
        raise


def _checked(problem: Problem, queries: int, outputs: dict[str, Any]) -> dict[str, Any]:
    if not problem.kernel_type.has_w:
        outputs["w"] = None  # it cannot state f, and many solvers fill it in regardless
    if problem.variant:
        outputs["alpha"] = None  # with an L1 term, w is no sum of the rows
    counts = {"w": (problem.d, "feature"), "b": (1, "model"), "alpha": (problem.n, "training row")}
    given: dict[str, Any] = {
        name: _numbers(name, values, *counts.get(name, (queries, "row of X")))
        for name, values in outputs.items()
        if values is not None
    }
    if problem.is_regression and "labels" in given:  # what a regression predicts is f itself
        given.setdefault("scores", given.pop("labels"))
    if "b" in given:
        given["b"] = float(given["b"][0])
    if not given.keys() & {"w", "alpha", "scores", "labels"}:
        linear = "w and b, " if problem.kernel_type.has_w else ""
        ways = f"{linear}{'alpha, ' * (not problem.variant)}decision_function or predict"
        raise Malformed(f"The answer does not state f. Give {ways}, by those names.")
    if "w" in given and not given.keys() & {"b", "scores"} and problem.intercept != "none":
        raise Malformed('The answer has w but no b. Give b too, or declare intercept="none".')
    return given


def _checked_jointly(problem: Problem, queries: int, outputs: dict[str, Any]) -> dict[str, Any]:
    """Of two classes, one function may stand for the difference of their scores."""
    count, given = len(problem.classes), {name: each for name, each in outputs.items() if each is not None}
    if not given.keys() & {"w", "scores"}:
        raise Malformed("A multiclass model must give its scores: decision_function, or w and b.")
    if "w" in given and not given.keys() & {"b", "scores"} and problem.intercept != "none":
        raise Malformed('The answer has w but no b. Give b too, or declare intercept="none".')
    if problem.intercept == "none" or "b" in given:  # a model without intercepts may hold a single 0
        given["b"] = given["b"] if np.any(given.get("b", 0)) else np.zeros(count)

    def table(name: str, shape: tuple[int, ...], axis: int, layout: str) -> Floats:
        found = as_array(given[name])
        if count == 2 and 2 * found.size == math.prod(shape):
            half = _numbers(name, found.ravel(), found.size, "").reshape(np.delete(shape, axis)) / 2
            return np.stack([-half, half], axis)
        if found.shape != shape and found.squeeze().shape != shape:
            stated = "The result of decision_function" if name == "scores" else name
            raise Malformed(f"{stated} has shape {found.shape}, but must have {layout}: {shape}.")
        return _numbers(name, found.ravel(), found.size, "").reshape(shape)

    layouts = {
        "w": ((count, problem.d), 0, "a row for each class"),
        "b": ((count,), 0, "one number for each class"),
        "scores": ((queries, count), 1, "a column for each class"),
    }
    checked = {name: table(name, *layout) for name, layout in layouts.items() if name in given}
    if "labels" in given:
        checked["labels"] = _numbers("labels", given["labels"], queries, "row of X")
        if not np.isin(checked["labels"], range(count)).all():
            raise Malformed("predict returns something that is none of the classes. Return the labels of y.")
    if "rounding" in given:  # of each score, and so of each difference
        checked["rounding"] = np.asarray(given["rounding"]).reshape(queries, -1) * np.ones(count)
    return checked


def as_array(values: Any) -> NDArray[Any]:
    """A model that was fitted to sparse data may hold sparse coefficients."""
    return np.asarray(values.toarray() if hasattr(values, "toarray") else values)


def _indices(predicted: Any, classes: tuple[Any, ...]) -> Floats:
    known = {label: index for index, label in enumerate(classes)}
    return np.array([known.get(label, -1.0) for label in np.ravel(predicted).tolist()], dtype=float)


def _signs(predicted: Any, classes: tuple[Any, ...]) -> Floats:
    labels = np.asarray(predicted)
    return np.asarray((labels == classes[1]).astype(float) - (labels == classes[0]))


def _numbers(name: str, values: Any, count: int, each: str) -> Floats:
    method = {"scores": "decision_function", "labels": "predict", "probabilities": "predict_proba"}.get(name)
    name = f"The result of {method}" if method else name
    try:
        given = as_array(values)
        numbers = given.astype(np.float64, casting="unsafe" if given.dtype == object else "same_kind")
    except (TypeError, ValueError, OverflowError, RuntimeError) as error:
        raise Malformed(f"{name} must hold real numbers ({error}).") from None
    if numbers.size != count or numbers.squeeze().ndim > 1:
        raise Malformed(
            f"{name} has shape {numbers.shape}, but must hold one number for each {each}: {count} in all."
        )
    return require_finite(name, numbers).reshape(count)


def require_finite(name: str, numbers: Floats) -> Floats:
    if np.isnan(numbers).any():
        raise Malformed(f"{name} holds NaN.", nan_in=name)
    if np.isinf(numbers).any():
        raise Malformed(f"{name} holds infinity.")
    return numbers
