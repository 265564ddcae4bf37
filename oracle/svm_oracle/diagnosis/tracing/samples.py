"""A small case with its optimum, in plain floats: all that a worker needs to tell right from wrong."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svm_oracle.candidates.interface import Outcome, Request
from svm_oracle.problem.answer import Answer
from svm_oracle.problem.arrays import Floats, dense
from svm_oracle.problem.dual import Dual, dual_of
from svm_oracle.problem.problem import Problem


@dataclass(frozen=True, kw_only=True, eq=False)
class Sample:
    words: str
    is_drawn: bool  # and not one of the graded cases
    request: Request
    problem: Problem  # after the declared scaling
    points: Floats  # the queries, scaled likewise. The training rows come first
    f: Floats  # the optimal scores at the queries
    b: float
    shifts: tuple[float, float]  # adding any constant in this range leaves f optimal
    units: Floats  # what an error is measured by, at each query
    margin: float  # the candidate's f where the optimal f is 1
    tolerance: float

    @cached_property
    def dual(self) -> Dual:
        return dual_of(self.problem)

    @cached_property
    def kernel(self) -> Floats:
        """Between the queries and the training rows."""
        return self.problem.kernel_values(self.points)

    @cached_property
    def hessian(self) -> Floats:
        """Of the dual, in its own variables."""
        dual = self.dual
        gram = self.kernel[np.ix_(dual.rows, dual.rows)] + float(dual.constant)
        return np.outer(dual.signs, dual.signs) * gram + np.diag(dual.delta)

    def gradient(self, alpha: Floats) -> Floats:
        """Of the dual, which is minimized."""
        return self.hessian @ alpha + self.dual.epsilon - self.dual.signs * self.dual.targets

    def shortfalls(self, g: Floats, b: float) -> Floats:
        """For each variable of the dual, how far its row is inside the margin."""
        dual = self.dual
        return dual.signs * (dual.targets - g[dual.rows] - b) - dual.epsilon

    def pulls(self, w: Floats, b: float) -> Floats:
        """Minus the gradient of the losses in w and b: n times that of each row, and then that of all."""
        dual, shortfalls = self.dual, self.shortfalls(self.points @ w, b)
        slopes = 2 * np.maximum(shortfalls, 0) if dual.kind == "squared" else shortfalls > 0
        rows = np.column_stack([self.points[dual.rows], np.ones(len(dual.rows))])
        each = (dual.signs * dual.prices * slopes)[:, None] * rows
        return np.vstack([self.problem.n * each, each.sum(axis=0)])

    def scores_in(self, answer: Answer) -> dict[str, Floats]:
        """f at the queries, by each output that states it. Without a b, it has the best one."""
        stated = {"decision_function": answer.scores}
        if self.problem.is_regression:
            stated["predict"] = answer.labels
        sums = {}
        if answer.w is not None:
            sums["w"] = dense(self.request.queries) @ answer.w
        if answer.alpha is not None and self.request.declaration.feature_scaling == "none":
            sums["alpha"] = self.kernel @ (answer.alpha * self.problem.directions)
        for name, g in sums.items():
            stated[name] = g + (np.median(self.margin * self.f - g) if answer.b is None else answer.b)
        return {name: f / self.margin for name, f in stated.items() if f is not None}

    def error(self, f: Floats, *, any_b: bool = False) -> float:
        shift = np.median(f - self.f)
        shift = shift if any_b else np.clip(shift, *self.shifts)
        return float(np.nan_to_num(np.max(np.abs(f - self.f - shift) / self.units), nan=np.inf))

    def errors(self, outcome: Outcome, *, any_b: bool = False) -> dict[str, float]:
        """Of each output. A wrong label counts as the distance of its query from the boundary."""
        if outcome.answer is None or outcome.answer.is_empty:
            return {"": np.inf}
        stated, labels = self.scores_in(outcome.answer), outcome.answer.labels
        errors = {name: self.error(f, any_b=any_b) for name, f in stated.items()}
        if labels is not None and "predict" not in errors and not (any_b and errors):
            low, high = (self.f + shift for shift in self.shifts)
            beyond = np.maximum(np.where(labels > 0, 0, low), np.where(labels < 0, 0, -high))
            errors["predict"] = float(np.max(beyond / self.units, initial=0))
        return errors or {"": np.inf}
